"""Results as one self-contained page, which opens with the answer."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cilab.experiments import store
from cilab.experiments.reports import case_table, examples, highlights, text
from cilab.experiments.results import Counts, Results, overall_counts
from cilab.experiments.stats import wilson
from cilab.pages import render

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison
    from cilab.experiments.gate import Decision

HISTORY = 10


class ErrorGroup(msgspec.Struct):
    """The trials that ended in one error message."""

    message: str
    by_case: Counter[str]


def results_page(root: Path, results: Results, metrics: dict[str, float]) -> str:
    table, shown = case_table.of_results(results), text.shown_metrics(results, metrics)
    return _page("experiment.html", root, results, table=table, metrics=shown)


def comparison_page(root: Path, comparison: "Comparison") -> str:
    table = case_table.of_comparison(comparison)
    return _page("comparison.html", root, comparison.after, table=table, comparison=comparison)


def gate_page(root: Path, results: Results, metrics: dict[str, float], decision: "Decision") -> str:
    from cilab.experiments.gate import standings

    table = case_table.of_gate(results, standings(decision.held_to, results))
    shown = text.shown_metrics(results, metrics)
    return _page("gate.html", root, results, table=table, metrics=shown, decision=decision)


def _page(template: str, root: Path, results: Results, **values: object) -> str:
    return render(
        template,
        results=results,
        history=_history(root, results.experiment.plan),
        error_groups=_error_groups,
        case_table=case_table,
        examples=examples,
        highlights=highlights,
        text=text,
        wilson=wilson,
        **values,
    )


def _error_groups(results: Results) -> list[ErrorGroup]:
    """Commonest first."""
    by_message: dict[str, Counter[str]] = {}
    if results.counts.errors:
        for trial in results.experiment.trials():
            if trial.error:
                by_message.setdefault(trial.error, Counter())[trial.case] += 1
    groups = [ErrorGroup(message, by_case) for message, by_case in by_message.items()]
    return sorted(groups, key=lambda group: (-group.by_case.total(), group.message))


def _history(root: Path, plan: store.Plan) -> list[tuple[store.Experiment, Counts]]:
    """The latest runs on the same cases, up to this one."""
    earlier = (
        other
        for other in store.readable(root)
        if other.plan.cases_digest == plan.cases_digest and other.plan.created <= plan.created
    )
    return [(other, overall_counts(other)) for other in islice(earlier, HISTORY)]
