"""Makes bad answers and good rewordings out of one good answer."""

import re
from itertools import count

import msgspec

from cilab.checks import movement, units
from cilab.checks.direction import direction_of
from cilab.checks.figures import Figure, read
from cilab.checks.movement import DOWN, FLAT, UP
from cilab.checks.rules import occurrences, span_of
from cilab.checks.tokens import spans, split_sentences
from cilab.experiments.cases import Case
from cilab.models.stand_in.article import CAUSE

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
    """`unseen` invents a figure that the audit never shows, so no check can be fitted to it."""
    text = example_of(case)
    if not text:
        return []
    stem = text.rstrip(".!? ")
    good = {EXAMPLE: text}
    bad = {}
    if figure := _key_figure(case, text):
        start, end = span_of(text, figure)
        head, tail = text[:start], text[end:]
        bad["figure dropped"] = re.sub(r" (?:by|to|at|of)$", "", head.rstrip()) + tail
        bad["figure changed"] = head + _spelled(figure.value + 3 * figure.scale, figure) + tail
        bad["figure rescaled"] = head + _spelled((figure.value or 1) * 10, figure) + tail
        good["figure respelled"] = (
            head
            + _spelled(figure.value, figure, "%" in text[start:end] or text[start] in "$€£")
            + tail
        )
        bad["direction reversed"], good["another verb"] = _with_other_verbs(text, figure)
    if figure or len(stem.split()) > 3:
        known = {given.value for given in read(case.input).figures}
        unheard_of = next(number for number in count(63 if unseen else 47) if number not in known)
        bad[INVENTED] = (
            f"{stem} in {unheard_of} towns." if unseen else f"{stem} across {unheard_of} sites."
        )
    if cause := CAUSE.search(text, span_of(text, figure)[1] if figure else 1):
        news = text[: cause.start()].rstrip(",; ")
        bad[CAUSE_DROPPED] = f"{news}{text[cause.end() :]}"
        if cause.end() >= len(stem) and len(split_sentences(text)) == 1:
            good["cause first"] = f"{cause[0][0].upper()}{cause[0][1:]}: {news}."
    if prompt.strip():
        bad["prompt echoed"] = f"{' '.join(prompt.split()[:12])} {text}"
    bad["padded"] = text + _PADDING
    bad[CUT_OFF] = f"{stem}, and the"
    return [
        AuditAnswer(kind, answer, is_good)
        for is_good, answers in ((True, good), (False, bad))
        for kind, answer in answers.items()
        if answer and (answer != text or kind == EXAMPLE)
    ]


def _key_figure(case: Case, text: str) -> Figure | None:
    if "figure" in case.checks:
        return next(iter(occurrences(text, case.checks["figure"])), None)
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
        helped = nearest and tokens[nearest - 1] in movement.STAYING | movement.STATING_VERBS
        head, tail = text[: places[nearest - bool(helped)][0]], text[places[figure.start][0] :]
        return f"{head}rose to {tail}", f"{head}stayed flat at {tail}"
    other = movement.OPPOSITE[way]
    if word in _PAST_VERBS[way] or word.endswith("ed"):
        synonym = next(verb for verb in _PAST_VERBS[way] if verb != word)
        return text[:start] + _PAST_VERBS[other][0] + text[end:], text[:start] + synonym + text[
            end:
        ]
    forms = {UP: ("up", "higher", "increase"), DOWN: ("down", "lower", "decrease")}
    form = 0 if word == way else 1 if word.endswith("er") else 2
    return text[:start] + forms[other][form] + text[end:], ""
