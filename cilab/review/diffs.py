"""Reads a unified diff, and accounts for every file in it."""

import codecs
import re
import sys
from pathlib import Path, PurePosixPath

import msgspec
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from cilab import files
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.review.masking import mask

MAX_DIFF_BYTES = 20 * files.MB
MAX_REVIEWED_CHARACTERS = 1_000_000
MAX_DATA_CHARACTERS = 50_000
MAX_FILES = 5000

# Only the last of these leaves unread something that a reviewer could have read.
BINARY, LOCK_FILE, RENAME, NO_LINES = "binary", "lock file", "renamed only", "no lines changed"
SUBMODULE, LARGE_DATA = "submodule", "large data file"

_LOCK_FILES = {
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "go.sum",
    "packages.lock.json",
    "pylock.toml",
}
_DATA_ENDINGS = (
    ".csv",
    ".tsv",
    ".json",
    ".jsonl",
    ".ndjson",
    ".geojson",
    ".xml",
    ".svg",
    ".txt",
    ".log",
    ".dat",
    ".ipynb",
    ".map",
    ".min.js",
    ".min.css",
)
_NO_HUNK_NEEDED = ("rename to ", "copy to ", "new mode ")
_EMPTY_FILE = re.compile(r"(?m)^index (?:0+\.\.(?:e69de29|473a0f4)|(?:e69de29|473a0f4)\w*\.\.0+$)")


class Line(msgspec.Struct, gc=False):
    mark: str  # "+", "-" or " "
    number: int  # in the new file; for a removed line, in the old one
    text: str


class ChangedFile(msgspec.Struct):
    path: str
    hunks: list[list[Line]]


class Diff(msgspec.Struct):
    files: list[ChangedFile]
    skipped: list[tuple[str, str]]  # path, and why


def read_diff(path: Path | None) -> Diff:
    """From a file, or from standard input."""
    if path and str(path) != "-":
        return parse_diff(files.read_bytes(path, MAX_DIFF_BYTES), str(path))
    if sys.stdin is None or sys.stdin.isatty():
        raise LabError(
            "There is no diff. Name a file, or pipe one in: git diff | python review_diff.py"
        )
    name = "standard input"
    return parse_diff(files.read_stream(sys.stdin.buffer, name, MAX_DIFF_BYTES), name)


def parse_diff(data: bytes, name: str) -> Diff:
    # A diff carries each file's own bytes, so a stray one is ordinary.
    text = files.decode(data, name, errors="replace").replace("\r\n", "\n")
    if not text.strip():
        raise LabError(
            f"There is no diff to review: {name} is empty. Check the command that made it."
        )
    if text.count("\ndiff --git ") >= MAX_FILES:
        raise LabError(f"{name} changes over {MAX_FILES:,} files. Split the change.")
    try:
        patches = PatchSet(text)
    except UnidiffParseError as error:
        # The rest of the message is a line of the diff, which may hold a secret.
        raise _malformed(name, str(error).partition(":")[0].lower()) from None
    if not patches:
        raise _malformed(name, "it names no file, or is not plain UTF-8")
    _require_whole(patches, text, name)

    diff, size = Diff([], []), 0
    for patch in patches:
        path = mask(_unquoted(patch.path))
        lengths = [len(line.value) for hunk in patch for line in hunk]
        if reason := _reason_to_skip(patch, path, lengths):
            diff.skipped.append((path, reason))
            continue
        size += sum(lengths)
        if size > MAX_REVIEWED_CHARACTERS:
            raise LabError(
                f"{name} has over the limit of {MAX_REVIEWED_CHARACTERS:,} characters to review. Split the change."
            )
        diff.files.append(ChangedFile(path, _masked_hunks(patch)))
    diff.skipped += [
        (path, SUBMODULE) for path in re.findall(r"(?m)^Submodule (.+) [0-9a-f]+\.\.", text)
    ]
    unread = [f"{path} ({why})" for path, why in diff.skipped if why == LARGE_DATA]
    if unread and not diff.files:
        raise LabError(
            f"Nothing could be reviewed: {one_line(', '.join(unread))}. A person must read it."
        )
    return diff


def _malformed(name: str, why: str) -> LabError:
    return LabError(
        f"{name} is not a well-formed diff: {why}. Make it again with git diff --no-color."
    )


def _require_whole(patches: PatchSet, text: str, name: str) -> None:
    """unidiff passes over what it does not understand, and a review must not."""
    if re.search(r"(?m)^diff --(?:cc|combined) ", text):
        raise _malformed(name, "it is the combined diff of a merge")
    lines = text.split("\n")
    for patch in patches:
        header = str(patch.patch_info or "")
        if not (patch or patch.is_binary_file or _EMPTY_FILE.search(header)):
            if not any(f"\n{sign}" in header for sign in _NO_HUNK_NEEDED) or "\nindex " in header:
                raise _malformed(
                    name, f"it stops before the changes to {one_line(mask(patch.path))}"
                )
        for hunk in patch:
            last = max((line.diff_line_no or 0 for line in hunk), default=len(lines))
            after = "".join(lines[last : last + 1])
            if (
                after.startswith(("+", "-"))
                and not after.startswith("--- ")
                and after.strip() != "--"
            ):
                raise _malformed(name, f"line {last + 1} is outside any hunk")
    if len(re.findall(r"(?m)^@@ ", text)) != sum(map(len, patches)):
        raise _malformed(name, "a hunk's header cannot be read")


def _unquoted(path: str) -> str:
    """git writes an unusual name in quotes, with octal escapes for its bytes."""
    if not re.fullmatch(r'"(?:[^\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', path):
        return path
    raw = codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1")
    return files.decode(raw, path, errors="replace")


def _reason_to_skip(patch: PatchedFile, path: str, lengths: list[int]) -> str | None:
    name = PurePosixPath(path).name.lower()
    if patch.is_binary_file:
        return BINARY
    if not patch:
        return RENAME if patch.is_rename else NO_LINES
    if name in _LOCK_FILES or name.endswith(".lock"):
        return LOCK_FILE
    return (
        LARGE_DATA if name.endswith(_DATA_ENDINGS) and sum(lengths) > MAX_DATA_CHARACTERS else None
    )


def _masked_hunks(patch: PatchedFile) -> list[list[Line]]:
    hunks = [[line for line in hunk if line.line_type in ("+", "-", " ")] for hunk in patch]
    whole = "\n".join(line.value.removesuffix("\n") for hunk in hunks for line in hunk)
    texts = iter(mask(whole).split("\n"))
    return [
        [
            Line(line.line_type, line.target_line_no or line.source_line_no or 0, next(texts))
            for line in hunk
        ]
        for hunk in hunks
    ]
