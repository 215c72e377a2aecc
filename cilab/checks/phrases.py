"""Finds a phrase in a text as a reader would: by whole words, whatever their case or hyphens."""

import re
import unicodedata
from functools import lru_cache

from cilab.checks.movement import word_set

# Scripts from here up are written without spaces, so they have no word edges to respect.
_UNSPACED = "\u2e80"
_JOINING_HYPHEN = r"(?<=[^\W\d_])[-‐–](?=\w)|(?<=\d)[-‐–](?=[^\W\d_])"
# These only look like plurals: "news" is not more than one "new".
_NOT_PLURALS = word_set(
    "news goods means its his as is us has was does yes this odds arms customs economics politics "
    "physics species series sometimes besides thanks less loss"
)


def folded(text: str) -> str:
    """Text without the differences that a reader would ignore: case, spacing, accent encoding."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return " ".join(text.casefold().split())


def holds(text: str, phrase: str) -> bool:
    """Whether folded text has the phrase or its plural. "rain" is not found in "train"."""
    phrase = folded(phrase)
    if _has_a_form(text, _forms(phrase)):
        return True
    # Before a noun, a phrase takes hyphens and drops its plural: "a sand-eel shortage".
    spaced = re.sub(_JOINING_HYPHEN, " ", phrase)
    if " " not in spaced:
        return False
    hyphenated = spaced.replace(" ", "-").removesuffix("s")
    return _has_a_form(_unhyphenated(text), _forms(spaced)) or _has_a_form(text, [hyphenated])


@lru_cache(maxsize=2)  # a case may look for many phrases in one text
def _unhyphenated(text: str) -> str:
    return re.sub(_JOINING_HYPHEN, " ", text)


def _forms(phrase: str) -> list[str]:
    """The phrase, and the ways in which its last word may be made plural."""
    plurals = [f"{phrase}s"]
    if phrase.endswith(("s", "x", "z", "ch", "sh", "o")):
        plurals.append(f"{phrase}es")
    elif phrase.endswith("y"):
        plurals.append(f"{phrase[:-1]}ies")
    return [phrase, *(one for one in plurals if one.split()[-1] not in _NOT_PLURALS)]


def _has_a_form(text: str, forms: list[str]) -> bool:
    for form in forms:
        at = text.find(form)
        while at >= 0:
            end = at + len(form)
            if not (_joins(text[at - 1 : at], form[0]) or _joins(form[-1], text[end : end + 1])):
                return True
            at = text.find(form, at + 1)
    return False


def _joins(left: str, right: str) -> bool:
    """Whether two neighbouring characters are parts of one word."""
    return left.isalnum() and right.isalnum() and max(left, right) < _UNSPACED
