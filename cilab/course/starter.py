"""The untouched lab, as a student is given it.

An installed toolkit carries it packed. In a checkout it is the files as they are, until
`cilab start` packs them because someone is about to do the lab there.
"""

import re
from functools import cache

import msgspec

from cilab import __version__, files, lab
from cilab.course import manifest
from cilab.course.relocation import relocated
from cilab.course.settings import Course
from cilab.release import PACKAGE

CHECKOUT = PACKAGE.parent
PACKED_COURSE = "course.json"  # beside the starter's files, once they are packed
PACKED_IN_CHECKOUT = f"{lab.TOOLKIT}/starter.zip"
TOOLKIT_PIN = re.compile(r"(?m)^cilab==\S+")


def is_installed_toolkit() -> bool:
    return (PACKAGE / manifest.PACKED).exists()


@cache
def _packed() -> dict[str, bytes] | None:
    for path in (PACKAGE / manifest.PACKED, CHECKOUT / PACKED_IN_CHECKOUT):
        if path.exists():
            return manifest.unzipped(path.read_bytes())
    return None


def packed_course() -> Course:
    """The course of an installed toolkit: a student's, or else the stock one."""
    return msgspec.json.decode((_packed() or {}).get(PACKED_COURSE, b"{}"), type=Course)


@cache
def starter_files(prefix: str = "") -> dict[str, str]:
    """By path within the lab, and made right for a lab at `prefix` in its repo."""
    if prefix:
        return relocated(starter_files(), prefix)
    from cilab.course.baselines import with_current_baseline

    starter = as_texts(_packed() or manifest.read_checkout(CHECKOUT))
    starter["requirements.txt"] = _students_requirements(starter["requirements.txt"])
    starter["pyproject.toml"] = _students_settings(starter["pyproject.toml"])
    return with_current_baseline(starter)


def as_texts(packed: dict[str, bytes]) -> dict[str, str]:
    return {
        name: files.as_text(content, name)
        for name, content in packed.items()
        if name != PACKED_COURSE
    }


def _students_requirements(requirements: str) -> str:
    """The toolkit comes from its wheel. Gemini's own library, which few need, is most of an install."""
    lean = re.sub(r"(?m)^google-generativeai\b.*\n", "", requirements)
    return lean.replace("\n-e .\n", f"\n--find-links {lab.TOOLKIT}\ncilab=={__version__}+course\n")


def _students_settings(pyproject: str) -> str:
    """Only pytest's and ruff's settings: a student's copy is not a package."""
    sections = re.split(r"(?m)^(?=\[)", pyproject)
    kept = [one for one in sections if one.startswith(("[tool.pytest", "[tool.ruff"))]
    return "".join(kept).rstrip() + "\n"
