"""Judges a workflow's `on:` as GitHub does. act ignores its filters."""

import re
from typing import Any

from cilab.errors import LabError
from cilab.escaping import one_line

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


def why_not_started(events: dict[str, Any], event: str, branch: str, changed: list[str]) -> str:
    """Returns why an event does not start the workflow, or nothing if it does.

    For a pull request, `branch` is the one that it goes into.
    """
    if event not in events:
        return f"its `on:` has {one_line(' and '.join(events))}, but not {event}"
    filters = events[event] if isinstance(events[event], dict) else {}
    has_branches = filters.keys() & {"branches", "branches-ignore"}
    if filters.keys() & {"tags", "tags-ignore"} and not has_branches:
        return "with a filter for tags and none for branches, it starts only for a tag"
    if "types" in filters and "opened" not in as_list(filters["types"]):
        return "its `types:` leave out `opened`"
    if not _passes(filters, "branches", [branch]):
        return f"its filter for branches leaves out {branch}"
    if not _passes(filters, "paths", changed):
        return f"its filter for paths leaves out {changed[0]}"
    return ""


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _passes(filters: dict[str, Any], kind: str, names: list[str]) -> bool:
    if kind in filters:
        return any(_is_selected(name, filters[kind]) for name in names)
    ignore = filters.get(f"{kind}-ignore")
    return not ignore or not all(_is_selected(name, ignore) for name in names)


def _is_selected(name: str, patterns: object) -> bool:
    """The last pattern to match decides, and ! negates."""
    import regex

    selected = False
    for pattern in map(str, as_list(patterns)):
        pieces = re.findall(r"\*\*/?|\[[\w-]+\]|\\?.", pattern.removeprefix("!"))
        try:
            if regex.fullmatch("".join(map(_as_regex, pieces)), name, timeout=2):
                selected = not pattern.startswith("!")
        except (regex.error, TimeoutError):
            raise LabError(f'The filter "{one_line(pattern)}" is not a valid pattern.') from None
    return selected


def _as_regex(piece: str) -> str:
    if piece in _WILDCARDS:
        return _WILDCARDS[piece]
    if piece.startswith("[") and piece.endswith("]"):
        return piece
    return re.escape(piece[-1])
