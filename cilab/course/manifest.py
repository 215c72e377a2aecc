"""Which files of a checkout make up the starter.

The wheel's build hook runs this file too, so it uses the standard library alone.
"""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

PACKED = "course/starter.zip"  # within the package

PATTERNS = (
    ".devcontainer/*",
    ".github/**/*.yml",
    ".gitignore",
    ".gitleaks.toml",
    "LICENSE",
    "constraints.txt",
    "docs/*.md",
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
    "variant.json",
)
FOR_STAFF = (
    ".github/workflows/class.yml",
    "docs/architecture.md",
    "docs/benchmarks.md",
    "docs/class.md",
    "docs/course.md",
    "docs/instructor.md",
)
RENAMED = {"README.md": "instructor/student-readme.md"}


def read_checkout(checkout: Path) -> dict[str, bytes]:
    """The starter's files as they are now, by path within the lab."""
    sources = {name: checkout / source for name, source in RENAMED.items()}
    for pattern in PATTERNS:
        for path in checkout.glob(pattern):
            name = path.relative_to(checkout).as_posix()
            if path.is_file() and name not in FOR_STAFF and not _is_litter(name):
                sources[name] = path
    return {name: sources[name].read_bytes() for name in sorted(sources)}


def _is_litter(name: str) -> bool:
    """Caches, editors' backups and hidden files such as .env, which nobody means to hand out."""
    inner_parts = name.split("/")[1:]
    return name.endswith("~") or any(part.startswith((".", "__pycache__")) for part in inner_parts)


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """With no dates in it, so that the same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # an ordinary, readable file
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unzipped(packed: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
