import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cilab.cohort.roster import read_roster
from cilab.cohort.times import parse_deadline
from cilab.course.settings import ClassSettings
from cilab.errors import LabError
from cilab.github import repo_in

DUE = parse_deadline("2027-03-01T17:00+02:00")


def roster(text, **settings):
    Path("roster.csv").write_bytes(text.encode())
    return read_roster(
        Path("roster.csv"), ClassSettings(**{"deadline": DUE.isoformat()} | settings)
    )


def test_a_roster_reads_as_a_spreadsheet_saves_it():
    students = roster(
        "\ufeffSpring class;;\r\n\r\nStudent; Repo ;Deadline;Group\r\nÉlève 1;c/one;;A\r\n;;\r\ns2;c/two;2027/03/08 9:00;B\r\n"
    )
    assert [(one.name, one.repo, one.deadline) for one in students] == [
        ("Élève 1", "c/one", DUE),
        ("s2", "c/two", datetime(2027, 3, 8, 7, tzinfo=UTC)),
    ]


def test_a_markdown_fence_is_no_student():
    assert [one.name for one in roster("```csv\nstudent,repo\ns1,c/one\n```\n")] == ["s1"]


def test_a_classroom_50_roster_loads_as_it_is():
    students = roster(
        "username,first_name,last_name,email,section,github_id,role\n"
        "S-One,Student,One,one@example.edu,A,11,student\n"
        "teach,The,Teacher,t@example.edu,,12,teacher\n"
        "s-two,Student,One,,B,13,\n"
        ",Not,Joined,three@example.edu,B,,student\n",
        repo="org/cs1-ci-{username}",
    )
    assert [(one.id, one.name, one.repo, one.team) for one in students] == [
        ("S-One", "Student One", "org/cs1-ci-S-One", ""),
        ("s-two", "Student One", "org/cs1-ci-s-two", ""),
        ("three@example.edu", "Not Joined", "", ""),
    ]
    assert students[0].columns["section"] == "A"


def test_those_who_share_a_repo_are_a_team_with_the_latest_deadline():
    students = roster(
        "name,group,repo,deadline\na,Red,c/red,\nb,Red,git@github.com:C/red.git,2027-04-01\nc,Red,c/c,"
    )
    teams = [(one.team, one.deadline.month) for one in students]
    assert teams == [("Red", 4), ("Red", 4), ("", 3)]


@pytest.mark.parametrize("timezone", ["Europe/London", ""])
def test_an_extension_past_a_change_of_the_clocks_keeps_its_hour(timezone, monkeypatch):
    with monkeypatch.context() as machine:
        machine.setenv("TZ", "Asia/Tokyo" if timezone else "Europe/London")
        time.tzset()
        text = "student,repo,deadline\na,x,\nb,y,2027-11-05 17:00"
        students = roster(text, deadline="2027-10-29 17:00", timezone=timezone)
    time.tzset()
    assert [one.deadline.astimezone(UTC).hour for one in students] == [16, 17]


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"repo": "c/{usernam}"}, 'Did you mean "username"'),
        ({"repo": "c/lab"}, "gives everyone one repo"),
        ({"repo": "c/{username}", "timezone": "new york"}, "America/New_York"),
    ],
)
def test_a_bad_setting_names_its_cause(settings, message):
    with pytest.raises(LabError, match=message):
        roster("username,section\na,A", **settings)


@pytest.mark.parametrize(
    "text, message",
    [
        ("student,url\na,b", 'no column "repo"'),
        ("student,repo\n", "between 1 and"),
        ("student,repo\na,x\na,y", 'line 3: "a" is listed twice'),
        ("student,repo\n,x", "name is empty"),
        ("student,repo,deadline\na,x,01/02/2027", "Put the year first"),
        ("student,repo,deadline\na,x,0001-01-01T00:00+05:00", "not a clear deadline"),
        ("student,repo,new deadline\na,x,2027-02-01", "rename the column"),
    ],
)
def test_a_bad_roster_names_its_cause(text, message):
    with pytest.raises(LabError, match=message):
        roster(text)


@pytest.mark.parametrize("date", ["2027-03-01", "1 March 2027", "01-Mar-2027"])
def test_a_date_alone_is_the_end_of_that_day(date):
    assert parse_deadline(date, UTC) == datetime(2027, 3, 1, 23, 59, 59, tzinfo=UTC)


def test_file_names_are_safe_and_distinct():
    slugs = {one.slug.lower() for one in roster("student,repo\n../a,\na,\nA,\n学生,\n.,")}
    assert len(slugs) == 5 and all(slug.replace("-", "").isalnum() for slug in slugs)


def test_a_repo_is_recognised_only_on_github():
    ours = [
        "c/lab",
        "https://github.com/c/lab.git",
        "git@github.com:c/lab.git",
        "https://github.com/c/lab/tree/main",
        "github.com/c/lab/",
    ]
    assert {repo_in(address) for address in ours} == {"c/lab"}
    assert {
        repo_in(address)
        for address in ("https://github.com.example/c/lab", "https://example.com/c/lab", "c/..")
    } == {None}
