"""Imported as each Python in a drill starts: notes which check runs, and hides what is not installed.

It imports nothing else of ours, because every Python in the drill pays for it.
"""

import atexit
import gc
import os
import sys

# A module, and the package that a job must install to have it.
_NEEDS = {
    "flask": "flask",
    "pytest": "pytest",
    "ruff": "ruff",
    "requests": "requests",
    "msgspec": "cilab",
}


def _check_in(arguments: list[str]) -> str | None:
    names = [os.path.basename(argument) for argument in arguments[1:5]]
    if "--version" in names or "--help" in names or "pip" in names:
        return None
    if "pytest" in names:
        return "tests"
    if "review_diff.py" in names or "review_diff" in names:
        return "review"
    if "run_evals.py" in names or ("cilab" in names and {"gate", "eval", "compare"} & set(names)):
        return "evals"
    return None


def _start() -> None:
    # These runs are mostly imports, which make little garbage, so collecting it is wasted time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for module, package in _NEEDS.items():
        if not os.path.exists(f"{os.environ.get('RUNNER_TEMP')}/installed/{package}"):
            sys.modules[module] = None  # type: ignore[assignment]
    if check := _check_in(sys.orig_argv):
        with open(os.environ["DRILL_TRACE"], "a", encoding="utf-8") as trace:
            trace.write(f"{check}\t{os.environ.get('DRILL_STEP')}\t\n")


if "DRILL_TRACE" in os.environ:
    _start()
