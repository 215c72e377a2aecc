"""The built-in checks. Each returns the reason for a failure, or None."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import msgspec

from cilab.checks import units, values
from cilab.checks.direction import direction_of
from cilab.checks.echo import echoed_words
from cilab.checks.figures import Figure, parse_figure, read
from cilab.checks.movement import DOWN, FLAT, UP
from cilab.checks.tokens import spans, split_sentences
from cilab.errors import LabError
from cilab.escaping import one_line, plural

NON_EMPTY, NO_ECHO, JUDGE = "non_empty", "no_echo", "judge"
PATTERN_SECONDS = 1
MENTIONS_READ = 200  # of one figure, in one output

_BLANK = re.compile(r"[\s\u200b-\u200d\u2060\ufeff]+")
_WENT = {UP: "went up", DOWN: "went down", FLAT: "stayed flat"}


class Answer(msgspec.Struct, gc=False):
    """An output, with what a check may need to know about its case."""

    text: str
    source: str
    checks: dict[str, Any]


def equals(answer: Answer, expected: str) -> str | None:
    if unicodedata.normalize("NFC", answer.text.strip()) == unicodedata.normalize("NFC", expected):
        return None
    return f'expected exactly "{one_line(expected, 60)}", got "{one_line(answer.text, 60)}"'


def expected_category(answer: Answer, label: str) -> str | None:
    if folded(answer.text) == folded(label):
        return None
    return f'expected the label "{label}", got "{one_line(answer.text, 60)}"'


def mentions(answer: Answer, phrases: list[str]) -> str | None:
    text = folded(answer.text)
    missing = [phrase for phrase in phrases if not _holds(text, phrase)]
    return f"does not mention {_listed(missing)}" if missing else None


def avoids(answer: Answer, phrases: list[str]) -> str | None:
    text = folded(answer.text)
    found = [phrase for phrase in phrases if _holds(text, phrase)]
    return f"should not mention {_listed(found)}" if found else None


def figure(answer: Answer, wanted: str) -> str | None:
    if occurrences(answer.text, wanted):
        return None
    reason, target = f'missing key figure: "{wanted}"', parse_figure(wanted)
    for other in read(answer.text).figures:
        if other.value == target.value and other.unit != target.unit:
            start, end = span_of(answer.text, other)
            return f'{reason}; "{one_line(answer.text[start:end], 40)}" has another unit'
    return reason


def max_words(answer: Answer, limit: int) -> str | None:
    pieces = answer.text.split()
    if len(pieces) <= limit:
        return None
    count = sum(any(map(str.isalnum, piece)) for piece in pieces)  # a dash or bullet is no word
    return f"too long: {count} words, limit {limit}" if count > limit else None


def sentences(answer: Answer, expected: int) -> str | None:
    count = len(split_sentences(answer.text))
    return None if count == expected else f"has {plural(count, 'sentence')}, expected {expected}"


def matches(answer: Answer, pattern: str) -> str | None:
    import regex

    try:
        found = regex.search(pattern, answer.text.strip(), timeout=PATTERN_SECONDS)
    except TimeoutError:
        raise LabError(
            f"the pattern {pattern} took over {PATTERN_SECONDS} s; simplify it"
        ) from None
    return None if found else f"does not match the pattern {pattern}"


def one_of(answer: Answer, allowed: list[str]) -> str | None:
    if folded(answer.text) in map(folded, allowed):
        return None
    return f'"{one_line(answer.text, 60)}" is not one of {_listed(allowed)}'


def direction(answer: Answer, expected: str) -> str | None:
    wanted = answer.checks["figure"]
    found = occurrences(answer.text, wanted)
    if not found:
        return None  # the figure check has already failed, and says why
    reading = read(answer.text)
    stated = {direction_of(reading, occurrence) for occurrence in found}
    for way in _WENT:
        if way in stated and way != expected:
            return f'wrong direction: says "{wanted}" {_WENT[way]}, but it {_WENT[expected]}'
    return None if expected in stated else f'no direction: should say "{wanted}" {_WENT[expected]}'


def no_invented_figures(answer: Answer, _: bool) -> str | None:
    known: dict[float, dict[str, Figure]] = {}
    for given in read(answer.source).figures:
        known.setdefault(float(f"{given.value:.12g}"), {})[given.unit] = given
    reading = read(answer.text)
    for stated in reading.figures:
        spelling = reading.tokens[stated.start : stated.end]
        if spelling == ["one"] or spelling[0] in units.MULTIPLES:
            continue  # "one of the shops" and "doubled" are wording, not new data
        around = "".join(reading.tokens[max(stated.start - 1, 0) : stated.end + 1])
        if re.fullmatch(r"\n?\d\d?[.)]", around) and stated.end + 1 < len(reading.tokens):
            continue  # the number of an item in a list
        same_size = known.get(float(f"{stated.value:.12g}"), {}).values()
        if not any(given.matches(stated) or stated.matches(given) for given in same_size):
            start, end = span_of(answer.text, stated)
            return f'invented figure: "{answer.text[start:end]}" is not in the input'
    return None


class Rule(msgspec.Struct):
    clean: Callable[[object], Any]
    check: Callable[[Answer, Any], str | None]


# In the order of the ladder, which is also the order in which failures are shown.
RULES = {
    "equals": Rule(values.text, equals),
    "expected_category": Rule(values.text, expected_category),
    "figure": Rule(values.figure, figure),
    "mentions": Rule(values.phrases, mentions),
    "avoids": Rule(values.phrases, avoids),
    "max_words": Rule(values.count, max_words),
    "sentences": Rule(values.count, sentences),
    "matches": Rule(values.pattern, matches),
    "one_of": Rule(values.phrases, one_of),
    "direction": Rule(values.direction, direction),
    "no_invented_figures": Rule(values.switched_on, no_invented_figures),
}


def built_in_failures(answer: Answer, prompt: str) -> dict[str, str]:
    """Each built-in check that the answer fails, with its reason."""
    if not answer.text or _BLANK.fullmatch(answer.text):
        return {NON_EMPTY: "the output is empty"}
    failures = {}
    if prompt and (echo := echoed_words(answer.text, prompt, answer.source)):
        failures[NO_ECHO] = f'echoes the prompt: "{echo}"'
    for key, rule in RULES.items():
        if key in answer.checks and (reason := rule.check(answer, answer.checks[key])):
            failures[key] = reason
    return failures


def occurrences(text: str, wanted: str) -> list[Figure]:
    target, reading = parse_figure(wanted), read(text)
    found = [figure for figure in reading.figures if target.matches(figure)][:MENTIONS_READ]
    if target.sign < 0:
        return [one for one in found if one.sign < 0 or direction_of(reading, one) == DOWN]
    return found


def span_of(text: str, figure: Figure) -> tuple[int, int]:
    places = spans(text)
    return places[figure.start][0], places[figure.end - 1][1]


def folded(text: str) -> str:
    """Text without the differences that a reader would ignore: case, spacing, accent encoding."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return " ".join(text.casefold().split())


def _holds(text: str, phrase: str) -> bool:
    """Whole words only, so "rain" is not found in "train". A plural counts."""
    phrase = folded(phrase)
    if phrase.endswith("y") and _holds(text, f"{phrase[:-1]}ies"):
        return True
    at = text.find(phrase)
    while at >= 0:
        end = at + len(phrase)
        starts = not (
            at and text[at - 1].isalnum() and phrase[0].isalnum() and phrase[0] < "\u2e80"
        )
        if starts and not (phrase[-1].isalnum() and _WORD_GOES_ON.match(text, end)):
            return True
        at = text.find(phrase, at + 1)
    return False


# Scripts from U+2E80 up are written without spaces, so they have no word edges to respect.
_WORD_GOES_ON = re.compile(r"(?!e?s\b|[\u2e80-\U0010ffff])[^\W_]")


def _listed(phrases: list[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in phrases[:5]) + (", …" if phrases[5:] else "")
