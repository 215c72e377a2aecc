"""Writes a student's copy of the lab."""

import os.path
import re
from pathlib import Path

from cilab import files, lab
from cilab.errors import LabError
from cilab.grading.starter import snapshot_text, starter_files
from cilab.lab import path_in_repo
from cilab.release import PACKAGE, shipped_files

DEPENDABOT = ".github/dependabot.yml"


def course_repo_around(folder: Path) -> Path | None:
    root = lab.repo_root(folder)
    return root if root and root != folder.resolve() and not lab.is_lab(root) else None


def write_copy(folder: Path, course_repo: Path | None = None) -> list[Path]:
    """All of the files or none: if any is already there, nothing is written."""
    folder = folder.resolve()
    root = course_repo or folder
    prefix = lab.prefix_of(folder, root)
    if not re.fullmatch(r"[\w ./-]*", prefix):
        raise LabError(f'"{prefix}" cannot go in a workflow. Use letters, digits, spaces, - and _.')
    copy = {
        root / path_in_repo(name, prefix): text.encode()
        for name, text in starter_files(prefix).items()
    }
    if course_repo and (root / DEPENDABOT).exists():
        del copy[root / DEPENDABOT]  # the course's own settings stand
    copy |= {
        folder / "cilab" / path.relative_to(PACKAGE): path.read_bytes()
        for path in shipped_files(PACKAGE)
    }
    copy[folder / "cilab/grading/starter.json"] = snapshot_text().encode()

    folders = {above for path in copy for above in path.parents}
    in_the_way = [path for path in copy if os.path.lexists(path)]
    in_the_way += [path for path in folders if os.path.lexists(path) and not path.is_dir()]
    if in_the_way:
        raise LabError(
            f"{in_the_way[0]} is already there, so nothing was written. Move it, or name a new folder."
        )
    written = []
    try:
        for path, content in copy.items():
            files.write(path, content, durable=False)
            written.append(path)
    except BaseException:
        for path in written:
            path.unlink()
        raise
    return written
