import json

import pytest

from cilab.course.settings import Course
from cilab.drills import CannotDrill
from cilab.errors import GraderError, LabError
from cilab.grading import feedback
from cilab.grading.evidence import Evidence
from cilab.grading.items import Exercise, Rubric, item
from cilab.grading.marks import PASSED, WAITING, Outcome
from cilab.grading.scheduler import grade
from cilab.grading.submission import OtherLab, Submission
from cilab.programs import MissingProgram
from instructor.answers import started

FRESH = started()


def submission(lab=FRESH):
    return Submission(files={name: text.encode() for name, text in lab.items()})


def rubric_where_the_first_item(ends):
    @item("1.first", points=3, advice="Mend it.")
    def first(work):
        """it works."""
        if isinstance(ends, Exception):
            raise ends
        return Outcome(ends)

    @item("2.second", points=2, needs="1.first", advice="")
    def second(work):
        """so does this."""
        return Outcome(PASSED)

    exercises = {
        number: Exercise(number=number, title="Title", minutes=1, hints=(), items=(one,))
        for number, one in ((1, first), (2, second))
    }
    return Rubric(Course(), exercises)


@pytest.mark.parametrize(
    "ends, statuses, score, exit_code",
    [
        (PASSED, ["passed", "passed"], 5, 0),
        (WAITING, ["waiting", "waiting"], 0, 0),
        (LabError("No."), ["failed", "blocked"], 0, 1),
        (CannotDrill("it needs Docker"), ["could not be run"] * 2, 0, 1),
        (GraderError("The disk is full."), ["grader error"] * 2, None, 2),
        (MissingProgram("No act."), ["grader error"] * 2, None, 2),
        (KeyError("a typo"), ["grader error"] * 2, None, 2),
    ],
)
def test_each_outcome_is_told_apart(lab, cilab, monkeypatch, ends, statuses, score, exit_code):
    monkeypatch.setattr("cilab.cli.check.load_rubric", lambda: rubric_where_the_first_item(ends))
    done = cilab("check")
    assert [one["items"][0]["status"] for one in done.data["exercises"]] == statuses
    assert (done.data["score"], done.code) == (score, exit_code)
    assert (feedback.ALL_PASSED in done.out) == (exit_code == 0)


def test_one_exercise_is_marked_with_what_it_needs():
    rubric = rubric_where_the_first_item(LabError("No."))
    mark = grade(submission(), rubric, Evidence, only=[2])
    assert [(one.id, one.status) for one in mark.items_of()] == [("2.second", "blocked")]
    assert grade(submission(), rubric, Evidence, accepted=["1.first"]).score() == 2


def test_a_grader_error_is_never_given_as_a_mark(lab, cilab, monkeypatch):
    rubric = rubric_where_the_first_item(OSError(28, "No space left on device"))
    monkeypatch.setattr("cilab.cli.grade.load_rubric", lambda _: rubric)
    monkeypatch.setattr("cilab.sandbox.running.isolation_works", lambda: True)
    done = cilab("grade", "--gradescope", "results.json")
    assert done.code == 2 and "Mark:" not in done.out
    assert json.loads((lab / "results.json").read_text())["output"].startswith("Not marked")


def test_a_fresh_copy_earns_nothing_and_is_told_to_start(lab, cilab):
    done = cilab("check")
    assert (done.code, done.data["score"], done.data["max_score"]) == (1, 0, 100)
    assert "cilab start" in done.out and "Next, in DIY 1" in done.out
    assert done.data["exercises"][0]["items"][2] | {"expected": "", "remarks": []} == {
        "id": "1.runs",
        "points": 5,
        "score": 0,
        "max_score": 5,
        "status": "waiting",
        "marked_by": "runs",
        "expected": "",
        "remarks": [],
        "answer": "",
    }


def test_a_dropped_exercise_leaves_the_others_their_numbers(lab, cilab, monkeypatch):
    from cilab.exercises import rubric_for

    monkeypatch.setattr("cilab.cli.check.load_rubric", lambda: rubric_for(Course(drop=[3])))
    assert "no DIY 3" in cilab("check", 3).err
    assert cilab("check", 4).out.count("DIY 4  Watch") == 1


def test_hints_come_one_at_a_time(lab, cilab):
    assert "hint 2" not in cilab("check", "--hint").out
    assert "DIY 1, hint 2 of 3" in cilab("check", 1, "--hint").out


@pytest.mark.parametrize(
    "old, new, said",
    [
        ('"release": "0.2', '"release": "0.3', "cilab 0.3"),
        ('"edition": "', '"edition": "old ', 'edition "old '),
        ('"name": "', '"name": "x', "does not give the variant"),
        (None, None, "0.1.0"),
    ],
)
def test_work_from_another_lab_is_not_marked(old, new, said):
    lab = dict(FRESH)
    record = lab.pop("variant.json")
    if old:
        lab["variant.json"] = record.replace(old, new)
    with pytest.raises(OtherLab, match=said):
        grade(submission(lab), rubric_where_the_first_item(PASSED), Evidence)
