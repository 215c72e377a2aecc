"""The faults that drills and `cilab break` plant."""

from collections.abc import Callable

import msgspec

from cilab.drills.protocol import EVALS, LINT, REVIEW, SECRETS, TESTS, Commit
from cilab.lab import SUMMARISER
from cilab.prompts import with_prompt
from cilab.secret_scan import made_up_key

WORSE_PROMPT = "Summarise this article. Do not mention any numbers."

Plant = Callable[[Callable[[str], str]], list[Commit]]  # given a way to read the lab's files


class Fault(msgspec.Struct):
    description: str
    check: str  # the one that should catch it
    plant: Plant


def harmless_change(read: Callable[[str], str]) -> list[Commit]:
    return [{"hello_app/planted.py": "def double(number):\n    return number * 2\n"}]


def _failing_test(read: Callable[[str], str]) -> list[Commit]:
    path = "tests/test_app.py"
    return [
        {path: read(path).rstrip() + "\n\n\ndef test_planted_fault():\n    assert 2 + 2 == 5\n"}
    ]


def _lint_error(read: Callable[[str], str]) -> list[Commit]:
    # Nothing imports this file, so only a linter can object. Even the laxest rules catch both.
    return [{"hello_app/planted.py": "import os\n\n\ndef greet():\n    return undefined_name\n"}]


def _deleted_key(read: Callable[[str], str]) -> list[Commit]:
    path = "hello_app/planted.py"
    return [{path: f'LLM_API_KEY = "{made_up_key(1)}"\n'}, {path: 'LLM_API_KEY = ""\n'}]


def _worse_prompt(read: Callable[[str], str]) -> list[Commit]:
    return [{SUMMARISER: with_prompt(read(SUMMARISER), WORSE_PROMPT)}]


def _bad_name(read: Callable[[str], str]) -> list[Commit]:
    return [{"hello_app/planted.py": "def count_users(users):\n    users.clear()\n"}]


DRILL_FAULTS = {
    "secret": Fault("a key added, then removed, within one push", SECRETS, _deleted_key),
    "lint": Fault("an unused import and an undefined name", LINT, _lint_error),
    "test": Fault("a failing test", TESTS, _failing_test),
    "prompt": Fault("a worse prompt", EVALS, _worse_prompt),
    "no-key": Fault("no LLM_API_KEY secret", REVIEW, harmless_change),
    "bad-key": Fault("a key that the model refuses", REVIEW, harmless_change),
    "http-error": Fault("a model that answers HTTP 500", REVIEW, harmless_change),
    "empty-answer": Fault("a model that answers with nothing", REVIEW, harmless_change),
}
PRACTICE_FAULTS = {name: fault for name, fault in DRILL_FAULTS.items() if fault.check != REVIEW} | {
    "bad-name": Fault("a function whose name misleads", REVIEW, _bad_name)
}
