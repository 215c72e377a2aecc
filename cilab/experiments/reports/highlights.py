"""Splits a text into pieces, and marks those that a reader should look at."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from cilab.escaping import printable, without_secrets

SHOWN_CHARACTERS, UNCHANGED_CHARACTERS = 1500, 400
MOST_WORDS_COMPARED = 3000  # longer prompts are compared by the line, which is much quicker


class Piece(NamedTuple):
    text: str
    role: str = ""  # "marked", or "gap" for a note of what was left out


def excerpt(text: str, reason: str = "") -> list[Piece]:
    """The text with whatever the reason quotes from it marked. That part is never cut out."""
    text = _showable(text)
    for quoted in re.findall(r'"([^"]+)"', reason):
        if found := re.search(rf"(?<!\w){re.escape(quoted)}(?!\w)", text, re.IGNORECASE):
            before, after = text[: found.start()], text[found.end() :]
            return [*_shortened(before), Piece(found[0], "marked"), *_shortened(after)]
    return _shortened(text)


def changes(before: str, after: str) -> tuple[list[Piece], list[Piece]]:
    """Two versions of a prompt, each with the words marked that the other lacks."""
    before, after = _showable(before), _showable(after)
    old, new = _words(before), _words(after)
    if len(old) + len(new) > MOST_WORDS_COMPARED:
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    matcher = SequenceMatcher(None, [one.strip() for one in old], [one.strip() for one in new])
    old_pieces, new_pieces = [], []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        role, limit = (
            ("", UNCHANGED_CHARACTERS) if change == "equal" else ("marked", SHOWN_CHARACTERS)
        )
        old_pieces += _shortened("".join(old[old_start:old_end]), role, limit)
        new_pieces += _shortened("".join(new[new_start:new_end]), role, limit)
    return old_pieces, new_pieces


def _words(text: str) -> list[str]:
    """Each with the space that follows it."""
    return re.findall(r"\S+\s*", text)


def _showable(text: str) -> str:
    return printable(without_secrets(text).replace("\r\n", "\n"))


def _shortened(text: str, role: str = "", limit: int = SHOWN_CHARACTERS) -> list[Piece]:
    """A long text keeps both its ends, since either may be what is wrong with it."""
    if len(text) <= limit:
        return [Piece(text, role)] if text else []
    end = limit // 3
    gap = Piece(f"{len(text) - 2 * end:,} characters left out", "gap")
    return [Piece(text[:end], role), gap, Piece(text[-end:], role)]
