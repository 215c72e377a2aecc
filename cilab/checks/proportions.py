"""Reads fractions and multiples that are put in words: "a third", "one in five", "twice as many".

Each is given as a percentage. A multiple is the rise that it means, so "threefold" is +200%.
"""

from cilab.checks import movement, units
from cilab.checks.figures import Figure, Reading
from cilab.checks.movement import word_set
from cilab.checks.tokens import token_at

_PARTS = {
    word: size
    for size, word in enumerate("third quarter fifth sixth seventh eighth ninth tenth".split(), 3)
}
_SYMBOLS = {"½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3, "¼": 1 / 4, "¾": 3 / 4}
_TIMES = {"twice": 2, "double": 2, "triple": 3, "treble": 3, "thrice": 3, "quadruple": 4}
_FOLDS = {f"{word}fold": value for word, value in units.NUMBER_WORDS.items()}
_WORDS = {*_PARTS, *(f"{part}s" for part in _PARTS), *_SYMBOLS, *_TIMES, *_FOLDS, "half", "halve"}

# The words that make "a third" a share, and "three times" a comparison.
_COMPARING = movement.NOUNS_AND_COMPARATIVES.keys() | {"as", "faster", "slower"}
_WHAT_IS_MULTIPLIED = _COMPARING | {"the", "that", "its", "their", "last", "what", "in"}
_ROUGHLY = word_set("nearly almost about around roughly than over under")
_BEFORE_A_VERB = _ROUGHLY | {"to", "will", "could", "would", "may"}
_BEFORE_A_SHARE = _ROUGHLY | {"by", "up", "down", "fell", "rose", "dropped", "grew"}

# "The first half" and "half-time" are periods, and "half-brother" is no amount.
_WHICH_HALF = word_set("first second 1st 2nd the last latter other each a fly scrum")
_HALF_A_THING = word_set(
    "time year yearly way term marathon hour day century brother sister back volley an a"
)


def proportions(reading: Reading) -> list[Figure]:
    tokens = reading.tokens
    found = [_from_word(tokens, index) for index, word in enumerate(tokens) if word in _WORDS]
    found += [_from_number(reading, position) for position in range(len(reading.figures))]
    return [figure for figure in found if figure]


def _from_word(tokens: list[str], index: int) -> Figure | None:
    word, before, after = tokens[index], token_at(tokens, index - 1), token_at(tokens, index + 1)
    if word in _SYMBOLS:
        return _share(_SYMBOLS[word], index, index + 1)
    if word in _FOLDS:
        return _multiple(_FOLDS[word], index, index + 1)
    if word == "halve":
        return _multiple(0.5, index, index + 1)
    if word == "half" and before not in _WHICH_HALF and after not in _HALF_A_THING:
        return _share(0.5, index - 1 if before == "one" else index, index + 1)
    if word in _TIMES:
        if word in ("twice", "thrice"):  # "scored twice in May" compares nothing
            compares = after in _WHAT_IS_MULTIPLIED and after != "in"
        else:
            compares = after in _WHAT_IS_MULTIPLIED or before in _BEFORE_A_VERB
        if compares and after not in ("down", "digit", "digits", "figures", "check"):
            return _multiple(_TIMES[word], index, index + 1)
    parts = _PARTS.get(word.removesuffix("s"))
    taken = 1 if before == "a" else units.NUMBER_WORDS.get(before, 0)
    if parts and 0 < taken < parts and (taken > 1) == word.endswith("s"):
        # "A third year" and "three quarters in a row" are no shares.
        is_a_share = after == "of" or after in _COMPARING or word in ("thirds", "fifths")
        if is_a_share or token_at(tokens, index - 2) in _BEFORE_A_SHARE:
            return _share(taken / parts, index - 1, index + 1)
    return None


def _from_number(reading: Reading, position: int) -> Figure | None:
    tokens, number = reading.tokens, reading.figures[position]
    if number.unit or number.is_year:
        return None
    word, following = token_at(tokens, number.end), token_at(tokens, number.end + 1)
    if word in ("fold", "x", "×") and not following[:1].isdecimal():
        return _multiple(number.value, number.start, number.end + 1)
    if word == "times" and following in _WHAT_IS_MULTIPLIED and following != "in":
        return _multiple(number.value, number.start, number.end + 1)
    for whole in reading.figures[position + 1 : position + 2]:
        if whole.unit or whole.is_year or not number.value < whole.value <= 100:
            return None
        link = " ".join(tokens[number.end : min(whole.start, number.end + 4)])
        if link in ("in", "in every", "out of", "out of every"):
            return _share(number.value / whole.value, number.start, whole.end)
    return None


def _share(fraction: float, start: int, end: int) -> Figure:
    return Figure(100 * fraction, units.PERCENT, start, end)


def _multiple(times: float, start: int, end: int) -> Figure:
    return Figure(100 * abs(times - 1), units.PERCENT, start, end, sign=1 if times > 1 else -1)
