"""Results as one self-contained page."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cilab.experiments import store
from cilab.experiments.reports import text
from cilab.experiments.results import Counts, Results, overall_counts
from cilab.experiments.stats import wilson
from cilab.experiments.store import Trial
from cilab.pages import render

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison

CASES, REPEATS, FAILURES_PER_CASE, HISTORY = 200, 150, 3, 10


class Details(msgspec.Struct):
    """What a page shows of the trials themselves, for its lowest-scoring cases."""

    grid: dict[str, dict[int, str]]
    failures: dict[str, list[Trial]]


def _details(results: Results, first: list[str]) -> Details:
    lowest = sorted(results.cases, key=lambda name: results.cases[name].rate)
    chosen = set(islice(dict.fromkeys(first + lowest), CASES))
    details = Details({name: {} for name in results.cases if name in chosen}, {})
    for trial in results.experiment.trials():
        if trial.case not in chosen:
            continue
        if trial.repeat <= REPEATS:
            details.grid[trial.case][trial.repeat] = trial.outcome
        if not trial.passed:
            kept = details.failures.setdefault(trial.case, [])
            if len(kept) < FAILURES_PER_CASE and all(trial.reason != one.reason for one in kept):
                kept.append(trial)
    return details


def _history(root: Path, plan: store.Plan) -> list[tuple[store.Experiment, Counts]]:
    earlier = (
        other
        for other in store.readable(root)
        if other.plan.cases_digest == plan.cases_digest and other.plan.created <= plan.created
    )
    return [(other, overall_counts(other)) for other in islice(earlier, HISTORY)]


def _page(template: str, root: Path, results: Results, first: list[str], **values: object) -> str:
    return render(
        template,
        results=results,
        details=_details(results, first),
        history=_history(root, results.experiment.plan),
        shown_repeats=min(results.experiment.plan.repeats, REPEATS),
        text=text,
        wilson=wilson,
        **values,
    )


def results_page(root: Path, results: Results, metrics: dict[str, float]) -> str:
    return _page("experiment.html", root, results, [], metrics=text.shown_metrics(results, metrics))


def comparison_page(root: Path, comparison: "Comparison") -> str:
    changed = comparison.worse_cases + comparison.better_cases
    return _page("comparison.html", root, comparison.after, changed, comparison=comparison)
