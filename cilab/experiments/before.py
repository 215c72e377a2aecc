"""The "before" of a comparison is what the baseline measured.

Running the baseline's prompt again stands for that only while today's code gives what it gave.
"""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from cilab.errors import LabError
from cilab.experiments import store
from cilab.experiments.baseline import Baseline
from cilab.experiments.overlap import as_baselined
from cilab.experiments.results import Results
from cilab.experiments.runner import Run, Setup
from cilab.experiments.store import Experiment, Trial
from cilab.experiments.suite import Suite, load_suite
from cilab.experiments.targets import Target
from cilab.models.interface import STAND_IN


def still_reproduces(
    baseline: Baseline, target: Target, root: Path, setup: Setup, finish: Callable[[Run], Results]
) -> bool:
    """`target` is today's code with the baseline's prompt."""
    suite = _replayable(baseline, root) if baseline.model == STAND_IN else None
    if suite is None:  # a replay would cost money or prove nothing, so go by the code
        hosted = setup.hosted()
        if hosted and baseline.live and hosted.model != baseline.live_model:
            return False
        return baseline.target_code == target.code_without_prompt(root)
    again = msgspec.structs.replace(setup, seed=baseline.seed, repeats=baseline.repeats, live=False)
    replay = Run(suite, target, again, store.new_name("replay"))
    try:
        today = finish(replay).cases
    finally:
        shutil.rmtree(replay.experiment.folder)
    return all(old.passed == today[old.id].passed for old in baseline.cases if old.id in today)


def _replayable(baseline: Baseline, root: Path) -> Suite | None:
    path = root / baseline.cases_file
    return baselined_part(baseline, load_suite(path, root)) if path.is_file() else None


def baselined_part(baseline: Baseline, suite: Suite) -> Suite | None:
    """The suite with the baseline's cases and checks, as far as it still has them."""
    digests = suite.code_digests(baseline.custom_checks)
    cases = as_baselined(baseline, suite.cases, digests)
    return suite.with_cases(cases) if cases else None


class _StoredCounts(Experiment):
    """A baseline in the shape of an experiment. It kept counts, so its trials have no output."""

    has_outputs = False

    def __init__(self, baseline: Baseline, like: Experiment) -> None:
        plan = msgspec.structs.replace(
            like.plan,
            prompt=baseline.prompt,
            seed=baseline.seed,
            repeats=baseline.repeats,
            target_code=baseline.target_code,
        )
        super().__init__(Path("baseline"), plan)
        self.cases, self._baseline = like.cases, baseline

    def trials(self) -> Iterator[Trial]:
        for case in self._baseline.cases:
            for repeat in range(1, self._baseline.repeats + 1):
                trial = Trial(case.id, repeat, model=self._baseline.model)
                if repeat > case.passed + case.failed:
                    trial.error = "an error when the baseline was measured"
                elif repeat > case.passed:
                    trial.failures = {"baseline": "failed when the baseline was measured"}
                yield trial


def stored_results(baseline: Baseline, after: Experiment) -> Results:
    """The baseline's own counts, for the cases that `after` runs."""
    return Results(_StoredCounts(baseline, after))


def comparable_part(baseline: Baseline, suite: Suite, *, live: bool) -> Suite:
    """What can be set against the baseline's stored counts."""
    part = baselined_part(baseline, suite) if baseline.live == live else None
    if part is None:
        raise LabError(
            "Today's code no longer gives what the baseline measured, and the baseline has no "
            "counts for these cases on this model. Give --before-prompt or --before-target."
        )
    return part
