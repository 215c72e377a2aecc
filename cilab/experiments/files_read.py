"""Notes the project's files that the code under test imports or reads.

They are part of an experiment's identity: if one has changed, the experiment cannot be resumed.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from cilab import files

HASHED_UP_TO = 50 * files.MB  # a larger file is known by its size and time
WRITTEN = ""  # in place of a digest: a log or a cache of the target's, which is free to change

_TOOLKIT = Path(__file__).resolve().parents[1]
_NOT_THE_PROJECT = {"site-packages", "dist-packages", files.STATE_FOLDER}

_opened: list[tuple[str, bool]] = []  # each path, and whether it was written to
_seen: set[tuple[str, object, int]] = set()
_is_watching = False


def is_in_project(path: Path | str, folders: list[Path]) -> bool:
    """Under one of the folders, and no part of Python, an installed package or cilab."""
    path = Path(path)
    return (
        any(map(path.is_relative_to, folders))
        and _NOT_THE_PROJECT.isdisjoint(path.parts)
        and not path.is_relative_to(_TOOLKIT)
        and not path.is_relative_to(Path(os.__file__).parent)
    )


@contextmanager
def watching() -> Iterator[None]:
    global _is_watching
    _listen()
    was_watching, _is_watching = _is_watching, True
    try:
        yield
    finally:
        _is_watching = was_watching


@cache
def _listen() -> None:
    sys.addaudithook(_note_opening)


def _note_opening(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and _is_watching and not isinstance(details[0], int):
        path, _, flags = details
        opening = ("" if os.path.isabs(path) else os.getcwd(), path, flags)
        if opening not in _seen:
            _seen.add(opening)
            is_written = bool(flags & (os.O_WRONLY | os.O_RDWR))
            _opened.append((os.path.abspath(os.fsdecode(path)), is_written))


class FilesRead:
    """Hands over each file that has been opened, once."""

    def __init__(self, folders: list[Path]) -> None:
        self._folders, self._handed_over = folders, 0

    def has_news(self) -> bool:
        return self._handed_over < len(_opened)

    def news(self) -> list[tuple[Path, str]]:
        """Each file with its digest, or with WRITTEN."""
        openings = _opened[self._handed_over :]
        self._handed_over += len(openings)
        found = []
        for name, is_written in openings:
            if not (name.startswith(tuple(map(str, self._folders))) and os.path.isfile(name)):
                continue
            if f"{os.sep}__pycache__{os.sep}" in name:
                if is_written or not name.endswith(".pyc"):
                    continue
                name = source_from_cache(name)
            if is_in_project(name, self._folders):
                found.append((Path(name), WRITTEN if is_written else digest_of(Path(name))))
        return found


def digest_of(path: Path) -> str:
    try:
        status = path.stat()
        if status.st_size > HASHED_UP_TO:
            return f"{status.st_size} {status.st_mtime_ns}"
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    except OSError:
        return "unreadable"
