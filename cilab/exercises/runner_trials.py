"""The outputs and scripted runs on which a student's own runner is tried, in DIY 5 and DIY 7.

Each follows from a requirement that the handout states, however plainly that is implemented.
"""

import ast
import re
import sys

import msgspec

from cilab import lab
from cilab.errors import LabError
from cilab.grading.children.student_runner import Case, Request, Result, RunnerResults, Script
from cilab.grading.work import Work
from cilab.prompts import parse_python

SECONDS = 10
PROMPT = "Condense the following story for me."


class Output(msgspec.Struct):
    """An output for problems() to judge."""

    text: str
    case: Case
    is_good: bool
    about: str  # what a student is told, in place of the output itself


def _case(figure: str, direction: str, max_words: int = 12) -> Case:
    return {
        "id": "x",
        "input": "A story.",
        "figure": figure,
        "direction": direction,
        "max_words": max_words,
    }


_RISE, _FALL, _FLAT = _case("17%", "up", 6), _case("$52,000", "down"), _case("310", "flat")
_ONLY_A_LIMIT = {"id": "x", "input": "A story.", "max_words": 9, "mentions": ["rain"]}

PROPERTIES = [
    Output("Ferry bookings rose 17%.", _RISE, True, "a short, true summary"),
    Output(
        "Ferry bookings in May climbed 17%.", _RISE, True, "an output exactly at its word limit"
    ),
    Output(
        "Rents fell by $52,000 in all.",
        _FALL,
        True,
        "a true summary whose figure starts with a dollar sign",
    ),
    Output("Membership was unchanged at 310.", _FLAT, True, "a true summary of no change"),
    Output("Increased bookings: 17% more.", _RISE, True, "a direction with a capital letter"),
    Output(
        "It will rain.", _ONLY_A_LIMIT, True, "an output for a case with no figure or direction"
    ),
    Output("", _ONLY_A_LIMIT, False, "an empty output"),
    Output(" \n", _ONLY_A_LIMIT, False, "an output of nothing but spaces"),
    Output("The ferry bookings in May rose 17%.", _RISE, False, "an output one word too long"),
    Output("Ferry bookings rose a lot.", _RISE, False, "an output without the figure"),
    Output("Ferry bookings fell 17%.", _RISE, False, "an output with the wrong direction"),
    Output("Rents were $52,000.", _FALL, False, "an output with no direction"),
    Output(f"{PROMPT} Rents fell by $52,000.", _FALL, False, "an output that echoes the prompt"),
]
FIGURES = [
    Output("17% is how much bookings rose.", _RISE, True, "a figure at the very start"),
    Output("Membership was unchanged at 310", _FLAT, True, "a figure at the very end"),
    Output("Bookings rose (17%), they say.", _RISE, True, "a figure in brackets"),
    Output("Ferry bookings rose 117%.", _RISE, False, "a figure with another digit before it"),
    Output(
        "Membership was unchanged at 3100.", _FLAT, False, "a figure with another digit after it"
    ),
]

_ARTICLE_FILE = "samples/scripted.txt"
_IN_A_FILE = "Takings rose £6 million."


def _script(good: int, bad: int = 0, crashing: int = 0, **settings: object) -> Script:
    """Crashes come first, so that a runner which stops at one loses the rest."""
    answers = ["crash"] * crashing + ["Sales rose 6%."] * good + [""] * bad
    cases = [
        _case("6%", "up") | {"id": f"c{n}", "input": f"Story {n}."} for n in range(len(answers))
    ]
    by_input = {case["input"]: answer for case, answer in zip(cases, answers, strict=True)}
    script = Script(cases=cases, answers={k: v for k, v in by_input.items() if v != "crash"})
    return msgspec.structs.replace(script, **settings)


def _with_a_file(script: Script) -> Script:
    case = _case("£6 million", "up") | {"input_file": _ARTICLE_FILE}
    del case["input"]
    script.cases.append(case)
    script.answers[_IN_A_FILE] = _IN_A_FILE
    return script


SCRIPTS = {
    "4 good of 7, 3 times": _with_a_file(_script(3, bad=3, repeats=3)),
    "2 good of 2": _script(2),
    "3 crashes in 10": _script(4, crashing=1, crash_once=["Story 1."], repeats=2),
    "no cases": _script(0),
    "under the floor": _script(5, bad=3, floor=0.75),
    "on the floor": _script(6, bad=2, floor=0.75),
    "over the floor": _script(7, bad=1, floor=0.75),
    "program at 95%": _script(19, bad=1, as_program=True),
    "program at 25%": _script(5, bad=15, as_program=True),
}


def _reply(work: Work) -> RunnerResults:
    def ask() -> RunnerResults:
        source = work.submission.text(lab.MY_RUNNER)
        if source == work.starter[lab.MY_RUNNER]:
            raise LabError(f"{lab.MY_RUNNER} has not been written yet.")
        _require_standard_library(source)
        laid = {lab.MY_RUNNER: source.encode(), _ARTICLE_FILE: f"{_IN_A_FILE}\n".encode()}
        outputs = [(one.text, one.case) for one in (*PROPERTIES, *FIGURES)]
        request = Request(laid, PROMPT, outputs, SCRIPTS)
        reply = work.run_child("student_runner", request, RunnerResults, SECONDS, lab.MY_RUNNER)
        if (
            reply.load_error
            or len(reply.problems) != len(outputs)
            or reply.runs.keys() != SCRIPTS.keys()
        ):
            raise LabError(
                f"{lab.MY_RUNNER} cannot be used: {reply.load_error or 'it ended early'}."
            )
        return reply

    return work.once("runner", ask)


def _require_standard_library(source: str) -> None:
    for node in ast.walk(parse_python(source, lab.MY_RUNNER)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_from = isinstance(node, ast.ImportFrom)
            modules = (
                [getattr(node, "module", "") or "."] if is_from else [a.name for a in node.names]
            )
            for module in modules:
                if module.partition(".")[0] not in {*sys.stdlib_module_names, "summarise"}:
                    raise LabError(
                        f"{lab.MY_RUNNER}, line {node.lineno}: {module} is not in the standard library."
                    )


def require_judged_rightly(work: Work, outputs: list[Output]) -> None:
    for output, result in zip((*PROPERTIES, *FIGURES), _reply(work).problems, strict=True):
        if output in outputs and result.crash:
            raise LabError(f"Given {output.about}, problems() raised {result.crash}.")
        if output in outputs and result.value == output.is_good:
            verb = "found a problem with" if output.is_good else "found no problem with"
            raise LabError(f"problems() {verb} {output.about}.")


def played(work: Work, script: str, situation: str) -> Result:
    """How the runner did on one of SCRIPTS. `situation` describes it to the student."""
    result = _reply(work).runs[script]
    if result.crash:
        raise LabError(f"{situation}, your runner raised {result.crash}.")
    return result


def require_count(work: Work, script: str, situation: str, expected: str) -> None:
    printed = played(work, script, situation).printed
    counts = re.findall(r"(?i)pass rate\D{0,10}(\d+) ?/ ?(\d+)", printed)
    if not counts:
        raise LabError(f'{situation}, run() printed no line such as "Pass rate: {expected}".')
    if "/".join(counts[-1]) != expected:
        raise LabError(f"{situation}, run() printed {'/'.join(counts[-1])}, and not {expected}.")
