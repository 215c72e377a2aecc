"""Splits a diff into parts that each fit one request: by file, then by hunk, then by line."""

from cilab.review.diffs import Diff, Line

PART_CHARACTERS = 48_000


def split_into_parts(diff: Diff, size: int = PART_CHARACTERS) -> list[str]:
    """Every line lands in exactly one part. A line longer than a part gets one to itself."""
    parts: list[list[str]] = []
    room = 0
    for file in diff.files:
        heading = f"File: {file.path}\n"
        hunks = [["@@\n", *map(_shown, hunk)] for hunk in file.hunks]
        named_in_this_part = False
        for piece in _pieces(hunks, size - len(heading)):
            text = piece if named_in_this_part else heading + piece
            if len(text) > room:
                parts.append([])
                room, text = size, heading + piece
            parts[-1].append(text)
            room, named_in_this_part = room - len(text), True
    return ["".join(part) for part in parts]


def _shown(line: Line) -> str:
    return f"{line.number} {line.mark}{line.text}\n"


def _pieces(hunks: list[list[str]], size: int) -> list[str]:
    """The largest pieces that fit: the whole file, else whole hunks, else lines."""
    joined = ["".join(hunk) for hunk in hunks]
    if sum(map(len, joined)) <= size:
        return ["".join(joined)]
    return [
        piece
        for hunk, text in zip(hunks, joined, strict=True)
        for piece in ([text] if len(text) <= size else [hunk[0] + hunk[1], *hunk[2:]])
    ]
