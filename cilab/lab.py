"""The lab's files, and the one way to find a lab: in a folder, or among a commit's paths."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from cilab.errors import LabError

CASES = "evals/cases.json"
BASELINE = "evals/baseline.json"
LIVE_BASELINE = "evals/live-baseline.json"
MY_CHECKS = "evals/my_checks.py"
MY_RUNNER = "evals/my_runner.py"
SUMMARISER = "summarise.py"
FINDINGS = "findings.md"
HANDOUT = "docs/lab.md"
VARIANT = "variant.json"
TOOLKIT = ".toolkit"
WORKFLOWS = ".github/workflows"
MY_CI = f"{WORKFLOWS}/my-ci.yml"
LYING_CI = "samples/workflows/lying-ci.yml"
LYING_REVIEW = "samples/workflows/lying-review.yml"

# The stages of ci.yml, as modules to run: what cannot be undone first, and what costs money last.
PIPELINE = {
    "secrets": ["cilab", "secrets"],
    "lint": ["ruff", "check", "."],
    "tests": ["pytest", "-q"],
    "gate": ["cilab", "gate"],
}

MAX_DEPTH = 4
_LANDMARKS = (SUMMARISER, "review_diff.py", "startup.py", "evals/run_evals.py", FINDINGS, VARIANT)
_ENOUGH_LANDMARKS = 2  # so that a lab with files missing is still found


class Place(NamedTuple):
    """Where a lab is."""

    home: Path  # holds summarise.py
    root: Path  # holds .github: the same folder, or a course's repo

    @property
    def prefix(self) -> str:
        return prefix_of(self.home, self.root)

    def path_of(self, name: str) -> Path:
        return self.root / path_in_repo(name, self.prefix)


def _landmarks(exists: Callable[[str], bool], prefix: str) -> int:
    return sum(exists(prefix + name) for name in _LANDMARKS)


def is_lab(folder: Path) -> bool:
    return _landmarks(os.path.exists, f"{folder}/") >= _ENOUGH_LANDMARKS


def prefix_among(paths: Iterable[str]) -> str | None:
    """The folder that holds the lab, as a prefix. Another week's work may look a little like one."""
    known = set(paths)
    prefixes = {path[: path.rfind("/") + 1] for path in known}
    scores = {prefix: _landmarks(known.__contains__, prefix) for prefix in prefixes}
    best = max(scores.values(), default=0)
    if best < _ENOUGH_LANDMARKS:
        return None
    likeliest = sorted((prefix for prefix in sorted(prefixes) if scores[prefix] == best), key=len)
    first, *others = likeliest
    # A backup inside a lab is not a rival to it.
    if rivals := [prefix for prefix in others if not prefix.startswith(first)]:
        raise LabError(f"There are labs in both {first} and {rivals[0]}. Name the folder of one.")
    return first


def find_lab(start: Path | None = None) -> Path | None:
    """The lab that a folder is in."""
    start = (start or Path.cwd()).resolve()
    return next((folder for folder in (start, *start.parents) if is_lab(folder)), None)


def require_lab() -> Path:
    lab = find_lab()
    if lab is None:
        raise LabError(f"{Path.cwd()} is not in a lab. Change to the folder with {SUMMARISER}.")
    return lab


def here() -> Place:
    home = require_lab()
    return Place(home, workflows_root(home))


def locate(folder: Path) -> Place:
    """The lab in, below or above a folder."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise LabError(f"{folder} is not a folder. Name the folder of a lab.")
    prefix = "" if is_lab(folder) else prefix_among(_paths_under(folder))
    home = find_lab(folder) if prefix is None else folder / prefix
    if home is None:
        raise LabError(f"{folder} holds no lab: there is no {SUMMARISER} or {FINDINGS} in it.")
    root = workflows_root(home)
    if root == home and prefix and not (home / WORKFLOWS).is_dir():
        root = folder  # a course's repo, uploaded without its .git
    return Place(home, root)


def _paths_under(top: Path) -> Iterable[str]:
    for folder, inner, names in os.walk(top):
        parts = Path(folder).relative_to(top).parts
        inner[:] = [name for name in inner if len(parts) <= MAX_DEPTH and not name.startswith(".")]
        yield from ("/".join([*parts, name]) for name in names)


def repo_root(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def workflows_root(lab: Path) -> Path:
    """The folder that holds the lab's .github: its own, or the course repo's."""
    # A student of a course's repo may make that folder here by mistake, but not with ci.yml in it.
    return lab if (lab / WORKFLOWS / "ci.yml").exists() else repo_root(lab) or lab


def prefix_of(lab: Path, root: Path) -> str:
    """The lab's path inside its repo: empty, or ending in a slash."""
    return "" if lab == root else f"{lab.relative_to(root).as_posix()}/"


def path_in_repo(name: str, prefix: str) -> str:
    """GitHub looks for workflows and dev containers only at the root of a repo."""
    if prefix and name.startswith(".devcontainer/"):
        return name.replace("/", "/cilab/", 1)
    return name if name.startswith(".github/") else prefix + name


def second_name(workflow: str) -> str:
    """What a starter workflow is called in a course's repo that has its own of that name."""
    folder, slash, name = workflow.rpartition("/")
    return f"{folder}{slash}cilab-{name}"
