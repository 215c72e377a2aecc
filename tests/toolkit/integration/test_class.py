import csv
import shutil
from pathlib import Path

import pytest

from cilab.cohort import marking
from cilab.course.starter import starter_files
from cilab.github import GitHub
from cilab.grading import evidence
from instructor.demo import commit_lab, enrol, write_roster
from instructor.made_up_github import TOKEN, Repo

from .conftest import publish, shell

AT = "2027-02-01T{:02}:00:00Z".format


def answered(text="Because."):
    lab = dict(starter_files())
    lab["findings.md"] = lab["findings.md"].replace("(Your answer.)", text, 1)
    return lab


@pytest.fixture
def repo(github, tmp_path):
    """A student with both kinds of evidence (12 points) and one written answer."""
    write_roster(tmp_path, ["course/one"])
    return enrol(github, tmp_path / "one", answered())


@pytest.fixture
def mark_class(cilab):
    return lambda *options: cilab("class", "roster.csv", "--out", "out", *options).data["students"]


def sheet(name):
    return list(csv.DictReader(Path("out", name).read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    "runs, my_ci, review",
    [
        ([("my-ci", "failure", {}), ("my-ci", "success", {})], True, False),
        ([("my-ci", "success", {}), ("my-ci", "failure", {})], False, False),
        ([("ci", "failure", {}), ("my-ci", "success", {})], False, False),
        ([("my-ci", "cancelled", {}), ("my-ci", "success", {})], False, False),
        ([("my-ci", "failure", {"steps": []}), ("my-ci", "success", {})], False, False),
        ([("my-ci", "failure", {})] + [("my-ci", "success", {})] * 150, True, False),
        ([("review", "failure", {}), ("review", "success", {"again": True})], False, True),
        (
            [("review", "failure", {}), ("review", "success", {"head_branch": "other"})],
            False,
            False,
        ),
        (
            [
                ("review", "failure", {"actor": {"login": "dependabot[bot]"}}),
                ("review", "success", {}),
            ],
            False,
            False,
        ),
        (
            [
                ("review", "failure", {"head_repository": {"full_name": "fork/lab"}}),
                ("review", "success", {}),
            ],
            False,
            False,
        ),
    ],
    ids=range(10),
)
def test_which_runs_count(github, tmp_path, runs, my_ci, review):
    repo = github.repos["course/x"] = Repo("course/x", tmp_path)
    for hour, (workflow, conclusion, fields) in enumerate(runs):
        repo.ran(workflow, conclusion, AT(min(hour, 23)), **fields)
    found = evidence.gather(GitHub(), "course/x")
    assert (found.gap, found.red_then_green(), found.red_and_green_on_one_pull_request()) == (
        "",
        my_ci,
        review,
    )


def test_each_troubled_repo_is_one_row_with_a_reason(repo, github, tmp_path, cilab, mark_class):
    enrol(github, tmp_path / "huge", answered()).size = 999_999
    enrol(github, tmp_path / "other", {"notes.txt": "x"})
    shell("git init -q empty")
    github.repos["course/empty"] = Repo("course/empty", tmp_path / "empty")
    write_roster(
        tmp_path, [f"course/{name}" for name in ("one", "missing", "empty", "huge", "other")]
    )
    preflight = cilab("class", "roster.csv", "--preflight")
    assert preflight.code == 1 and [one["student"] for one in preflight.data["unreachable"]] == [
        "missing",
        "empty",
    ]
    good, *troubled = mark_class()
    assert good["score"] == 12 and {row["score"] for row in troubled} == {""}
    assert all(
        why in row["note"]
        for row, why in zip(troubled, ["404", "empty", "over the limit", "no lab"], strict=True)
    )
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in Path("out").rglob("*") if path.is_file()
    )


@pytest.mark.parametrize(
    "refusals, score, waiting",
    [
        ([("runs$", 403, {})], 0, 17),
        ([("runs$", 502, {})] * 4, 0, 17),
        ([("jobs$", 404, {})], 0, 17),
        ([("runs$", 502, {})], 12, 5),
        ([("runs$", 429, {"Retry-After": "0"})], 12, 5),
        ([("runs$", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"})], 12, 5),
    ],
    ids=range(6),
)
def test_an_api_failure_is_retried_or_left_for_a_person(
    repo, github, mark_class, refusals, score, waiting
):
    github.refusals += refusals
    (row,) = mark_class()
    assert (row["score"], row["left_for_a_person"]) == (score, waiting)


def test_no_runs_is_a_fail_but_a_run_that_never_started_is_for_a_person(repo, mark_class):
    repo.attempts.clear()
    assert mark_class()[0]["left_for_a_person"] == 5
    repo.ran("my-ci", "failure", AT(1), steps=[])
    assert mark_class()[0]["left_for_a_person"] == 11


def test_saved_evidence_outlives_its_runs_and_its_repo(repo, github, mark_class, monkeypatch):
    mark_class()
    monkeypatch.setattr(marking, "grade", None)  # nothing has changed, so nothing is graded again
    repo.attempts.clear()
    assert mark_class()[0]["score"] == 12
    github.repos.clear()
    (row,) = mark_class()
    assert row["score"] == 12 and "saved copy" in row["note"]
    github.paths.clear()
    assert (mark_class("--offline")[0]["score"], github.paths) == (12, [])


@pytest.mark.parametrize("push_log", [True, False])
def test_a_deadline_goes_by_githubs_clock(repo, github, mark_class, monkeypatch, push_log):
    in_time = repo.activity[0]["after"]
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    late = commit_lab(repo.folder, answered("Late."))
    repo.pushed(late, AT(20))
    repo.ran("my-ci", "success", AT(20))
    github.refusals += [] if push_log else [("activity", 404, {})] * 3
    (row,) = mark_class("--deadline", "2027-02-01T10:30Z")
    assert (row["commit"], row["score"]) == (in_time, 6) and "after the deadline" in row["note"]
    assert mark_class("--deadline", "2027-01-01")[0]["score"] == ""
    Path("roster.csv").write_text("student,repo,deadline\none,course/one,2027-02-02\n")
    assert mark_class("--deadline", "2027-02-01T10:30Z")[0]["commit"] == late


def test_a_persons_marks_survive_regrading(repo, cilab, mark_class):
    mark_class()
    (line,) = sheet("person-marks.csv")
    assert (line["item"], line["to_read"]) == ("2.answer", "Because.")
    marks = Path("out/person-marks.csv")
    typed = f"Student;Points;Comment;To read;Key;Marker\r\none;{{}};=Good;Because.;{line['key']};second\r\n"
    marks.write_text(typed.format("9"))
    refused = cilab("class", "roster.csv", "--out", "out")
    assert refused.code == 2 and "0 to 5" in refused.err and ";9;" in marks.read_text()
    marks.write_text(typed.format("4,5"))
    assert [(row["score"], row["status"]) for row in mark_class()] == [(16.5, "final")]
    commit_lab(repo.folder, answered("Another answer."))
    (row,) = mark_class()
    assert row["score"] == 16.5 and "changed since" in row["note"]
    Path("roster.csv").write_text("student,repo\ntwo,course/one\n")
    mark_class()
    kept = sheet("person-marks.csv")[-1]
    assert (kept["points"], kept["comment"], kept["marker"]) == ("4.5", "'=Good", "second")


def test_students_text_stays_text(github, tmp_path, mark_class):
    enrol(github, tmp_path / "one", answered("=cmd() <script>alert(1)</script>"))
    Path("roster.csv").write_text("student,repo\n=1+1<b>,course/one\n")
    mark_class()
    assert sheet("marks.csv")[0]["student"] == "'=1+1<b>" and sheet("person-marks.csv")[0][
        "to_read"
    ].startswith("'=cmd")
    for page in Path("out").rglob("*.html"):
        assert "&lt;script&gt;" in page.read_text() and "<script" not in page.read_text()


def test_shards_made_without_a_token_merge_into_the_same_marks(
    repo, github, tmp_path, cilab, mark_class, monkeypatch
):
    enrol(github, tmp_path / "two", answered(), with_runs=False)
    write_roster(tmp_path, ["course/one", "course/two"])
    assert (
        cilab("class", "roster.csv", "--out", "out", "--deadline", "", "--collect-only").code == 0
    )
    monkeypatch.delenv("GH_TOKEN")
    for shard in "123":
        shutil.copytree("out/collected", f"{shard}/collected")
        assert cilab("class", "roster.csv", "--out", shard, "--shard", f"{shard}/3").code == 0
    for shard in "12":
        shutil.copytree(f"{shard}/graded", "out/graded", dirs_exist_ok=True)
    monkeypatch.setattr(marking, "grade", None)
    assert [row["score"] for row in mark_class("--offline")] == [12, 0]


def test_a_students_own_check_uses_the_same_evidence(repo, github, lab, cilab):
    publish(lab)
    shell(f"git remote set-url origin {github.url}/course/one.git")
    assert cilab("check", "3").data["score"] == 6
