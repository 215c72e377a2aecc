"""cilab break and its --undo never lose anything of the student's."""

import re
from pathlib import Path

import pytest

from cilab.drills import practice
from cilab.drills.faults import WORSE_PROMPT

from .conftest import publish, shell


@pytest.fixture
def break_(lab, cilab):
    publish(lab)
    return lambda argument: cilab("break", argument, with_json=False)


def follow_the_advice(done):
    return shell(re.search(r"git cherry-pick \w+", done.out)[0], check=False)


@pytest.mark.parametrize("fetch", ["git fetch -q", "true"])
@pytest.mark.parametrize("work", ["echo Theirs > theirs.txt && git add -A", "true"])
def test_a_commit_pushed_from_elsewhere_stays_on_origin(break_, fetch, work):
    break_("lint")
    shell("git push -qu origin practice/lint && git clone -qb practice/lint ../origin.git ../other")
    shell(f"{work} && git commit -q --allow-empty -m Theirs && git push -q", cwd="../other")
    shell(fetch)
    assert "kept" in break_("--undo").out
    assert "Theirs" in shell("git -C ../origin.git log practice/lint").stdout


def test_the_advice_brings_the_work_without_the_fault(break_):
    break_("prompt")
    shell("echo '# My note.' >> summarise.py && git commit -qam Mine && git push -qu origin HEAD")
    assert follow_the_advice(break_("--undo")).returncode == 0
    summariser = Path("summarise.py").read_text()
    assert "# My note." in summariser and WORSE_PROMPT not in summariser
    assert "is deleted" in break_("--undo").out
    assert "practice" not in shell("git branch -a; git ls-remote origin").stdout


def test_the_advice_never_overwrites_an_uncommitted_edit(break_):
    break_("lint")
    shell("echo Committed >> findings.md && git commit -qam Mine")
    advice = break_("--undo")
    Path("findings.md").write_text("Not committed.")
    assert follow_the_advice(advice).returncode != 0
    assert Path("findings.md").read_text() == "Not committed."
    assert "was kept" in break_("--undo").out


@pytest.mark.parametrize(
    "hide",
    ["git config status.showUntrackedFiles no", "echo planted.py >> .git/info/exclude"],
)
def test_a_file_that_git_does_not_mention_is_kept(break_, hide):
    shell(hide)
    Path("hello_app/planted.py").write_text("mine = 1")
    assert [break_("lint").code, break_("--undo").code] == [2, 2]
    assert Path("hello_app/planted.py").read_text() == "mine = 1"


def test_the_users_git_settings_change_nothing(break_):
    settings = [
        "log.date relative",
        "format.pretty oneline",
        "color.ui always",
        "status.branch true",
    ]
    for setting in [*settings, "status.short true", "column.ui always", "commit.gpgSign true"]:
        shell(f"git config {setting}")
    assert break_("secret").code == 0
    assert "is deleted" in break_("--undo").out


def test_an_interruption_at_any_step_plants_all_or_nothing(break_, monkeypatch):
    real_git, start = practice.git, shell("git rev-parse HEAD").stdout
    steps_left = 0

    def interrupted_git(*arguments, **options):
        nonlocal steps_left
        answer = real_git(*arguments, **options)
        steps_left -= 1
        if steps_left == 0:
            raise KeyboardInterrupt
        return answer

    monkeypatch.setattr(practice, "git", interrupted_git)
    for step in range(1, 100):
        steps_left = step
        if break_("secret").code == 0:
            break
        assert shell("git status --porcelain; git branch --list 'practice/*'").stdout == ""
        assert shell("git rev-parse HEAD").stdout == start
    steps_left = -1
    assert step > 10 and "is deleted" in break_("--undo").out
