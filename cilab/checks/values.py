"""Turns what a cases file says for a check into the value that the check uses.

Each function raises ValueError with the end of a sentence that begins with the key's name.
"""

import re

from cilab.checks.figures import parse_figure
from cilab.checks.movement import DOWN, FLAT, UP

MAX_PHRASES = 1000
LIST_JOINER = "|"


def text(value: object) -> str:
    if type(value) is str:
        cleaned = value.strip()
    elif type(value) in (int, float):
        cleaned = str(value)
    else:
        raise ValueError("must be text")
    if not cleaned:
        raise ValueError("must not be empty")
    return cleaned


def phrases(value: object) -> list[str]:
    items = (
        value
        if isinstance(value, list)
        else [item for item in text(value).split(LIST_JOINER) if item.strip()]
    )
    if not 0 < len(items) <= MAX_PHRASES:
        raise ValueError(f"must list between 1 and {MAX_PHRASES} phrases")
    return [text(item) for item in items]


def count(value: object) -> int:
    if type(value) is int and value > 0:
        return value
    whole = re.fullmatch(r"(0*[1-9][0-9]{0,8})(?:[.,]00?)?", str(value).strip())
    if not whole:
        raise ValueError("must be a whole number, 1 or more")
    return int(whole[1])


def figure(value: object) -> str:
    cleaned = text(value)
    parse_figure(cleaned)
    return cleaned


def direction(value: object) -> str:
    cleaned = text(value).lower()
    if cleaned not in (UP, DOWN, FLAT):
        raise ValueError('must be "up", "down" or "flat"')
    return cleaned


def switched_on(value: object) -> bool:
    if str(value).strip().lower() not in ("true", "yes", "1"):
        raise ValueError("must be true (leave the key out to turn it off)")
    return True


def pattern(value: object) -> str:
    import regex

    text(value)
    if re.search(r"\{\d*,?\d{5}", str(value)):  # compiling such a count takes gigabytes
        raise ValueError("must not count past 9999 repeats")
    try:
        regex.compile(str(value))
    except (regex.error, RecursionError) as error:
        raise ValueError(f"must be a regular expression ({error})") from None
    return str(value)
