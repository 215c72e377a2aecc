"""The table of cases that every page has: the worst first, each with its input and outputs."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec

from cilab.experiments.cases import Case
from cilab.experiments.reports import examples
from cilab.experiments.reports.examples import ERROR, PASSED, Example, Examples
from cilab.experiments.results import Counts, Results

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison
    from cilab.experiments.gate import Standing

ROWS_OF_A_KIND, REPEATS, FAILURES_PER_CASE = 1000, 150, 3

# Each kind of row with its colour, in the order in which they are shown.
COLOURS = {
    "worse": "bad",
    "never passes": "bad",
    "changed": "bad",
    "fails": "bad",
    "sometimes fails": "warn",
    "errors only": "warn",
    "better": "good",
    "new case": "",
    "new check": "",
    "no clear change": "",
    "holds": "good",
    "passes": "good",
    "not run": "",
}
_PLACES = {kind: place for place, kind in enumerate(COLOURS)}


class Row(msgspec.Struct):
    case: Case
    kind: str
    now: Counts
    before: Counts | None = None
    earlier: Example | None = None  # from before a change, to set beside the first of `examples`
    examples: list[Example] = []
    outcomes: dict[int, str] = {}  # by repeat

    @property
    def change(self) -> float:
        return self.now.rate - self.before.rate if self.before else 0

    @property
    def headline(self) -> Example | None:
        """The example whose reason heads the row."""
        if self.kind == "better":
            return self.earlier
        return next((one for one in self.examples if one.reason), None)


class CaseTable(msgspec.Struct):
    rows: list[Row]
    kinds: Counter[str]  # of all the cases, shown or not
    left_out: dict[str, int]  # by kind


def of_results(results: Results) -> CaseTable:
    rows = [
        Row(case, _kind_of(results.cases[case.id]), results.cases[case.id])
        for case in results.experiment.cases
    ]
    return _filled(rows, results)


def of_gate(results: Results, standings: Mapping[str, "Standing"]) -> CaseTable:
    rows = [
        Row(case, standings[case.id].kind, results.cases[case.id], standings[case.id].before)
        for case in results.experiment.cases
    ]
    return _filled(rows, results)


def of_comparison(comparison: "Comparison") -> CaseTable:
    before, after = comparison.before, comparison.after
    kinds = dict.fromkeys(comparison.worse_cases, "worse")
    kinds |= dict.fromkeys(comparison.better_cases, "better")
    rows = [
        Row(
            case, kinds.get(case.id, "no clear change"), after.cases[case.id], before.cases[case.id]
        )
        for case in after.experiment.cases
    ]
    return _filled(rows, after, before)


def _kind_of(counts: Counts) -> str:
    if counts.failed:
        return "sometimes fails" if counts.passed else "fails"
    if counts.errors:
        return "errors only"
    return "passes" if counts.passed else "not run"


def _worst_first(row: Row) -> tuple[int, float, float]:
    """By kind, and then by the size of the change, or else by the rate."""
    return _PLACES[row.kind], -row.change if row.kind == "better" else row.change, row.now.rate


def _filled(rows: list[Row], results: Results, before: Results | None = None) -> CaseTable:
    """Sort the rows, and add examples to those that fit on a page."""
    kinds: Counter[str] = Counter()
    shown = {}
    for row in sorted(rows, key=_worst_first):
        kinds[row.kind] += 1
        if kinds[row.kind] <= ROWS_OF_A_KIND:
            shown[row.case.id] = row

    now = examples.examples_by_case(results, shown)
    earlier = examples.examples_by_case(before, shown) if before else {}
    for name, row in shown.items():
        _add_examples(row, earlier.get(name, {}), now[name])
    for trial in results.experiment.trials():
        if trial.repeat <= REPEATS and trial.case in shown:
            shown[trial.case].outcomes[trial.repeat] = trial.outcome

    left_out = {kind: n - ROWS_OF_A_KIND for kind, n in kinds.items() if n > ROWS_OF_A_KIND}
    return CaseTable(list(shown.values()), kinds, left_out)


def _add_examples(row: Row, before: Examples, now: Examples) -> None:
    row.examples = examples.failures_in(now)[:FAILURES_PER_CASE]
    row.examples += [now[ending] for ending in (ERROR, PASSED) if ending in now]
    if row.kind in ("worse", "better"):
        got_better = row.kind == "better"
        row.earlier, telling = examples.showing_the_change(before, now, got_better=got_better)
        if telling:
            row.examples = [telling, *(one for one in row.examples if one is not telling)]
