"""cilab class from end to end: real git and the real grader, against a loopback GitHub."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from cilab.cohort import marking
from cilab.errors import GraderError
from cilab.exercises import load_rubric
from cilab.lab import MY_CI, MY_RUNNER
from cilab.sandbox import running as sandbox
from instructor import answers, demo
from instructor.demo import commit_lab, enrol, write_roster
from instructor.made_up_github import TOKEN, Repo

from ..classes import sheet, type_in
from .conftest import open_alone, shell

AT = "2027-02-01T{}:00Z".format
DEADLINE = AT("11:00")
RUBRIC = load_rubric().items
RUNS = sum(item.points for item in RUBRIC.values() if item.marked_by == "runs")
ANSWER = RUBRIC["2.answer"].points


def answered(text="Because.", name="course/one"):
    lab = answers.started(name)
    lab["findings.md"] = lab["findings.md"].replace("(Your answer.)", text, 1)
    return lab


@pytest.fixture
def repo(github, tmp_path):
    """A student with both kinds of run and one written answer."""
    write_roster(tmp_path, ["course/one"])
    return enrol(github, tmp_path / "one", answered())


@pytest.fixture
def run(cilab):
    return lambda *options: cilab("class", "roster.csv", "--out", "out", *options)


@pytest.fixture
def mark(run):
    """The first student's line of marks.csv."""
    return lambda *options: run(*options).data["students"][0]


def test_each_troubled_repo_is_one_row_with_a_reason(repo, github, tmp_path, cilab, run):
    enrol(github, tmp_path / "huge", answered()).size = 999_999
    enrol(github, tmp_path / "other", {"notes.txt": "x"})
    old = answered()
    del old["variant.json"]
    enrol(github, tmp_path / "old", old)
    shell("git init -q empty")
    github.repos["course/empty"] = Repo("course/empty", tmp_path / "empty")
    reasons = {
        "missing": "404",
        "empty": "empty",
        "huge": "limit",
        "other": "no lab",
        "old": "0.1.0",
    }
    write_roster(tmp_path, [f"course/{name}" for name in ("one", *reasons)])
    preflight = cilab("class", "roster.csv", "--preflight")
    assert preflight.code == 1
    assert [one["student"] for one in preflight.data["unreachable"]] == ["missing", "empty"]
    done = run()
    good, *troubled = done.data["students"]
    assert (done.code, good["score"], good["pushed_at"]) == (0, RUNS, "2027-02-01 10:00 UTC")
    assert all(row["score"] == "" and reasons[row["student"]] in row["note"] for row in troubled)
    assert "gh student submit" in good["flags"]  # it has runs of a my-ci.yml that is not there
    assert "token" not in Path("out/feedback/missing.html").read_text()
    stored = [path.read_bytes() for path in Path("out").rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in content for content in stored)


def test_this_lab_is_marked_among_other_weeks(github, tmp_path, run, mark):
    def week(number, text):
        lab = answered(text)
        return {k if k.startswith(".github/") else f"week{number}/{k}": v for k, v in lab.items()}

    earlier = {"week1/findings.md": "An earlier week.", "week1/evals/cases.json": "[]"}
    write_roster(tmp_path, ["course/one"])
    repo = enrol(github, tmp_path / "one", earlier | week(8, "Week 8."))
    mark()
    assert sheet()[0]["to_read"] == "Week 8."
    repo.pushed(commit_lab(repo.folder, week(9, "Week 9.")), AT("12:00"))
    assert "Mark kept: one. There are labs in both week8/ and week9/" in run().out
    mark("--folder", "week9")
    assert sheet()[0]["to_read"] == "Week 9."


@pytest.mark.parametrize(
    "refusals, score",
    [
        ([("runs$", 403, {})], 0),
        ([("jobs$", 404, {})], 0),
        ([("runs$", 502, {})], RUNS),
        ([("runs$", 429, {"Retry-After": "0"})], RUNS),
    ],
    ids=range(4),
)
def test_an_api_failure_is_retried_or_left_for_a_person(repo, github, mark, refusals, score):
    github.refusals += refusals
    row = mark()
    assert (row["score"], row["left_for_a_person"]) == (score, ANSWER + RUNS - score)
    assert mark()["score"] == RUNS


def test_a_mark_outlives_its_runs_its_token_and_its_repo(repo, github, run, mark, monkeypatch):
    del repo.attempts[1]  # no green run of my-ci.yml, so a gap in the runs would move the mark
    first = mark()
    monkeypatch.setattr(marking, "grade", None)  # nothing has changed, so nothing is marked again
    repo.attempts.clear()
    assert mark() == first
    github.refusals.append(("runs$", 403, {}))
    assert mark() | {"flags": first["flags"]} == first
    monkeypatch.setenv("GH_TOKEN", "wrong")
    refused = run()
    assert refused.code == 2 and "Nothing was fetched" in refused.err and "401" in refused.err
    github.paths.clear()
    offline = mark("--offline")
    assert (offline | {"flags": first["flags"]}, github.paths) == (
        first,
        [],
    ) and "saved" in offline["flags"]
    assert sheet("changes.csv") == []


@pytest.mark.parametrize("has_push_log", [True, False])
def test_a_deadline_goes_by_githubs_clock_and_is_remembered(repo, github, mark, has_push_log):
    in_time = repo.activity[0]["after"]
    late = commit_lab(repo.folder, answered("Late."))  # whose own date is in time
    repo.pushed(late, AT("20:00"))
    repo.ran("my-ci", "success", AT("20:00"))
    github.refusals += [] if has_push_log else [("activity", 404, {})] * 9
    for row in mark("--deadline", DEADLINE), mark(), mark("--offline"):
        assert (row["commit"], row["score"]) == (in_time, RUNS) and "9 hours after" in row["note"]
    Path("roster.csv").write_text("student,repo,deadline\none,course/one,2027-02-02\n")
    assert mark()["commit"] == late
    shutil.rmtree(repo.folder)
    write_roster(Path(), ["course/one"])
    assert mark("--offline")["commit"] == in_time


def test_late_work_and_work_on_a_branch_reach_the_marks(github, tmp_path, run):
    Path("course.toml").write_text(
        '[class]\nrepo = "course/{username}"\ndeadline = "2027-02-01 10:50"\n'
        'timezone = "Europe/Dublin"\nlate_percent_per_day = 10\nlate_days = 2\n'
    )
    Path("roster.csv").write_text("username,section\nlate,A\naside,B\n")
    for name, at, branch in ("late", "10:52", "main"), ("aside", "10:30", "lab"):
        repo = enrol(github, tmp_path / name, answers.started(f"course/{name}"))
        shell(f"git checkout -q -B {branch}", cwd=repo.folder)
        repo.pushed(commit_lab(repo.folder, answered(name=repo.name)), AT(at), branch)
        shell("git checkout -q main", cwd=repo.folder)
    late, aside = run("--course", "course.toml").data["students"]
    assert (late["late_penalty"], late["pushed_at"]) == (RUNS / 10, "2027-02-01 10:52 UTC")
    assert (aside["score"], aside["section"]) == ("", "B") and "branch lab" in aside["flags"]
    type_in("aside/branch", "yes")
    assert [row["score"] for row in run().data["students"]] == [RUNS * 0.9, RUNS]


def test_a_stall_is_a_grader_error_and_is_tried_again(repo, run, mark, monkeypatch):
    def stall(*_):
        raise GraderError("the machine stalled")

    commit_lab(repo.folder, {MY_RUNNER: answers.solution()[MY_RUNNER]})
    with monkeypatch.context() as stalling:
        stalling.setattr(sandbox, "run_child", stall)
        done = run()
    assert (done.code, done.data["students"][0]["score"]) == (2, "") and "stalled" in done.err
    assert mark()["score"] > RUNS


def test_a_changed_course_moves_no_mark_until_regrade(repo, run):
    run()
    Path("course.toml").write_text('[points]\n"1.runs" = 0')
    kept = run("--course", "course.toml")
    assert kept.data["students"][0]["score"] == RUNS and "add --regrade" in kept.out
    lower = RUNS - RUBRIC["1.runs"].points
    assert f"Changed: one, from {RUNS} of 100 to {lower} of" in run("--regrade").out


def test_passing_the_first_drill_by_hand_frees_the_items_that_need_it(repo, mark):
    lying = answers.solution(answers.WRONG["pytest || true"][0], name="course/one")
    commit_lab(repo.folder, {MY_CI: lying[MY_CI]})
    page = Path("out/feedback/one.html")
    assert mark()["diy_2"] == 0 and "It needs 1.drill" in page.read_text()
    type_in("one/1.drill", RUBRIC["1.drill"].points)
    assert mark()["diy_2"] == RUBRIC["2.secret"].points + RUBRIC["2.lint"].points
    assert "It needs 1.drill" not in page.read_text()


def test_a_moodle_worksheet_gets_final_marks_and_their_feedback(repo, github, tmp_path, run, page):
    enrol(github, tmp_path / "two", answered("=cmd() <script>alert(1)</script>", "course/two"))
    roster = "id,name,repo\n007,{},course/one\n008,=1+1<b>,course/two\n009,Three,\n"
    Path("roster.csv").write_text(roster.format("One"))
    worksheet = (
        "Identifier,Full name,ID number,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 1,Student_One,007,,50.00,-\n"
        "Participant 2,Two,008,1.00,50.00,-\n"
        "Participant 4,Four,010,,50.00,-\n"
    )
    Path("export.csv").write_text(worksheet)
    done = run("--gradebook", "export.csv")
    assert "Not in the gradebook: Three (009)" in done.out
    assert "Not on the roster: Four" in done.out
    assert sheet("marks.csv")[1]["student"] == "'=1+1<b>" and sheet()[1]["to_read"][:5] == "'=cmd"
    assert not any("<script>alert" in path.read_text() for path in Path("out").rglob("*.html"))

    type_in("007/2.answer", "1", "Say why.")
    Path("export.csv").unlink()
    run()
    filled = worksheet.replace("007,,", f"007,{(RUNS + 1) / 2:.2f},")
    assert Path("out/gradebook.csv").read_text(encoding="utf-8-sig") == filled
    assert zipfile.ZipFile("out/feedback.zip").namelist() == [
        "Student One_1_assignsubmission_file_/007.html"
    ]
    open_alone(page, "out/feedback/007.html")
    shown = page.inner_text("main")
    assert RUBRIC["2.answer"].question in shown and "The marker: Say why." in shown
    assert shown.count("Happened:") == shown.count("\nfailed") + shown.count("\nblocked") > 0

    Path("roster.csv").write_text(roster.replace("007", "0077").format("One"))
    assert run().data["students"][0]["score"] == RUNS + 1
    assert {path.stem for path in Path("out/feedback").iterdir()} == {"0077", "008", "009"}


def test_a_folder_on_this_machine_is_marked_without_runs(tmp_path, mark):
    answers.write_lab(tmp_path / "handed-in/one", answered(name="one"))
    Path("roster.csv").write_text("student,repo\none,handed-in/one\n")
    assert mark()["left_for_a_person"] == ANSWER + RUNS
    answers.write_lab(tmp_path / "handed-in/one", answered("Another.", "one"))
    mark()
    assert "Another." in [line["to_read"] for line in sheet()]


def test_the_demo_runs_again_in_the_same_folder(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["demo", "--students", "1"])
    monkeypatch.setattr(demo.webbrowser, "open", lambda url: None)
    for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL", "GH_TOKEN"):
        monkeypatch.setenv(name, "")  # so that what the demo sets is put back
    assert demo.main() == 0
    type_in("student-001/4.answer", "2", folder=".cilab/demo")
    assert demo.main() == 0
    assert "from 90 of 100 to 92 of 100 (a person's edit)" in capsys.readouterr().out
