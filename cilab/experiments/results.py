"""Counts trials as they come. Outputs stay on disk, so memory does not grow with them."""

from array import array
from collections import Counter

import msgspec

from cilab.checks.rules import JUDGE, folded, label_given
from cilab.errors import LabError
from cilab.experiments.stats import Pair
from cilab.experiments.store import Experiment, Trial

OTHER_LABEL = "(other)"


class Counts(msgspec.Struct, gc=False):
    passed: int = 0
    failed: int = 0
    errors: int = 0

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.errors

    @property
    def answered(self) -> int:
        return self.passed + self.failed

    @property
    def rate(self) -> float:
        """Errors stay in the denominator: a crash is not a pass."""
        return self.passed / self.total if self.total else 0.0

    @property
    def error_rate(self) -> float:
        return self.errors / self.total if self.total else 0.0


def add_up(parts: "list[Counts]") -> Counts:
    passed = failed = errors = 0
    for part in parts:
        passed += part.passed
        failed += part.failed
        errors += part.errors
    return Counts(passed, failed, errors)


def pair_of(first: Counts, second: Counts) -> Pair:
    return (first.passed, first.total), (second.passed, second.total)


def overall_counts(experiment: Experiment) -> Counts:
    """For lists of experiments, which need neither their cases nor any detail."""
    outcomes = Counter(trial.outcome for trial in experiment.trials())
    return Counts(outcomes["pass"], outcomes["fail"], outcomes["error"])


class CaseResult(Counts, gc=False):
    done: int = 0  # a bit for each finished repeat
    problems: dict[str, tuple[int, str]] | None = None  # by check: how often, and a reason

    @property
    def commonest_failure(self) -> str:
        """A reason given by the check that failed most often."""
        failures = [seen for check, seen in (self.problems or {}).items() if check]
        return max(failures, key=lambda seen: seen[0])[1] if failures else ""

    @property
    def error(self) -> str:
        """One of its errors, which `problems` keeps under an empty name."""
        return self.problems[""][1] if self.problems and self.errors else ""

    @property
    def commonest_problem(self) -> str:
        return self.error if self.errors > self.failed else self.commonest_failure


class Results:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.cases = {case.id: CaseResult() for case in experiment.cases}
        self.finished = self.judged = 0
        self.by_check: Counter[str] = Counter()
        self.models: set[str] = set()
        self.seconds = array("d")
        self.tokens_in = self.tokens_out = 0
        self.confusion: Counter[tuple[str, str]] = Counter()
        self._labels = {
            case.id: folded(case.checks["expected_category"])
            for case in experiment.cases
            if "expected_category" in case.checks
        }
        self._has_judge = {case.id for case in experiment.cases if JUDGE in case.checks}
        self._known_labels = set(self._labels.values())
        for trial in experiment.trials():
            if trial.case in self.cases:
                self.add(trial)

    def add(self, trial: Trial) -> None:
        case = self.cases[trial.case]
        case.done |= 1 << trial.repeat
        self.finished += 1
        if trial.error:
            case.errors += 1
            self._note_problems(case, {"": trial.error})
        elif trial.failures:
            case.failed += 1
            self.by_check.update(trial.failures.keys())
            self._note_problems(case, trial.failures)
        else:
            case.passed += 1
        if trial.case in self._has_judge and trial.output and trial.failures.keys() <= {JUDGE}:
            self.judged += 1
        self.seconds.append(trial.seconds)
        if trial.model:
            self.models.add(trial.model)
            self.tokens_in += trial.tokens_in
            self.tokens_out += trial.tokens_out
        if trial.case in self._labels:
            given = None if trial.error else label_given(trial.output, self._known_labels)
            self.confusion[self._labels[trial.case], given or OTHER_LABEL] += 1

    @staticmethod
    def _note_problems(case: CaseResult, problems: dict[str, str]) -> None:
        if case.problems is None:
            case.problems = {}
        for check, reason in problems.items():
            count, kept = case.problems.get(check, (0, reason))
            # The least reason, not the first, so that --jobs cannot change the report.
            case.problems[check] = (count + 1, min(kept, reason))

    @property
    def counts(self) -> Counts:
        return add_up(list(self.cases.values()))

    @property
    def complete(self) -> bool:
        return self.finished >= self.experiment.plan.trial_count

    @property
    def first_error(self) -> str:
        return next((case.error for case in self.cases.values() if case.errors), "")

    @property
    def has_an_answer(self) -> bool:
        return any(case.answered for case in self.cases.values())

    def require_some_answer(self) -> None:
        if not self.has_an_answer:
            raise LabError(f"Every trial was an error, so nothing was measured: {self.first_error}")
