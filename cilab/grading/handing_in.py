"""What a student must see to before handing in, although no item looks at it."""

import difflib
import re
import subprocess
import sys
from pathlib import Path

from cilab import lab
from cilab.course.starter import is_installed_toolkit, starter_files
from cilab.course.wheel import is_installed_from
from cilab.git import ask_git

LEAK = (
    "A key is in your history, so do not push. Replace the key where it was issued, then run "
    "cilab secrets."
)
_MARKED_FILES = (
    lab.MY_CI,
    lab.MY_RUNNER,
    lab.MY_CHECKS,
    lab.CASES,
    lab.FINDINGS,
    lab.LYING_CI,
    lab.LYING_REVIEW,
)


def problems(place: lab.Place, default_branch: str) -> list[str]:
    """The gravest first."""
    if lab.repo_root(place.home) is None:
        return ["This folder is not a git repo, so nothing can be pushed from it."]
    found = []
    has_leaked = _fails(place.home, "secrets")
    if has_leaked:
        found.append(LEAK)
    found += _misnamed(place)
    if _fails(place.home, "lint"):
        found.append("The linter objects, so your pipeline is red. To see why, run: ruff check .")

    status = ask_git(place.home, "status", "--porcelain=v2", "--branch").splitlines()
    facts = dict(line[2:].split(" ", 1) for line in status if line.startswith("# branch."))
    if any(not line.startswith("#") for line in status):
        found.append("Some of your work is not committed.")
    if facts.get("branch.head", default_branch) != default_branch:
        found.append(f"You are on {facts['branch.head']}, and only {default_branch} is marked.")
    elif not (has_leaked or facts.get("branch.ab", "").startswith("+0 ")):
        found.append("Some of your commits are not pushed.")
    return found


def _fails(home: Path, stage: str) -> bool:
    command = [sys.executable, "-P", "-m", *lab.PIPELINE[stage]]
    return subprocess.run(command, cwd=home, capture_output=True).returncode == 1


def toolkit_is_out_of_date(home: Path) -> bool:
    has_a_wheel = any((home / lab.TOOLKIT).glob("cilab-*.whl"))
    return has_a_wheel and is_installed_toolkit() and not is_installed_from(home)


def _misnamed(place: lab.Place) -> list[str]:
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    paths = ask_git(place.root, *listing, place.prefix or ".", ".github").split("\0")
    known = {lab.path_in_repo(name, place.prefix) for name in (*starter_files(), *_MARKED_FILES)}
    known.add(lab.MY_CI.replace(".yml", ".yaml"))
    strays = [path for path in paths if path not in known and (place.root / path).is_file()]
    return [
        f"{path} is not marked. The file that counts is {lab.path_in_repo(name, place.prefix)}."
        for name in _MARKED_FILES
        for path in strays
        if is_nearly(path, name) and _is_missing_or_untouched(place, name)
    ]


def is_nearly(path: str, name: str) -> bool:
    """Whether a file has the marked one's name, or a slip of it, in any folder."""

    def bare(one: str) -> str:
        return re.sub(r"[\W_]|copy", "", one.rpartition("/")[2].partition(".")[0].lower())

    return bool(difflib.get_close_matches(bare(path), [bare(name)], cutoff=0.85))


def _is_missing_or_untouched(place: lab.Place, name: str) -> bool:
    """Where the right file has been worked on, one with a like name is just another file."""
    path = place.path_of(name)
    if not path.exists():
        return not path.with_suffix(".yaml").exists()
    commits = ask_git(place.root, "rev-list", "--count", "HEAD", "--", str(path))
    was_given = 2 if name in (lab.LYING_CI, lab.LYING_REVIEW) else 1  # cilab start rewrites these
    is_changed = bool(ask_git(place.root, "status", "--porcelain", "--", str(path)))
    return name != lab.MY_CI and not is_changed and int(commits or 0) <= was_given
