"""Calls a student's own runner on scripted functions. What it should have done is judged outside."""

import io
import json
import runpy
import sys
import types
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import msgspec

from cilab.errors import describe
from cilab.lab import CASES, MY_RUNNER
from cilab.sandbox.serving import lay_out

Case = dict[str, Any]


class Script(msgspec.Struct, kw_only=True):
    """One run: its cases, and what the function under test answers to each input."""

    cases: list[Case]
    answers: dict[str, str]  # for any other input, it raises
    crash_once: list[str] = []  # inputs for which only the first call raises
    repeats: int = 1
    floor: float = 0.0
    as_program: bool = False  # run the whole file, with its own repeats and floor


class Request(msgspec.Struct):
    files: dict[str, bytes]
    prompt: str
    outputs: list[tuple[str, Case]]
    scripts: dict[str, Script]


class Result(msgspec.Struct):
    """How one call went. `value` says whether it returned something true, or exited with not 0."""

    value: bool = False
    printed: str = ""
    crash: str = ""


class RunnerResults(msgspec.Struct):
    load_error: str = ""
    problems: list[Result] = []  # one for each output
    runs: dict[str, Result] = {}


def answer(request: Request) -> RunnerResults:
    lay_out(Path(), request.files)
    _pose_as_summariser(str, request.prompt)
    runner: dict[str, Any] = {}
    loading = _attempt(lambda: runner.update(runpy.run_path(MY_RUNNER)))
    if missing := [name for name in ("load_cases", "problems", "run") if name not in runner]:
        return RunnerResults(loading.crash or f"it has no function called {missing[0]}")
    return RunnerResults(
        problems=[
            _attempt(runner["problems"], output, case, request.prompt)
            for output, case in request.outputs
        ],
        runs={
            name: _attempt(_play, runner, script, request.prompt)
            for name, script in request.scripts.items()
        },
    )


def _play(runner: dict[str, Any], script: Script, prompt: str) -> object:
    def function(text: str, *_: object, **__: object) -> str:
        if text.strip() in script.crash_once:
            script.crash_once.remove(text.strip())
            raise ScriptedCrash("the model was busy")
        if text.strip() not in script.answers:
            raise ScriptedCrash("the model did not answer")
        return script.answers[text.strip()]

    Path(CASES).write_text(json.dumps(script.cases, ensure_ascii=False), encoding="utf-8")
    if script.as_program:
        _pose_as_summariser(function, prompt)
        runpy.run_path(MY_RUNNER, run_name="__main__")
        return 0
    return runner["run"](
        function, runner["load_cases"](CASES), prompt, script.repeats, script.floor
    )


class ScriptedCrash(Exception):
    pass


def _pose_as_summariser(function: Callable[[str], str], prompt: str) -> None:
    module = sys.modules["summarise"] = types.ModuleType("summarise")
    vars(module).update(summarise=function, PROMPT=prompt)
    sys.argv = [MY_RUNNER]


def _attempt(function: Callable[..., object], *arguments: object) -> Result:
    result = Result()
    with redirect_stdout(io.StringIO()) as printed:
        try:
            result.value = bool(function(*arguments))
        except SystemExit as leaving:
            result.value = bool(leaving.code)
        except BaseException as error:
            result.crash = describe(error)[:200]
    result.printed = printed.getvalue()[-5000:].encode(errors="replace").decode()
    return result
