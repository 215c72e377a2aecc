"""The pages about the whole class."""

import statistics
from collections import Counter
from pathlib import Path

from cilab import files
from cilab.cohort.rows import Row
from cilab.cohort.times import in_utc
from cilab.grading.items import Rubric
from cilab.grading.marks import FAILED
from cilab.pages import render

MOST_FAILED = 10


def write_pages(folder: Path, rows: list[Row], rubric: Rubric) -> None:
    """Write each page about the whole class into its folder."""
    files.write(folder / "index.html", _dashboard(rows, rubric))


def _dashboard(rows: list[Row], rubric: Rubric) -> str:
    marked = [row for row in rows if row.mark]
    failures = Counter((item.id, item.expected) for row in marked for item in row.having(FAILED))
    bands = Counter(min(int(row.score()) // 10, 9) for row in marked)
    return render(
        "dashboard.html",
        rows=rows,
        marked=marked,
        median=statistics.median(row.score() for row in marked) if marked else 0,
        bands=[bands[band] for band in range(10)],
        most_failed=failures.most_common(MOST_FAILED),
        questions=[item for item in rubric.items.values() if item.question],
        exercises=list(rubric.exercises.values()),
        in_utc=in_utc,
    )
