"""Results for a terminal or a log."""

from typing import TYPE_CHECKING

from cilab.escaping import one_line, percent, plural
from cilab.experiments.results import CaseResult, Counts, Results
from cilab.experiments.stats import wilson

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison

WIDEST_ID = 40
MATRIX_LABELS, COMMONEST_CONFUSIONS = 8, 15


def rate(counts: Counts) -> str:
    return f"{counts.passed}/{counts.total} ({percent(counts.rate)})"


def interval(counts: Counts) -> str:
    low, high = wilson(counts.passed, counts.total)
    return f"{percent(low)} to {percent(high)}"


def points(size: float) -> str:
    return f"{size * 100:+.1f}"


def case_lines(results: Results) -> list[str]:
    width = min(max(map(len, results.cases)), WIDEST_ID)
    repeats = results.experiment.plan.repeats
    outcome = _counted if repeats > 1 else _single
    return [f"  {case_id:<{width}}  {outcome(case)}" for case_id, case in results.cases.items()]


def _single(case: CaseResult) -> str:
    if case.passed or not case.total:
        return "PASS" if case.passed else "not run"
    return f"{'ERROR' if case.errors else 'FAIL '} ({one_line(case.commonest_problem)})"


def _counted(case: CaseResult) -> str:
    line = f"{case.passed:>{len(str(case.total))}}/{case.total}"
    if case.errors:
        line += f", {plural(case.errors, 'error')}"
    return f"{line}  (most often: {one_line(case.commonest_problem)})" if case.problems else line


def result_lines(results: Results, metrics: dict[str, float]) -> list[str]:
    counts, plan = results.counts, results.experiment.plan
    lines = [*case_lines(results), ""]
    if plan.repeats > 1 and results.by_check:
        commonest = sorted(results.by_check.items(), key=lambda item: (-item[1], item[0]))
        lines += ["Failures by check: " + ", ".join(f"{key} {n}" for key, n in commonest), ""]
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


def confusion_lines(results: Results) -> list[str]:
    counts = results.confusion
    wanted = sorted({pair[0] for pair in counts})
    if len(wanted) > MATRIX_LABELS:
        wrong = sorted((-n, *pair) for pair, n in counts.items() if pair[0] != pair[1])
        return ["Commonest confusions (expected -> given):"] + [
            f"  {-n:>5}  {one_line(label)} -> {one_line(given)}"
            for n, label, given in wrong[:COMMONEST_CONFUSIONS]
        ]
    given = wanted + sorted({pair[1] for pair in counts} - set(wanted))
    width = max(map(len, given))
    rows = [["", *given]] + [
        [label, *(str(counts[label, other]) for other in given)] for label in wanted
    ]
    return ["Confusion table (rows: expected; columns: given)"] + [
        f"  {row[0]:<{width}}"
        + "".join(f"  {cell:>{len(head)}}" for cell, head in zip(row[1:], given, strict=True))
        for row in rows
    ]


def difference(comparison: "Comparison") -> str:
    from cilab.experiments import verdicts

    low, high = verdicts.interval(comparison.verdict.change)
    return f"{points(comparison.verdict.change.size)} points ({points(low)} to {points(high)})"


def comparison_lines(comparison: "Comparison") -> list[str]:
    before, after = comparison.before, comparison.after
    lines = [
        f"Before: {rate(before.counts)}, 95% interval {interval(before.counts)}",
        f"After:  {rate(after.counts)}, 95% interval {interval(after.counts)}",
        f"Difference: {difference(comparison)}, for these cases only",
    ]
    if before.counts.errors or after.counts.errors:
        lines.append(f"Errors: {before.counts.errors} before, {after.counts.errors} after")
    lines += ["", f"Verdict: {comparison.verdict.name}. {comparison.sentence}"]
    examples = comparison.examples()
    for way, ids in (("better", comparison.better_cases), ("worse", comparison.worse_cases)):
        lines += ["", f"Cases that got {way}:" + ("" if ids else " none that stands out")]
        for case_id in ids:
            lines.append(
                f"  {case_id}  {rate(before.cases[case_id])} -> {rate(after.cases[case_id])}"
            )
            shown = dict(zip(("before:", "after: "), examples[case_id], strict=True))
            if not before.experiment.has_outputs:
                del shown["before:"]
            for side, trial in shown.items():
                why = f" ({one_line(trial.reason, 80)})" if trial.reason else ""
                lines.append(f'    {side} "{one_line(trial.output, 110)}"{why}')
    return lines


def _replay_note(results: Results) -> str:
    plan = results.experiment.plan
    return f"[seed {plan.seed}, repeats {plan.repeats}, cases {plan.cases_digest}]"


def eval_record(results: Results) -> str:
    """The line that a student pastes into findings.md, and the grader replays."""
    return f"Rate {rate(results.counts)} {_replay_note(results)}"


def comparison_record(comparison: "Comparison") -> str:
    return (
        f"Before {percent(comparison.before.counts.rate)}, after {percent(comparison.after.counts.rate)}, "
        f"verdict {comparison.verdict.name} {_replay_note(comparison.after)}"
    )
