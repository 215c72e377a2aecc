"""What the instructor gets: marks.csv, a page for each student, and the pages about the class."""

from pathlib import Path

from cilab import files
from cilab.cohort import dashboard, person_marks
from cilab.cohort.changes import Change, record_changes
from cilab.cohort.gradebooks import write_gradebook
from cilab.cohort.results import stored_rubric
from cilab.cohort.rows import Row
from cilab.cohort.times import in_utc
from cilab.escaping import percent
from cilab.grading import feedback
from cilab.grading.items import Rubric
from cilab.grading.marks import FOR_A_PERSON
from cilab.pages import render
from cilab.report_files import HTML_SIGNATURE
from cilab.tables import spreadsheet


def publish(folder: Path, rows: list[Row]) -> list[Change]:
    """Write marks.csv, the feedback and the class's pages again, from the rows of `load_rows`.

    It also brings the marks sheet, changes.csv and any gradebook up to date, and returns the marks
    that changed.
    """
    rubric = stored_rubric(folder)
    with files.locked(folder, "reports"):
        person_marks.refresh(folder, rows)
        lines = marks_lines(rows, rubric)
        table: list[list[object]] = [list(lines[0]), *(list(line.values()) for line in lines)]
        files.write(folder / "marks.csv", spreadsheet(table))
        changes = record_changes(folder, rows)
        _write_feedback(folder, rows, rubric)
        write_gradebook(folder, rows, rubric)
        dashboard.write_pages(folder, rows, rubric)
    return changes


def _write_feedback(folder: Path, rows: list[Row], rubric: Rubric) -> None:
    """Write a page for each student, and remove ours for anyone who has gone or been renamed."""
    helpers = {"feedback": feedback, "in_utc": in_utc, "for_a_person": FOR_A_PERSON}
    pages = {
        row.feedback_file: render("feedback.html", row=row, max_score=rubric.max_score, **helpers)
        for row in rows
    }
    for path in folder.glob("feedback/*.html"):
        is_stale = f"feedback/{path.name}" not in pages
        if is_stale and HTML_SIGNATURE.encode() in path.read_bytes():
            path.unlink()
    files.write_all(folder, pages)


def marks_lines(rows: list[Row], rubric: Rubric) -> list[dict[str, object]]:
    """The lines of marks.csv. Work with no score has empty cells: it is not a zero."""
    numbers = {
        *rubric.exercises,
        *(number for row in rows if row.mark for number in row.mark.titles),
    }
    return [_with_roster(_line(row, rubric, sorted(numbers)), row) for row in rows]


def _line(row: Row, rubric: Rubric, exercises: list[int]) -> dict[str, object]:
    rates = row.mark and row.mark.rates and row.mark.rates.measured
    return {
        "student": row.student.name,
        "score": row.score() if row.has_score else "",
        "max_score": row.max_score() if row.mark else rubric.max_score,
        "left_for_a_person": row.waiting if row.mark or row.has_score else "",
        "status": row.status,
        **{f"diy_{number}": _exercise_cell(row, number) for number in exercises},
        "repo": row.student.repo,
        "commit": row.mark.commit if row.mark else "",
        "grader": row.mark.grader if row.mark else "",
        "note": " ".join(row.notes),
        "id": row.student.id,
        "pushed_at": in_utc(row.pushed_at) if row.pushed_at else "",
        "late_penalty": row.late_penalty if row.has_score else "",
        "before": percent(rates.before) if rates else "",
        "after": percent(rates.after) if rates else "",
        "flags": " ".join([*row.held.values(), *row.flags]),
        "feedback": row.feedback_file,
    }


def _exercise_cell(row: Row, number: int) -> object:
    if number in row.excused:
        return "excused"
    return row.score(number) if row.has_score and row.items(number) else ""


def _with_roster(line: dict[str, object], row: Row) -> dict[str, object]:
    """Add every column of the roster. One whose heading is taken becomes roster_HEADING."""
    for column, cell in row.student.columns.items():
        if column not in ("student", "repo", "id"):
            line[f"roster_{column}" if column in line else column] = cell
    return line
