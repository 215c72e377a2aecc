"""Plants a fault on a throwaway branch of the student's own repo, and clears it away."""

import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec

from cilab import files, lab
from cilab.drills.faults import PRACTICE_FAULTS
from cilab.drills.names import REVIEW
from cilab.drills.naming import steps_naming
from cilab.drills.protocol import Commit
from cilab.drills.workflows import parse_workflow
from cilab.errors import LabError
from cilab.git import ask_git, git, switch_branch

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
    """Switch to a new branch that holds the fault. Only that last step touches a file."""
    start, branch, fault = _current_branch(home), BRANCHES + name, PRACTICE_FAULTS[name]
    if git(home, "status", "--porcelain"):
        raise LabError("You have uncommitted changes. Commit them first, so that none is lost.")
    if start.startswith(BRANCHES):
        raise LabError(f"You are still on {start}. Run: cilab break --undo")
    if _tip(home, f"refs/heads/{branch}"):
        raise LabError(f"{branch} is already there. Run: cilab break --undo")
    if not ask_git(home, "var", "GIT_AUTHOR_IDENT"):
        raise LabError(
            "git does not know who you are. Set user.name and user.email with git config."
        )

    def read(path: str) -> str:
        return files.read_text(home / path) if (home / path).exists() else ""

    commits = fault.plant(read)
    tip = git(home, "rev-parse", "HEAD")
    for commit in commits:
        tip = _commit_aside(home, tip, commit, f"Practice fault: {fault.description}")
    git(home, "config", f"branch.{branch}.cilab-from", start)
    git(home, "config", f"branch.{branch}.cilab-planted", tip)
    switch_branch(home, "--no-track", "--create", branch, tip)

    root = lab.workflows_root(home)
    changed = [lab.prefix_of(home, root) + path for commit in commits for path in commit]
    planted = Planted(branch, fault.check == REVIEW, [], [])
    event, filtered = ("pull_request", start) if planted.needs_pull_request else ("push", branch)
    for file in sorted((root / lab.WORKFLOWS).glob("*.y*ml")):
        with suppress(LabError):
            workflow = parse_workflow(files.read_text(file), file.name)
            if not steps_naming(workflow, fault.check) or workflow.is_live:
                continue
            if workflow.starts_on(event, filtered, changed):
                planted.will_run.append(file.name)
            else:
                planted.will_not_run.append(file.name)
    return planted


def _tip(home: Path, ref: str) -> str:
    return ask_git(home, "rev-parse", "--verify", "--quiet", ref)


def _commit_aside(home: Path, parent: str, changes: Commit, message: str) -> str:
    """Make a commit on no branch, without the student's files or index."""
    prefix = git(home, "rev-parse", "--show-prefix")
    with tempfile.TemporaryDirectory(prefix="cilab-") as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git(home, "read-tree", parent, variables=index)
        for path, text in changes.items():
            blob = git(home, "hash-object", "-w", "--stdin", feed=text)
            entry = f"100644,{blob},{prefix}{path}"
            git(home, "update-index", "--add", "--cacheinfo", entry, variables=index)
        tree = git(home, "write-tree", variables=index)
    return git(home, "commit-tree", tree, "-p", parent, "-m", message)


def undo(home: Path) -> list[str]:
    """Leave every practice branch, and delete those that hold no work. Says what was done."""
    current = _current_branch(home)
    listed = git(home, "for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{BRANCHES}")
    starts = {
        branch: start
        for branch in listed.split()
        if (start := ask_git(home, "config", f"branch.{branch}.cilab-from"))
    }
    if not starts:
        raise LabError("There is no practice branch, so there is nothing to undo.")
    if current in starts:  # uncommitted notes come along; git refuses if any would be lost
        current = starts[current]
        switch_branch(home, current)
    return [line for branch in starts for line in _clear_away(home, branch, current)]


def _clear_away(home: Path, branch: str, current: str) -> list[str]:
    local, remote = _tip(home, f"refs/heads/{branch}"), f"refs/remotes/origin/{branch}"
    if _tip(home, remote):
        ask_git(home, "fetch", "--quiet", "origin", f"+refs/heads/{branch}:{remote}")
    pushed = _tip(home, remote)
    pushed_from_elsewhere = bool(pushed and git(home, "rev-list", pushed, f"^{local}"))

    for tip in git(home, "merge-base", "--independent", local, pushed or local).split():
        if work := _work_as_a_commit(home, branch, tip):
            return [
                f"You are back on {current}. {branch} holds work of yours, so it was kept.",
                f"To bring it here, without the fault: git cherry-pick {work}",
                "Then run cilab break --undo again.",
            ]
    done = [f"You are back on {current}, and {branch} is deleted."]
    if pushed_from_elsewhere and not _was_brought_here(home, pushed):
        done.append("It was kept on origin, where it has commits that were not made here.")
    elif pushed:
        # The lease makes git refuse if anyone has pushed since we looked.
        delete = ["push", f"--force-with-lease={branch}:{pushed}", "origin", "--delete", branch]
        try:
            git(home, *delete)
            done.append("It is deleted from origin too. Its runs stay in the Actions tab.")
        except LabError:
            done.append(f"It could not be deleted from origin. Try later: git {' '.join(delete)}")
    git(home, "branch", "-D", branch)
    return done


def _work_as_a_commit(home: Path, branch: str, tip: str) -> str | None:
    """All that `tip` changed since the fault was planted, if any of it is not here yet."""
    began = git(home, "merge-base", "HEAD", tip)
    planted = ask_git(home, "config", f"branch.{branch}.cilab-planted") or began

    def differing_from(commit: str) -> set[str]:
        listing = git(
            lab.repo_root(home) or home, "diff-tree", "-r", "--name-only", "-z", commit, tip
        )
        return set(listing.split("\0")) - {""}

    # A file that is as planted, as it began, or as it now is here holds nothing to lose.
    work = differing_from(planted) & differing_from(began) & differing_from("HEAD")
    if not work or _was_brought_here(home, tip):
        return None
    message = f"Keep my work from {branch}\n\nIt was at {tip}."
    return git(home, "commit-tree", f"{tip}^{{tree}}", "-p", planted, "-m", message)[:12]


def _was_brought_here(home: Path, tip: str) -> bool:
    return bool(git(home, "rev-list", "--max-count=1", f"--grep=It was at {tip}", "HEAD", "--"))
