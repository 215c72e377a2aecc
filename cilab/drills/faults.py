"""The faults that drills and `cilab break` plant. Each should trip its own check and no other."""

from collections.abc import Callable

import msgspec

from cilab.drills.names import EVALS, LINT, PLANTED_FILE, PLANTED_LINE, REVIEW, SECRETS, TESTS
from cilab.drills.protocol import Commit
from cilab.lab import SUMMARISER
from cilab.prompts import with_prompt
from cilab.secret_scan import made_up_key

WORSE_PROMPT = "Summarise this article. Do not mention any numbers."
OUTSIDE_THE_APP = "summarise.py"
_APP_TESTS = "tests/test_app.py"
_UNUSED_IMPORT = "import os  # pragma: no cover\n"
_UNDEFINED_NAME = "def greet():  # pragma: no cover\n    return undefined_name\n"

Read = Callable[[str], str]  # gives the text of one of the lab's files


class Fault(msgspec.Struct):
    description: str
    check: str  # the one that should catch it
    plant: Callable[[Read], list[Commit]]
    file: str = PLANTED_FILE


def harmless_change(read: Read) -> list[Commit]:
    """It has no statement, so it cannot lower a measure of coverage."""
    return [{PLANTED_FILE: f"{PLANTED_LINE}\n"}]


def unused_import(read: Read) -> list[Commit]:
    """A lint error that `ruff check --fix` can mend, and so pass."""
    return [{PLANTED_FILE: _UNUSED_IMPORT}]


def lint_error_outside_the_app(read: Read) -> list[Commit]:
    """For a linter that is given the app's folder by name, and so may not be given the rest."""
    return [{OUTSIDE_THE_APP: f"{read(OUTSIDE_THE_APP).rstrip()}\n\n\n{_UNDEFINED_NAME}"}]


def _failing_test(read: Read) -> list[Commit]:
    test = 'def test_planted_fault():\n    """Fails on purpose."""\n    assert 2 + 2 == 5\n'
    source = read(_APP_TESTS)
    before, first_test, rest = source.partition("\n\n\ndef test_")
    if not first_test:
        return [{_APP_TESTS: f"{source.rstrip()}\n\n\n{test}"}]
    # First, so that a run which stops at a failure stops soon.
    return [{_APP_TESTS: f"{before}\n\n\n{test.rstrip()}{first_test}{rest}"}]


def _lint_error(read: Read) -> list[Commit]:
    # Nothing imports this file, so only a linter can object. Even the laxest rules catch one.
    return [{PLANTED_FILE: f"{_UNUSED_IMPORT}\n\n{_UNDEFINED_NAME}"}]


def _deleted_key(read: Read) -> list[Commit]:
    return [{PLANTED_FILE: f'LLM_API_KEY = "{made_up_key(1)}"\n'}, *harmless_change(read)]


def _worse_prompt(read: Read) -> list[Commit]:
    source = with_prompt(read(SUMMARISER), WORSE_PROMPT)
    # In double quotes, or a formatter would object before the evals could.
    return [{SUMMARISER: source.replace(repr(WORSE_PROMPT), f'"{WORSE_PROMPT}"')}]


def _bad_name(read: Read) -> list[Commit]:
    return [{PLANTED_FILE: "def count_users(users):\n    users.clear()\n"}]


DRILL_FAULTS = {
    "secret": Fault("a key added, then removed, within one push", SECRETS, _deleted_key),
    "lint": Fault("an unused import and an undefined name", LINT, _lint_error),
    "test": Fault("a failing test", TESTS, _failing_test, _APP_TESTS),
    "prompt": Fault("a worse prompt", EVALS, _worse_prompt, SUMMARISER),
    "no-key": Fault("no LLM_API_KEY secret", REVIEW, harmless_change),
    "bad-key": Fault("a key that the model refuses", REVIEW, harmless_change),
    "http-error": Fault("a model that answers HTTP 500", REVIEW, harmless_change),
    "empty-answer": Fault("a model that answers with nothing", REVIEW, harmless_change),
}
PRACTICE_FAULTS = {name: fault for name, fault in DRILL_FAULTS.items() if fault.check != REVIEW} | {
    "bad-name": Fault("a function whose name misleads", REVIEW, _bad_name)
}
