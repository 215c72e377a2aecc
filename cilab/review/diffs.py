"""Reads a diff, and accounts for every file in it: to be reviewed, skipped as data, or unread."""

import codecs
import re
import sys
from pathlib import Path, PurePosixPath

import msgspec

from cilab import files
from cilab.errors import LabError
from cilab.review.masking import mask
from cilab.review.patches import Line, Malformed, Patch, parse_patches

__all__ = ["ChangedFile", "Diff", "Line", "parse_diff", "read_diff"]

MAX_DIFF_BYTES = 50 * files.MB
MAX_DIFF_LINES = 1_000_000
MAX_REVIEWED_CHARACTERS = 1_000_000
MAX_DATA_CHARACTERS = 50_000
MAX_FILES = 5000
MAX_SHARE_GARBLED = 0.2
LARGE_DATA = "large data file"

_LOCK_FILES = (
    "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum packages.lock.json pylock.toml"
).split()
_DATA_ENDINGS = tuple(".csv .tsv .jsonl .ndjson .geojson .svg .log .dat .map".split())
# git also calls source "binary", if it is UTF-16 or marked -diff. So a file's name decides.
_BINARY_ENDINGS = tuple(
    """
    .png .jpg .jpeg .gif .webp .avif .heic .bmp .ico .icns .tif .tiff .psd
    .mp3 .wav .ogg .flac .m4a .mp4 .mov .avi .mkv .webm .ttf .otf .woff .woff2 .eot
    .pdf .doc .docx .xls .xlsx .ppt .pptx .odt .ods .odp .zip .gz .tgz .bz2 .xz .zst .7z .tar
    .db .sqlite .sqlite3 .parquet .feather .npy .npz .pkl .pickle .h5 .pt .onnx .safetensors .bin
    .pyc .class .jar .whl .o .so .dll .dylib .exe .wasm .mo .ds_store
    """.split()
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_GARBLED = re.compile(r"[\x01-\x08\x0e-\x1a\ufffd]")


class ChangedFile(msgspec.Struct):
    path: str
    hunks: list[list[Line]]


class Diff(msgspec.Struct):
    files: list[ChangedFile]
    skipped: list[tuple[str, str]]  # files with nothing for a reviewer to read: path, and why
    unread: list[str] = []  # files that a reviewer should have read, and cannot


def read_diff(path: Path | None) -> Diff:
    """Read a diff from a file, or from standard input."""
    if path and str(path) != "-":
        return parse_diff(files.read_bytes(path, MAX_DIFF_BYTES), str(path))
    if sys.stdin is None or sys.stdin.isatty():
        raise LabError(
            "There is no diff. Name a file, or pipe one in: git diff | python review_diff.py"
        )
    name = "standard input"
    return parse_diff(files.read_stream(sys.stdin.buffer, name, MAX_DIFF_BYTES), name)


def parse_diff(data: bytes, name: str) -> Diff:
    """Sort a diff's files, and mask the secrets in those that are to be reviewed."""
    diff, size = Diff([], []), 0
    for patch in _patches_in(data, name):
        path = mask(patch.path)
        content = "\n".join(line.text for hunk in patch.hunks for line in hunk)
        if reason := _reason_to_skip(patch, content):
            diff.skipped.append((path, reason))
            continue
        size += len(content)
        if size > MAX_REVIEWED_CHARACTERS:
            raise _too_large(name, f"{MAX_REVIEWED_CHARACTERS:,} characters to review")
        if patch.lines_withheld or _is_garbled(content):
            diff.unread.append(path)
        else:
            diff.files.append(ChangedFile(path, _masked(patch)))
    if not diff.files:  # a change to data alone has lines, and must not pass with none of them read
        diff.unread += [path for path, why in diff.skipped if why == LARGE_DATA]
        diff.skipped = [(path, why) for path, why in diff.skipped if why != LARGE_DATA]
    return diff


def _patches_in(data: bytes, name: str) -> list[Patch]:
    if data.count(b"\n") > MAX_DIFF_LINES:
        raise _too_large(name, f"{MAX_DIFF_LINES:,} lines")
    text = _plain_text(data)
    if not text.strip():
        raise LabError(
            f"There is no diff to review: {name} is empty. Check the command that made it."
        )
    try:
        patches = parse_patches(text)
        if not patches:
            raise Malformed("it shows no file's changes")
    except Malformed as error:
        raise LabError(
            f"{name} is not a well-formed diff: {error}. Make it again with plain git diff."
        ) from None
    if len(patches) > MAX_FILES:
        raise _too_large(name, f"{MAX_FILES:,} files")
    return patches


def _too_large(name: str, limit: str) -> LabError:
    return LabError(f"{name} is over the limit of {limit}. Split the change.")


def _plain_text(data: bytes) -> str:
    """A diff carries each file's own bytes, so stray ones and UTF-16's NULs are ordinary."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's > writes
        text = data.decode("utf-16", "replace")
    else:
        without_marks = re.sub(rb"(\n[-+ ])(?:\xff\xfe|\xfe\xff|\xef\xbb\xbf)", rb"\1", data)
        text = without_marks.decode("utf-8-sig", "replace")
    if re.search(r"(?m)^\x1b\[[0-9;]*m(?:diff|---) ", text):
        text = _COLOUR.sub("", text)
    return text.replace("\0", "").replace("\r\n", "\n")


def _reason_to_skip(patch: Patch, content: str) -> str | None:
    name = PurePosixPath(patch.path).name.lower()
    if patch.submodule:
        return "submodule"
    if not (patch.hunks or patch.lines_withheld or patch.deleted):
        return "renamed only" if patch.renamed else "no lines changed"
    if name.endswith(_BINARY_ENDINGS):
        return "binary"
    if name in _LOCK_FILES or name.endswith(".lock"):
        return "lock file"
    if patch.deleted and (not patch.hunks or _is_garbled(content)):
        return "deleted"
    if name.endswith(_DATA_ENDINGS) and len(content) > MAX_DATA_CHARACTERS:
        return LARGE_DATA
    return None


def _is_garbled(content: str) -> bool:
    return len(_GARBLED.findall(content)) > MAX_SHARE_GARBLED * len(content)


def _masked(patch: Patch) -> list[list[Line]]:
    """Mask the new file and the old one apart, since a secret's name may be on the line above it."""
    lines = [line for hunk in patch.hunks for line in hunk]
    for own_mark in sorted({line.mark for line in lines} - {" "}):
        side = [line for line in lines if line.mark in (own_mark, " ")]
        texts = mask("\n".join(line.text for line in side), patch.path).split("\n")
        for line, text in zip(side, texts, strict=True):
            line.text = text
    return patch.hunks
