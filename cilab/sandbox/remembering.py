"""Keeps a child's reply, so that the same request is never run twice."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from cilab import files
from cilab.errors import LabError
from cilab.release import grader_version

Reply = TypeVar("Reply")


def remembered(
    folder: Path | None,
    request: object,
    shape: type[Reply],
    run: Callable[[], Reply],
    is_sound: Callable[[Reply], bool],
) -> Reply:
    """Returns the reply kept in the folder, or else runs the request. Only a sound reply is kept."""
    if folder is None:
        return run()
    path = folder / hashlib.sha256(msgspec.json.encode((grader_version(), request))).hexdigest()
    with suppress(OSError, ValueError):
        return msgspec.json.decode(path.read_bytes(), type=shape)
    reply = run()
    if is_sound(reply):
        with suppress(LabError):  # a full disk costs only the saving
            files.write(path, msgspec.json.encode(reply), durable=False)
    return reply
