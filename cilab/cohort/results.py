"""Reads a class's folder into rows. It runs no student code, and needs no roster or network."""

from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cilab import lab
from cilab.cohort import decisions, person_marks, similarities
from cilab.cohort.decisions import Decided
from cilab.cohort.marking import shows_work
from cilab.cohort.records import Collected, Graded, Marking, Records
from cilab.cohort.register import require_register
from cilab.cohort.roster import Student
from cilab.cohort.rows import BRANCH, LATE, Row
from cilab.cohort.times import in_utc, in_words
from cilab.cohort.versions import (
    ON_A_BRANCH,
    TOO_LATE,
    Version,
    lab_folder,
    runs_digest,
    versions_of,
    work_digest,
)
from cilab.course.settings import ClassSettings
from cilab.errors import LabError
from cilab.exercises import rubric_for
from cilab.grading.evidence import MY_CI
from cilab.grading.items import Rubric
from cilab.grading.submission import Submission

NOT_COLLECTED = "The work has not been collected. Run again without --offline."
GRADER_FAILED = "The grader failed, through no fault in this work. It will be tried again."
NOT_YET_MARKED = "The work has been collected, and not yet marked."


def load_rows(folder: Path) -> list[Row]:
    """A row for each student, in the roster's order, with the marks sheet applied as it is now.

    It writes nothing. A slip in the sheet raises a LabError that names its line.
    """
    register, records = require_register(folder), Records(folder)
    rubric = rubric_for(register.course)
    decided = decisions.read_decisions(person_marks.typed_lines(folder), register)
    rows = []
    for student in register.students:
        try:
            saved, graded = records.collected(student.archive), records.graded(student.archive)
        except LabError as error:
            note = "The stored work could not be read."
            rows.append(
                Row(student=student, notes=[note], flags=[str(error)], was_ever_marked=True)
            )
            continue
        saved = saved or Collected(repo=student.repo)
        rows.append(row_of(student, saved, graded, decided[student.id], register.settings, rubric))
    if register.course.variants:
        similarities.hold_others_variants(rows)
    for row in rows:
        decisions.apply(decided[row.student.id], row, rubric)
        _note_lateness(row)
    similarities.flag(rows)
    return rows


def stored_rubric(folder: Path) -> Rubric:
    """The course as the folder remembers it, with the guide to each written answer."""
    return rubric_for(require_register(folder).course)


class _NotReady(Exception):
    """A version that may count has no mark yet, so another version's mark may be the wrong one."""


class _Marked(msgspec.Struct):
    version: Version
    work: Submission | None
    marking: Marking

    @property
    def at_most(self) -> float:
        """What it earns if a person gives every point that is theirs to give."""
        mark = self.marking.mark
        return (mark.score() + mark.left_for_a_person()) * (100 - self.version.late_percent) / 100


def row_of(
    student: Student,
    saved: Collected,
    graded: Graded,
    decided: Decided,
    settings: ClassSettings,
    rubric: Rubric,
) -> Row:
    """One student's row, with the version of their work that counts."""
    row = Row(
        student=student,
        url=saved.url,
        evidence=saved.evidence.before(student.deadline),
        was_ever_marked=bool(graded.markings),
        grader_error=graded.grader_error,
    )
    versions = versions_of(saved, student.deadline, settings)
    try:
        accepted = decisions.accepted_items(decided, rubric)
        marked, reasons = _marked_versions(versions, saved, graded, accepted, lab_folder(settings))
    except _NotReady as reason:
        row.notes.append(str(reason))
        return row
    if marked:
        chosen = _choose(marked, row, saved, decided)
    else:
        chosen = _earlier_mark(saved, graded, versions, row, reasons)
    if chosen is None:
        row.notes.append(reasons[-1] if reasons else _why_nothing(saved, student))
        return row
    _fill_in(row, chosen, saved)
    if chosen.work and graded.refusals:
        row.refusal = row.refusal or graded.refusals.get(work_digest(chosen.work), "")
    later = [one for one in versions if _is_later(one, chosen.version)]
    if later and later[-1].pushed_at and student.deadline:
        row.notes.append(_about_later_work(later[-1], later[-1].pushed_at - student.deadline))
    return row


def _marked_versions(
    versions: list[Version], saved: Collected, graded: Graded, accepted: list[str], folder: str
) -> tuple[list[_Marked], list[str]]:
    """The versions that have a mark, and why any other that should count can never have one."""
    marked: list[_Marked] = []
    reasons = []
    for version in versions:
        work = saved.work_at(version.commit, folder)
        if marking := _marking_of(work, saved, version, graded, accepted):
            marked.append(_Marked(version, work, marking))
        elif version.is_by_the_rules:
            reasons.append(_lasting_reason(version, work, saved, graded))
        elif work and graded.grader_error:
            has_earned = any(shows_work(one.marking.mark) for one in marked)
            if not (version.is_last_resort and has_earned):
                raise _NotReady(GRADER_FAILED)
    return marked, reasons


def _marking_of(
    work: Submission | None, saved: Collected, version: Version, graded: Graded, accepted: list[str]
) -> Marking | None:
    """The stored mark that is nearest to what is asked. cilab class makes the exact one."""
    if work is None:
        return None
    runs = runs_digest(saved.evidence.before(version.runs_until))
    standing = graded.markings_of(work_digest(work)) or [
        one for one in graded.markings_of("") if one.mark.commit == work.commit
    ]
    return max(standing, key=lambda one: (one.runs == runs, one.accepted == accepted), default=None)


def _lasting_reason(
    version: Version, work: Submission | None, saved: Collected, graded: Graded
) -> str:
    """Why a version has no mark, if another try would not give it one."""
    if work is None and version.commit in saved.unusable:
        return saved.unusable[version.commit]
    if work is None:
        raise _NotReady(saved.trouble or NOT_COLLECTED)
    if refusal := graded.refusals.get(work_digest(work)):
        return refusal
    raise _NotReady(GRADER_FAILED if graded.grader_error else NOT_YET_MARKED)


def _why_nothing(saved: Collected, student: Student) -> str:
    if saved.trouble:
        return saved.trouble
    if student.deadline and saved.url:
        return f"GitHub has no record of a push by {in_utc(student.deadline)}."
    return NOT_COLLECTED


def _choose(marked: list[_Marked], row: Row, saved: Collected, decided: Decided) -> _Marked | None:
    """The best version by the rules, so that a late push never costs marks. Or one for a person."""
    allowed = [one for one in marked if one.version.is_by_the_rules]
    if LATE in decided:  # a person has set the penalty, so it is the same for each late day
        percent = decided[LATE].percent()
        for one in marked:
            if _is_late(one.version, row.student):
                one.version = replace(one.version, late_percent=percent)
        allowed = [one for one in marked if one.version.kind != ON_A_BRANCH]
    best = max(allowed, key=lambda one: one.at_most, default=None)
    is_empty = best is None or not shows_work(best.marking.mark)
    better = [one for one in marked if best is None or one.at_most > best.at_most]
    for one in sorted(better, key=lambda one: -one.at_most):
        if one.version.kind == ON_A_BRANCH and BRANCH not in decided:
            row.held[BRANCH] = _about_branch(one, best)
            return one
        if one.version.kind == ON_A_BRANCH and decided[BRANCH].is_yes():
            row.notes.append(f"The work on the branch {one.version.branch} was marked.")
            return one
        if one.version.kind == TOO_LATE and is_empty and row.student.deadline:
            row.held[LATE] = _about_lateness(one, saved, row.student.deadline)
            return one
    return best


def _earlier_mark(
    saved: Collected, graded: Graded, versions: list[Version], row: Row, reasons: list[str]
) -> _Marked | None:
    """A mark stands when the work that came after it is not this rubric's to mark."""
    only_on_branches = {push.commit for push in saved.pushes if push.branch}
    only_on_branches -= {push.commit for push in saved.pushes if not push.branch}
    earlier = [
        one
        for one in graded.markings
        if saved.work_at(one.mark.commit) and one.mark.commit not in only_on_branches
    ]
    if not (reasons and earlier):
        return None
    marking = earlier[-1]
    commit = marking.mark.commit
    row.flags.append(f"This is the mark of commit {commit[:12]}, and not of today's. {reasons[-1]}")
    row.is_for_earlier_work, row.refusal = True, reasons[-1]
    pushed_at = next((push.seen for push in saved.pushes if push.commit == commit), None)
    version = replace(versions[0], commit=commit, pushed_at=pushed_at)
    return _Marked(version, saved.work_at(commit), marking)


def _fill_in(row: Row, chosen: _Marked, saved: Collected) -> None:
    version = chosen.version
    row.mark = replace(chosen.marking.mark, commit=version.commit)
    row.work, row.variant = chosen.work, chosen.marking.variant
    row.pushed_at, row.late_percent = version.pushed_at, version.late_percent
    row.evidence = saved.evidence.before(version.runs_until)
    if saved.trouble:
        row.flags.append(f"Marked from the saved copy: the repo was not read. {saved.trouble}")
    if saved.caution:
        row.flags.append(saved.caution)
    has_lost_my_ci = row.work and not row.work.has(row.work.either_spelling(lab.MY_CI))
    if has_lost_my_ci and row.evidence.of(MY_CI):
        row.flags.append(
            "my-ci.yml has run, but is not in this commit. gh student submit does that."
        )
    if row.evidence.gap:
        row.flags.append(f"Runs not checked: {row.evidence.gap}")


def _is_late(version: Version, student: Student) -> bool:
    return bool(version.pushed_at and student.deadline and version.pushed_at > student.deadline)


def _is_later(version: Version, chosen: Version) -> bool:
    if version.kind == ON_A_BRANCH or version.commit == chosen.commit:
        return False
    return bool(version.pushed_at and chosen.pushed_at and version.pushed_at > chosen.pushed_at)


def _about_later_work(version: Version, lateness: timedelta) -> str:
    work = f"Work pushed {in_words(lateness)} after the deadline"
    if version.kind == TOO_LATE:
        return f"{work} was not marked."
    return f"{work} would earn no more, once its penalty is taken off."


def _about_branch(found: _Marked, best: _Marked | None) -> str:
    on_default = f"{best.marking.mark.score()}" if best else "nothing"
    return (
        f"The branch {found.version.branch} has work that is not on the default branch. It earns "
        f"{found.marking.mark.score()} by machine, and the default branch {on_default}. "
        "Should that branch count?"
    )


def _about_lateness(found: _Marked, saved: Collected, deadline: datetime) -> str:
    late = [push.seen for push in saved.pushes if push.seen > deadline and not push.branch]
    facts = f"The first push after it was {in_words(min(late) - deadline)} late"
    if len(late) > 1:
        facts += f", and the last {in_words(max(late) - deadline)} late"
    return (
        f"Nothing pushed by the deadline earns a point. {facts}, at {in_utc(max(late))}. "
        f"It earns {found.marking.mark.score()} by machine. What percentage comes off?"
    )


def _note_lateness(row: Row) -> None:
    if not (row.pushed_at and row.student.deadline and row.pushed_at > row.student.deadline):
        return
    note = f"Pushed {in_words(row.pushed_at - row.student.deadline)} late"
    if LATE in row.held or row.total is not None:
        row.notes.append(f"{note}.")
    else:
        row.notes.append(f"{note}: {row.late_percent:g}% comes off.")
