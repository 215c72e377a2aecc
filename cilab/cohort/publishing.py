"""What the instructor gets: the gradebook's CSV, the dashboard, and a page for each student."""

import statistics
from collections import Counter
from pathlib import Path

from cilab import files
from cilab.cohort import person_marks
from cilab.cohort.marking import Row
from cilab.cohort.roster import in_utc
from cilab.grading import feedback
from cilab.grading.items import Rubric
from cilab.grading.marks import FAILED
from cilab.pages import render
from cilab.tables import spreadsheet

MOST_FAILED = 10


def publish(folder: Path, rows: list[Row], rubric: Rubric) -> None:
    _note_shared_repos(rows)
    person_marks.apply_and_refresh(folder / person_marks.FILE, rows)
    lines = [gradebook_line(row, rubric) for row in rows]
    files.write(
        folder / "marks.csv",
        spreadsheet([list(lines[0]), *(list(line.values()) for line in lines)]),
    )
    for row in rows:
        page = render("feedback.html", row=row, feedback=feedback, in_utc=in_utc)
        files.write(folder / "feedback" / f"{row.student.slug}.html", page, durable=False)
    files.write(folder / "index.html", _dashboard(rows, rubric))


def _note_shared_repos(rows: list[Row]) -> None:
    uses = Counter((row.url or row.student.repo).lower() for row in rows if row.mark)
    for row in rows:
        if uses[(row.url or row.student.repo).lower()] > 1:
            row.notes.append("Another student has the same repo.")


def gradebook_line(row: Row, rubric: Rubric) -> dict[str, object]:
    """Work that could not be marked has empty scores: it is not a zero."""

    def shown(points: float) -> object:
        return "" if row.mark is None else int(points) if points == int(points) else points

    return {
        "student": row.student.name,
        "score": shown(row.score()),
        "max_score": row.mark.max_score() if row.mark else rubric.max_score,
        "left_for_a_person": shown(row.waiting),
        "status": row.status,
        **{f"diy_{number}": shown(row.score(number)) for number in rubric.exercises},
        "repo": row.student.repo,
        "commit": row.mark.commit if row.mark else "",
        "grader": row.mark.grader if row.mark else "",
        "note": " ".join(row.notes),
    }


def _dashboard(rows: list[Row], rubric: Rubric) -> str:
    marked = [row for row in rows if row.mark]
    failures = Counter(
        (item.id, item.expected) for row in marked if row.mark for item in row.mark.having(FAILED)
    )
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
