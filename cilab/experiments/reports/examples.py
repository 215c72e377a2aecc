"""Picks the trials that a report shows: for each case, one of each way in which it ended."""

from collections.abc import Iterable

import msgspec

from cilab.experiments.results import Results
from cilab.experiments.store import Trial

PASSED, ERROR = "(passed)", "(error)"  # in place of a check's name


class Example(msgspec.Struct):
    """One output, with the reason that was given for that very output."""

    check: str
    reason: str
    output: str
    repeat: int
    out_of: int
    times: int = 1  # how many of the case's trials ended in this way


Examples = dict[str, Example]  # by check


def examples_by_case(results: Results, names: Iterable[str]) -> dict[str, Examples]:
    found: dict[str, Examples] = {name: {} for name in names}
    if not (found and results.experiment.has_outputs):
        return found
    for trial in results.experiment.trials():
        if trial.case in found:
            _note(trial, found[trial.case], results.cases[trial.case].total)
    return found


def _note(trial: Trial, examples: Examples, out_of: int) -> None:
    endings = {ERROR: trial.error} if trial.error else trial.failures or {PASSED: ""}
    for check, reason in endings.items():
        kept = examples.get(check)
        if kept is None:
            examples[check] = Example(check, reason, trial.output, trial.repeat, out_of)
            continue
        kept.times += 1
        # The least, not the first, so that --jobs cannot change the report.
        if (reason, trial.repeat) < (kept.reason, kept.repeat):
            kept.reason, kept.output, kept.repeat = reason, trial.output, trial.repeat


def failures_in(examples: Examples) -> list[Example]:
    """Commonest first. An error is not a failure."""
    failures = [one for one in examples.values() if one.check not in (PASSED, ERROR)]
    return sorted(failures, key=lambda one: -one.times)


def showing_the_change(
    before: Examples, after: Examples, *, got_better: bool
) -> tuple[Example | None, Example | None]:
    """A pass from the better side, and from the other side the problem that grew most."""
    if got_better:
        return _grew_most(after, before), after.get(PASSED)
    return before.get(PASSED), _grew_most(before, after)


def _grew_most(good: Examples, bad: Examples) -> Example | None:
    def share(example: Example | None) -> float:
        return example.times / example.out_of if example else 0

    problems = failures_in(bad) + ([bad[ERROR]] if ERROR in bad else [])
    return max(problems, key=lambda one: share(one) - share(good.get(one.check)), default=None)
