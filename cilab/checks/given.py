"""The figures that an input gives: in so many words, in other words, or by one step of arithmetic."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from cilab.checks import movement, units
from cilab.checks.figures import Figure, Reading, as_metres, read
from cilab.checks.proportions import proportions
from cilab.checks.tokens import ends_sentence, token_at
from cilab.checks.units import COUNT, PERCENT, PERCENTAGE_POINTS

NEAR = 25  # tokens; figures further apart than this are not being compared

_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_COUNTING_WORDS = (
    {word: value for value, word in enumerate(_ORDINALS, 1)}
    | dict.fromkeys("both pair couple duo twice twin twins brace double".split(), 2)
    | dict.fromkeys("trio thrice treble triple trick".split(), 3)  # "trick" is of "hat-trick"
    | {"single": 1, "quartet": 4, "dozen": 12, "no": 0, "none": 0, "nil": 0}
)
_PERIODS = {word: (1, f"{word}s") for word in "minute hour day week month year".split()} | {
    "fortnight": (2, "weeks"),
    "decade": (10, "years"),
    "decades": (10, "years"),
    "century": (100, "years"),
    "centuries": (100, "years"),
}
_CONVERSIONS = [
    ("years", 12, "months"),
    ("weeks", 7, "days"),
    ("days", 24, "hours"),
    ("hours", 60, "minutes"),
    ("minutes", 60, "seconds"),
    ("km", 1000, "metres"),
    ("tonnes", 1000, "kg"),
]
_COMPARING = movement.COMPARISONS | {"to", "than", "of", "previous", "earlier", "last", "ago", "→"}

Amount = tuple[float, str]


class Given:
    """What an input gives, sorted so that a long one is quick to search."""

    def __init__(self, text: str) -> None:
        reading = read(text)
        self.words = Counter(word.removesuffix("s") for word in reading.tokens)
        self.longest_list = _longest_list(reading.tokens)
        self.years = {figure.value for figure in reading.figures if figure.is_year}
        self.counted = {noun for one in reading.figures for noun in counted_nouns(reading, one)}
        self.signs: dict[Amount, set[int]] = defaultdict(set)
        for figure in reading.figures:
            self.signs[figure.value, figure.unit].add(figure.sign)

        amounts = [(figure.value, figure.unit) for figure in reading.figures]
        amounts += [(figure.value, figure.unit) for figure in proportions(reading)]
        amounts += _in_other_words(reading)
        amounts += _other_readings(reading)
        amounts += _worked_out(reading)
        amounts += [other for amount in amounts for other in _converted(*amount)]
        self._values: dict[str, list[float]] = defaultdict(list)
        for value, unit in sorted(set(amounts)):
            self._values[unit].append(value)

    def units(self) -> list[str]:
        return list(self._values)

    def has_between(self, low: float, high: float, unit: str) -> bool:
        values = self._values.get(unit, [])
        at = bisect_left(values, low * (1 - 1e-12))
        return at < len(values) and values[at] <= high * (1 + 1e-12)


def counted_nouns(reading: Reading, figure: Figure) -> list[str]:
    """What a count is of, in the singular: the "branch" of "11 new branches"."""
    if figure.unit or figure.is_year:
        return []
    for word in reading.tokens[figure.end : figure.end + 3]:
        if not word.isalpha() or word in movement.LINKS or word in ("in", "and", "its", "was"):
            break
        if word.endswith("s") or word in ("people", "men", "women", "children", "staff"):
            return [word.removesuffix("s")]
    return []


def _longest_list(tokens: list[str]) -> int:
    """How many things the longest "A, B and C" names."""
    longest, commas, since_comma = 0, 0, 0
    for index, token in enumerate(tokens):
        since_comma += 1
        if token in (",", ";"):
            commas, since_comma = commas + 1, 0
        elif token == "and" and commas:
            longest = max(longest, commas + (1 if since_comma == 1 else 2))
            commas = 0
        elif since_comma > 6 or ends_sentence(tokens, index):
            commas = 0
    return longest


def _in_other_words(reading: Reading) -> Iterator[Amount]:
    """Numbers that are not spelled as figures: "seventh", "a decade", "23rd" and "U21"."""
    tokens = reading.tokens
    for index, word in enumerate(tokens):
        before = token_at(tokens, index - 1)
        how_many = int(before[:9]) if before.isdecimal() else units.NUMBER_WORDS.get(before, 0)
        if word in _COUNTING_WORDS:
            yield _COUNTING_WORDS[word], COUNT
            if how_many >= 20 and word in _ORDINALS:  # twenty-first
                yield how_many + _COUNTING_WORDS[word], COUNT
        elif word in _PERIODS:
            size, unit = _PERIODS[word]
            is_halved = "half" in tokens[max(index - 2, 0) : index]
            yield size * (how_many or (0.5 if is_halved else 1)), unit
        elif not word.isalpha() and (word[0].isalpha() or word[-1].isalpha()):
            yield from _runs_of_digits(word)


def _other_readings(reading: Reading) -> Iterator[Amount]:
    """What else a figure may mean: "100m" a length, "14:00" two o'clock, "2007-08" a second year."""
    tokens = reading.tokens
    for figure in reading.figures:
        after = token_at(tokens, figure.end)
        if length := as_metres(reading, figure):
            yield length.value, length.unit
        elif after in ("lb", "lbs"):  # a summary's "pounds" are read as money
            yield figure.value, "GBP"
        elif after in ("am", "pm"):  # the 3 and the 30 of "3.30pm"
            yield from _runs_of_digits(tokens[figure.start])
        elif after == ":" and 12 < figure.value < 24:
            yield figure.value - 12, COUNT
    for year, short in pairwise(reading.figures):
        if year.is_year and short.value < 100 and short.start - year.end <= 1:
            yield year.value // 100 * 100 + short.value, COUNT


def _runs_of_digits(word: str) -> list[Amount]:
    return [(float(run), COUNT) for run in re.findall(r"\d+", word)]


def _worked_out(reading: Reading) -> Iterator[Amount]:
    """The sum of neighbouring figures, and the change between two that the input compares."""
    latest: dict[tuple[str, bool], Figure] = {}
    for second in reading.figures:
        first = latest.get((second.unit, second.is_year))
        latest[second.unit, second.is_year] = second
        if first is None or second.start - first.end > NEAR:
            continue
        gap = abs(first.value * (first.sign or 1) - second.value * (second.sign or 1))
        words = reading.tokens[first.end : second.end + 3]
        if second.is_year:
            yield gap, "years"
        elif not _COMPARING.isdisjoint(words):
            yield gap, PERCENTAGE_POINTS if second.unit == PERCENT else second.unit
            yield from _percentages(first, second, reading.tokens[first.end : second.start])
        if not second.is_year and "and" in words and second.unit != PERCENT:
            yield first.value + second.value, second.unit


def _percentages(first: Figure, second: Figure, between: list[str]) -> Iterator[Amount]:
    small, large = sorted((first.value, second.value))
    if not small or large > 20 * small:
        return
    if "of" in between[:2]:  # "30 of the 120 schools"
        yield 100 * small / large, PERCENT
    elif not movement.COMPARISONS.isdisjoint(between):  # "to 140, from 70"
        yield 100 * (large - small) / second.value, PERCENT
    elif "to" in between or "→" in between:  # "from 70 to 140"
        yield 100 * (large - small) / first.value, PERCENT
    else:
        yield 100 * (large - small) / small, PERCENT
        yield 100 * (large - small) / large, PERCENT


def _converted(value: float, unit: str) -> Iterator[Amount]:
    for larger, times, smaller in _CONVERSIONS:
        if unit == larger:
            yield value * times, smaller
        elif unit == smaller and value >= times:
            yield value / times, larger
