"""`cilab drill`, as a student runs it."""

from pathlib import Path

import pytest

from cilab.lab import VARIANT
from cilab.sandbox import running as sandbox
from instructor.answers import solution

from .conftest import publish, shell

START = """on: push
permissions: {contents: write}
jobs:
  a:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
"""
INSTALL = "run: pip install -r requirements.txt"


def drill(cilab, steps, *options, name="w.yml", start=START):
    Path(name).write_text(start + "".join(f"      - {step}\n" for step in steps))
    return cilab("drill", name, *options)


@pytest.mark.parametrize(
    "name, steps",
    [
        ("ci.yml", {"secret": "Secrets", "lint": "Lint", "test": "Tests", "prompt": "Evals"}),
        (
            "review.yml",
            dict.fromkeys(["no-key", "bad-key", "http-error", "empty-answer"], "Review"),
        ),
        ("live-evals.yml", dict.fromkeys(["secret", "lint", "test", "prompt"], "Pipeline")),
    ],
)
def test_a_starter_workflow_is_green_when_clean_and_red_under_each_fault(lab, cilab, name, steps):
    done = cilab("drill", f".github/workflows/{name}")
    clean, *faults = done.data["scenarios"]
    assert (done.code, clean["observed"]) == (0, "green")
    assert {one["name"]: one["step"] for one in faults if one["observed"] == "red"} == steps


@pytest.mark.parametrize(
    "steps, code, said",
    [
        ([INSTALL, "run: pytest || true"], 1, "cannot be trusted"),
        (["run: docker run x pytest"], 1, "could not be run: it needs the program docker"),
        (["{run: pytest, shel: bash}"], 2, "w.yml, line 8"),
        (["run: echo hello"], 2, "--fault"),
    ],
    ids=["lies", "cannot be run", "invalid", "no check"],
)
def test_each_outcome_has_its_exit_code(lab, cilab, steps, code, said):
    done = drill(cilab, steps)
    assert done.code == code and said in done.out + done.err


def test_a_committed_script_takes_part_and_a_slip_in_another_does_not(lab, cilab):
    Path("scripts").mkdir()
    Path("scripts/check.sh").write_bytes(b"\xef\xbb\xbfset -e\r\nruff check .\r\n")
    Path("unused.py").write_text("import os\n")
    done = drill(cilab, [INSTALL, "run: sh scripts/check.sh"])
    assert done.code == 0 and [one["name"] for one in done.data["scenarios"]] == ["clean", "lint"]


def test_a_script_must_be_executable_to_be_run_by_its_path(lab, cilab):
    Path("lint.sh").write_text("#!/bin/sh\nruff check .\n")
    assert "chmod +x" in drill(cilab, [INSTALL, "run: ./lint.sh"]).out
    Path("lint.sh").chmod(0o755)
    assert drill(cilab, [INSTALL, "run: ./lint.sh"]).code == 0


def test_an_exercises_file_is_held_to_the_event_that_the_grader_uses(lab, cilab):
    Path(VARIANT).write_text(solution()[VARIANT])
    start = START.replace("on: push", "on: pull_request")
    done = drill(cilab, [INSTALL, "run: pytest"], name=".github/workflows/my-ci.yml", start=start)
    assert done.code == 1 and "has pull_request, but not push" in done.out


def test_without_the_tools_a_workflow_that_needs_one_is_told_to_run_setup(lab, cilab, monkeypatch):
    monkeypatch.setenv("CILAB_TOOLS", "nowhere")
    done = drill(cilab, ["run: pip install flake8", "run: flake8 --select=F ."])
    assert done.code == 2 and "cilab setup" in done.err
    assert drill(cilab, ["run: pip install ruff", "run: ruff check ."]).code == 0


@pytest.mark.parametrize("isolated", [True, False])
def test_a_drill_touches_no_file_key_or_remote_of_the_students(lab, cilab, monkeypatch, isolated):
    monkeypatch.setattr(sandbox, "isolation_works", lambda: isolated)
    monkeypatch.setenv("LLM_API_KEY", "the-real-one")
    publish(lab)
    steps = [
        INSTALL,
        "run: '! env | grep the-real-one'",
        "run: pytest",
        "run: rm summarise.py && git push origin HEAD:refs/heads/stray",
    ]
    assert drill(cilab, steps).code == 0
    assert shell("git status --porcelain").stdout == "?? w.yml\n"
    assert "stray" not in shell("git ls-remote origin").stdout
