"""Results for a terminal or a log."""

from typing import TYPE_CHECKING

from cilab import __version__
from cilab.escaping import one_line, percent, plural
from cilab.experiments.reports.examples import ERROR, Example, examples_by_case, showing_the_change
from cilab.experiments.results import CaseResult, Counts, Results
from cilab.experiments.stats import wilson

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison
    from cilab.experiments.gate import Decision

WIDEST_ID = 40
CHANGED_CASES_LISTED = 10
MATRIX_LABELS, COMMONEST_CONFUSIONS = 8, 15


def rate(counts: Counts) -> str:
    return f"{counts.passed}/{counts.total} ({percent(counts.rate)})"


def interval(counts: Counts) -> str:
    low, high = wilson(counts.passed, counts.total)
    return f"{percent(low)} to {percent(high)}"


def points(size: float) -> str:
    return f"{size * 100:+.1f}"


def check_value(value: object) -> str:
    """What a case gave to one of its checks."""
    items = value if isinstance(value, list) else [value]
    return one_line(", ".join(map(str, items)), 100)


def case_lines(results: Results) -> list[str]:
    width = min(max(map(len, results.cases)), WIDEST_ID)
    repeats = results.experiment.plan.repeats
    outcome = _counted if repeats > 1 else _single
    return [f"  {case_id.ljust(width)}  {outcome(case)}" for case_id, case in results.cases.items()]


def _single(case: CaseResult) -> str:
    if case.passed or not case.total:
        return "PASS" if case.passed else "not run"
    return f"{'ERROR' if case.errors else 'FAIL '} ({one_line(case.commonest_problem)})"


def _counted(case: CaseResult) -> str:
    line = f"{case.passed:>{len(str(case.total))}}/{case.total}"
    if case.failed:
        line += f"  (most often: {one_line(case.commonest_failure)})"
    if case.errors:
        line += f"  {plural(case.errors, 'error')} ({one_line(case.error, 100)})"
    return line


def failures_by_check(results: Results) -> str:
    commonest = sorted(results.by_check.items(), key=lambda item: (-item[1], item[0]))
    return "Failures by check: " + ", ".join(f"{check} {times}" for check, times in commonest)


def result_lines(results: Results, metrics: dict[str, float]) -> list[str]:
    counts, plan = results.counts, results.experiment.plan
    lines = [*case_lines(results), ""]
    if not results.has_an_answer:
        return [*lines, "Nothing was measured."]
    if plan.repeats > 1 and results.by_check:
        lines += [failures_by_check(results), ""]
    if results.confusion:
        lines += [*confusion_lines(results), ""]
    lines += [
        f"Pass rate: {rate(counts)}",
        f"95% interval: {interval(counts)}, for these cases only",
        f"Seed: {plan.seed}",
    ]
    if counts.errors:
        lines.append(f"Errors: {counts.errors} of {counts.total}, counted as not passed")
    if plan.live_model:
        lines.append(f"Model: {one_line(', '.join(sorted(results.models))) or 'none answered'}")
    return lines + [f"{name}: {value}" for name, value in shown_metrics(results, metrics).items()]


def shown_metrics(results: Results, metrics: dict[str, float]) -> dict[str, str]:
    """The metrics that add something to the pass rate, in words."""
    if not results.has_an_answer:
        return {}
    rest = dict(metrics)
    del rest["pass_rate"], rest["error_rate"]
    shown = {
        name.title(): percent(rest.pop(name))
        for name in ("accuracy", "consistency")
        if name in rest
    }
    median, slow = rest.pop("latency_median", 0), rest.pop("latency_p95", 0)
    tokens_in, tokens_out = rest.pop("tokens_in"), rest.pop("tokens_out")
    if results.experiment.plan.live_model or median >= 0.05:
        shown["Latency"] = f"median {median:.2f} s, 95th percentile {slow:.2f} s"
    if tokens_in or tokens_out:
        shown["Tokens"] = f"{tokens_in:,} in, {tokens_out:,} out"
    return shown | {name: f"{value:.4g}" for name, value in rest.items()}


def confusion_table(results: Results) -> tuple[str, list[list[str]]]:
    """A title and rows, the first of which is the heading. Many labels would not fit a matrix."""
    counts = results.confusion
    wanted = sorted({pair[0] for pair in counts})
    if len(wanted) > MATRIX_LABELS:
        wrong = sorted((-n, *pair) for pair, n in counts.items() if pair[0] != pair[1])
        rows = [[label, given, str(-n)] for n, label, given in wrong[:COMMONEST_CONFUSIONS]]
        return "Commonest confusions", [["expected", "given", "times"], *rows]
    columns = wanted + sorted({pair[1] for pair in counts} - set(wanted))
    rows = [[label, *(str(counts[label, given]) for given in columns)] for label in wanted]
    return "Confusion table (rows: expected; columns: given)", [["", *columns], *rows]


def confusion_lines(results: Results) -> list[str]:
    title, rows = confusion_table(results)
    rows = [[one_line(cell) for cell in row] for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [title]
    for label, *cells in rows:
        lines.append("  ".join(["", label.ljust(first), *map(str.rjust, cells, others)]))
    return lines


def difference(comparison: "Comparison") -> str:
    from cilab.experiments import verdicts

    low, high = verdicts.interval(comparison.verdict.change)
    return f"{points(comparison.verdict.change.size)} points ({points(low)} to {points(high)})"


def case_counts(comparison: "Comparison") -> str:
    worse, better = len(comparison.worse_cases), len(comparison.better_cases)
    rest = len(comparison.after.cases) - worse - better
    return f"Cases: {worse:,} worse, {better:,} better, {rest:,} with no clear change"


def error_counts(comparison: "Comparison") -> str:
    before, after = comparison.before.counts.errors, comparison.after.counts.errors
    return f"Errors: {before} before, {after} after, counted as not passed"


def comparison_lines(comparison: "Comparison") -> list[str]:
    before, after = comparison.before.counts, comparison.after.counts
    lines = [
        f"Before: {rate(before)}, 95% interval {interval(before)}",
        f"After:  {rate(after)}, 95% interval {interval(after)}",
        f"Difference: {difference(comparison)}, for these cases only",
    ]
    if before.errors or after.errors:
        lines.append(error_counts(comparison))
    lines += ["", f"Verdict: {comparison.verdict.name}. {comparison.sentence}"]
    lines.append(case_counts(comparison))
    for way, names in (("worse", comparison.worse_cases), ("better", comparison.better_cases)):
        if names:
            lines += ["", f"Cases that got {way}:", *_changed_case_lines(comparison, way, names)]
    return lines


def _changed_case_lines(comparison: "Comparison", way: str, names: list[str]) -> list[str]:
    """The largest changes, each with an output from before and one from after."""
    before, after = comparison.before, comparison.after
    listed = comparison.largest_first(names)[:CHANGED_CASES_LISTED]
    old, new = examples_by_case(before, listed), examples_by_case(after, listed)
    lines = []
    for name in listed:
        lines.append(f"  {name}  {rate(before.cases[name])} -> {rate(after.cases[name])}")
        pair = showing_the_change(old[name], new[name], got_better=way == "better")
        for side, example in zip(("before:", "after: "), pair, strict=True):
            if example:
                lines.append(f"    {side} {_example_line(example)}")
    if len(names) > len(listed):
        lines.append(f"  and {len(names) - len(listed):,} more. To see them, add --html FILE")
    return lines


def _example_line(example: Example) -> str:
    if example.check == ERROR:
        return f"ERROR ({one_line(example.reason, 110)})"
    why = f" ({one_line(example.reason, 80)})" if example.reason else ""
    return f'"{one_line(example.output, 300)}"{why}'


def gate_remarks(decision: "Decision") -> list[str]:
    """What the gate has to say besides its problems. A green one says what it has ruled out."""
    remarks = [f"Note: {note}" for note in decision.notes]
    if decision.problems or decision.is_update:
        return remarks
    if decision.could_catch is None:
        reach = "So few trials could catch no fall but one through the floor. Use more --repeats."
    else:
        fall = plural(round(decision.could_catch * 100), "point")
        reach = f"This run would catch a fall of {fall}, 19 times in 20."
    return [reach, *remarks]


def comparison_record(comparison: "Comparison") -> str:
    """The line that a student pastes into findings.md, and the grader replays."""
    before, after = comparison.before.counts.rate, comparison.after.counts.rate
    plan = comparison.after.experiment.plan
    return (
        f"Before {percent(before)}, after {percent(after)}, verdict {comparison.verdict.name} "
        f"[seed {plan.seed}, repeats {plan.repeats}, cases {plan.cases_digest}, cilab {__version__}]"
    )
