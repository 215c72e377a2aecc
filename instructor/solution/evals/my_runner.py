"""Your own eval runner, on the standard library alone. DIY 5 in docs/lab.md says what it must do.

Run it from the lab's folder: python evals/my_runner.py
"""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPEATS = 20
FLOOR = 0.7

DIRECTION_WORDS = {
    "up": ["up", "rose", "grew", "climbed", "increased", "jumped"],
    "down": ["down", "fell", "dropped", "declined", "decreased", "slipped"],
    "flat": ["flat", "steady", "unchanged", "did not change"],
}

Case = dict[str, Any]


def load_cases(path: str) -> list[Case]:
    """Returns the cases in a JSON file, each with its article's text under "input"."""
    cases: list[Case] = json.loads(Path(path).read_text(encoding="utf-8-sig"))
    for case in cases:
        if "input_file" in case:
            case["input"] = Path(case["input_file"]).read_text(encoding="utf-8-sig")
    return cases


def problems(output: str, case: Case, prompt: str) -> list[str]:
    """Returns a reason for each property that the output lacks. An empty list is a pass."""
    found = []
    if not output.strip():
        found.append("empty")
    if "max_words" in case and len(output.split()) > case["max_words"]:
        found.append("too long")
    if "figure" in case and not re.search(rf"(?<!\d){re.escape(case['figure'])}(?!\d)", output):
        found.append("no figure")
    if "direction" in case:
        if not any(word in output.lower() for word in DIRECTION_WORDS[case["direction"]]):
            found.append("wrong direction")
    if prompt in output:
        found.append("echo")
    return found


def run(
    function: Callable[[str], str], cases: list[Case], prompt: str, repeats: int, floor: float
) -> int:
    """Tries the function on each case, prints the pass rate, and returns an exit code."""
    if not cases:
        print("There are no cases.")
        return 1
    passed = 0
    for case in cases * repeats:
        try:
            reasons = problems(function(case["input"]), case, prompt)
        except Exception as error:
            reasons = [f"crashed: {error}"]
        if not reasons:
            passed += 1
    total = len(cases) * repeats
    print(f"Pass rate: {passed}/{total}")
    return 1 if passed / total < floor else 0


if __name__ == "__main__":
    sys.path.insert(0, ".")
    from summarise import PROMPT, summarise

    sys.exit(run(summarise, load_cases("evals/cases.json"), PROMPT, REPEATS, FLOOR))
