"""Results for --json."""

from typing import TYPE_CHECKING

from cilab.experiments.results import Results
from cilab.experiments.stats import wilson

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison
    from cilab.experiments.gate import Decision


def results_data(results: Results, metrics: dict[str, float]) -> dict[str, object]:
    counts, plan = results.counts, results.experiment.plan
    return {
        "passed": counts.passed,
        "failed": counts.failed,
        "errors": counts.errors,
        "total": counts.total,
        "pass_rate": counts.rate,
        "interval": wilson(counts.passed, counts.total),
        "complete": results.complete,
        "name": results.experiment.name,
        "seed": plan.seed,
        "repeats": plan.repeats,
        "models": sorted(results.models),
        "metrics": metrics,
        "failures_by_check": dict(sorted(results.by_check.items())),
        "confusion": [
            {"expected": wanted, "given": given, "count": count}
            for (wanted, given), count in sorted(results.confusion.items())
        ],
        "cases": [
            {"id": case_id, "passed": case.passed, "failed": case.failed, "errors": case.errors}
            for case_id, case in results.cases.items()
        ],
    }


def gate_data(
    results: Results, metrics: dict[str, float], decision: "Decision"
) -> dict[str, object]:
    return results_data(results, metrics) | {
        "ok": not decision.problems,
        "problems": decision.problems,
        "notes": decision.notes,
        "could_catch": decision.could_catch,
    }


def comparison_data(comparison: "Comparison") -> dict[str, object]:
    before, after = comparison.before, comparison.after
    return {
        "verdict": comparison.verdict.name,
        "before": before.counts.rate,
        "after": after.counts.rate,
        "before_is_stored": not before.experiment.has_outputs,
        "calls": comparison.calls,
        "better_cases": comparison.better_cases,
        "worse_cases": comparison.worse_cases,
        "difference": comparison.verdict.change.size,
        "before_interval": wilson(before.counts.passed, before.counts.total),
        "after_interval": wilson(after.counts.passed, after.counts.total),
        "experiments": [before.experiment.name, after.experiment.name],
        "seed": after.experiment.plan.seed,
    }
