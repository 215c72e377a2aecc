"""Chooses which of a student's own files take part in a drill, beside the workflow.

The rest of a drill's repo is the starter, so a slip elsewhere cannot cost a workflow its marks.
"""

import re
from pathlib import PurePosixPath

from cilab import files, lab

_LABS_FOLDERS = ["evals", "samples", "tests"]
SUPPORTING_FOLDERS = [
    *".github/actions .github/scripts bin ci requirements scripts tools".split(),
    *_LABS_FOLDERS,
]
# Programs read these without being told to, so a workflow need not name them.
_NAME_OTHERS = ["GNUmakefile", "Makefile", "makefile", "requirements.txt"]
_SETTINGS = [
    *_NAME_OTHERS,
    *"constraints.txt pyproject.toml setup.cfg tox.ini pytest.ini .coveragerc".split(),
    *".python-version ruff.toml .ruff.toml .flake8 pylintrc .pylintrc .gitleaks.toml".split(),
]
_ENDINGS = ".bash .cfg .cjs .in .ini .js .json .jsonl .mk .py .sh .toml .txt .yaml .yml".split()
_LABS_OWN = (lab.SUMMARISER, lab.CASES, lab.BASELINE, lab.MY_CHECKS)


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
        if is_supporting_file(path) and (path not in starter or _may_replace(path))
    }
    used = {path: unused.pop(path) for path in _SETTINGS if path in unused}
    to_read = [workflow_text, *(used.get(path, "") for path in _NAME_OTHERS)]
    while to_read:
        text = to_read.pop()
        for path in [path for path in unused if _is_named(path, text)]:
            used[path] = unused.pop(path)
            to_read.append(used[path])
    if "requirements.txt" in used:  # any build of the course's toolkit stands for this one
        used["requirements.txt"] = re.sub(r"(?<=\+course)\.\w+", "", used["requirements.txt"])
    return {path: text for path, text in used.items() if text != starter.get(path)}


def _may_replace(path: str) -> bool:
    """Says whether a file that the starter also has is the student's own."""
    return path in (*_SETTINGS, lab.MY_RUNNER) or path.startswith("samples/mine/")


def _is_named(path: str, text: str) -> bool:
    """Says whether a text names a file: as a file, as a module, or by its folder."""
    file = PurePosixPath(path)
    ways = [rf"(?<![\w-]){re.escape(file.name)}(?![\w-])"]
    if file.suffix == ".py":
        ways.append(rf"(?:-m|import|from) +(?:\w+\.)*{re.escape(file.stem)}\b")
    if "/" in path and file.parts[0] not in _LABS_FOLDERS:
        ways.append(rf"(?<![\w-]){re.escape(str(file.parent))}(?![\w.-])")
    return any(re.search(way, text) for way in ways)
