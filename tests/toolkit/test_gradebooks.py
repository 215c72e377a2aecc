from pathlib import Path

import pytest

from cilab.cohort.exports import read_export
from cilab.cohort.gradebooks import match
from cilab.cohort.roster import read_roster
from cilab.course.settings import ClassSettings
from cilab.errors import LabError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),CI lab (12),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"One, Student",501,00123,sone,A,7.00,,70.00
"One, Student",502,501,sone2,A,=1,3.00,
"Twö, Student",503,789,two@example.edu,B,,,
"Student, Test",999,,0a1b,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade)
Participant 101,Student One,one@example.edu,No submission,50.00,50.00,Yes,-
"""
GERMAN = """\
ID;Vollständiger Name;Matrikelnummer;E-Mail-Adresse;Status;Bewertung;Bestwertung;Zuletzt geändert
Teilnehmer/in101;Student One;123;one@example.edu;Keine Abgabe;;15,00;-
"""


def export(text, column=""):
    Path("export.csv").write_text(text, encoding="utf-8")
    return read_export(Path("export.csv"), column)


@pytest.mark.parametrize(
    "text, column, old, new",
    [
        (CANVAS, "ci lab", "7.00,,", "7.00,17.50,"),
        (CANVAS, "Quiz (11)", "7.00,,", "8.75,,"),
        (CANVAS.replace("7.00,,", "7.00,EX,"), "CI lab", "EX", "EX"),
        (MOODLE, "", "50.00,50.00", "43.75,50.00"),
        (GERMAN, "", ";;15,00", ";13,12;15,00"),
    ],
    ids=range(5),
)
def test_a_grade_is_scaled_and_no_other_cell_changes(text, column, old, new):
    found = export(text, column)
    found.set_grade(found.entries[0], 0.875)
    assert found.text() == "\ufeff" + text.replace(old, new)


def test_lines_above_the_header_are_passed_over():
    assert export(f"sep=;\nSpring class;;\n\n{GERMAN}").text() == "\ufeff" + GERMAN


@pytest.mark.parametrize(
    "roster, numbers",
    [
        ("id,name\n123,Renamed\n501,Student One\n4,Student Twö", ["501", "502", None]),
        ("id,name\n503,Student Two\n502,Someone Else", ["503", None]),
        ("name,email\nA,TWO@example.edu\nStudent One,sone2@example.edu", ["503", "502"]),
        ("name,username\nStudent One,sone\nSomeone Else,sone2", ["501", None]),
        ("student,section\nStudent Two,A\nStudent One,A", ["503", None]),
        ("name,id\nStudent Two,4", [None]),
        ("id,name\n501,Student One\n502,Student One\n503,Student Two", ["501", "502", "503"]),
        ("id,name\n789,A\n2,B\n3,C", [None, None, None]),
    ],
    ids=[
        "id",
        "the platform's number",
        "email",
        "username",
        "name",
        "a namesake",
        "Canvas's ids",
        "chance",
    ],
)
def test_only_a_sure_match_is_made(roster, numbers):
    header, *lines = roster.split("\n")
    Path("roster.csv").write_text("\n".join([f"{header},repo", *lines]), encoding="utf-8")
    students = read_roster(Path("roster.csv"), ClassSettings())
    found = match(export(CANVAS, "CI lab"), students)
    assert [getattr(found.entries.get(one.id), "number", None) for one in students] == numbers
    assert {one.number for one in found.strangers()} == {"501", "502", "503"} - set(numbers)


@pytest.mark.parametrize(
    "text, column, message",
    [
        (CANVAS, "", r"--column: Quiz \(11\); CI lab \(12\)"),
        (CANVAS, "CI labs", 'Did you mean "CI lab"'),
        (CANVAS.replace("20.00", "0.00"), "CI lab", "no Points Possible"),
        (MOODLE.replace("50.00,50.00", ',"Fail\nPass"'), "", "grade type to Point"),
        (MOODLE + '"Participant 102', "", "line 3"),
        ("student,score\na,1", "", "not a gradebook"),
        ("", "", "not a gradebook"),
    ],
    ids=range(7),
)
def test_a_bad_export_names_its_cause(text, column, message):
    with pytest.raises(LabError, match=message):
        export(text, column)
