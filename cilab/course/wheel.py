"""Packs this toolkit, with a course's starter, into the one file that a student installs."""

import base64
import hashlib
from pathlib import Path

import msgspec

from cilab import __version__, lab
from cilab.course import manifest
from cilab.course.settings import Course
from cilab.course.starter import PACKED_COURSE
from cilab.release import grader_version, package_files, version_of

_WHEEL = "Wheel-Version: 1.0\nGenerator: cilab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheel(msgspec.Struct):
    version: str
    content: bytes

    @property
    def file_name(self) -> str:
        return f"cilab-{self.version}-py3-none-any.whl"


def build_wheel(starter: dict[str, str], course: Course) -> Wheel:
    """Its version holds a digest, since pip would not install a fix whose version was the same."""
    package = package_files() | {manifest.PACKED: packed_starter(starter, course)}
    version = version_of(package).replace(f"{__version__}+", f"{__version__}+course.")
    contents = {f"cilab/{name}": content for name, content in package.items()}
    folder = f"cilab-{version}.dist-info"
    contents |= {f"{folder}/{name}": text.encode() for name, text in _metadata(version).items()}
    contents[f"{folder}/RECORD"] = f"{_record(contents)}{folder}/RECORD,,\n".encode()
    return Wheel(version, manifest.zipped(contents))


def is_installed_from(home: Path) -> bool:
    """Whether the running toolkit is a student's, and the very build that this lab carries."""
    digest = grader_version().partition("+")[2]
    return any((home / lab.TOOLKIT).glob(f"cilab-*+course.{digest}-*.whl"))


def packed_starter(starter: dict[str, str], course: Course) -> bytes:
    contents = {name: text.encode() for name, text in starter.items()}
    return manifest.zipped(contents | {PACKED_COURSE: msgspec.json.encode(course.for_students())})


def _metadata(version: str) -> dict[str, str]:
    from importlib import metadata

    installed = metadata.distribution("cilab")
    lines = ["Metadata-Version: 2.1", "Name: cilab", f"Version: {version}"]
    for field in ("Requires-Python", "Provides-Extra", "Requires-Dist"):
        lines += [f"{field}: {value}" for value in installed.metadata.get_all(field) or []]
    return {
        "METADATA": "\n".join(lines) + "\n",
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
    }


def _record(contents: dict[str, bytes]) -> str:
    lines = []
    for name, content in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        lines.append(f"{name},sha256={digest},{len(content)}\n")
    return "".join(lines)
