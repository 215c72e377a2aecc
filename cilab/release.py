"""Which cilab this is."""

from functools import cache
from pathlib import Path

from cilab import __version__

PACKAGE = Path(__file__).resolve().parent


def package_files() -> dict[str, bytes]:
    """Every file of the toolkit, by path within the package."""
    return {
        path.relative_to(PACKAGE).as_posix(): path.read_bytes()
        for path in PACKAGE.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def version_of(package: dict[str, bytes]) -> str:
    """The release, and a digest of every file in it."""
    import hashlib

    running = hashlib.sha256()
    for name in sorted(package):
        running.update(package[name])
    # pip would drop the leading zeros of a digest that happened to be all digits.
    return f"{__version__}+g{running.hexdigest()[:8]}"


@cache
def grader_version() -> str:
    return version_of(package_files())


def is_same_rubric(release: str, other: str = __version__) -> bool:
    """Releases that differ only in their last number are fixes to one lab."""
    return release.split(".")[:2] == other.split(".")[:2]
