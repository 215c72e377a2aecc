"""Results for the summary page of an Actions job."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cilab.escaping import markdown_table, markdown_text, plural
from cilab.experiments.reports import text
from cilab.experiments.results import Results

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison

ROWS = 100  # GitHub drops a summary that is over 1 MiB


def results_markdown(results: Results, heading: str = "Evals", remarks: Sequence[str] = ()) -> str:
    counts = results.counts
    parts = [f"## {heading}", *(f"- {markdown_text(remark)}" for remark in remarks[:ROWS])]
    if len(remarks) > ROWS:
        parts.append(f"- and {len(remarks) - ROWS:,} more, which are in the log")
    if not results.has_an_answer:
        error = markdown_text(results.first_error)
        return "\n\n".join([*parts, f"**Nothing was measured.** Every trial was an error: {error}"])

    interval = f"95% interval {text.interval(counts)}, for these cases only."
    parts.append(f"**Pass rate: {text.rate(counts)}.** {interval}")
    if results.by_check:
        parts.append(markdown_text(text.failures_by_check(results)))
    if counts.errors:
        error = markdown_text(results.first_error)
        parts.append(f"{plural(counts.errors, 'error')}, counted as not passed. The first: {error}")
    worst_first = sorted(results.cases.items(), key=lambda item: item[1].rate)
    if len(worst_first) > ROWS:
        parts.append(f"These are the lowest {ROWS} of {len(worst_first):,} cases.")
    rows = [
        (name, text.rate(case), str(case.errors), case.commonest_failure)
        for name, case in worst_first[:ROWS]
    ]
    parts.append(markdown_table(("Case", "Passed", "Errors", "Commonest failure"), rows))
    return "\n\n".join(parts)


def comparison_markdown(comparison: "Comparison") -> str:
    before, after = comparison.before, comparison.after
    changes = dict.fromkeys(comparison.largest_first(comparison.worse_cases), "worse")
    changes |= dict.fromkeys(comparison.largest_first(comparison.better_cases), "better")
    changes |= {name: "no clear change" for name in after.cases if name not in changes}
    parts = [
        f"## Verdict: {comparison.verdict.name}",
        comparison.sentence,
        text.case_counts(comparison),
    ]
    if before.counts.errors or after.counts.errors:
        parts.append(text.error_counts(comparison))
    if len(changes) > ROWS:
        parts.append(f"These are the first {ROWS} of {len(changes):,} cases, worse ones first.")
    overall = text.rate(before.counts), text.rate(after.counts), text.difference(comparison)
    rows = [("All cases", *overall)] + [
        (name, text.rate(before.cases[name]), text.rate(after.cases[name]), change)
        for name, change in list(changes.items())[:ROWS]
    ]
    return "\n\n".join([*parts, markdown_table(("Case", "Before", "After", "Change"), rows)])
