"""Your own eval runner, on the standard library alone. DIY 5 in docs/lab.md says what it must do.

Run it from the lab's folder: python evals/my_runner.py
"""

import sys
from collections.abc import Callable
from typing import Any

REPEATS = 20
FLOOR = 0.0  # for DIY 7

DIRECTION_WORDS = {
    "up": ["up", "rose", "grew", "climbed", "increased", "jumped"],
    "down": ["down", "fell", "dropped", "declined", "decreased", "slipped"],
    "flat": ["flat", "steady", "unchanged", "did not change"],
}

Case = dict[str, Any]


def load_cases(path: str) -> list[Case]:
    """Returns the cases in a JSON file, each with its article's text under "input"."""
    raise NotImplementedError


def problems(output: str, case: Case, prompt: str) -> list[str]:
    """Returns a reason for each property that the output lacks. An empty list is a pass."""
    raise NotImplementedError


def run(
    function: Callable[[str], str], cases: list[Case], prompt: str, repeats: int, floor: float
) -> int:
    """Tries the function on each case, prints the pass rate, and returns an exit code."""
    raise NotImplementedError


if __name__ == "__main__":
    sys.path.insert(0, ".")
    from summarise import PROMPT, summarise

    sys.exit(run(summarise, load_cases("evals/cases.json"), PROMPT, REPEATS, FLOOR))
