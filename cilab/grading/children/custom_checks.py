"""Finds a student's own checks as cilab eval does, and runs them on given outputs."""

import os
import sys
from pathlib import Path
from typing import Any

import msgspec

from cilab.errors import LabError
from cilab.experiments.suite import load_checks
from cilab.experiments.user_code import run_check
from cilab.lab import MY_CHECKS
from cilab.sandbox.serving import lay_out

Call = tuple[str, str, Any]  # check, output, value


class Request(msgspec.Struct):
    files: dict[str, bytes]
    calls: list[Call]


class CheckResults(msgspec.Struct):
    names: list[str] = []
    reasons: list[str | None] = []  # one for each call
    error: str = ""


def answer(request: Request) -> CheckResults:
    lay_out(Path(), request.files)
    sys.path.insert(0, os.getcwd())
    try:
        checks = load_checks(Path(MY_CHECKS))
        for name in {name for name, _, _ in request.calls} - checks.keys():
            raise LabError(f"{MY_CHECKS} has no check called {name}.")
        reasons = [run_check(name, checks[name], *given) for name, *given in request.calls]
    except LabError as error:
        return CheckResults(error=str(error)[:500])
    return CheckResults(list(checks), reasons)
