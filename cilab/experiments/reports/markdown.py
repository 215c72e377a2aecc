"""Results for the summary page of an Actions job."""

from itertools import islice
from typing import TYPE_CHECKING

from cilab.escaping import markdown_table, markdown_text
from cilab.experiments.reports import text
from cilab.experiments.results import Results

if TYPE_CHECKING:
    from cilab.experiments.comparison import Comparison

ROWS = 100  # GitHub drops a summary that is over 1 MiB


def results_markdown(
    results: Results, heading: str = "Evals", remarks: list[str] | None = None
) -> str:
    counts = results.counts
    worst_first = sorted(results.cases.items(), key=lambda item: item[1].rate)
    rows = [
        (name, text.rate(case), str(case.errors), case.commonest_problem)
        for name, case in worst_first[:ROWS]
    ]
    parts = [
        f"## {heading}",
        *(f"- {markdown_text(remark)}" for remark in islice(remarks or [], ROWS)),
        f"**Pass rate: {text.rate(counts)}.** 95% interval {text.interval(counts)}, for these cases only.",
        markdown_table(("Case", "Passed", "Errors", "Commonest failure"), rows),
    ]
    if len(worst_first) > ROWS:
        parts.append(f"These are the lowest {ROWS} of {len(worst_first):,} cases.")
    return "\n\n".join(parts)


def comparison_markdown(comparison: "Comparison") -> str:
    before, after = comparison.before, comparison.after
    changed = dict.fromkeys(comparison.worse_cases, "worse") | dict.fromkeys(
        comparison.better_cases, "better"
    )
    rows = [
        (name, text.rate(before.cases[name]), text.rate(after.cases[name]), changed.get(name, ""))
        for name in islice(changed | dict.fromkeys(before.cases), ROWS)
    ]
    overall = (
        "All cases",
        text.rate(before.counts),
        text.rate(after.counts),
        text.difference(comparison),
    )
    return "\n\n".join(
        [
            f"## Verdict: {comparison.verdict.name}",
            comparison.sentence,
            markdown_table(("Case", "Before", "After", "Change"), [overall, *rows]),
        ]
    )
