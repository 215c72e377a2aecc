"""Finds the changes that one sentence reports: a figure, and the word that moves it."""

import re
from collections.abc import Iterator

import msgspec

from cilab.checks import movement
from cilab.checks.clauses import move_at
from cilab.checks.direction import direction_of
from cilab.checks.figures import Figure, Reading, read
from cilab.checks.movement import word_set
from cilab.checks.proportions import proportions
from cilab.checks.tokens import spans, token_at
from cilab.checks.units import MONTHS
from cilab.models.stand_in.clauses import TIMES, has_verb
from cilab.models.stand_in.patterns import any_of, either, pattern

REACH = 150  # characters before a figure in which its hedge and link are sought

_HEDGE = any_of(
    "about, around, roughly, approximately, nearly, almost, some, just, only, over, under, "
    "more than, less than, fewer than, at least, as much as, close to, a further, another, "
    "a record, a massive, a modest, a mere, a preliminary, below, above, an average, between"
)
_DESCRIBED = r"\ban? (?:\w+(?:ed|al|ly|ing),? ){0,2}\w+(?:ed|al|ing)"  # "a seasonally adjusted"
_RECORD = r"(?:an?|its|their) (?:[\w-]+ ){0,3}(?:high|low|peak|total|average|record|rate) of"
_LEAD_IN = pattern(
    rf"(?:\b(?P<link>by|to|at|of|from) )?(?P<hedge>(?:(?:{_HEDGE}|{_DESCRIBED}|{_RECORD}|(?<=by )up to) )*)$"
)
_IN_A_WORD = either(
    r"\d-(?!per|point|fold)[a-z]",  # "32-year-old"
    r"-(?:year|month|week|day|hour|star|bed)",  # "five-year"
    r"[A-Za-z]-\d",  # "Covid-19"
    r"\d[ap]m$",
)
_NOT_A_UNIT = TIMES | word_set(
    "in on at to from by for with over under during since after before as and or but while because "
    "due thanks owing despite amid following compared against versus than across among between so "
    "the a an that which when where per of this its their nationwide worldwide overall according "
    "up down higher lower next is was are were has have had will mainly mostly largely partly "
    "through within without until though although whereas driven helped said says again"
)
_RATE = pattern(r" (?:a|an|per) (?!year (?:ago|earlier|before))[a-z]+\b(?! ago| earlier)")
_SHARE = pattern(r" of (?:the |its |their |all )?[\w-]+")

# "Raised £300" and "lost 3 games" count something that was got or lost. They report no change.
_TAKES_AN_OBJECT = pattern(
    any_of("rais*, add*, lose, loses, losing, lost, recover*, lift*, collect*, extra, additional")
)
_A_REAL_FALL = pattern(any_of("fell, fall*, plung*, plummet*, climb*, jump*, div*, drop*, slid*"))
_DISTANCE = pattern(
    r"\d ?(?:m|ft)\b(?! [a-z]+s\b)", any_of("met*, feet, foot, floors, storeys, miles")
)
_A_MEASURE = pattern(
    any_of(
        "level*, height*, depth*, distance*, length*, river*, lake*, water*, reservoir*, average"
    )
)
_STATES = movement.STATING_VERBS | word_set("hit stands reaches totalling reaching")
_AGAINST_BEFORE = pattern(
    any_of(
        "up, down, compared, against, versus, unchanged, flat, same, from, an increase, "
        "a rise, a fall, a drop"
    )
)
_STAYS = movement.STAYING | movement.STAYING_AT
_CLAUSE_EDGES = movement.CONTRASTS | {"after", "because"}

Span = tuple[int, int]


class Change(msgspec.Struct, frozen=True):
    """Positions are in the sentence. The amount is the figure with its hedge and its unit."""

    direction: str
    figure: Span
    amount: Span
    link: str  # the "by", "to" or "at" before the amount, if there is one
    word: Span | None  # the word that gives the direction; numbers alone can give it too
    is_level: bool  # "rose to 340", as against "rose by 340"


def changes_in(sentence: str) -> Iterator[Change]:
    """Each figure in the sentence that has a direction, in order."""
    reading, places = read(sentence), spans(sentence)
    figures = [*proportions(reading), *reading.figures]
    for figure in sorted(figures, key=lambda one: one.start):
        start, end = _whole_words(sentence, places[figure.start][0], places[figure.end - 1][1])
        if _is_incidental(reading, figure, sentence[start:end]):
            continue
        if change := _change(sentence, reading, places, figure, (start, end)):
            yield change


def _change(
    sentence: str, reading: Reading, places: list[Span], figure: Figure, span: Span
) -> Change | None:
    lead_in = _LEAD_IN.search(sentence, max(span[0] - REACH, 0), span[0])
    assert lead_in  # it can match nothing at all
    link = (lead_in["link"] or "").lower()
    direction = direction_of(reading, figure)
    if link == "from" or not direction:
        return None
    tokens = reading.tokens
    last = sum(start < lead_in.start() for start, _ in places[: figure.start]) - 1
    is_multiple = tokens[figure.start] in movement.MOVES  # "doubled"
    word = figure.start if is_multiple else _word_after(reading, figure)
    is_level = False
    if word is None:
        word = _word_before(tokens, last, link, direction)
        is_crossed = lead_in["hedge"].startswith(("above", "below"))
        is_level = link in ("to", "at") or is_crossed or direction == movement.FLAT
        if word is not None and _is_no_change(sentence, tokens[word], link, span):
            return None
    if word is None and re.search(r"\b(?:high|low) of", lead_in["hedge"]):
        is_level = True  # "hit a record high of 340"
    elif word is None:
        if not _is_compared(sentence[span[1] :], link or token_at(tokens, last)):
            return None
        later = range(figure.end, len(tokens))
        word = next((at for at in later if movement.MOVES.get(tokens[at]) == direction), None)
        is_level = True
    is_followed = word is not None and word >= figure.start and not is_level
    amount = (lead_in.start("hedge"), span[1] if is_followed else _end_of_unit(sentence, span))
    return Change(direction, span, amount, link, None if word is None else places[word], is_level)


def _is_compared(rest: str, word_before: str) -> bool:
    """Whether a level is set beside an earlier one: "was 340, up from 300"."""
    against = _AGAINST_BEFORE.search(rest, 0, REACH // 2)
    if not against:
        return False
    if word_before in ("at", "of"):  # but not in "a class of 30 fell from grace"
        return not has_verb(rest[: against.start()])
    return word_before in _STATES or bool(re.search(", (?:up|down) from", rest))


def _whole_words(sentence: str, start: int, end: int) -> Span:
    """Takes in whatever is joined to a figure, as in "US$5", "2.1C" and "8-10%"."""
    start = max(sentence.rfind(mark, 0, start) for mark in " (—") + 1
    joined = re.compile(r"(?:[^\s,;:()—]|,(?=\d))*").match(sentence, end)
    return start, joined.end() if joined else end


def _is_incidental(reading: Reading, figure: Figure, text: str) -> bool:
    """Dates, ages, times of day and numbers in names."""
    neighbours = reading.tokens[max(figure.start - 1, 0) : figure.end + 1]
    is_a_day = text.isdigit() and figure.value <= 31 and not MONTHS.isdisjoint(neighbours)
    is_a_year = bool(re.fullmatch(r"(?:19|20)\d\d(?:s|[-/–]\d+)?", text))
    is_in_a_word = bool(re.search(_IN_A_WORD, text))
    return is_a_day or is_a_year or is_in_a_word or (text.lower() == "one" and not figure.unit)


def _word_after(reading: Reading, figure: Figure) -> int | None:
    """As in "12% higher" and "a 12% annual rise"."""
    tokens = reading.tokens
    has_article = not {"a", "an", "the"}.isdisjoint(tokens[max(figure.start - 2, 0) : figure.start])
    reach = 4 if has_article and figure.unit else 1
    for at in range(figure.end, min(figure.end + reach, len(tokens))):
        if tokens[at] in movement.NOUNS_AND_COMPARATIVES:
            is_of_a_level = tokens[at] in ("up", "down") and "from" in tokens[at : at + 2]
            is_a_deficit = tokens[at] == "loss" and figure.unit != "%"
            return None if is_of_a_level or is_a_deficit else at
        if not tokens[at].isalpha() or tokens[at] in movement.LINKS:
            break
    return None


def _word_before(tokens: list[str], last: int, link: str, direction: str) -> int | None:
    """As in "rose 12%"; or, after a link, "cut its fares by 12%". `last` is before the link."""
    for at in range(last, -1, -1):
        token = tokens[at]
        stays = direction == movement.FLAT and token in _STAYS
        if stays or move_at(tokens, at) == direction or token in movement.JUDGEMENTS:
            return at
        may_look_further = link in ("by", "to") or (link == "at" and direction == movement.FLAT)
        if link == "of" and tokens[at - 1] in ("in", "of"):
            may_look_further = True
        if not (may_look_further or token.endswith("ly")) or token in _CLAUSE_EDGES:
            break
    return None


def _is_no_change(sentence: str, verb: str, link: str, figure: Span) -> bool:
    """Whether a verb of movement has another sense here: "raised £300", "he fell 20 metres"."""
    amount = sentence[figure[0] : _end_of_unit(sentence, figure)]
    if not link and _TAKES_AN_OBJECT.fullmatch(verb):
        return not re.search(r"%|per ?cent|pct|points?|jobs", amount)
    if not link and _A_REAL_FALL.fullmatch(verb) and _DISTANCE.search(amount):
        return not (_A_MEASURE.search(sentence, 0, figure[0]) or re.search("[$£€]", amount))
    return False


def _end_of_unit(sentence: str, figure: Span) -> int:
    """Where the words that say what was counted end: "410 mm", "£9 a week", "4% of pupils"."""
    end = figure[1]
    if not re.search(r"(?:%|cent|pct|half|ths?|thirds?|quarters?)$", sentence[figure[0] : end]):
        for word in sentence[end:].split(" ")[1:4]:
            bare = word.rstrip(",;:")
            is_a_unit = re.fullmatch(r"[^\W\d][\w/°'’-]*|°\w", bare) and not bare.endswith(
                ("ly", "ing")
            )
            if sentence[end : end + 1] != " " or not is_a_unit or bare.lower() in _NOT_A_UNIT:
                break
            end += 1 + len(bare)
    more = _RATE.match(sentence, end) or _SHARE.match(sentence, end)
    return more.end() if more else end
