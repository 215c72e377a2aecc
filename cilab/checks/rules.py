"""The built-in checks. Each returns the reason for a failure, or None."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import msgspec

from cilab.checks import values
from cilab.checks.clauses import DENIED
from cilab.checks.direction import direction_of, stated_direction, states_a_level
from cilab.checks.echo import echoed_words
from cilab.checks.figures import Figure, Reading, as_metres, parse_figure, read
from cilab.checks.markup import plain
from cilab.checks.movement import DOWN, FLAT, UP
from cilab.checks.phrases import folded as folded
from cilab.checks.phrases import holds
from cilab.checks.tokens import count_sentences, spans
from cilab.checks.units import PERCENT
from cilab.errors import LabError
from cilab.escaping import one_line, plural

NON_EMPTY, NO_ECHO, JUDGE = "non_empty", "no_echo", "judge"
PATTERN_SECONDS = 1
MENTIONS_READ = 200  # of one figure, in one output

_BLANK = re.compile(r"[\s\u200b-\u200d\u2060\ufeff]*")
_WORDS_WANTED = ("equals", "expected_category", "one_of", "mentions")
_WENT = {UP: "went up", DOWN: "went down", FLAT: "stayed flat"}


class Answer(msgspec.Struct, gc=False):
    """An output, with what a check may need to know about its case."""

    text: str
    source: str
    checks: dict[str, Any]
    prose: str = ""  # the text without its markup, which is what most checks read
    found: Sequence[Figure] = ()  # where the prose states the case's figure
    _reading: Reading | None = None

    def __post_init__(self) -> None:
        self.prose = plain(self.text)
        if "figure" in self.checks:
            self.found = occurrences(self.reading(), self.checks["figure"])

    def reading(self) -> Reading:
        """The prose's tokens and figures, which are worked out once for all the checks."""
        if self._reading is None:
            self._reading = read(self.prose)
        return self._reading

    def may_repeat(self) -> Iterator[str]:
        """The texts whose words are no echo: the input, and whatever the case asks for."""
        yield self.source
        for key in _WORDS_WANTED:
            if wanted := self.checks.get(key):
                yield from wanted if isinstance(wanted, list) else [wanted]


def equals(answer: Answer, expected: str) -> str | None:
    if unicodedata.normalize("NFC", answer.text.strip()) == unicodedata.normalize("NFC", expected):
        return None
    return f'expected exactly "{one_line(expected, 60)}", got "{one_line(answer.text, 60)}"'


def expected_category(answer: Answer, label: str) -> str | None:
    if label_given(answer.text, {folded(label)}):
        return None
    return f'expected the label "{label}", got "{one_line(answer.text, 60)}"'


def mentions(answer: Answer, phrases: list[str]) -> str | None:
    found = set(_phrases_in(answer, phrases))
    missing = [phrase for phrase in phrases if phrase not in found]
    return f"does not mention {_listed(missing)}" if missing else None


def avoids(answer: Answer, phrases: list[str]) -> str | None:
    found = _phrases_in(answer, phrases)
    return f"should not mention {_listed(found)}" if found else None


def figure(answer: Answer, wanted: str) -> str | None:
    if answer.found:
        return None
    reason, target = f'missing key figure: "{wanted}"', parse_figure(wanted)
    for other in answer.reading().figures:
        if other.value == target.value:
            difference = "sign" if target.matches(other) else "unit"
            return f'{reason}; "{_spelling(answer.prose, other)}" has another {difference}'
    return reason


def max_words(answer: Answer, limit: int) -> str | None:
    pieces = answer.prose.replace("—", " ").replace("--", " ").split()
    if len(pieces) <= limit:
        return None
    count = sum(any(map(str.isalnum, piece)) for piece in pieces)  # a lone mark is no word
    return f"too long: {count} words, limit {limit}" if count > limit else None


def sentences(answer: Answer, expected: int) -> str | None:
    count = count_sentences(answer.prose)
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
    if label_given(answer.text, set(map(folded, allowed))):
        return None
    return f'"{one_line(answer.text, 60)}" is not one of {_listed(allowed)}'


def direction(answer: Answer, expected: str) -> str | None:
    if not answer.found:
        return None  # the figure check has already failed, and says why
    reading = answer.reading()
    stated = set()
    for one in answer.found:
        stated.add(stated_direction(reading, one))
    if stated == {expected}:
        return None
    if stated == {None}:
        from cilab.checks.implied import implied_direction

        stated = {implied_direction(reading, one) for one in answer.found}
    elif stated == {DENIED}:
        from cilab.checks.implied import left_as_it_was

        stated = {left_as_it_was(reading, one) for one in answer.found}
    wanted = answer.checks["figure"]
    for way in _WENT:
        if way in stated and way != expected:
            return f'wrong direction: says "{wanted}" {_WENT[way]}, but it {_WENT[expected]}'
    return None if expected in stated else f'no direction: should say "{wanted}" {_WENT[expected]}'


def no_invented_figures(answer: Answer, _: bool) -> str | None:
    from cilab.checks.invented import first_invented

    if invented := first_invented(answer.reading(), answer.source):
        return f'invented figure: "{_spelling(answer.prose, invented)}" is not in the input'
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
    if not answer.text[:1].isalnum() and _BLANK.fullmatch(answer.text):
        return {NON_EMPTY: "the output is empty"}
    failures, checks = {}, answer.checks
    if prompt and (echo := echoed_words(answer.reading().tokens, prompt, answer.may_repeat)):
        failures[NO_ECHO] = f'echoes the prompt: "{echo}"'
    for key in checks:
        if key in RULES and (reason := RULES[key].check(answer, checks[key])):
            failures[key] = reason
    if len(failures) > 1:
        return {key: failures[key] for key in (NO_ECHO, *RULES) if key in failures}
    return failures


def label_given(output: str, labels: Collection[str]) -> str | None:
    """Which of the folded labels the output is, with or without its markup."""
    label = folded(output)
    if label not in labels:
        label = folded(plain(output))
    return label if label in labels else None


def occurrences(reading: Reading, wanted: str) -> list[Figure]:
    """Each place where the text states the wanted figure."""
    target = parse_figure(wanted)
    found = _stating(target, reading.figures, reading)
    if not found and target.unit == PERCENT:
        from cilab.checks.proportions import proportions

        found = _stating(target, proportions(reading), reading)
    elif not found and target.unit == "metres":
        lengths = (as_metres(reading, one) for one in reading.figures)
        found = _stating(target, [one for one in lengths if one], reading)
    return found


def _stating(target: Figure, figures: list[Figure], reading: Reading) -> list[Figure]:
    found, mentions = [], 0
    for stated in figures:
        if target.matches(stated) and mentions < MENTIONS_READ:
            mentions += 1
            if (target.sign < 0) == (stated.sign < 0) or _sign_is_implied(stated, reading):
                found.append(stated)
    return found


def _sign_is_implied(stated: Figure, reading: Reading) -> bool:
    """A change of -3% is also "fell 3%", but a level of -3% is not "fell to 3%"."""
    if states_a_level(reading, stated):
        return False
    return stated.sign < 0 or direction_of(reading, stated) == DOWN


def span_of(text: str, figure: Figure) -> tuple[int, int]:
    places = spans(text)
    return places[figure.start][0], places[figure.end - 1][1]


def _spelling(text: str, figure: Figure) -> str:
    start, end = span_of(text, figure)
    return one_line(text[start:end], 40)


def _phrases_in(answer: Answer, phrases: list[str]) -> list[str]:
    """Those that the answer holds. The markup is searched too, so that a case can ban it."""
    texts = {folded(answer.prose), folded(answer.text)}
    return [phrase for phrase in phrases if any(holds(text, phrase) for text in texts)]


def _listed(phrases: list[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in phrases[:5]) + (", …" if phrases[5:] else "")
