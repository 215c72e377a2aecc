"""What cilab class prints."""

from collections.abc import Callable
from pathlib import Path

from cilab.cli.output import complain, say
from cilab.cohort import changes, gradebooks, person_marks
from cilab.cohort.exports import MOODLE
from cilab.cohort.register import Register
from cilab.cohort.rows import FINAL, NOT_MARKED, Row
from cilab.cohort.times import in_utc
from cilab.cohort.versions import days_allowed
from cilab.escaping import one_line, plural
from cilab.grading.items import Rubric
from cilab.release import grader_version


def _each(lines: list[str], show: Callable[[str], None] = say) -> None:
    for line in lines:
        show(one_line(line, 500))


def say_deadline(register: Register) -> None:
    usual = [one.deadline for one in register.students if not one.columns.get("deadline")]
    if due := min(filter(None, usual), default=None):
        line = f"Deadline: {in_utc(due)}"
        if days := days_allowed(register.settings):
            penalty = register.settings.late_percent_per_day
            line += f", then {penalty:g}% a day for {plural(days, 'day')}"
        say(line)


def say_marking(rows: list[Row], *, is_regrade: bool) -> None:
    unmarked = [row for row in rows if row.status == NOT_MARKED]
    held = [row for row in rows if row.held and not row.has_score]
    _each(
        [f"Not marked: {row.student.name}. {' '.join(row.notes + row.flags)}" for row in unmarked]
    )
    _each([f"For a person: {row.student.name}. {' '.join(row.held.values())}" for row in held])
    kept = [row for row in rows if row.is_for_earlier_work or (is_regrade and row.refusal)]
    _each([f"Mark kept: {row.student.name}. {row.refusal}" for row in kept])
    say(f"Marked {len(rows) - len(unmarked)} of {plural(len(rows), 'student')}.")
    if failed := [row for row in rows if row.grader_error]:
        _each([f"Grader error: {one.student.name}. {one.grader_error}" for one in failed], complain)
        complain("error: The grader failed on some work. Run this again to try that work again.")


def say_changes(folder: Path, changed: list[changes.Change]) -> None:
    _each([f"Changed: {one.student}, from {one.was} to {one.now} ({one.why})." for one in changed])
    if changed:
        say(f"{plural(len(changed), 'mark')} changed. Each is listed in {folder / changes.SHEET}.")


def say_if_outdated(rows: list[Row], rubric: Rubric) -> None:
    today = grader_version(), {item.id: item.points for item in rubric.items.values()}
    marks = [row.mark for row in rows if row.mark and not row.refusal]
    made_with = [(one.grader, {id: item.points for id, item in one.items.items()}) for one in marks]
    if outdated := sum(one != today for one in made_with):
        say(
            f"Kept {plural(outdated, 'mark')} made before the toolkit or the course file changed. "
            "To mark that work again, add --regrade."
        )


def say_reports(folder: Path, rows: list[Row]) -> None:
    say(f"Marks: {folder / 'marks.csv'}", f"Dashboard: {folder / 'index.html'}")
    say(f"To project: {folder / 'debrief.html'}")
    if matches := gradebooks.stored_matches(folder):
        _say_gradebook(folder, rows, matches)
    sheet = folder / person_marks.FILE
    if unexplained := sum(bool(row.unexplained) for row in rows):
        say(f"{plural(unexplained, 'student')} lost points with no comment. Add one in {sheet}.")
    if waiting := sum(bool(row.waiting) for row in rows):
        say(f"{waiting} waiting for a person. Run cilab mark {folder}, or fill in {sheet}.")


def _say_gradebook(folder: Path, rows: list[Row], matches: gradebooks.Matches) -> None:
    matched = [row for row in rows if row.student.id in matches.entries]
    missing = [row.student for row in rows if row.student.id not in matches.entries]
    _each([f"Not in the gradebook: {one.name} ({one.id})" for one in missing])
    _each([f"Not on the roster: {one.name} ({one.number})" for one in matches.strangers()])
    if matches.is_by_name:
        say("The roster and the gradebook share no id or email, so they were matched by name.")
    filled = sum(row.status == FINAL for row in matched)
    say(f"Gradebook: {folder / gradebooks.FILLED}, with {plural(filled, 'mark')} filled in.")
    if filled < len(matched):
        say(f"{len(matched) - filled} more will be filled in once they are final.")
    if matches.export.platform == MOODLE:
        say(f"Feedback for Moodle: {folder / gradebooks.ZIP}")
