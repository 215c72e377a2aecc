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
from cilab.experiments.cases import cases_digest
from cilab.experiments.overlap import as_baselined, before_and_now, overlap
from cilab.experiments.regressions import regressions
from cilab.experiments.results import Results
from cilab.experiments.runner import Runner, Setup
from cilab.experiments.store import Experiment, Trial
from cilab.experiments.suite import Suite, load_suite
from cilab.experiments.targets import Target
from cilab.models.interface import STAND_IN

_NOTHING_TO_COMPARE_WITH = (
    "Today's code no longer gives what the baseline measured, and the baseline has no "
    "counts for these cases on this model. Give --before-prompt or --before-target."
)


def rerun_of(
    baseline: Baseline,
    target: Target,
    root: Path,
    setup: Setup,
    finish: Callable[[Runner], Results],
) -> Target | None:
    """Today's target with the baseline's prompt, if that can stand for the baseline."""
    if target.prompt != baseline.prompt:
        if not target.takes_prompt:
            return None
        target = target.with_prompt(baseline.prompt)
    return target if _still_reproduces(baseline, target, root, setup, finish) else None


def _still_reproduces(
    baseline: Baseline,
    target: Target,
    root: Path,
    setup: Setup,
    finish: Callable[[Runner], Results],
) -> bool:
    """Whether `target`, today's code with the baseline's prompt, gives what the baseline did."""
    suite = _replayable(baseline, root) if baseline.model == STAND_IN else None
    if suite is None:  # a replay would cost money or prove nothing, so go by the code
        hosted = setup.hosted()
        if hosted and baseline.live and hosted.model != baseline.live_model:
            return False
        return baseline.target_code == target.code_without_prompt(root)
    again = msgspec.structs.replace(setup, seed=baseline.seed, repeats=baseline.repeats, live=False)
    replay = Runner(suite, target, again, store.new_name("replay"))
    try:
        today = finish(replay).cases
    finally:
        shutil.rmtree(replay.experiment.folder)
    return all(old.passed == today[old.id].passed for old in baseline.cases if old.id in today)


def contradicts(baseline: Baseline, rerun: Results) -> bool:
    """Whether running the baseline's prompt again gave other rates than it measured.

    The same code can do so: a file that it reads may have changed, or the model behind a name.
    """
    plan = rerun.experiment.plan
    if baseline.model == STAND_IN or baseline.live != bool(plan.live_model):
        return False  # it was replayed exactly, or its counts are of another model
    held = overlap(baseline, rerun.experiment.cases, plan.custom_checks).held
    falls = before_and_now(held, rerun)
    rises = {name: (now, was) for name, (was, now) in falls.items()}
    return bool(regressions(falls) or regressions(rises))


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
    if cases_digest(as_baselined(baseline, after.cases, after.plan.custom_checks)) != (
        after.plan.cases_digest
    ):
        raise LabError(_NOTHING_TO_COMPARE_WITH)
    return Results(_StoredCounts(baseline, after))


def comparable_part(baseline: Baseline, suite: Suite, *, live: bool) -> Suite:
    """What can be set against the baseline's stored counts."""
    part = baselined_part(baseline, suite) if baseline.live == live else None
    if part is None:
        raise LabError(_NOTHING_TO_COMPARE_WITH)
    return part
