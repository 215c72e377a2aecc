"""What the stand-in understands of an article: what moved, how far, which way and why."""

import re
from functools import lru_cache

import msgspec

from cilab.checks import movement, units
from cilab.checks.direction import direction_of
from cilab.checks.figures import Figure, Reading, read
from cilab.checks.tokens import spans, split_sentences

SUBJECT_WORDS, CAUSE_WORDS = 7, 9
SENTENCES_READ, SENTENCE_CHARACTERS = 200, 1000

CAUSE = re.compile(
    r"\b(?:(?:mostly|mainly|largely|partly) )?"
    r"(?:(?P<before_noun>because of|due to|thanks to|owing to|driven by|helped by|caused by"
    r"|down to(?! \W?\d)|amid|following|blamed|credited|(?<=ly )on)|because|after|despite|as(?! of| well| at))"
    r" (?P<cause>[^\W\d](?:[^.,;:!?()]|[.,](?=\d))+)",
    re.IGNORECASE,
)
_AUXILIARIES = frozenset("has have had was were is are went will been also".split())


class Story(msgspec.Struct, frozen=True):
    subject: str
    figure: str
    direction: str
    is_level: bool  # "rose to 340", as against "rose by 340"
    cause_link: str  # empty when the cause is a noun phrase, which any link can lead into
    cause: str


@lru_cache(maxsize=256)
def read_story(article: str) -> Story | None:
    """The first figure with a direction is the key one. None if the article has none."""
    article = re.sub(r"\A([^\n.]{1,80})\n(?=[A-Z])", r"\1\n\n", article)  # a headline
    sentences = [
        " ".join(sentence[:SENTENCE_CHARACTERS].split()) for sentence in split_sentences(article)
    ]
    for number, sentence in enumerate(sentences[:SENTENCES_READ]):
        reading = read(sentence)
        for figure in reading.figures:
            way = None if _is_incidental(reading, figure) else direction_of(reading, figure)
            if way:
                places = spans(sentence)
                start, end = places[figure.start][0], places[figure.end - 1][1]
                link, cause = _cause(
                    [sentence[end:], *sentences[number + 1 : number + 4], sentence]
                )
                subject = _subject(sentence, reading, figure, places)
                return Story(
                    subject, sentence[start:end], way, _is_level(reading, figure), link, cause
                )
    return None


def _is_incidental(reading: Reading, figure: Figure) -> bool:
    """Dates, small spelled-out counts and the old value in "from 8 to 10"."""
    first = reading.tokens[figure.start]
    before = reading.tokens[figure.start - 1] if figure.start else ""
    periods = ("days", "weeks", "months", "years")
    return (
        figure.is_year
        or before == "from"
        or first in units.MULTIPLES
        or (first in units.NUMBER_WORDS and not figure.unit and figure.value <= 10)
        or (figure.unit in periods and before in ("in", "for", "last", "past", "first", "over"))
    )


def _is_level(reading: Reading, figure: Figure) -> bool:
    before = [t for t in reading.tokens[: figure.start] if t not in movement.HEDGES][-2:]
    if "by" in before or not movement.NOUNS_AND_COMPARATIVES.keys().isdisjoint(
        reading.tokens[figure.end : figure.end + 2]
    ):
        return False
    return "to" in before or "at" in before or movement.MOVES.keys().isdisjoint(before)


def _subject(sentence: str, reading: Reading, figure: Figure, places: list[tuple[int, int]]) -> str:
    tokens = reading.tokens
    # "a 12% rise in sales" and "a rise of 12% in sales" name their subject last.
    named_after = re.match(r"(?: [a-z]+)? in ([^.,;]+)", sentence[places[figure.end - 1][1] :])
    if named_after and {"a", "an"} & set(tokens[max(figure.start - 3, 0) : figure.start]):
        words = re.split(r" (?:last|this|in|for|after|as|because|due|thanks|to) ", named_after[1])[
            0
        ]
    else:
        verbs = movement.MOVES.keys() | movement.STAYING | _AUXILIARIES
        stop = next(
            (
                i
                for i in range(1, figure.start)
                if tokens[i] in verbs and not _inside_name(sentence, places, i)
            ),
            figure.start,
        )
        words = re.split(
            r", |: | (?:said|says|reported)(?: that)? ", sentence[: places[stop][0]].rstrip(", ")
        )[-1]
        if stop + 1 < figure.start and tokens[stop + 1] in (
            "its",
            "their",
            "the",
        ):  # "cut its fares"
            moved = re.split(
                r" (?:by|to|at|from) ", sentence[places[stop + 2][0] : places[figure.start][0]]
            )[0]
            words = f"{moved} at {words}"
    subject = " ".join(words.split()[:SUBJECT_WORDS]) or "the figure"
    return subject[0].upper() + subject[1:]


def _inside_name(sentence: str, places: list[tuple[int, int]], index: int) -> bool:
    start, end = places[index]
    return sentence[start].isupper() or "-" in (sentence[start - 1], sentence[end : end + 1])


def _cause(passages: list[str]) -> tuple[str, str]:
    for passage in passages:
        if found := CAUSE.search(passage):
            link = "" if found["before_noun"] else passage[found.start() : found.start("cause")]
            return link.strip().lower(), " ".join(found["cause"].split()[:CAUSE_WORDS])
    return "", ""
