"""Counts who missed each lie, and who failed each item."""

from collections import defaultdict
from functools import cache

import msgspec

from cilab.cohort.rows import Row
from cilab.course.lies import catalogue
from cilab.grading.marks import BLOCKED, FOR_A_PERSON, PASSED, PERSON, MarkedItem

MOST_FAILED = 10


class Tally(msgspec.Struct):
    id: str
    description: str
    given: int = 0
    missed: list[Row] = []

    @property
    def rate(self) -> float:
        return len(self.missed) / self.given


@cache
def lie_causes() -> dict[str, str]:
    return {lie.id: lie.cause for kind in catalogue().kinds.values() for lie in kind.lies}


def missed_lies(rows: list[Row]) -> list[Tally]:
    """Every lie that somebody was given. It was missed if any item that marks its repair was."""
    causes = lie_causes()
    tallies: dict[str, Tally] = {}
    for row in rows:
        results: dict[str, list[bool | None]] = defaultdict(list)
        for item in row.items():
            if item.lie:
                results[item.lie].append(_was_missed(row, item))
        for lie, missed in results.items():
            if any(missed) or None not in missed:
                tally = tallies.setdefault(lie, Tally(lie, causes.get(lie, lie)))
                _count(tally, row, any(missed))
    return _worst_first(list(tallies.values()))


def failed_items(rows: list[Row]) -> list[Tally]:
    """The items failed most. A blocked item was never tried, so it counts neither way."""
    tallies: dict[tuple[str, str], Tally] = {}
    for row in rows:
        for item in row.items():
            missed = _was_missed(row, item)
            if missed is not None and item.status != BLOCKED and item.marked_by != PERSON:
                tally = tallies.setdefault((item.id, item.expected), Tally(item.id, item.expected))
                _count(tally, row, missed)
    return _worst_first([tally for tally in tallies.values() if tally.missed])[:MOST_FAILED]


def _was_missed(row: Row, item: MarkedItem) -> bool | None:
    """None while it is undecided. A person's mark overrules the machine's."""
    if item.id in row.by_a_person:
        return row.earned(item.id) < item.points
    if item.status in FOR_A_PERSON:
        return None
    return item.status != PASSED


def _count(tally: Tally, row: Row, missed: bool) -> None:
    tally.given += 1
    if missed:
        tally.missed.append(row)


def _worst_first(tallies: list[Tally]) -> list[Tally]:
    return sorted(tallies, key=lambda tally: (-tally.rate, -tally.given, tally.id))
