"""Finds the lab, and the repo around it, from any folder."""

from pathlib import Path

from cilab.errors import LabError

CASES = "evals/cases.json"
BASELINE = "evals/baseline.json"
LIVE_BASELINE = "evals/live-baseline.json"
MY_CHECKS = "evals/my_checks.py"
SUMMARISER = "summarise.py"
FINDINGS = "findings.md"
WORKFLOWS = ".github/workflows"

_LANDMARKS = (SUMMARISER, "review_diff.py", "hello_app", "evals/run_evals.py", FINDINGS)


def is_lab(folder: Path) -> bool:
    # Two are enough, so that a lab with a file missing is still found.
    return sum((folder / name).exists() for name in _LANDMARKS) >= 2


def find_lab(start: Path | None = None) -> Path | None:
    start = (start or Path.cwd()).resolve()
    return next((folder for folder in (start, *start.parents) if is_lab(folder)), None)


def require_lab() -> Path:
    lab = find_lab()
    if lab is None:
        raise LabError(f"{Path.cwd()} is not in a lab. Change to the folder with {SUMMARISER}.")
    return lab


def repo_root(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def workflows_root(lab: Path) -> Path:
    """The folder that holds the lab's .github: its own, or the course repo's."""
    return lab if (lab / WORKFLOWS).is_dir() else repo_root(lab) or lab


def prefix_of(lab: Path, root: Path) -> str:
    """The lab's path inside its repo: empty, or ending in a slash."""
    return "" if lab == root else f"{lab.relative_to(root).as_posix()}/"


def path_in_repo(name: str, prefix: str) -> str:
    """GitHub looks for workflows and dev containers only at the root of a repo."""
    if prefix and name.startswith(".devcontainer/"):
        return name.replace("/", "/cilab/", 1)
    return name if name.startswith(".github/") else prefix + name
