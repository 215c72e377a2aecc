"""Runs a student's own checks on given outputs. Everything else is scored outside."""

import os
import sys
from pathlib import Path
from typing import Any

import msgspec

from cilab.errors import LabError
from cilab.experiments.user_code import public_functions, run_check
from cilab.lab import MY_CHECKS
from cilab.sandbox.serving import lay_out


class Request(msgspec.Struct):
    files: dict[str, bytes]
    calls: list[tuple[str, str, Any]]  # check, output, value


class Outcome(msgspec.Struct, array_like=True):
    reason: str | None = None
    error: str | None = None


def answer(request: Request) -> list[Outcome]:
    lay_out(Path(), request.files)
    sys.path.insert(0, os.getcwd())
    try:
        checks = public_functions(Path(MY_CHECKS))
    except LabError as error:
        return [Outcome(error=str(error))] * len(request.calls)
    outcomes = []
    for name, output, value in request.calls:
        try:
            if name not in checks:
                raise LabError(f"{MY_CHECKS} has no check called {name}")
            outcomes.append(Outcome(run_check(name, checks[name], output, value)))
        except LabError as error:
            outcomes.append(Outcome(error=str(error)[:300]))
    return outcomes
