"""Reads the figures in a text by value and unit, however they are spelled."""

from functools import lru_cache

import msgspec

from cilab.checks import units
from cilab.checks.movement import word_set
from cilab.checks.tokens import token_at, tokenise

_SIGNS = {"+": 1, "-": -1, "−": -1, "–": -1, "minus": -1, "negative": -1}
_PREFIXES = {*_SIGNS, *units.CURRENCIES}
_UNIT_WORDS = {*units.CURRENCIES, *units.MILLIONS_OF, *units.HUNDREDTHS_OF, *units.MEASURES}
_PERIOD_ON_PERIOD = {(period, link) for period in ("year", "month") for link in ("on", "over")}
# After these, "doubles" is a game of tennis.
_BEFORE_A_GAME = word_set("the a in of best mixed men's women's men’s women’s")
_RANGE_LINKS = frozenset(["-", "–", "to", "and", "or"])
_BARE_SCALES = frozenset(["thousand", "million", "billion", "trillion"])
_WORD_STARTS = _BARE_SCALES | {*units.NUMBER_WORDS, *units.MULTIPLES, "hundred", "dozen"}
_NUMBER_PARTS = _WORD_STARTS | {"point", "and"}
# What may stand before "a million", and how much of it that leaves.
_PARTS = {("half",): 0.5, ("half", "of"): 0.5, ("quarter", "of"): 0.25}


class Figure(msgspec.Struct, gc=False):
    """A size and a unit, and the tokens from `start` up to `end` that spell it."""

    value: float
    unit: str
    start: int
    end: int
    scale: int = 1
    sign: int = 0
    is_all_digits: bool = False  # "1900" may be a year, but "1,900" is not

    def matches(self, other: "Figure") -> bool:
        """Whether `other` states this figure."""
        if abs(self.value - other.value) > 1e-12 * self.value:
            return False
        return (
            self.unit == other.unit
            or (self.unit == units.COUNT and other.unit in units.MEASURE_UNITS)
            or {self.unit, other.unit} == {units.POINTS, units.PERCENTAGE_POINTS}
        )

    @property
    def is_year(self) -> bool:
        is_bare = self.is_all_digits and self.unit == units.COUNT and self.scale == 1
        return is_bare and 1900 <= self.value <= 2100


class Reading(msgspec.Struct, gc=False):
    tokens: list[str]
    figures: list[Figure]


def read(text: str) -> Reading:
    tokens = tokenise(text)
    figures: list[Figure] = []
    taken = 0
    for index, token in enumerate(tokens):
        if token not in _WORD_STARTS and not token[-1].isdecimal():
            continue
        if index >= taken and (figure := _figure_at(tokens, index, taken)):
            if figures and figure.start == taken + 1:
                _share_unit(tokens, figures[-1], figure)
            figures.append(figure)
            taken = figure.end
    return Reading(tokens, figures)


@lru_cache(maxsize=1024)
def parse_figure(text: str) -> Figure:
    figures = read(text).figures
    if len(figures) != 1:
        raise ValueError('must be one figure, such as "12%", "$1.2 billion" or "340"')
    return figures[0]


def as_metres(reading: Reading, figure: Figure) -> Figure | None:
    """The other sense of a figure such as "38 m", which is first read as millions."""
    if figure.unit or reading.tokens[figure.end - 1] != "m":
        return None
    return msgspec.structs.replace(
        figure, value=figure.value / figure.scale, unit="metres", scale=1
    )


def _figure_at(tokens: list[str], index: int, taken: int) -> Figure | None:
    """The figure whose number starts at `index`. Tokens before `taken` are another figure's."""
    token = tokens[index]
    if token.isdecimal():
        figure = Figure(float(token), units.COUNT, index, index + 1)
        figure.is_all_digits = True
    elif token[0].isdecimal() or token[0] == ".":
        figure = Figure(_digits(token), units.COUNT, index, index + 1)
    elif token in units.MULTIPLES:
        return _multiple_at(tokens, index)
    elif token in units.NUMBER_WORDS:
        figure = _spelled_out(tokens, index)
    elif token.isalpha() and token_at(tokens, index - 1) == "a":
        figure = _spelled_out(tokens, index)
        _take_part(tokens, figure, taken)
    else:
        return None
    if tokens[figure.start - 1] in _PREFIXES:
        _read_prefix(tokens, figure, taken)
    _read_suffix(tokens, figure)
    return figure


def _multiple_at(tokens: list[str], index: int) -> Figure | None:
    if token_at(tokens, index + 1) == "down":  # "doubled down" is a figure of speech
        return None
    if tokens[index] == "doubles" and token_at(tokens, index - 1) in _BEFORE_A_GAME:
        return None
    change = units.MULTIPLES[tokens[index]]
    return Figure(abs(change), units.PERCENT, index, index + 1, sign=1 if change > 0 else -1)


def _read_prefix(tokens: list[str], figure: Figure, taken: int) -> None:
    """Takes in a currency before the number, and a sign before that."""
    if figure.start > taken and tokens[figure.start - 1] in units.CURRENCIES:
        figure.start -= 1
        figure.unit = units.CURRENCIES[tokens[figure.start]]
    has_a_sign = figure.start > taken and tokens[figure.start - 1] in _SIGNS
    if has_a_sign and not _is_dash(tokens, figure, taken):
        figure.start -= 1
        figure.sign = _SIGNS[tokens[figure.start]]


def _is_dash(tokens: list[str], figure: Figure, taken: int) -> bool:
    """A minus straight after another figure is the dash of a range."""
    return taken > 0 and figure.start - 1 == taken and tokens[taken] != "+"


def _digits(token: str) -> float:
    """The value of digits that are broken up by spaces, commas or points."""
    digits = "".join(token.split())
    if digits.count(".") > 1:
        return float(digits.replace(".", ""))
    if "," in digits[-3:] and "." not in digits:  # a decimal comma
        return float(digits.replace(",", "."))
    return float(digits.replace(",", ""))


def _spelled_out(tokens: list[str], start: int) -> Figure:
    """Numbers such as "twenty-five", "four thousand two hundred" and "three point five"."""
    total, group, room, end = 0.0, 0.0, 100, start
    while end < start + 20 and (word := token_at(tokens, end)) in _NUMBER_PARTS:
        following = token_at(tokens, end + 1)
        number_follows = following in units.NUMBER_WORDS
        if word in units.NUMBER_WORDS and units.NUMBER_WORDS[word] < room:
            group += units.NUMBER_WORDS[word]
            room = 10 if units.NUMBER_WORDS[word] >= 20 else 0
        elif word == "hundred":
            group, room = (group or 1) * 100, 100
        elif word == "dozen":
            group, room = (group or 1) * 12, 0
        elif word in _BARE_SCALES:
            total, group, room = total + (group or 1) * units.SCALES[word], 0, 100
        elif word == "point" and number_follows:
            group += units.NUMBER_WORDS[following] / 10
            end, room = end + 1, 0
        elif tokens[end : end + 3] == ["and", "a", "half"]:
            group, end, room = group + 0.5, end + 2, 0
        elif not (word == "and" and room == 100 and number_follows):
            break
        end += 1
    return Figure(total + group, units.COUNT, start, end)


def _take_part(tokens: list[str], figure: Figure, taken: int) -> None:
    """Reads "half a million" and "a quarter of a million" as the amounts that they are."""
    article = figure.start - 1
    if article <= taken:
        return
    for words, part in _PARTS.items():
        start = article - len(words)
        if start >= taken and tuple(tokens[start:article]) == words:
            figure.value, figure.start = figure.value * part, start


def _read_suffix(tokens: list[str], figure: Figure) -> None:
    """Takes in a scale after the number, and a unit after that."""
    word = token_at(tokens, figure.end)
    if word in units.SCALES:
        figure.scale = units.SCALES[word]
        figure.value *= figure.scale
        figure.end += 1
        word = token_at(tokens, figure.end)
    if word in units.PHRASES and _read_phrase(tokens, figure):
        return
    if not figure.unit and word in _UNIT_WORDS:
        _read_unit(word, token_at(tokens, figure.end + 1), figure)


def _read_phrase(tokens: list[str], figure: Figure) -> bool:
    """Takes in the longest phrase for a unit, such as "per cent", and says if there was one."""
    end, branch, found = figure.end, units.PHRASES, False
    while end < len(tokens) and tokens[end] in branch:
        unit, branch = branch[tokens[end]]
        end += 1
        if unit:
            figure.unit, figure.end, found = unit, end, True
    if figure.unit == units.BASIS_POINTS:
        figure.value, figure.unit = figure.value / 100, units.PERCENTAGE_POINTS
    return found


def _read_unit(word: str, following: str, figure: Figure) -> None:
    if word in units.CURRENCIES:
        # In "2019 EUR 4m" the currency belongs to the next number; in "4m euro $5m" it does not.
        if following[:1].isdecimal() and (len(word) == 1 or figure.is_year):
            return
        figure.unit = units.CURRENCIES[word]
        if following in ("cent", "cents"):
            figure.value, figure.end = figure.value / 100, figure.end + 1
    elif word in units.MILLIONS_OF:
        figure.value, figure.unit = figure.value * 1e6, units.MILLIONS_OF[word]
    elif word in units.HUNDREDTHS_OF and (word, following) != ("p", "m"):  # 3 p.m.
        figure.value, figure.unit = figure.value / 100, units.HUNDREDTHS_OF[word]
    elif word in units.MEASURES and (word, following) not in _PERIOD_ON_PERIOD:
        figure.unit = units.MEASURES[word]
    else:
        return
    figure.end += 1


def _share_unit(tokens: list[str], first: Figure, second: Figure) -> None:
    """In "5 to 7 percent" and "EUR 5-7 million", each end borrows what only the other states."""
    link = tokens[first.end]
    if link not in _RANGE_LINKS or (first.unit and second.unit and first.unit != second.unit):
        return
    if first.is_year or second.is_year:
        return
    before = token_at(tokens, first.start - 1)
    size = second.value / second.scale
    if (before, link) == ("by", "to") and not first.value < size <= 2 * first.value:
        return  # "by 300 to 4,200 tonnes" is a change and a level, not a range
    if link in ("and", "or") and before != "between":
        return
    if first.unit in units.CURRENCIES.values() and not second.unit:
        second.unit = first.unit
    elif not first.unit and tokens[second.start] not in units.CURRENCIES:
        first.unit = second.unit
    if first.unit == second.unit and first.scale == 1 and size / 10 <= first.value <= size * 10:
        first.scale = second.scale
        first.value *= second.scale
