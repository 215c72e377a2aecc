"""Hides secrets before a diff leaves the machine, and leaves ordinary code readable.

A secret gives itself away by its name, by its place, or by its own look. A module finds each.
"""

import re

from cilab.escaping import without_secrets
from cilab.review.masking import by_look, by_name, by_place
from cilab.review.masking.values import Span, could_be_a_password

MASK = "[masked]"


def mask(text: str, path: str = "") -> str:
    """The text with its secrets hidden, in the same number of lines. `path` is its file, if any."""
    text = without_secrets(text)
    spans = [*by_name.spans(text, path), *by_place.spans(text), *by_look.spans(text)]
    spans += _repeats(text, {text[start:end] for start, end in spans})
    pieces: list[str] = []
    shown_from = 0
    for start, end in sorted(spans):
        if start > shown_from or not pieces:
            pieces += [text[shown_from:start], MASK]
        shown_from = max(shown_from, end)
    return "".join(pieces) + text[shown_from:]


def _repeats(text: str, secrets: set[str]) -> list[Span]:
    """A secret that was found in one place is still a secret where nothing marks it."""
    distinct = {secret for secret in secrets if could_be_a_password(secret)}
    words = re.finditer(r"[\w!@#$%^&*+-]{6,}", text) if distinct else []
    return [word.span() for word in words if word[0] in distinct]
