"""Decides what two sets of counts say: better, worse, moved, same or cannot-tell."""

import math
from collections.abc import Sequence

import msgspec

from cilab.experiments.stats import Z_95, Difference, Pair, difference, fisher_rise

BETTER, WORSE, MOVED, SAME, CANNOT_TELL = "better", "worse", "moved", "same", "cannot-tell"

MATTERS = 0.15  # "same" rules out a change of this size
SINGLE_LOOK_Z = 2.05  # 4% of false alarms, which leaves room under 5% for "moved"
MANY_LOOKS_Z = 2.7
CASE_ALPHA = 0.05  # shared among the cases
DECISIVE_ALPHA = 0.001  # likewise; one case that changed this clearly is a verdict by itself
OPPOSING_P = 0.1
SAME_FROM_REPEATS = 20
STAND_IN_REPEATS, COSTLY_REPEATS = 100, 40  # for each side, unless --repeats is given
_LOOKS = (4, 6, 8, 10, *range(12, 41, 4))
_Z_80_POWER = 0.84


class Verdict(msgspec.Struct):
    name: str
    change: Difference
    rose: list[int]  # positions of cases
    fell: list[int]


def looks(max_repeats: int) -> list[int]:
    """The repeats at which an early-stopping comparison checks for an answer."""
    return [look for look in _LOOKS if look < max_repeats] + [max_repeats]


def decide(pairs: Sequence[Pair], *, many_looks: bool = False, last_look: bool = True) -> Verdict:
    change = difference(pairs)
    rises = [fisher_rise(before, after) for before, after in pairs]
    falls = [fisher_rise(after, before) for before, after in pairs]
    alpha = CASE_ALPHA / len(pairs)
    rose = [index for index, p in enumerate(rises) if p <= alpha]
    fell = [index for index, p in enumerate(falls) if p <= alpha]
    z, needed = (change.z, MANY_LOOKS_Z) if many_looks else (change.corrected_z, SINGLE_LOOK_Z)

    decisive = DECISIVE_ALPHA / len(pairs)
    is_up, is_down = z > needed or min(rises) <= decisive, z < -needed or min(falls) <= decisive
    leans = min(rises) <= OPPOSING_P and min(falls) <= OPPOSING_P
    repeats = min(total for _, total in pairs[0])

    name = CANNOT_TELL
    if (rose or is_up) and (fell or is_down):
        name = MOVED
    elif is_up or is_down:
        # A case that leans the other way may yet make this "moved", so wait for it.
        if last_look or min(falls if is_up else rises) > OPPOSING_P:
            name = BETTER if is_up else WORSE
    elif abs(change.size) + needed * change.standard_error < MATTERS and not (rose or fell):
        if last_look or (repeats >= SAME_FROM_REPEATS and not leans):
            name = SAME
    return Verdict(name, change, rose, fell)


def repeats_to_settle(change: Difference, repeats: int) -> int:
    """Enough to confirm the difference seen, or to rule out one that matters, four times in five."""
    gap = max(abs(change.size), MATTERS - abs(change.size))
    factor = ((SINGLE_LOOK_Z + _Z_80_POWER) * change.standard_error / gap) ** 2
    return max(math.ceil(repeats * factor), 2 * repeats)


def interval(change: Difference) -> tuple[float, float]:
    half = Z_95 * change.standard_error
    return max(change.size - half, -1), min(change.size + half, 1)
