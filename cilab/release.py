"""Which cilab this is."""

from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def shipped_files(folder: Path, pattern: str = "**/*") -> list[Path]:
    return sorted(
        path for path in folder.glob(pattern) if path.is_file() and "__pycache__" not in path.parts
    )


@cache
def grader_version() -> str:
    """The release, and a digest of every file in it: equal versions give equal marks."""
    import hashlib

    from cilab import __version__

    running = hashlib.sha256()
    for path in shipped_files(PACKAGE):
        running.update(path.read_bytes())
    return f"{__version__}+{running.hexdigest()[:8]}"
