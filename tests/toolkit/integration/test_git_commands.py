import signal
import subprocess
from pathlib import Path

import pytest

from cilab.lab import MY_CI
from cilab.secret_scan import made_up_key
from instructor.answers import solution, swap, write_lab

from .conftest import publish, shell


@pytest.fixture
def repo(lab):
    publish(write_lab(lab, solution()))
    return lab


@pytest.mark.parametrize(
    "fault, stage", [("secret", "secrets"), ("lint", "lint"), ("test", "tests"), ("prompt", "gate")]
)
def test_each_practice_fault_stops_the_pipeline_at_its_stage_and_undoes_itself(
    repo, cilab, fault, stage
):
    assert "my-ci.yml" in cilab("break", fault, with_json=False).out
    shell(f"git push -qu origin practice/{fault}")
    done = cilab("pipeline")
    at = list(done.data["stages"]).index(stage)
    assert (done.code, list(done.data["stages"].values())) == (
        1,
        ["passed"] * at + ["failed"] + ["not run"] * (3 - at),
    )
    assert cilab("break", "--undo", with_json=False).code == 0
    assert "practice" not in shell("git branch -a; git ls-remote origin").stdout
    assert cilab("pipeline").code == 0


def test_break_never_loses_work(repo, cilab):
    Path("mine.txt").write_text("mine")
    assert "uncommitted" in cilab("break", "lint", with_json=False).err
    shell("git stash -qu")
    cilab("break", "lint", with_json=False)
    shell("git stash pop && git add -A && git commit -qm Mine")
    assert "was kept" in cilab("break", "--undo", with_json=False).out
    shell("git checkout practice/lint -- mine.txt && git commit -qm Mine")
    assert "is deleted" in cilab("break", "--undo", with_json=False).out
    assert Path("mine.txt").read_text() == "mine"
    cilab("break", "lint", with_json=False)
    Path("findings.md").write_text("Notes.")
    assert "is deleted" in cilab("break", "--undo", with_json=False).out
    assert Path("findings.md").read_text() == "Notes."


def test_break_says_when_no_trigger_would_match(lab, cilab):
    publish(write_lab(lab, solution(swap(MY_CI, "on: push", "on: {push: {branches: [main]}}"))))
    assert "my-ci.yml has the check, but no trigger" in cilab("break", "test", with_json=False).out


def test_check_points_out_work_that_would_not_be_marked(lab, cilab):
    publish(lab)
    assert "hand in" not in cilab("check").out
    Path("findings.md").write_text("more")
    assert "not committed" in cilab("check").out
    shell("git commit -qam More")
    assert "not pushed" in cilab("check").out
    Path("evals/my_checks.py").write_text("import re\n")
    assert "so your pipeline is red" in cilab("check").out
    shell("git switch -qc side")
    assert "only main is marked" in cilab("check").out


def test_check_names_a_leak_before_it_says_to_push(lab, cilab):
    publish(lab)
    Path("notes.py").write_text(f'KEY = "{made_up_key(2)}"\n')
    shell("git add -A && git commit -qm Notes && git rm -q notes.py && git commit -qm Tidy")
    told = cilab("check", 1).out
    assert told.startswith("A key is in your history") and "not pushed" not in told


@pytest.mark.parametrize("path", [".github/workflow/my_ci.yml", "my_runner.py", "Findings.txt"])
def test_check_points_out_a_nearly_right_name(lab, cilab, path):
    publish(lab)
    write_lab(lab, {path: ""})
    assert f"{path} is not marked" in cilab("check", 4).out


def test_watch_checks_again_on_save(lab):
    with subprocess.Popen(
        ["timeout", "-s", "INT", "60", "cilab", "check", "4", "--watch"],
        stdout=subprocess.PIPE,
        text=True,
    ) as watcher:
        assert any("Watching" in line for line in watcher.stdout)
        write_lab(lab, solution())
        assert any("2/4" in line for line in watcher.stdout)
        watcher.send_signal(signal.SIGINT)
