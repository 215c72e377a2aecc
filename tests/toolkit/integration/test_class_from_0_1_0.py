"""The class folder that release 0.1.0 really wrote must open whole, for good. Never remake it."""

import shutil
from pathlib import Path

import pytest

from cilab.cohort.records import Records
from cilab.cohort.results import load_rows
from instructor import answers
from instructor.demo import enrol

from ..classes import sheet, type_in

RELEASED = Path(__file__).parents[1] / "released/0.1.0/class"


@pytest.fixture
def run(cilab):
    shutil.copytree(RELEASED, "out")
    return lambda *options: cilab("class", "out/roster.csv", "--out", "out", *options)


def assert_is_as_released():
    was, now = sheet("marks.csv", RELEASED)[0], sheet("marks.csv")[0]
    assert list(now)[: len(was)] == list(was) and {column: now[column] for column in was} == was
    assert (now["score"], now["left_for_a_person"]) == ("93.5", "3")
    for path in RELEASED.glob("*/*.json"):
        assert Path("out", path.relative_to(RELEASED)).read_bytes() == path.read_bytes()


def test_it_can_be_read_as_it_is():
    first, second = load_rows(RELEASED)
    assert (first.student.name, first.score(), first.waiting) == ("student-001", 93.5, 3)
    assert second.status == "not marked" and "404" in second.notes[0]


def test_its_marks_stand_offline_and_through_a_regrade(run):
    for options in ["--offline"], ["--offline", "--regrade"], ["--offline"]:
        done = run(*options)
        assert done.code == 0 and ("Mark kept: student-001" in done.out) == ("--regrade" in options)
        assert_is_as_released()
    type_in(sheet()[-1]["key"], "3")
    Path("out/roster.csv").write_text("id,student,repo\n1,Renamed,course/student-001\n")
    (row,) = run("--offline").data["students"]
    assert (row["score"], row["status"]) == (96.5, "final")


def test_its_marks_stand_whatever_github_now_has(run, github, tmp_path):
    enrol(github, tmp_path / "student-002", answers.started("course/student-002"))
    assert run().code == 0  # student-001's repo has gone
    assert_is_as_released()
    (work,) = Records(RELEASED).collected("student-001-f1cf1b05").works
    enrol(github, tmp_path / "student-001", {k: v.decode() for k, v in work.files.items()})
    for options in [], ["--regrade"]:
        first, second = run(*options).data["students"]
        assert_is_as_released()
    assert "Mark it with that release" in first["flags"] and second["status"] == "final"
