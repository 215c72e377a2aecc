"""Plants a fault on a throwaway branch of the student's own repo, and clears it away."""

import os.path
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from cilab import files, lab
from cilab.errors import LabError
from cilab.git import ask_git, git
from cilab.grading.drills.judging import steps_naming
from cilab.grading.drills.protocol import REVIEW
from cilab.grading.faults import PRACTICE_FAULTS
from cilab.grading.workflows import parse_workflow

BRANCHES = "practice/"


class Planted(msgspec.Struct):
    branch: str
    needs_pull_request: bool
    will_run: list[str]  # workflows that have the right check and would start
    will_not_run: list[str]  # those that have it and would not


def _current_branch(home: Path) -> str:
    if lab.repo_root(home) is None:
        raise LabError("This lab is not in a git repo. Work in a clone of your repo.")
    branch = git(home, "branch", "--show-current")
    if not branch:
        raise LabError("You are not on a branch. Run: git switch main")
    return branch


def plant(home: Path, name: str) -> Planted:
    start, branch, fault = _current_branch(home), BRANCHES + name, PRACTICE_FAULTS[name]
    if git(home, "status", "--porcelain"):
        raise LabError("You have uncommitted changes. Commit them first, so that none is lost.")
    if start.startswith(BRANCHES):
        raise LabError(f"You are still on {start}. Run: cilab break --undo")
    if ask_git(home, "branch", "--list", branch):
        raise LabError(f"{branch} is already there. Run: cilab break --undo")
    if not ask_git(home, "var", "GIT_AUTHOR_IDENT"):
        raise LabError(
            "git does not know who you are. Set user.name and user.email with git config."
        )
    commits = fault.plant(
        lambda path: files.read_text(home / path) if (home / path).exists() else ""
    )

    git(home, "switch", "--create", branch)
    git(home, "config", f"branch.{branch}.cilab-from", start)
    for commit in commits:
        for path, text in commit.items():
            files.write(home / path, text)
        git(home, "add", "--", *commit)
        git(
            home,
            "commit",
            "--no-verify",
            "--allow-empty",
            "-m",
            f"Practice fault: {fault.description}",
        )
    git(home, "config", f"branch.{branch}.cilab-planted", git(home, "rev-parse", "HEAD"))

    root = lab.workflows_root(home)
    changed = [lab.prefix_of(home, root) + path for commit in commits for path in commit]
    planted = Planted(branch, fault.check == REVIEW, [], [])
    event, filtered = ("pull_request", start) if planted.needs_pull_request else ("push", branch)
    for file in sorted((root / lab.WORKFLOWS).glob("*.y*ml")):
        with suppress(LabError):
            workflow = parse_workflow(files.read_text(file), file.name)
            if steps_naming(workflow, fault.check) and "--live" not in workflow.text:
                (
                    planted.will_run
                    if workflow.starts_on(event, filtered, changed)
                    else planted.will_not_run
                ).append(file.name)
    return planted


def undo(home: Path) -> list[str]:
    """Leave and delete every practice branch. Returns what was done, in sentences."""
    current = _current_branch(home)
    listed = git(
        home, "for-each-ref", "--format=%(refname:short)", f"refs/heads/{BRANCHES}"
    ).split()
    starts = {
        branch: start
        for branch in listed
        if (start := ask_git(home, "config", f"branch.{branch}.cilab-from"))
    }
    if not starts:
        raise LabError("There is no practice branch, so there is nothing to undo.")
    if current in starts:  # uncommitted notes come along; git refuses if any would be lost
        git(home, "switch", current := starts[current])
    return [
        line
        for branch, start in starts.items()
        for line in _clear_away(home, branch, start, current)
    ]


def _clear_away(home: Path, branch: str, start: str, current: str) -> list[str]:
    planted = ask_git(home, "config", f"branch.{branch}.cilab-planted") or branch
    root = lab.repo_root(home) or home

    def differing_from(commit: str) -> set[str]:
        return set(git(root, "diff", "--name-only", "-z", commit, branch).split("\0")) - {""}

    # A file that is as planted, as it began, or as it now is on their branch holds nothing to lose.
    work = (
        differing_from(planted)
        & differing_from(git(home, "merge-base", start, branch))
        & differing_from(current)
    )
    if work:
        paths = shlex.join(os.path.relpath(root / path) for path in sorted(work))
        return [
            f"You are back on {current}. {branch} holds work of yours, so it was kept.",
            f"To bring it here: git checkout {branch} -- {paths}",
            "Then commit, and run cilab break --undo again.",
        ]
    pushed = ask_git(home, "rev-parse", "--verify", f"refs/remotes/origin/{branch}")
    git(home, "branch", "-D", branch)
    done = [f"You are back on {current}, and {branch} is deleted."]
    if pushed:
        try:
            git(home, "push", f"--force-with-lease={branch}:{pushed}", "origin", "--delete", branch)
            done.append("It is deleted from origin too. Its runs stay in the Actions tab.")
        except LabError:
            done.append(f"It is still on origin. To delete it: git push origin --delete {branch}")
    return done


def handing_in_problems(home: Path, default_branch: str) -> list[str]:
    """Things that cost no points here, and still need seeing to."""
    if lab.repo_root(home) is None:
        return ["This folder is not a git repo, so nothing can be pushed from it."]
    status = ask_git(
        home, "-c", "core.fsmonitor=false", "status", "--porcelain=v2", "--branch"
    ).splitlines()
    facts = dict(line[2:].split(" ", 1) for line in status if line.startswith("# branch."))
    problems = []
    if subprocess.run(
        [sys.executable, "-P", "-m", "ruff", "check", "--no-cache", "."],
        cwd=home,
        capture_output=True,
    ).returncode:
        problems.append("`ruff check .` fails, so your pipeline is red.")
    if any(not line.startswith("#") for line in status):
        problems.append("Some of your work is not committed.")
    if facts.get("branch.head", default_branch) != default_branch:
        problems.append(f"You are on {facts['branch.head']}, and only {default_branch} is marked.")
    elif not facts.get("branch.ab", "").startswith("+0 "):
        problems.append("Some of your commits are not pushed.")
    return problems
