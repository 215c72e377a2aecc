"""The untouched lab, kept as a snapshot so that a student's edits cannot change it."""

import json
import os.path
from functools import cache
from pathlib import Path

import msgspec

from cilab import files

PACKAGE = Path(__file__).resolve().parents[1]
SNAPSHOT = PACKAGE / "grading" / "starter.json"

MANIFEST = (
    ".devcontainer/*",
    ".github/**/*.yml",
    ".gitignore",
    ".gitleaks.toml",
    "LICENSE",
    "constraints.txt",
    "docs/lab.md",
    "docs/cases.md",
    "docs/commands.md",
    "docs/limits.md",
    "docs/models.md",
    "docs/statistics.md",
    "docs/workflows.md",
    "evals/**/*",
    "findings.md",
    "hello_app/**/*",
    "pyproject.toml",
    "requirements.txt",
    "review_diff.py",
    "samples/**/*",
    "startup.py",
    "summarise.py",
    "tests/*.py",
)
RENAMED = {"README.md": "instructor/student-readme.md"}


def shipped_files(folder: Path, pattern: str = "**/*") -> list[Path]:
    return sorted(
        path for path in folder.glob(pattern) if path.is_file() and "__pycache__" not in path.parts
    )


def take_snapshot(repo: Path) -> str:
    """What SNAPSHOT should hold. It is kept line by line, so that its diffs can be read."""
    sources = {name: repo / source for name, source in RENAMED.items()}
    for pattern in MANIFEST:
        sources |= {
            path.relative_to(repo).as_posix(): path for path in shipped_files(repo, pattern)
        }
    lines = {name: files.read_text(path).split("\n") for name, path in sources.items()}
    return json.dumps(lines, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


@cache
def starter_files(prefix: str = "") -> dict[str, str]:
    """By path within the lab, with its own paths made right for a lab at `prefix` in its repo."""
    snapshot = msgspec.json.decode(SNAPSHOT.read_bytes(), type=dict[str, list[str]])
    return {name: _moved(name, "\n".join(lines), prefix) for name, lines in snapshot.items()}


def path_in_repo(name: str, prefix: str) -> str:
    """GitHub looks for workflows and dev containers only at the root of a repo."""
    if prefix and name.startswith(".devcontainer/"):
        return name.replace("/", "/cilab/", 1)
    return name if name.startswith(".github/") else prefix + name


def _moved(name: str, text: str, prefix: str) -> str:
    if not prefix:
        return text
    folder = prefix.rstrip("/")
    if name.endswith(".md"):
        up = os.path.relpath(".", folder).replace(os.sep, "/")
        text = text.replace("`.github/", f"`{up}/.github/").replace(" .github/", f" {up}/.github/")
    if name.endswith("devcontainer.json"):
        text = text.replace('"pip install', f"\"cd '{folder}' && pip install")
        return text.replace('"README.md"', f'"{prefix}README.md"')
    if name.endswith((".yml", ".md")):
        text = text.replace(
            "\njobs:\n", f'\ndefaults:\n  run:\n    working-directory: "{folder}"\n\njobs:\n'
        )
        text = text.replace(
            "[summarise.py, evals/**]", f'["{prefix}summarise.py", "{prefix}evals/**"]'
        )
        text = text.replace("directory: /\n", f'directory: "/{folder}"\n')
    return text


@cache
def grader_version() -> str:
    """The release, and a digest of every file in it: equal versions give equal marks."""
    import hashlib

    from cilab import __version__

    running = hashlib.sha256()
    for path in shipped_files(PACKAGE):
        running.update(path.read_bytes())
    return f"{__version__}+{running.hexdigest()[:8]}"
