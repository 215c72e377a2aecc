"""Writes a student's copy of the lab."""

import os.path
import re
from pathlib import Path

from cilab import files, lab
from cilab.course.relocation import beside, relocated
from cilab.course.starter import TOOLKIT_PIN
from cilab.course.wheel import Wheel
from cilab.errors import LabError


def course_repo_around(folder: Path) -> Path | None:
    root = lab.repo_root(folder)
    if root is None or root == folder.resolve() or lab.is_lab(root):
        return None
    return root


def with_toolkit(starter: dict[str, str], wheel: Wheel) -> dict[str, bytes]:
    """The starter's files, with the wheel beside them and named in the requirements."""
    copy = {name: text.encode() for name, text in starter.items()}
    pinned = TOOLKIT_PIN.sub(f"cilab=={wheel.version}", starter["requirements.txt"])
    copy["requirements.txt"] = pinned.encode()
    copy[f"{lab.TOOLKIT}/{wheel.file_name}"] = wheel.content
    return copy


def plan_copy(starter: dict[str, str], wheel: Wheel, place: lab.Place) -> dict[Path, bytes]:
    """Each file to write. It is an error if anything is in the way of one."""
    if not re.fullmatch(r"[\w ./-]*", place.prefix):
        raise LabError(
            f'"{place.prefix}" cannot go in a workflow. Use letters, digits, spaces, - and _.'
        )
    if place.prefix:
        taken = [name for name in starter if os.path.lexists(place.path_of(name))]
        starter = beside(relocated(starter, place.prefix), taken)
    copy = {place.path_of(name): content for name, content in with_toolkit(starter, wheel).items()}

    folders = {above for path in copy for above in path.parents}
    in_the_way = [path for path in copy if os.path.lexists(path)]
    in_the_way += [path for path in folders if os.path.lexists(path) and not path.is_dir()]
    if in_the_way:
        raise LabError(
            f"{in_the_way[0]} is already there, so nothing was written. "
            "Move it, or name a new folder."
        )
    return copy


def write_copy(copy: dict[Path, bytes]) -> None:
    """All of the files, or none."""
    try:
        for path, content in copy.items():
            files.write(path, content, durable=False)
    except BaseException:
        for path in copy:
            path.unlink(missing_ok=True)
        raise
