"""Finds a figure in an output that its input does not support.

A faithful summary may respell a figure, round it, count what the input lists, or work out a change.
"""

import math
from functools import lru_cache

from cilab.checks import units
from cilab.checks.direction import states_a_level
from cilab.checks.figures import Figure, Reading, as_metres
from cilab.checks.given import Given, counted_nouns
from cilab.checks.markup import plain
from cilab.checks.movement import word_set
from cilab.checks.proportions import proportions
from cilab.checks.tokens import token_at
from cilab.checks.units import COUNT

MOST_COUNTED = 10  # a summary does not count further than this for itself
ROUGH = 0.12  # how far from the truth "about 50" may be, as a share of 50
BOUND = 0.25  # the same, for "over 50" and "nearly 50"
FRACTION = 0.04  # the same, for a bare "half" or "doubled"
NEARLY = 0.15  # the same, for "nearly half"

_ABOUT = word_set("about around roughly approximately approx some estimated circa")
_OVER = word_set("over above more least exceeding surpassing topping topped exceeded")
_UNDER = word_set("nearly almost under below less fewer close near nearing approaching")
_VAGUE = {"dozens": 24, "hundreds": 100, "thousands": 10**3, "millions": 10**6, "billions": 10**9}

# A count of these is the summary speaking of itself, or sorting what it has read.
_OF_THE_SUMMARY = word_set(
    "word words sentence sentences bullet bullets line paragraph paragraphs takeaways"
)
_SORTING = word_set(
    "different distinct separate unrelated main key topics subjects things pieces facts entities "
    "individuals statements"
)
_ADDING = word_set("new more extra additional further other fewer")


def first_invented(reading: Reading, source: str) -> Figure | None:
    """The first figure in a text that `source` does not support."""
    tokens, given = reading.tokens, _given(source)
    in_words = proportions(reading)
    taken = {index for one in in_words for index in range(one.start, one.end)}
    invented = [one for one in in_words if not _proportion_fits(tokens, one, given)]
    for figure in reading.figures:
        if figure.start not in taken and not _is_supported(reading, figure, given):
            invented.append(figure)
            break
    for index, word in enumerate(tokens):
        if word in _VAGUE and not _vague_fits(word, given):
            invented.append(Figure(_VAGUE[word], COUNT, index, index + 1))
            break
    return min(invented, key=lambda figure: figure.start, default=None)


@lru_cache(maxsize=256)  # each repeat of a case has the same input
def _given(source: str) -> Given:
    return Given(plain(source))


def _is_supported(reading: Reading, figure: Figure, given: Given) -> bool:
    tokens = reading.tokens
    if tokens[figure.start] in units.MULTIPLES:
        return _proportion_fits(tokens, figure, given)
    if _is_wording(tokens, figure):
        return True
    if (length := as_metres(reading, figure)) and _is_supported(reading, length, given):
        return True
    if _has_lost_its_sign(reading, figure, given):
        return False
    low, high = _what_it_may_stand_for(tokens, figure)
    for unit in _units_that_fit(figure, given):
        # Only a like amount is rounded: "about 40 staff" does not come from "42 days".
        if (unit == figure.unit or figure.scale > 1) and given.has_between(low, high, unit):
            return True
        if given.has_between(figure.value, figure.value, unit):
            return True
    return _is_a_short_date(tokens, figure, given) or _could_be_counted(reading, figure, given)


def _is_wording(tokens: list[str], figure: Figure) -> bool:
    """Whether a number is no data: "one of the shops", "in 20 words", "(2)", the end of "3:00"."""
    spelling = tokens[figure.start : figure.end]
    before = token_at(tokens, figure.start - 1)
    after = token_at(tokens, figure.end)
    if figure.unit == COUNT and after in _OF_THE_SUMMARY:
        return True
    if figure.unit == COUNT and figure.value <= 5 and after == ")" and before in ("", *"(:;,."):
        return True
    return spelling in (["one"], ["one", "day"], ["one", "point"], ["zero"], ["00"])


def _has_lost_its_sign(reading: Reading, figure: Figure, given: Given) -> bool:
    """Whether the input has only "-3.5%", and the output says "to 3.5%"."""
    only_negative = given.signs.get((figure.value, figure.unit)) == {-1}
    return only_negative and figure.sign >= 0 and states_a_level(reading, figure)


def _units_that_fit(figure: Figure, given: Given) -> list[str]:
    """The units in which the input may have given this figure. A large sum may drop its "£"."""
    if figure.unit == COUNT and figure.value >= 1000 and not figure.is_year:
        return given.units()
    fitting = []
    for unit in given.units():
        other = Figure(figure.value, unit, 0, 0)
        if figure.matches(other) or other.matches(figure):
            fitting.append(unit)
    return fitting


def _what_it_may_stand_for(tokens: list[str], figure: Figure) -> tuple[float, float]:
    """The lowest and highest true values of which this figure is a fair rounding."""
    value = figure.value
    hedge = _hedge(tokens, figure)
    if not 0 < value < math.inf or (figure.is_year and (value % 100 or not hedge)):
        return value, value
    digits, exponent = f"{value:.11e}".split("e")
    significant = len(digits.replace(".", "").rstrip("0"))
    step = 10.0 ** (int(exponent) - significant + 1)  # 1,000 for 78,000
    bound = min(0.999 * step, BOUND * value)  # 160 is not "nearly 170"
    if hedge is _OVER:
        return value, value + bound
    if hedge is _UNDER:
        return value - bound, value
    if hedge is _ABOUT:
        slack = min(step / 2, ROUGH * value)
    elif significant > 1 and (step < 1 or value >= 1000):
        slack = step / 2
    else:
        slack = min(step / 2, 0.5, ROUGH * value)  # a bare "50" is no rounding of 47
    return value - slack, value + slack


def _hedge(tokens: list[str], figure: Figure) -> frozenset[str] | None:
    """The kind of word that makes this figure a rough one, if there is such a word."""
    word = token_at(tokens, figure.start - 1)
    if word in ("than", "to", "."):  # "more than", "close to", "approx."
        word = token_at(tokens, figure.start - 2)
    return next((kind for kind in (_ABOUT, _OVER, _UNDER) if word in kind), None)


def _proportion_fits(tokens: list[str], figure: Figure, given: Given) -> bool:
    # "Nearly doubled" is near twice the old amount, so its slack is a share of that.
    size = figure.value + 100 if figure.sign > 0 else figure.value
    hedge = _hedge(tokens, figure)
    below = above = FRACTION * size
    if hedge is _ABOUT:
        below = above = ROUGH * size
    elif hedge is _OVER:
        below, above = 0, (2 * BOUND if figure.sign > 0 else BOUND) * size
    elif hedge is _UNDER:
        below, above = NEARLY * size, 0
    if given.has_between(figure.value - below, figure.value + above, units.PERCENT):
        return True
    # The input may use the same words in a way that is not read as a proportion.
    spelling = tokens[figure.start : figure.end]
    return len(spelling) == 1 and spelling[0] != "half" and spelling[0] in given.words


def _vague_fits(word: str, given: Given) -> bool:
    if word.removesuffix("s") in given.words:
        return True
    sizes = [unit for unit in given.units() if unit != units.PERCENT]
    return any(given.has_between(_VAGUE[word], 1000 * _VAGUE[word], unit) for unit in sizes)


def _is_a_short_date(tokens: list[str], figure: Figure, given: Given) -> bool:
    """As in "2016-17" and "the 1990s", when the input has such a year."""
    if figure.unit:
        return False
    if figure.is_year and tokens[figure.end : figure.end + 1] == ["s"]:
        return any(0 <= year - figure.value < 10 for year in given.years)
    before = [word for word in tokens[max(figure.start - 2, 0) : figure.start] if word.isdecimal()]
    follows_a_year = bool(before) and len(before[-1]) == 4
    return follows_a_year and any(year % 100 == figure.value for year in given.years)


def _could_be_counted(reading: Reading, figure: Figure, given: Given) -> bool:
    """Whether this is a small count, such as "two films", that a reader of the input could make."""
    if figure.unit or figure.value not in range(2, MOST_COUNTED + 1):
        return False
    following = reading.tokens[figure.end : figure.end + 3]
    nouns = counted_nouns(reading, figure)
    if not _SORTING.isdisjoint(following):
        return True
    if not given.counted.isdisjoint(nouns):  # the input has its own count of these
        return False
    if not _ADDING.isdisjoint(following[:1]):  # "three new shops" is news, not a tally
        return False
    if figure.value == given.longest_list:
        return True
    if reading.tokens[figure.start].isdecimal():
        return False
    return figure.value == 2 or any(given.words[noun] >= figure.value for noun in nouns)
