"""Which runs on GitHub earn the points for runs."""

import pytest

from cilab.course.settings import Course
from cilab.exercises import rubric_for
from cilab.github import GitHub
from cilab.grading import evidence
from cilab.grading.scheduler import grade
from cilab.grading.submission import Submission
from instructor.answers import started
from instructor.made_up_github import MadeUpGitHub, Repo

FRESH = Submission(files={name: text.encode() for name, text in started().items()})
RED, GREEN = "failure", "success"


@pytest.fixture(scope="module")
def server():
    github = MadeUpGitHub()
    yield github
    github.shutdown()
    github.server_close()


def at(*names):
    return {"steps": [{"name": name, "conclusion": RED} for name in names]}


@pytest.mark.parametrize(
    "workflow, runs, status",
    [
        ("my-ci", [(RED, at("Test")), (GREEN, {})], "passed"),
        ("my-ci", [(RED, at("Run python -m pytest")), (GREEN, {"again": True})], "passed"),
        ("my-ci", [(RED, at("Lint")), (RED, at("Lint", "Tests")), (GREEN, {})], "passed"),
        ("my-ci", [(RED, at("Test")), *[(GREEN, {})] * 101], "passed"),
        ("my-ci", [(GREEN, {}), (RED, at("Test"))], "failed"),
        ("my-ci", [(RED, at("Set up job")), (GREEN, {})], "failed"),
        ("my-ci", [(RED, at("Install pytest")), (GREEN, {})], "failed"),
        ("my-ci", [("cancelled", {}), (GREEN, {})], "failed"),
        ("my-ci", [(RED, at()), (GREEN, {})], "waiting"),
        ("my-ci", [(RED, at("Test")), (None, {})], "waiting"),
        ("my-ci", [], "failed"),
        ("review", [(RED, at("Review"))], "passed"),
        ("review", [(RED, at("Review")), (GREEN, {"again": True})], "passed"),
        (
            "review",
            [(RED, at("Review") | {"path": ".github/workflows/cilab-review.yml"})],
            "passed",
        ),
        ("review", [(GREEN, {})], "failed"),
        ("review", [(RED, at("Install"))], "failed"),
        ("review", [(RED, at("Review") | {"event": "push"})], "failed"),
        ("review", [(RED, at("Review") | {"actor": {"login": "dependabot[bot]"}})], "failed"),
        ("review", [(RED, at("Review") | {"head_repository": {"full_name": "a/fork"}})], "failed"),
    ],
)
def test_which_runs_count(server, monkeypatch, tmp_path, workflow, runs, status):
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    repo = server.repos["course/x"] = Repo("course/x", tmp_path)
    for hour, (conclusion, fields) in enumerate(runs):
        repo.ran(workflow, conclusion, f"2027-02-01T{min(hour, 23):02}:00:00Z", **fields)
    found = evidence.gather(GitHub(), "course/x")
    number = 1 if workflow == "my-ci" else 3
    mark = grade(FRESH, rubric_for(Course()), lambda: found, only=[number])
    assert (found.gap, mark.items[f"{number}.runs"].status) == ("", status)
