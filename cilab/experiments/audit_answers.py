"""Makes bad answers and good rewordings out of one good answer."""

import re
from itertools import count

import msgspec

from cilab.checks import movement, units
from cilab.checks.direction import direction_of
from cilab.checks.echo import instructions
from cilab.checks.figures import Figure, read
from cilab.checks.invented import first_invented
from cilab.checks.markup import plain
from cilab.checks.movement import DOWN, FLAT, UP
from cilab.checks.rules import occurrences, span_of
from cilab.checks.tokens import spans, split_sentences
from cilab.experiments.cases import Case
from cilab.models.stand_in.causes import CAUSE

EXAMPLE = "the example itself"
INVENTED, CAUSE_DROPPED, CUT_OFF = "figure invented", "cause dropped", "cut off"

# What would catch each kind of bad answer.
REMEDIES = {
    "figure dropped": '"figure"',
    "figure changed": '"figure"',
    "figure rescaled": '"figure"',
    "direction reversed": '"direction"',
    INVENTED: '"no_invented_figures"',
    CAUSE_DROPPED: '"mentions", with a word of the cause',
    "prompt echoed": "a PROMPT in the target's module",
    "padded": '"max_words" or "sentences"',
    CUT_OFF: '"matches", or a check of your own',
}

_PADDING = (
    " There is a great deal more that could be said about this, and no doubt it will be said in"
    " due course by those who follow such matters closely, whatever their point of view may be,"
    " and however the wider story happens to turn out in the end."
)
_PAST_VERBS = {
    UP: "rose increased climbed grew jumped surged soared".split(),
    DOWN: "fell decreased dropped declined slipped shrank plunged".split(),
}
_COMPARATIVES = {UP: "higher", DOWN: "lower"}
_NOUNS = {UP: "increase", DOWN: "decrease"}
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


class AuditAnswer(msgspec.Struct):
    kind: str
    text: str
    good: bool


def example_of(case: Case) -> str:
    return str(
        case.example or case.checks.get("equals") or case.checks.get("expected_category") or ""
    )


def answers_for(case: Case, prompt: str, *, unseen: bool = False) -> list[AuditAnswer]:
    """The case's example, its good rewordings, and the bad answers that can be made from it.

    `unseen` invents a figure that the audit never shows, so no check can be fitted to it.
    """
    example = example_of(case)
    if not example:
        return []
    text = plain(example) or example
    stem = text.rstrip(".!? ")
    figure = _key_figure(case, text)
    good = {EXAMPLE: example}
    bad: dict[str, str] = {}
    if figure:
        bad |= _with_wrong_figures(text, figure)
        good["figure respelled"] = _respelled(text, figure)
        bad["direction reversed"], good["another verb"] = _with_other_verbs(text, figure)
    if figure or len(stem.split()) > 3:
        bad[INVENTED] = f"{stem} {_invention(case.input, unseen)}."
    if cause := CAUSE.search(text, span_of(text, figure)[1] if figure else 1):
        news = text[: cause.start()].rstrip(",; ")
        bad[CAUSE_DROPPED] = f"{news}{text[cause.end() :]}"
        if cause.end() >= len(stem) and len(split_sentences(text)) == 1:
            good["cause first"] = f"{cause[0][0].upper()}{cause[0][1:]}: {news}."
    if prompt.strip():
        bad["prompt echoed"] = f"{_opening_of(prompt)} {text}"
    bad["padded"] = text + _PADDING
    bad[CUT_OFF] = f"{stem}, and the"
    return [
        AuditAnswer(kind, answer, is_good)
        for is_good, answers in ((True, good), (False, bad))
        for kind, answer in answers.items()
        if answer and (answer != text or kind == EXAMPLE)
    ]


def _with_wrong_figures(text: str, figure: Figure) -> dict[str, str]:
    start, end = span_of(text, figure)
    head, tail = text[:start], text[end:]
    return {
        "figure dropped": re.sub(r" (?:by|to|at|of)$", "", head.rstrip()) + tail,
        "figure changed": head + _spelled(figure.value + 3 * figure.scale, figure) + tail,
        "figure rescaled": head + _spelled((figure.value or 1) * 10, figure) + tail,
    }


def _respelled(text: str, figure: Figure) -> str:
    """The text with its figure's symbol put in words, or its words as a symbol."""
    start, end = span_of(text, figure)
    has_a_symbol = "%" in text[start:end] or text[start] in "$€£"
    return text[:start] + _spelled(figure.value, figure, in_words=has_a_symbol) + text[end:]


def _invention(source: str, unseen: bool) -> str:
    """A phrase with a figure that nothing in the source supports."""
    phrase, first = ("in {} towns", 63) if unseen else ("across {} sites", 47)
    phrases = (phrase.format(number) for number in count(first))
    return next(one for one in phrases if first_invented(read(one), source))


def _opening_of(prompt: str) -> str:
    """The first words of the prompt's instructions. To repeat one of its examples is no echo."""
    sentences = (sentence for passage in instructions(prompt) for sentence in passage)
    return " ".join(" ".join(sentences).split()[:12])


def _key_figure(case: Case, text: str) -> Figure | None:
    if "figure" in case.checks:
        return next(iter(occurrences(read(text), case.checks["figure"])), None)
    return next((figure for figure in read(text).figures if not figure.is_year), None)


def _spelled(value: float, like: Figure, in_words: bool = False) -> str:
    scale = {10**3: " thousand", 10**6: " million", 10**9: " billion", 10**12: " trillion"}
    number = f"{value / like.scale:,.6f}".rstrip("0").rstrip(".") + scale.get(like.scale, "")
    number = f"-{number}" if like.sign < 0 else number
    if like.unit == units.PERCENT:
        return f"{number} percent" if in_words else f"{number}%"
    if like.unit in _SYMBOLS and not in_words:
        return _SYMBOLS[like.unit] + number
    return f"{number} {like.unit}".strip()


def _with_other_verbs(text: str, figure: Figure) -> tuple[str, str]:
    """The text with the figure's direction reversed, and with it said another way."""
    reading, places = read(text), spans(text)
    way = direction_of(reading, figure)
    tokens = reading.tokens
    candidates = [
        index
        for index, token in enumerate(tokens)
        if movement.MOVES.get(token) == way or (way == FLAT and token in movement.STAYING)
    ]
    if way is None or not candidates:
        return "", ""
    nearest = min(candidates, key=lambda index: abs(index - figure.start))
    word, (start, end) = tokens[nearest], places[nearest]
    if way == FLAT:
        if nearest > figure.start:
            return f"{text[:start]}up{text[end:]}", ""
        if nearest and tokens[nearest - 1] in movement.STAYING | movement.STATING_VERBS:
            nearest -= 1  # "remained unchanged" is replaced whole
        head, tail = text[: places[nearest][0]], text[places[figure.start][0] :]
        return f"{head}rose to {tail}", f"{head}stayed flat at {tail}"
    head, tail = text[:start], text[end:]
    other = movement.OPPOSITE[way]
    if word in _PAST_VERBS[way] or word.endswith("ed"):
        synonym = next(verb for verb in _PAST_VERBS[way] if verb != word)
        return head + _PAST_VERBS[other][0] + tail, head + synonym + tail
    if word == way:
        return head + other + tail, ""
    opposites = _COMPARATIVES if word.endswith("er") else _NOUNS
    return head + opposites[other] + tail, ""
