"""Marks that stand on appeal."""

import os
from pathlib import Path

import pytest

from cilab.cohort import marking
from cilab.cohort.person_marks import set_marks
from cilab.cohort.records import Records
from cilab.cohort.results import load_rows
from cilab.cohort.rows import PersonMark
from cilab.errors import LabError
from cilab.grading.marks import BLOCKED, FAILED, GRADER_ERROR

from .classes import DUE, OUT, Grader, add_run, mark, only_row, push, sheet, type_in, write_course

DEADLINE = "2027-03-01T17:00Z"
LATE_POLICY = ("[class]", f'deadline = "{DEADLINE}"', "late_percent_per_day = 10", "late_days = 3")
DAY = 24 * 60


@pytest.fixture(autouse=True)
def grader(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(marking, "grade", Grader())
    return marking.grade


def test_a_forgotten_deadline_changes_nothing():
    push("c/ann", "1.drill")
    push("c/ann", minutes_late=5)
    for row in only_row(deadline=DEADLINE), only_row():
        assert (row.score(), row.mark.commit, row.student.deadline) == (40, "commit-1", DUE)
        assert row.notes == ["Work pushed 5 minutes after the deadline was not marked."]
    (row,), (change,) = mark(deadline="")
    assert (change.was, change.now) == ("40 of 100", "80 of 100") and "deadline" in change.why


def test_a_flag_stands_until_the_course_file_changes_that_setting():
    write_course("[class]", 'deadline = "2027-01-01T00:00Z"')
    assert only_row(deadline=DEADLINE).student.deadline == only_row().student.deadline == DUE
    write_course("[class]", 'deadline = "2027-04-01T00:00Z"')
    assert only_row().student.deadline.month == 4
    Path("instructor/course.toml").unlink()
    assert only_row().student.deadline.month == 4


def test_only_regrade_lets_a_changed_toolkit_move_a_mark(grader):
    push("c/ann")
    mark()
    grader.forced = {"3.comment": FAILED}
    push("c/ann")  # another commit, of the same files
    assert (only_row().score(), grader.calls) == (80, 1)
    add_run("c/ann")
    _, (change,) = mark()
    assert (change.now, change.why, change.items) == (
        "90 of 100",
        "new Actions runs",
        "1.runs 0 to 10",
    )
    (row,), (change,) = mark(regrade=True)
    assert (row.score(), change.why, change.items) == (70, "a regrade", "3.comment 20 to 0")
    assert mark()[1] == mark(regrade=True)[1] == [] and len(sheet("changes.csv")) == 2
    stored = Records(OUT).graded(row.student.archive).markings
    assert [one.mark.score() for one in stored] == [80, 90, 70]


def test_a_grader_error_is_no_mark_and_is_tried_again(grader):
    push("c/ann")
    grader.forced = {"2.lint": GRADER_ERROR}
    row = only_row()
    assert (row.status, row.has_score) == ("not marked", False) and "2.lint" in row.grader_error
    grader.forced = {}
    assert only_row().score() == 80
    grader.forced = {"2.lint": GRADER_ERROR}
    assert only_row(regrade=True).score() == 80
    push("c/ann", "1.drill")
    assert only_row().status == "not marked"  # the old work's mark must not pass for the new's


@pytest.mark.parametrize(
    "first, second",
    [
        ("student,repo\nAnne Le,c/ann", "student,repo\nAnn Lee,c/ann"),
        ("id,name,repo\n7,Anne Le,c/ann", "id,name,repo\n7,Ann Lee,https://github.com/C/Ann.git"),
        ("student,repo\nAnn Lee,c/ann", "id,student,repo\n7,Ann Lee,c/ann"),
    ],
)
def test_a_corrected_roster_keeps_a_persons_marks(first, second, grader):
    push("c/ann", answer="Because.")
    type_in(only_row(first).key("2.answer"), "7,5")
    mark()
    (row,), changes = mark(second)
    assert (row.score(), row.status, changes, grader.calls) == (87.5, "final", [], 1)
    assert [line["student"] for line in sheet()] == ["Ann Lee"]


def test_namesakes_are_two_students_and_a_leaver_loses_nothing():
    push("c/a", answer="One.")
    push("c/b", answer="Two.")
    both = "id,name,repo\n1,Ann,c/a\n2,Ann,c/b"
    mark(both)
    type_in("2/2.answer", "4", "=Thin")
    mark("id,name,repo\n1,Ann,c/a")
    rows, _ = mark(both)
    assert [row.score() for row in rows] == [80, 84]
    assert rows[1].by_a_person["2.answer"].comment == "=Thin"
    type_in("Ann/1.runs", "1")
    with pytest.raises(LabError, match="more than one student"):
        mark()


@pytest.mark.parametrize(
    "key, points, message",
    [
        ("anne/1.drill", "1", 'no student has the id "anne"'),
        ("ann/1.dril", "1", 'Did you mean "1.drill"'),
        ("ann/1.drill", "41", "not a number from 0 to 40"),
        ("ann/3.comment", "good", "not a number"),
        ("ann/diy3", "5", "can only be"),
        ("ann/diy9", "excused", "no DIY 9"),
        ("ann/variant", "1", "not yes or no"),
        ("bo/1.drill", "1", "bo is not marked.*bo/total"),
    ],
)
def test_an_override_that_cannot_be_applied_names_its_line(key, points, message):
    push("c/ann")
    mark("student,repo\nann,c/ann\nbo,c/bo")
    type_in(key, points)
    with pytest.raises(LabError, match=f"person-marks.csv, line 2: .*{message}"):
        mark()
    assert sheet()[0]["points"] == points


def test_a_person_can_give_a_whole_mark_to_someone_unmarked():
    mark()
    type_in("ann/total", "55", "Handed in by email.")
    row = only_row()
    assert (row.score(), row.status) == (55, "final") and "by email" in row.notes[-1]


def test_an_override_carries_through_to_the_items_that_it_blocked(grader):
    push("c/ann", "2.lint 3.comment")
    assert [item.id for item in only_row().having(BLOCKED)] == ["2.lint"]
    grader.forced = {"3.comment": FAILED}  # which must not come in with it
    type_in("ann/1.drill", "40")
    row = only_row()
    assert row.score() == 80 and [item.id for item in row.having(FAILED)] == ["1.runs", "2.answer"]
    type_in("ann/1.drill", "")
    assert only_row().score() == 20


def test_an_excused_exercise_lowers_the_maximum_and_blocks_nothing():
    push("c/ann", "2.lint 3.comment")
    mark()
    type_in("ann/DIY 1", "Excused")
    row = only_row()
    assert (row.score(), row.max_score(), row.excused) == (40, 50, {1})


def test_a_changed_answer_is_marked_again():
    push("c/ann", answer="First.")
    mark()
    type_in("ann/2.answer", "3", "Thin.")
    assert only_row().score() == 83
    push("c/ann", answer="Second.")
    assert only_row().waiting == 10
    (line,) = sheet()
    assert (line["points"], line["to_read"]) == ("", "Second.")
    assert line["earlier"] == "3 Thin. [for: First.]"
    type_in("ann/2.answer", "3")
    row = only_row()
    assert (row.score(), row.status, row.flags) == (83, "final", [])


def test_setting_marks_loses_no_edit_and_names_the_answer_that_was_read():
    push("c/ann", answer="Because.")
    mark()
    type_in("ann/1.runs", "4", "By hand.")
    set_marks(OUT, {"ann/2.answer": PersonMark(6, "Good.", "Because.")})
    assert load_rows(OUT)[0].score() == 90
    set_marks(OUT, {"ann/2.answer": PersonMark(9, "", "What it said yesterday.")})
    assert load_rows(OUT)[0].score() == 84
    assert (OUT / "person-marks.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize(
    "minutes, score, note",
    [
        (0, 80, None),
        (2, 72, "Pushed 2 minutes late: 10% comes off."),
        (DAY, 72, "Pushed 1 day late: 10% comes off."),
        (3 * DAY - 60, 56, "Pushed 2 days 23 hours late: 30% comes off."),
        (3 * DAY + 1, 40, "Work pushed 3 days 1 minute after the deadline was not marked."),
    ],
)
def test_late_work_gets_the_courses_penalty(minutes, score, note):
    write_course(*LATE_POLICY)
    push("c/ann", "1.drill")
    push("c/ann", minutes_late=minutes)
    row = only_row()
    assert (row.score(), row.status, row.notes) == (score, "final", [note] if note else [])


def test_a_late_push_never_costs_marks_and_a_late_run_earns_none():
    write_course(*LATE_POLICY)
    push("c/ann")
    push("c/ann", minutes_late=DAY + 1, **{"tests/test_more.py": ""})
    add_run("c/ann", DAY + 2)  # worth 10, against a penalty of 18
    row = only_row()
    assert (row.score(), row.late_penalty, row.mark.commit) == (80, 0, "commit-1")
    type_in("ann/late", "0")
    assert only_row().score() == 90


@pytest.mark.parametrize("has_template_commit", [True, False])
def test_a_first_push_just_too_late_is_for_a_person(has_template_commit):
    if has_template_commit:
        push("c/ann", "", variant="")
    push("c/ann", minutes_late=2)
    row = only_row(deadline=DEADLINE)
    assert (row.status, row.has_score) == ("waiting for a person", False)
    assert "2 minutes late, at 2027-03-01 17:02 UTC. It earns 80" in sheet()[0]["to_read"]
    type_in("ann/late", "5%")
    row = only_row()
    assert (row.score(), row.late_penalty, row.status) == (76, 4, "final")


def test_a_person_can_let_in_work_that_was_too_late():
    push("c/ann", "1.drill")
    push("c/ann", minutes_late=9 * DAY)
    mark(deadline=DEADLINE)
    type_in("ann/late", "25")
    assert only_row().score() == 60


@pytest.mark.parametrize("answer, score", [("yes", 80), ("No", 40)])
def test_better_work_on_another_branch_is_for_a_person(answer, score):
    push("c/ann", "1.drill")
    push("c/ann", branch="practice/key", minutes_late=-50)
    assert only_row().status == "final"
    push("c/ann", branch="lab", minutes_late=-40)
    assert not only_row().has_score
    assert "branch lab" in sheet()[0]["to_read"] and "earns 80" in sheet()[0]["to_read"]
    type_in("ann/branch", answer)
    row = only_row()
    assert (row.score(), row.status) == (score, "final")


def test_no_mark_is_final_while_a_branch_waits_on_a_grader_error(grader):
    push("c/ann", "1.drill")
    mark()
    push("c/ann", branch="lab", minutes_late=-40)
    grader.forced = {"2.lint": GRADER_ERROR}
    assert only_row().status == "not marked"


def test_a_mark_stands_when_later_work_is_not_this_rubrics():
    push("c/ann", "1.drill")
    mark()
    push("c/ann", minutes_late=-50, **{"variant.json": "{"})
    (row,), changes = mark()
    assert (row.score(), changes) == (40, []) and "mark of commit commit-1" in row.flags[0]


def test_a_team_is_marked_once(grader):
    push("c/red", answer="Because.", variant="bo")
    rows, _ = mark("username,team\nann,red\nbo,red", repo="c/{team}")
    (line,) = sheet()
    assert (grader.calls, line["student"], rows[0].flags) == (1, "red", [])
    type_in(line["key"], "10")
    type_in("bo/3.comment", "5")
    assert [row.score() for row in mark()[0]] == [90, 75]
    push("c/renamed", answer="Because.", variant="bo")
    assert [row.score() for row in mark("username,team\nann,renamed\nbo,renamed")[0]] == [90, 75]


@pytest.mark.parametrize(
    "variant, facts",
    [
        ("C/Ann", None),
        ("s7", None),
        ("ann-on-github", None),
        ("c/bo", "belongs to Bo"),
        ("c/old-name", "nobody's on the roster"),
        ("", "common variant"),
    ],
)
def test_anothers_variant_is_for_a_person(variant, facts):
    push("c/ann", variant=variant)
    (row, _), _ = mark("id,name,username,repo\nS7,Ann,ann-on-github,c/ann\nS8,Bo,bo,c/bo")
    assert row.has_score == (facts is None)
    if facts:
        assert facts in sheet()[0]["to_read"] and row.status == "waiting for a person"
        type_in("S7/variant", "yes")
        assert mark()[0][0].status == "final"
        push("c/ann", variant="s8")
        assert not mark()[0][0].has_score


def test_shared_work_is_shown_to_staff_and_costs_nothing():
    words = "A leaked key stays in the history, so it must be replaced."
    line = (
        "before 60.0%, after 80.0%, verdict better [seed 5, repeats 9, cases 0123abcd, cilab 0.2.0]"
    )
    push("c/a", answer=f"{words} {line}", **{"evals/my_checks.py": "x = 1\n"})
    push("c/b", answer=f"{words.upper()}\n{line}", **{"evals/my_checks.py": "x  =  1\r\n"})
    push("c/c", answer="Mine.", **{"evals/my_checks.py": "x = 2"})
    rows, _ = mark("student,repo\na,c/a\nb,c/b\nc,c/c")
    assert [(row.score(), row.notes, row.flags) for row in rows] == [
        (80, [], ["Same 2.answer, my_checks.py, seed 5 as b."]),
        (80, [], ["Same 2.answer, my_checks.py, seed 5 as a."]),
        (80, [], []),
    ]


def test_a_damaged_file_is_one_students_trouble_and_is_left_as_it_is():
    push("c/a")
    push("c/b")
    mark("student,repo\na,c/a\nb,c/b")
    damaged = min(OUT.glob("graded/*"))
    damaged.write_text("{")
    (first, second), _ = mark()
    assert "is damaged" in first.flags[0] and (second.score(), damaged.read_text()) == (80, "{")
