"""All decoding, and all writes that must never leave half a file."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from cilab.errors import LabError

MB = 1_000_000
STATE_FOLDER = ".cilab"

Stored = TypeVar("Stored")


def decode(data: bytes, name: object, *, errors: str = "strict") -> str:
    """Text with its line endings as they are."""
    try:
        return data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LabError(f"{name}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from None


def as_text(data: bytes, name: object, *, errors: str = "strict") -> str:
    """Text whose lines all end in a line feed."""
    return decode(data, name, errors=errors).replace("\r\n", "\n").replace("\r", "\n")


def read_stream(stream: BinaryIO, name: object, limit: int) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise LabError(f"{name} is over the limit of {limit / MB:g} MB. Use a smaller one.")
    return data


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with open(path, "rb") as stream:
            return read_stream(stream, path, limit)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise LabError(f"Cannot read {path}: {reason}. Check the path.") from None


def read_text(path: Path | str, limit: int = MB) -> str:
    return as_text(read_bytes(Path(path), limit), path)


def without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For json's object_pairs_hook. Left alone, it keeps the last value and drops the rest."""
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        repeated = next(key for key, after in pairwise(keys) if key == after)
        owner = f'"{record["id"]}"' if "id" in record else "an object"
        raise ValueError(f'{owner} has "{repeated}" twice')
    return record


class _Versioned(msgspec.Struct):
    format: int


def parse_stored(text: str, name: object, shape: type[Stored], version: int, remedy: str) -> Stored:
    """Read a JSON file that cilab wrote, holding it to its shape and format version."""
    try:
        found = msgspec.json.decode(text, type=_Versioned).format
        if found > version:
            raise LabError(f"{name} is in format {found}, from a newer cilab. Upgrade cilab.")
        plain = json.loads(text, object_pairs_hook=without_repeated_keys)
        return msgspec.convert(plain, shape, str_keys=True)
    except (ValueError, RecursionError) as error:
        raise LabError(f"{name} is damaged: {error}. {remedy}") from None


def is_stream(path: Path) -> bool:
    """Such as a pipe or /dev/stdout, which must be written to and never replaced."""
    return str(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())


def write(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Replace a file whole or not at all. Only a `durable` write also survives a power cut."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
        try:
            with open(draft, "wb") as stream:
                stream.write(data)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LabError(f"Cannot write {path}: {error.strerror}. It was left as it was.") from None


def write_all(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Lay out files that can be made again, by path within the folder."""
    for name, content in contents.items():
        write(folder / name, content, durable=False)


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def write_json(path: Path, value: object, *, durable: bool = True) -> None:
    write(path, as_json(value), durable=durable)


def state_folder(root: Path) -> Path:
    """Where cilab keeps its own files. It ignores itself, so it stays out of any repo."""
    folder = root / STATE_FOLDER
    if not (folder / ".gitignore").exists():
        write(folder / ".gitignore", "*\n", durable=False)
    return folder


@contextmanager
def locked(root: Path, name: str, wait: float = 30) -> Iterator[None]:
    """Keep two commands from reading and rewriting the same file at once."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(state_folder(root) / f"{name}.lock").acquire(timeout=wait)
    except Timeout:
        raise LabError(f"Another cilab command is using the {name}. Let it finish.") from None
    with held:
        yield


def lock_open_file(file: BinaryIO) -> None:
    """Lock it until it is closed, or raise OSError. filelock would add a quarter to a small run."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        os.lockf(file.fileno(), os.F_TLOCK, 0)
