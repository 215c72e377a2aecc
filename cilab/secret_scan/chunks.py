"""Turns history into small pieces of plain text, all of which gitleaks will read."""

import re
from collections.abc import Iterator

import msgspec

from cilab.secret_scan.history import Text

CHUNK_BYTES = 90_000  # gitleaks cuts a file at 100 kB, even in the middle of a key
OVERLAP_BYTES = 10_000  # room for a whole private key

# Some standard rules apply only to these files. Any other name could be one that gitleaks skips.
_ENDINGS_WITH_RULES = (".php", ".tf", ".hcl", ".yml", ".yaml", ".p12", ".pfx", "nuget.config")

_END_OF_STRING = re.compile(rb"\0(?=[^\0\n]{2})")  # in a binary file; other NULs are UTF-16's
_SEPARATOR = re.compile(
    rb"""\\+(?:[nrt]|u[0-9a-fA-F]{4})   # an escape inside a string
       | \\+(?=["'])                    # the backslash of an escaped quote
       | %[0-3][0-9A-F] | &             # between the parts of an address
       | [.,)\]}<>|\#](?<=[\w-]{30}.)   # punctuation after something as long as a key
    """,
    re.VERBOSE,
)


class Chunk(msgspec.Struct):
    commit: str
    file: str
    numbers: list[int]  # each of its lines' numbers in that file

    @property
    def ending(self) -> str:
        return next((end for end in _ENDINGS_WITH_RULES if self.file.lower().endswith(end)), ".txt")


def chunks_of(text: Text) -> Iterator[tuple[Chunk, bytes]]:
    """The text as it is, and then again with spaces around anything that could be a key.

    Most rules match a key only if a space or a quote stands next to it.
    """
    if not text.lines:
        return
    numbers = [number for number, _ in text.lines]
    content = b"\n".join(line for _, line in text.lines)
    content = _END_OF_STRING.sub(b" ", content).replace(b"\0", b"")
    yield from _split(text, numbers, content)

    spaced = _SEPARATOR.sub(b" ", content)
    if spaced != content:
        both = zip(numbers, content.split(b"\n"), spaced.split(b"\n"), strict=True)
        changed = [(number, after) for number, before, after in both if after != before]
        spaced = b"\n".join(line for _, line in changed)
        yield from _split(text, [number for number, _ in changed], spaced)


def _split(text: Text, numbers: list[int], content: bytes) -> Iterator[tuple[Chunk, bytes]]:
    first_line, step = 0, CHUNK_BYTES - OVERLAP_BYTES
    for start in range(0, max(len(content) - OVERLAP_BYTES, 1), step):
        piece = content[start : start + CHUNK_BYTES]
        last_line = first_line + piece.count(b"\n")
        yield Chunk(text.commit, text.file, numbers[first_line : last_line + 1]), piece
        first_line += piece.count(b"\n", 0, step)
