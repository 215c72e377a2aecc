"""The two things that `cilab gate` does: check, and update."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from cilab import files
from cilab.errors import LabError
from cilab.escaping import percent
from cilab.experiments import gate, store
from cilab.experiments.baseline import Baseline
from cilab.experiments.metrics import built_in_metrics, custom_metrics
from cilab.experiments.results import Results
from cilab.experiments.runner import Run, Setup
from cilab.experiments.suite import Suite
from cilab.experiments.targets import Target


class Decision(msgspec.Struct):
    results: Results | None  # None when no baselined case is left to run
    problems: list[str]
    notes: list[str]
    baseline: Baseline


class Gate(msgspec.Struct):
    suite: Suite
    target: Target
    setup: Setup
    finish: Callable[[Run], Results]

    def check(self, baseline: Baseline) -> Decision:
        shared = self._overlap(baseline)
        lost = [f"{change}; if you mean it, run cilab gate --update" for change in shared.lost]
        notes = [f"{added}, not held until cilab gate --update" for added in shared.added]
        if not shared.held:
            return Decision(None, lost, notes, baseline)
        results = self._run(self.suite.with_cases(shared.held))
        problems = gate.regressions(baseline, results, self._metrics(baseline, results))
        if self.setup.live:
            notes.append("a live run is too small to test for a fall, so only the limits were held")
        return Decision(results, lost + problems, notes, baseline)

    def update(self, path: Path, old: Baseline | None, allow_lower: bool) -> Decision:
        if old and old.live != self.setup.live:
            raise LabError(
                f"{path} and this run are not both live or both offline. Name another --baseline."
            )
        results = self._run(self.suite)
        code = gate.custom_digests(self.suite)
        new = gate.next_baseline(results, code, old)
        if old is None:
            files.write_json(path, new)
            return Decision(results, [], [], new)

        if broken := gate.broken_limits(old, self._metrics(old, results)):
            return Decision(
                results, [f"{one}; change that limit in {path.name}" for one in broken], [], old
            )
        shared = self._overlap(old)
        lower, kept_floor = [], 0.0
        if shared.held:
            # Harder cases lower the rate, so only what the old baseline also had is judged.
            held = (
                self._run(self.suite.with_cases(shared.held))
                if shared.added or shared.lost
                else results
            )
            lower = self._lower(old, held)
            kept_floor = old.min_pass_rate - max(
                gate.held_rate(old, held) - results.counts.rate, 0
            ) * bool(shared.added or shared.lost)
        elif results.counts.rate < old.counts.rate:
            lower = [f"no baselined case is left, and the rate is under {percent(old.counts.rate)}"]
        if lower and not allow_lower:
            return Decision(
                results, [f"{why}; add --allow-lower if you mean it" for why in lower], [], old
            )
        new = gate.next_baseline(
            results, code, old, 0.0 if lower else min(kept_floor, results.counts.rate)
        )
        files.write_json(path, new)
        return Decision(results, [], shared.lost + shared.added, new)

    def _overlap(self, baseline: Baseline) -> gate.Overlap:
        if baseline.live and not self.setup.live:
            raise LabError("This baseline was measured on a live model. Add --live.")
        return gate.overlap(baseline, self.suite.cases, gate.custom_digests(self.suite))

    def _run(self, suite: Suite) -> Results:
        results = self.finish(Run(suite, self.target, self.setup, store.new_name("gate")))
        results.require_some_answer()
        return results

    def _metrics(self, baseline: Baseline, results: Results) -> dict[str, float]:
        metrics = built_in_metrics(results)
        if baseline.metrics.keys() - metrics.keys():
            metrics |= custom_metrics(results, self.suite.root)
        return metrics

    @staticmethod
    def _lower(old: Baseline, held: Results) -> list[str]:
        was, now = gate.held_rate(old, held), held.counts.rate
        if now < was:
            return [f"the baselined cases fell from {percent(was)} to {percent(now)}"]
        return gate.regressions(msgspec.structs.replace(old, metrics={}), held, {})
