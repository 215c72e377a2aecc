"""Before against after, on the same cases."""

from collections.abc import Callable

import msgspec

from cilab.errors import LabError
from cilab.escaping import percent, plural
from cilab.experiments import verdicts
from cilab.experiments.results import Results, pair_of
from cilab.experiments.runner import Runner
from cilab.experiments.stats import Pair

MAX_ERROR_RATE = 0.10
_MEANINGS = {
    verdicts.BETTER: "The change helped: the rise is more than luck would explain.",
    verdicts.WORSE: "The change hurt: the fall is more than luck would explain.",
    verdicts.MOVED: "The change helped some cases and hurt others.",
    verdicts.SAME: "Nothing much changed: a difference of 15 points or more is ruled out.",
}


class Comparison(msgspec.Struct):
    before: Results
    after: Results
    verdict: verdicts.Verdict
    better_cases: list[str]
    worse_cases: list[str]

    @property
    def calls(self) -> int:
        sides = (self.before, self.after)
        return sum(side.finished + side.judged for side in sides if side.experiment.has_outputs)

    @property
    def sentence(self) -> str:
        """What the verdict means, in a sentence."""
        if self.verdict.name == verdicts.CANNOT_TELL:
            return self._how_to_settle_it()
        low, high = verdicts.interval(self.verdict.change)
        if self.verdict.name in (verdicts.BETTER, verdicts.WORSE) and low <= 0 <= high:
            if cases := self.better_cases or self.worse_cases:
                effect = "helped" if self.better_cases else "hurt"
                changed = plural(len(cases), "case")
                return f"The change {effect} {changed}, though the overall rate hides it."
        return _MEANINGS[self.verdict.name]

    def _how_to_settle_it(self) -> str:
        before, after = self.before.experiment, self.after.experiment
        repeats = min(before.plan.repeats, after.plan.repeats)
        too_few = f"{plural(repeats, 'repeat')} cannot tell a real change from luck."
        if before.plan.repeats == repeats and not before.has_outputs:
            remedy = "Give --before-prompt or --before-target, to measure both sides afresh."
            return f"The baseline's {too_few} {remedy}"
        needed = verdicts.repeats_to_settle(self.verdict.change, repeats)
        return f"{too_few} About {needed} should settle it: --repeats {needed}."

    def largest_first(self, names: list[str]) -> list[str]:
        """These cases, by how far their rates moved."""
        before, after = self.before.cases, self.after.cases
        return sorted(names, key=lambda name: -abs(after[name].rate - before[name].rate))


def compare(
    before: Results, after: Results, *, many_looks: bool = False, last_look: bool = True
) -> Comparison:
    _require_comparable(before, after)
    ids = list(before.cases)
    sides = [(before.cases[case], after.cases[case]) for case in ids]
    pairs = [pair_of(old, new) for old, new in sides]
    verdict = verdicts.decide(pairs, many_looks=many_looks, last_look=last_look)
    if verdict.name in (verdicts.BETTER, verdicts.WORSE) and any(
        a.errors or b.errors for a, b in sides
    ):
        # A few failed calls on one side must not be what decides it.
        forgiven: list[Pair] = [
            ((a.total - a.failed, a.total), (b.total - b.failed, b.total)) for a, b in sides
        ]
        if (
            verdicts.decide(forgiven, many_looks=many_looks, last_look=last_look).name
            != verdict.name
        ):
            verdict.name = verdicts.CANNOT_TELL
    return Comparison(
        before, after, verdict, [ids[i] for i in verdict.rose], [ids[i] for i in verdict.fell]
    )


def compare_early(
    runs: list[Runner], max_repeats: int, finish_both: Callable[[], tuple[Results, Results]]
) -> Comparison:
    """Add repeats to the runs in rounds, and stop at the first verdict."""
    reached = max(run.experiment.plan.repeats for run in runs)
    for look in verdicts.looks(max(max_repeats, reached)):
        if look < reached:
            continue
        for run in runs:
            run.experiment.revise(repeats=look)
        result = compare(*finish_both(), many_looks=True, last_look=look >= max_repeats)
        if result.verdict.name != verdicts.CANNOT_TELL:
            break
    return result


def _require_comparable(before: Results, after: Results) -> None:
    old, new = before.experiment.plan, after.experiment.plan
    if (old.cases_digest, old.custom_checks) != (new.cases_digest, new.custom_checks):
        raise LabError(
            f'"{before.experiment.name}" and "{after.experiment.name}" ran different cases or '
            "checks, so their rates cannot be compared. Run both on one cases file."
        )
    for side in (before, after):
        name, counts = side.experiment.name, side.counts
        if not side.complete:
            raise LabError(f'"{name}" is unfinished. Finish it: cilab eval --resume --name {name}')
        if counts.error_rate > MAX_ERROR_RATE:
            raise LabError(
                f'{percent(counts.error_rate)} of the trials in "{name}" were errors, too many to '
                f"compare (the limit is {MAX_ERROR_RATE:.0%}). The first: {side.first_error}"
            )
