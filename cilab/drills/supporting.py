"""Chooses which of a student's own files take part in a drill, beside the workflow.

The rest of a drill's repo is the starter, so a slip elsewhere cannot cost a workflow its marks.
"""

import re
from pathlib import PurePosixPath

from cilab import files, lab

MY_RUNNER = "evals/my_runner.py"
SUPPORTING_FOLDERS = (
    *(".github/actions", ".github/scripts", "bin", "ci", "requirements", "scripts", "tools"),
    *("evals", "samples", "tests"),
)
# Programs read these without being told to, so a workflow need not name them.
_SETTINGS = (
    *("GNUmakefile", "Makefile", "makefile", "requirements.txt", "constraints.txt"),
    *("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".coveragerc", ".python-version"),
    *("ruff.toml", ".ruff.toml", ".flake8", "pylintrc", ".pylintrc", ".gitleaks.toml"),
)
_ENDINGS = ".bash .cfg .cjs .in .ini .js .json .jsonl .mk .py .sh .toml .txt .yaml .yml".split()
_LABS_OWN = (lab.SUMMARISER, lab.CASES, lab.BASELINE, lab.MY_CHECKS)
_LABS_FOLDERS = ("evals", "samples", "tests")


def is_supporting_file(path: str) -> bool:
    """Says whether a student's file, given by its path in the lab, may take part in a drill."""
    file = PurePosixPath(path)
    if path in _SETTINGS:
        return True
    if path in _LABS_OWN or file.name == "conftest.py" or not path.isprintable():
        return False
    if {"..", ".git", "__pycache__", "node_modules"} & set(file.parts) or '"' in path:
        return False
    if path.startswith("samples/"):
        return file.suffix == ".txt"
    if "/" not in path:
        return file.suffix in _ENDINGS
    in_a_folder = any(path.startswith(f"{folder}/") for folder in SUPPORTING_FOLDERS)
    return in_a_folder and file.suffix in ("", *_ENDINGS)


def files_in_use(
    workflow_text: str, offered: dict[str, bytes], starter: dict[str, str]
) -> dict[str, str]:
    """Returns the settings files, the files that the workflow names, and those that they name."""
    unused = {
        path: files.as_text(content, path, errors="replace")
        for path, content in sorted(offered.items())
        if is_supporting_file(path) and (path in (*_SETTINGS, MY_RUNNER) or path not in starter)
    }
    used = {path: unused.pop(path) for path in _SETTINGS if path in unused}
    to_read = [workflow_text, *(text for path, text in used.items() if "makefile" in path.lower())]
    to_read.append(used.get("requirements.txt", ""))
    while to_read:
        words = set(re.findall(r"[\w-]+", to_read.pop()))
        for path in [path for path in unused if _is_named(path, words)]:
            used[path] = unused.pop(path)
            to_read.append(used[path])
    return {path: text for path, text in used.items() if text != starter.get(path)}


def _is_named(path: str, words: set[str]) -> bool:
    """A file is named by its own name, or by its folder's, as in `uses: ./.github/actions/x`."""
    file = PurePosixPath(path)
    if words.issuperset(re.findall(r"[\w-]+", file.stem)):
        return True
    return file.parent.name in words and file.parts[0] not in _LABS_FOLDERS
