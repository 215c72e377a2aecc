"""Works out which way one figure moved.

A direction belongs to a figure, not to a sentence, so the evidence is tried from the nearest
outwards.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from cilab.checks import movement as words
from cilab.checks import units
from cilab.checks.clauses import (
    DENIED,
    REACH,
    TELLING,
    as_measured,
    describes_the_subject,
    ends_clause,
    gives_a_cause,
    is_an_idiom,
    is_background,
    is_conceded,
    is_negated,
    move_at,
    starts_a_consequence,
    word_before,
)
from cilab.checks.figures import Figure, Reading
from cilab.checks.movement import DOWN, FLAT, MOVES, UP
from cilab.checks.tokens import ends_sentence, token_at

_CLAUSE_WORDS = words.CONTRASTS | words.CAUSE_MARKERS | words.COMPARISONS | words.LINKS
_PHRASE_ENDS = _CLAUSE_WORDS | words.STATING_VERBS | {"and", "or", "in", "for", "which", "a", "an"}
_POINTING_BACK = words.word_set("this that it they these the that's it's they're that’s it’s")


def direction_of(reading: Reading, figure: Figure) -> str | None:
    """UP, DOWN, FLAT, or None when the text does not say."""
    found = stated_direction(reading, figure)
    return None if found == DENIED else found


def stated_direction(reading: Reading, figure: Figure) -> str | None:
    """The same, but DENIED when the text only rules a direction out."""
    for evidence in _EVIDENCE:
        if found := evidence(reading, figure):
            return found
    return None


def _just_before(reading: Reading, figure: Figure) -> str | None:
    """As in "rose 12%", "fell by about 12%" and "an increase of 12%"."""
    tokens = reading.tokens
    index, link = word_before(tokens, figure)
    if link == "at" and token_at(tokens, index).startswith(("remain", "stay", "held", "hold")):
        return _staying(reading, figure)
    if index < 0 or tokens[index] not in TELLING:
        return None
    if tokens[index] in words.JUDGEMENTS and link in ("to", "from"):
        return _old_against_new(reading, figure) or move_at(tokens, index)
    # "Lost £5m to scams, up from £4m" counts a loss that grew.
    is_a_sum_lost = tokens[index] == "lost" and not link and figure.unit != units.PERCENT
    if (link == "at" and move_at(tokens, index) != FLAT) or is_a_sum_lost:
        if _later_in_clause(reading, figure):
            return None
    return move_at(tokens, _verb_over(tokens, index) if link == "to" else index)


def _sign(reading: Reading, figure: Figure) -> str | None:
    """As in "+12%" and "doubled". In "rose to -2%" the sign is the level's, not the change's."""
    if reading.tokens[figure.start] in units.MULTIPLES:
        return move_at(reading.tokens, figure.start)
    if not figure.sign or figure.unit not in (units.PERCENT, units.PERCENTAGE_POINTS):
        return None
    if word_before(reading.tokens, figure)[1] in ("to", "from"):
        return None
    return UP if figure.sign > 0 else DOWN


def _just_after(reading: Reading, figure: Figure) -> str | None:
    """As in "12% higher" and "a 12% year-on-year profit drop"."""
    tokens = reading.tokens
    for index in range(figure.end, min(figure.end + 6, len(tokens))):
        token, adjacent = tokens[index], index == figure.end
        if token in words.NOUNS_AND_COMPARATIVES:
            if is_an_idiom(tokens, index) or (token == "loss" and figure.unit != units.PERCENT):
                return None
            if adjacent or token not in words.ONLY_AFTER_A_FIGURE:
                denied = is_negated(tokens, word_before(tokens, figure)[0] + 1)
                way = words.NOUNS_AND_COMPARATIVES[token]
                return DENIED if denied else as_measured(tokens, index, way)
        elif token == "on" and tokens[index - 1] == token_at(tokens, index + 1):
            continue  # year on year
        elif token in _PHRASE_ENDS or not token.isalpha() or token.endswith("ing"):
            if token != "operating":
                return None
    return None


def _governing_verb(reading: Reading, figure: Figure) -> str | None:
    """As in "cut its workforce by 12%" and "rose 12% in the spring to $5m"."""
    tokens = reading.tokens
    link = word_before(tokens, figure)[1]
    index = _earlier_move(tokens, figure) if link in ("by", "to", "from") else None
    if index is None or not words.STATING_VERBS.isdisjoint(tokens[index + 1 : figure.start]):
        return None
    if tokens[index] in words.JUDGEMENTS:
        return _old_against_new(reading, figure) or move_at(tokens, index)
    return move_at(tokens, _verb_over(tokens, index))


def _verb_over(tokens: list[str], index: int) -> int:
    """In "lowered its growth forecast to 3%", the growth is only what was lowered."""
    if tokens[index] in words.NOUNS_AND_COMPARATIVES and tokens[index] not in ("up", "down"):
        for at in range(index - 1, max(index - 5, -1), -1):
            if tokens[at] in MOVES and tokens[at].endswith(("ed", "cut", "cuts")):
                return at
            if tokens[at] == "and" or tokens[at] in _CLAUSE_WORDS or not tokens[at].isalnum():
                break
    return index


def _later_in_clause(reading: Reading, figure: Figure) -> str | None:
    """As in "$5m, up 12%" and "the $5m budget is unchanged"."""
    tokens = reading.tokens
    for index in range(figure.end, min(figure.end + REACH, len(tokens))):
        token = tokens[index]
        if starts_a_consequence(tokens, index) or token in ("highest", "lowest", "fewest"):
            return None
        if token in TELLING:
            opens_phrase = tokens[index - 1] in (",", "(", "—") and not token.endswith("ing")
            found = move_at(tokens, index)
            if found and not _only_explains(tokens, index, figure):
                # "Sales fell, reaching $5m and lifting hopes" is about the fall.
                is_settled = _earlier_move(tokens, figure) is not None or _staying(reading, figure)
                return found if opens_phrase or not is_settled else None
        elif token == "with" and _brings_in_another_subject(tokens, index):
            return None
        elif token in words.COMPARISONS and _old_against_new(reading, figure):
            return None
        elif token == "and":
            if not (_same_subject(tokens, index) or _joins_nouns(tokens, index, figure)):
                return None
        elif ends_clause(tokens, index) or token in ("as", "because", "after", "despite"):
            return None
    return None


def _only_explains(tokens: list[str], index: int, figure: Figure) -> bool:
    """Whether a later word is part of a cause: "3m players, following a free expansion"."""
    if gives_a_cause(tokens, index):
        return True
    if tokens[index - 1] == "%":  # "640 remain, following a 30% decline"
        return False
    return is_background(tokens, index) and not is_background(tokens, figure.start)


def _brings_in_another_subject(tokens: list[str], index: int) -> bool:
    """Tells ", with shop sales up 4%" from ", with growth of 4%"."""
    following = token_at(tokens, index + 1)
    is_a_change = following in MOVES or following in ("a", "an") or following.isdecimal()
    return tokens[index - 1] == "," and not is_a_change


def _joins_nouns(tokens: list[str], index: int, figure: Figure) -> bool:
    """Whether the "and" at `index` is that of "1,850 dogs and cats"."""
    are_plurals = tokens[index - 1].endswith("s") and token_at(tokens, index + 1).endswith("s")
    has_its_own_verb = token_at(tokens, index + 2) in MOVES
    return index == figure.end + 1 and are_plurals and not has_its_own_verb


def _old_against_new(reading: Reading, figure: Figure) -> str | None:
    """As in "$5m, compared with $4m" and "from 36 to 85", where only the numbers tell."""
    tokens = reading.tokens
    for first, second in neighbours(reading, figure):
        if any(ends_clause(tokens, index) for index in range(first.end, second.start)):
            continue
        between = tokens[first.end : second.start]
        if not words.AIMS.isdisjoint(between[-4:] + tokens[second.end : second.end + 1]):
            continue  # "against a target of 95%" is no earlier value
        if not words.COMPARISONS.isdisjoint(between[-6:]):
            return compare(old=second, new=first)
        if "→" in between or ("to" in between and word_before(tokens, first)[1] == "from"):
            return compare(old=first, new=second)
    return None


def neighbours(reading: Reading, figure: Figure) -> Iterator[tuple[Figure, Figure]]:
    """The figure paired with each like one near it, in the order of the text."""
    figures = reading.figures
    position = bisect_left(figures, figure.start, key=lambda other: other.start)
    later, earlier = figures[position + 1 : position + 5], figures[max(position - 4, 0) : position]
    for other in later + earlier[::-1]:
        first, second = (figure, other) if other.start > figure.start else (other, figure)
        if other.unit == figure.unit and not other.is_year and second.start - first.end <= REACH:
            yield first, second


def _earlier_in_clause(reading: Reading, figure: Figure) -> str | None:
    """As in "sales grew strongly, reaching $5m" and "growth was 12%"."""
    index = _earlier_move(reading.tokens, figure)
    return None if index is None else move_at(reading.tokens, index)


def _staying(reading: Reading, figure: Figure) -> str | None:
    """As in "held the rate at 4%", "is still 4%" and "kept its 420 members"."""
    tokens = reading.tokens
    nearest, link = word_before(tokens, figure)
    for index in range(nearest, max(nearest - (9 if link == "at" else 3), -1), -1):
        token = tokens[index]
        if token in words.STAYING or (token in words.STAYING_AT and link == "at"):
            between = tokens[index + 1 : nearest + 1]
            if link == "at" or _keeps_its_object(token, between):
                return DENIED if is_negated(tokens, index) else FLAT
        elif token == "," or ends_clause(tokens, index) or move_at(tokens, index) in (UP, DOWN):
            break
    after = tokens[figure.end : figure.end + 3]
    stays_put = "at" in after and not words.STAYING.isdisjoint(after)
    return FLAT if stays_put or "matching" in after else None


def _keeps_its_object(verb: str, between: list[str]) -> bool:
    """Tells "held its 42p dividend" and "still has 420" from "holds 40% of the market"."""
    if verb.startswith(("remain", "stay", "still", "retain", "maintain", "hover")):
        return set(between) <= words.STATING_VERBS | {"its", "their", "all"}
    return between[-1:] in (["its"], ["their"], ["all"])


def _next_door(reading: Reading, figure: Figure) -> str | None:
    """As in "Sales were $5m. That is a rise on last year." and "Sales fell. They were $5m."."""
    tokens = reading.tokens
    ahead = range(figure.end, min(figure.end + REACH, len(tokens) - 1))
    behind = range(figure.start - 1, max(figure.start - REACH, 0), -1)
    for indices, step in ((ahead, 1), (behind, -1)):
        stop = next((i for i in indices if ends_sentence(tokens, i) or tokens[i] == ";"), None)
        if stop is None or tokens[stop + 1] not in _POINTING_BACK:
            continue
        names_it = {"figure", "total", "change"}.intersection(tokens[stop : stop + 4])
        if tokens[stop + 1] == "the" and not names_it:
            continue
        for index in range(stop + step, min(max(stop + step * REACH, -1), len(tokens)), step):
            if ends_sentence(tokens, index):
                break
            if tokens[index] in TELLING and not gives_a_cause(tokens, index):
                if found := move_at(tokens, index):
                    return found
    return None


_EVIDENCE = (
    _sign,
    _just_before,
    _just_after,
    _governing_verb,
    _later_in_clause,
    _old_against_new,
    _staying,
    _earlier_in_clause,
    _next_door,
)


def _earlier_move(tokens: list[str], figure: Figure) -> int | None:
    for index in range(figure.start - 1, max(figure.start - REACH, -1), -1):
        token = tokens[index]
        if token in TELLING:
            if move_at(tokens, index) and not _is_about_something_else(tokens, index, figure):
                return index
        elif token in words.SAVING:
            return None  # in "boosted output and saved £5m", the boost is not the figure's
        elif token in words.GOING and token_at(tokens, index + 1) == "from":
            return None  # in "went from $6 to $7", only the numbers tell
        elif token == "and":
            # "Sales rose 5% and profit 8%" shares its verb; "and profit was 8%" has its own.
            rest = tokens[index : figure.start]
            if not (words.STATING_VERBS.isdisjoint(rest) and words.STAYING.isdisjoint(rest)):
                return None
        elif ends_clause(tokens, index):
            return None
    return None


def _is_about_something_else(tokens: list[str], index: int, figure: Figure) -> bool:
    """As in "Despite a fall in May, sales were $5m" and "Higher costs left a £2m hole"."""
    between = tokens[index + 1 : figure.start]
    if tokens[index] in ("extra", "additional"):  # these qualify only the next word or two
        return len(between) > 2
    if gives_a_cause(tokens, index) or ("," in between and is_background(tokens, index)):
        return True
    if is_conceded(tokens, index) and _starts_a_new_subject(between):
        return True
    if describes_the_subject(tokens, index):  # but "Higher sales of $5m" are the figure's own
        is_set_off = token_at(tokens, figure.start - 1) in ("(", ":")
        is_the_figures_own = is_set_off or word_before(tokens, figure)[1] == "of"
        return not is_the_figures_own and words.STATING_VERBS.isdisjoint(between)
    return False


def _starts_a_new_subject(between: list[str]) -> bool:
    """Tells "…, output was off" from "…, to" and "…, reaching"."""
    following = [word for comma, word in pairwise(between) if comma == ","]
    return any(word not in words.LINKS and not word.endswith("ing") for word in following)


def _same_subject(tokens: list[str], index: int) -> bool:
    """Whether the "and" at `index` keeps the subject: "was $5m and grew", "is 4%, and it fell"."""
    following = token_at(tokens, index + 1)
    if following in _POINTING_BACK and following != "the":
        return True
    return tokens[index - 1] != "," and (following in MOVES or following in words.STATING_VERBS)


def compare(old: Figure, new: Figure) -> str:
    change = new.value * (new.sign or 1) - old.value * (old.sign or 1)
    if change == 0:
        return FLAT
    return UP if change > 0 else DOWN


def states_a_level(reading: Reading, figure: Figure) -> bool:
    """Whether the figure is where something stands ("to 3%"), and not how far it moved."""
    return word_before(reading.tokens, figure)[1] in ("to", "from", "at")
