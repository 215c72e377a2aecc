"""The two things that `cilab gate` does: check, and update."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from cilab import files
from cilab.errors import LabError
from cilab.escaping import percent
from cilab.experiments import gate, store
from cilab.experiments.baseline import Baseline
from cilab.experiments.fingerprints import file_digests
from cilab.experiments.metrics import built_in_metrics, custom_metrics
from cilab.experiments.results import Results
from cilab.experiments.runner import Run, Setup
from cilab.experiments.suite import METRICS_FILE, Suite, companion
from cilab.experiments.targets import Target
from cilab.experiments.user_code import public_functions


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
        if not self.setup.live and self.setup.repeats < baseline.repeats:
            raise LabError(
                f"Under the baseline's {baseline.repeats} repeats, a real fall could pass. Leave out --repeats."
            )
        shared = self._overlap(baseline, self._metric_code())
        lost = [f"{change}; if you mean it, run cilab gate --update" for change in shared.lost]
        notes = [f"{added}, not held until cilab gate --update" for added in shared.added]
        if not shared.held:
            return Decision(None, lost, notes, baseline)
        results = self._run(self.suite.with_cases(shared.held))
        problems = gate.regressions(baseline, results, self._metrics(baseline, results))
        if self.setup.live:
            notes.append("a live run is too small to test for a fall, so only the limits were held")
        elif results.finished < gate.FEWEST_USEFUL_TRIALS:
            notes.append("so few trials can show only a large fall; update with more --repeats")
        return Decision(results, lost + problems, notes, baseline)

    def update(self, path: Path, old: Baseline | None, allow_lower: bool) -> Decision:
        if old and old.live != self.setup.live:
            raise LabError(
                f"{path} and this run are not both live or both offline. Name another --baseline."
            )
        results = self._run(self.suite)
        metric_code = self._metric_code()
        new = gate.next_baseline(results, metric_code, old)
        notes = [
            f"{case.id} never passed; check the case itself"
            for case in new.cases
            if not case.passed
        ]
        if old:
            shared = self._overlap(old, metric_code)
            lower, floor = self._judge_update(old, shared, results)
            problems = [
                f"{why}; add --allow-lower if you mean it" for why in lower if not allow_lower
            ]
            problems += [
                f"{why}; change that limit in {path.name}"
                for why in gate.broken_limits(old, self._metrics(old, results))
            ]
            if problems:
                return Decision(results, problems, [], old)
            new = gate.next_baseline(results, metric_code, old, 0.0 if lower else floor)
            notes += shared.lost + shared.added
        files.write_json(path, new)
        return Decision(results, [], notes, new)

    def _judge_update(
        self, old: Baseline, shared: gate.Overlap, results: Results
    ) -> tuple[list[str], float]:
        """The ways in which this would lower the baseline, and how much of its floor can stay."""
        # Harder cases lower the rate, so new cases and added checks are left out of the judgement.
        judged, common = results, shared.held + shared.changed
        if common and shared.added:
            judged = self._run(self.suite.with_cases(common))
        was, now = gate.held_rate(old, judged) if common else old.counts.rate, judged.counts.rate
        lower = []
        if self.setup.repeats < old.repeats:
            lower = [
                f"{self.setup.repeats} repeats would notice less than the baseline's {old.repeats}"
            ]
        elif now < was:
            lower = [f"the baselined cases fell from {percent(was)} to {percent(now)}"]
        elif common:
            lower = gate.regressions(msgspec.structs.replace(old, metrics={}), judged, {})
        cost_of_harder_cases = max(was - results.counts.rate, 0)
        return lower, min(old.min_pass_rate - cost_of_harder_cases, results.counts.rate)

    def _overlap(self, baseline: Baseline, metric_code: dict[str, str]) -> gate.Overlap:
        if baseline.live and not self.setup.live:
            raise LabError("This baseline was measured on a live model. Add --live.")
        shared = gate.overlap(baseline, self.suite.cases, self.suite.code_digests())
        shared.lost += [
            f"the metric {name} was changed"
            for name in baseline.metrics
            if name in metric_code
            and baseline.custom_metrics.get(name, metric_code[name]) != metric_code[name]
        ]
        return shared

    def _metric_code(self) -> dict[str, str]:
        path = companion(self.suite.path, self.suite.root, METRICS_FILE)
        names = sorted(public_functions(path))
        digests = file_digests(path) if names else {}
        return {name: digests.get(name, "") for name in names}

    def _run(self, suite: Suite) -> Results:
        results = self.finish(Run(suite, self.target, self.setup, store.new_name("gate")))
        results.require_some_answer()
        return results

    def _metrics(self, baseline: Baseline, results: Results) -> dict[str, float]:
        metrics = built_in_metrics(results)
        if baseline.metrics.keys() - metrics.keys():
            metrics |= custom_metrics(results, self.suite.root)
        return metrics
