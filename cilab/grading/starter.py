"""The untouched lab, kept as a snapshot so that a student's edits cannot change it."""

import json
import os.path
from functools import cache
from pathlib import Path

import msgspec

from cilab import files
from cilab.release import PACKAGE, shipped_files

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


def take_snapshot(repo: Path) -> str:
    """What SNAPSHOT should hold. It is kept line by line, so that its diffs can be read."""
    sources = {name: repo / source for name, source in RENAMED.items()}
    for pattern in MANIFEST:
        sources |= {
            path.relative_to(repo).as_posix(): path for path in shipped_files(repo, pattern)
        }
    lines = {name: files.read_text(path).split("\n") for name, path in sources.items()}
    return json.dumps(lines, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def snapshot_text() -> str:
    return files.read_text(SNAPSHOT) if SNAPSHOT.exists() else take_snapshot(PACKAGE.parent)


@cache
def starter_files(prefix: str = "") -> dict[str, str]:
    """By path within the lab, with its own paths made right for a lab at `prefix` in its repo."""
    snapshot = msgspec.json.decode(snapshot_text(), type=dict[str, list[str]])
    return {name: _moved(name, "\n".join(lines), prefix) for name, lines in snapshot.items()}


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
