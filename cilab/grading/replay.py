"""Runs a student's evals again with our own stand-in and checks. Only their checks run as theirs."""

import ast
import posixpath
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from random import Random

import msgspec

from cilab import files, lab
from cilab.checks.rules import NON_EMPTY, RULES, Answer, built_in_failures
from cilab.errors import LabError
from cilab.experiments.audit import without_judge
from cilab.experiments.cases import Case, cases_digest, parse_cases
from cilab.experiments.results import Counts
from cilab.grading.children import custom_checks
from cilab.models.context import trial_seed
from cilab.models.stand_in import write_summary
from cilab.prompts import parse_python
from cilab.sandbox import running as sandbox

MAX_CASES, MAX_TRIALS = 200, 30_000
CHECK_SECONDS, REPLAY_SECONDS = 10, 60


class Score(msgspec.Struct):
    failures: dict[str, str]
    error: str = ""

    @property
    def passed(self) -> bool:
        return not (self.failures or self.error)


def check_names(source: str) -> list[str]:
    try:
        names = [
            node.name
            for node in parse_python(source, lab.MY_CHECKS).body
            if isinstance(node, ast.FunctionDef)
        ]
    except LabError:  # a slip in one check should cost only the cases that use a check
        names = re.findall(r"(?m)^def (\w+)", source)
    return [name for name in names if not name.startswith("_") and name not in RULES]


class Replayer:
    def __init__(
        self, read: Callable[[str], str], child_files: dict[str, bytes], pool: ThreadPoolExecutor
    ) -> None:
        def read_input(name: str) -> str:
            if not posixpath.normpath(name).startswith("samples/"):
                raise LabError(
                    f"{name} is outside samples/, where the grader looks. Move it there."
                )
            return read(posixpath.normpath(name))

        self._custom = check_names(
            files.as_text(child_files[lab.MY_CHECKS], lab.MY_CHECKS, errors="replace")
        )
        cases = parse_cases(lab.CASES, read(lab.CASES), read_input, self._custom)
        if len(cases) > MAX_CASES:
            raise LabError(f"{lab.CASES} has over the {MAX_CASES} cases that the grader runs.")
        self.digest = cases_digest(cases)
        self.cases = without_judge(cases)  # the grader has no key
        self._child_files, self._pool = child_files, pool
        self._stuck: LabError | None = None

    def score(self, answers: Iterable[tuple[Case, str]], prompt: str) -> list[Score]:
        return score(answers, prompt, self._run_custom)

    def counts(self, cases: list[Case], prompt: str, seed: int, repeats: int) -> list[Counts]:
        return counts(cases, prompt, seed, repeats, self._run_custom)

    def _run_custom(self, calls: list[tuple[str, str, object]]) -> list[custom_checks.Outcome]:
        if self._stuck is None:
            request = custom_checks.Request(self._child_files, calls)
            try:
                outcomes = self._pool.submit(
                    sandbox.run_child,
                    "cilab.grading.children.custom_checks",
                    request,
                    list[custom_checks.Outcome],
                    CHECK_SECONDS,
                ).result()
                if len(outcomes) == len(calls):
                    return outcomes
                raise LabError("it gave the wrong number of results")
            except LabError as error:  # an endless loop is waited for only once
                self._stuck = LabError(f"{lab.MY_CHECKS} did not finish: {error}")
        return [custom_checks.Outcome(error=str(self._stuck))] * len(calls)


RunCustom = Callable[[list[tuple[str, str, object]]], list[custom_checks.Outcome]]


def score(
    answers: Iterable[tuple[Case, str]], prompt: str, run_custom: RunCustom | None
) -> list[Score]:
    """Each distinct answer is scored once, and all custom checks go to one child."""
    deadline = time.thread_time() + REPLAY_SECONDS
    distinct: dict[tuple[str, str], Score] = {}
    scores, calls, callers = [], [], []
    for case, output in answers:
        if (case.id, output) not in distinct:
            if time.thread_time() > deadline:
                raise LabError(
                    f"Scoring the cases took over {REPLAY_SECONDS} s. Use shorter inputs or fewer cases."
                )
            found = distinct[case.id, output] = Score(
                built_in_failures(Answer(output, case.input, case.checks), prompt)
            )
            for name, value in case.checks.items():
                if name not in RULES and NON_EMPTY not in found.failures:
                    calls.append((name, output, value))
                    callers.append((found, name))
        scores.append(distinct[case.id, output])
    for (found, name), outcome in zip(
        callers, run_custom(calls) if calls and run_custom else [], strict=True
    ):
        found.error = found.error or outcome.error or ""
        if outcome.reason:
            found.failures[name] = outcome.reason
    return scores


def summaries(case: Case, prompt: str, seed: int, repeats: int) -> Iterable[tuple[Case, str]]:
    for repeat in range(1, repeats + 1):
        yield (
            case,
            write_summary(prompt, case.input, Random(trial_seed(seed, case.id, repeat))).strip(),
        )


def counts(
    cases: list[Case], prompt: str, seed: int, repeats: int, run_custom: RunCustom | None = None
) -> list[Counts]:
    """Exactly what `cilab eval --seed --repeats` would count, case by case."""
    if not 0 < len(cases) * repeats <= MAX_TRIALS:
        raise LabError(f"The grader replays at most {MAX_TRIALS:,} trials. Use fewer repeats.")
    scores = score(
        (answer for case in cases for answer in summaries(case, prompt, seed, repeats)),
        prompt,
        run_custom,
    )
    if broken := next((one.error for one in scores if one.error), None):
        raise LabError(f"The evals cannot be replayed: {broken}")
    passes = [
        sum(one.passed for one in scores[at : at + repeats])
        for at in range(0, len(scores), repeats)
    ]
    return [Counts(passed, repeats - passed) for passed in passes]
