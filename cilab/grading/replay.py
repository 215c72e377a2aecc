"""Runs a student's evals again with our own stand-in and scoring. Only their checks run as theirs."""

import posixpath
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random

import msgspec

from cilab import lab
from cilab.checks.rules import RULES
from cilab.errors import LabError
from cilab.experiments.audit import without_judge
from cilab.experiments.case_files import read_records
from cilab.experiments.cases import Case, parse_case, parse_cases
from cilab.experiments.results import Counts
from cilab.experiments.suite import Suite
from cilab.grading.children import custom_checks
from cilab.grading.work import Work
from cilab.models.context import trial_seed
from cilab.models.stand_in import write_summary

MAX_CASES, MAX_TRIALS = 200, 30_000
CHECK_SECONDS, SCORING_SECONDS = 10, 60

Failures = dict[str, str]  # the reason, by check


def cases(work: Work) -> list[Case]:
    """The student's cases, as cilab eval reads them."""

    def read() -> list[Case]:
        text, read_input = work.text(lab.CASES), partial(_read_input, work)
        found = _with_custom_checks(work, partial(parse_cases, lab.CASES, text, read_input))
        if len(found) > MAX_CASES:
            raise LabError(f"{lab.CASES} has over the {MAX_CASES} cases that the grader runs.")
        return found

    return work.once("cases", read)


def cases_about(work: Work, path: str, text: str) -> list[Case]:
    """The student's cases whose input is this article. A slip in another case does not matter."""
    found: list[Case] = []
    for position, (_, record) in enumerate(read_records(lab.CASES, work.text(lab.CASES)), 1):
        if len(found) < MAX_CASES and _is_about(record, path, text):
            found += _with_custom_checks(work, partial(_parse_one, record, position, text))
    return found


def _is_about(record: object, path: str, text: str) -> bool:
    if not isinstance(record, dict):
        return False
    if "input_file" in record:
        return posixpath.normpath(str(record["input_file"]).replace("\\", "/")) == path
    story = text.partition("\n\n")[2]  # the headline may have been left out
    return " ".join(story.split()) in " ".join(str(record.get("input")).split())


def _parse_one(record: object, position: int, text: str, custom: list[str]) -> list[Case]:
    try:
        return [parse_case(record, position, lambda _: text, custom)]
    except LabError as error:
        raise LabError(f"{lab.CASES}, case {position}: {error}") from None


def _with_custom_checks(work: Work, parse: Callable[[list[str]], list[Case]]) -> list[Case]:
    """Cases that use no check of the student's do not depend on that file being sound."""
    try:
        return parse([])
    except LabError:
        return parse(work.once("check names", lambda: _ask_checks(work, []).names))


def _read_input(work: Work, name: str) -> str:
    if not posixpath.normpath(name).startswith("samples/"):
        raise LabError(f"{name} is outside samples/, where the grader looks. Move it there.")
    return work.text(posixpath.normpath(name))


def _ask_checks(work: Work, calls: list[custom_checks.Call]) -> custom_checks.CheckResults:
    request = custom_checks.Request(work.lab_files(), calls)
    reply = work.run_child(
        "custom_checks", request, custom_checks.CheckResults, CHECK_SECONDS, lab.MY_CHECKS
    )
    if reply.error:
        raise LabError(reply.error)
    if len(reply.reasons) != len(calls):
        raise LabError(f"{lab.MY_CHECKS} gave the wrong number of results.")
    return reply


def score(answers: list[tuple[Case, str]], prompt: str, work: Work | None = None) -> list[Failures]:
    """The failures of each answer, by the runner's own scoring. Custom checks come from `work`."""
    answers = [(without_judge([case])[0], output) for case, output in answers]  # we have no key
    calls = {
        _call_key(name, output, value): (name, output, value)
        for case, output in answers
        for name, value in case.checks.items()
        if name not in RULES
    }
    reasons = {}
    if calls and work:  # all go to one child, and the suite then looks its answers up
        reasons = dict(zip(calls, _ask_checks(work, list(calls.values())).reasons, strict=True))

    def look_up(name: str, output: str, value: object) -> str | None:
        return reasons[_call_key(name, output, value)]

    suite = Suite(Path(), Path(), [], {name: partial(look_up, name) for name, _, _ in calls})
    give_up_at = time.thread_time() + SCORING_SECONDS
    scores = []
    for case, output in answers:
        if time.thread_time() > give_up_at:
            raise LabError(f"Scoring took over {SCORING_SECONDS} s. Use fewer or shorter cases.")
        scores.append(suite.failures(case, output, prompt))
    return scores


def _call_key(name: str, output: str, value: object) -> tuple[str, str, bytes]:
    return name, output, msgspec.json.encode(value)


def counts(
    some: list[Case], prompt: str, seed: int, repeats: int, work: Work | None = None
) -> list[Counts]:
    """Exactly what `cilab eval --seed --repeats` would count, case by case."""
    if not 0 < len(some) * repeats <= MAX_TRIALS:
        raise LabError(f"The grader replays at most {MAX_TRIALS:,} trials. Use fewer repeats.")
    times_given = [Counter(summaries(case, prompt, seed, repeats)) for case in some]
    distinct = [
        (case, output)
        for case, outputs in zip(some, times_given, strict=True)
        for output in outputs
    ]
    scores = iter(score(distinct, prompt, work))
    passes = [sum(n for n in outputs.values() if not next(scores)) for outputs in times_given]
    return [Counts(passed, repeats - passed) for passed in passes]


def summaries(case: Case, prompt: str, seed: int, repeats: int) -> Iterable[str]:
    for repeat in range(1, repeats + 1):
        yield write_summary(prompt, case.input, Random(trial_seed(seed, case.id, repeat))).strip()
