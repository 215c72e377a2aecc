"""Works out which way one figure moved.

A direction belongs to a figure, not to a sentence, so the evidence is tried from the nearest
outwards. Every search stops after REACH tokens, which keeps a long output linear.
"""

from bisect import bisect_left

from cilab.checks import movement as words
from cilab.checks import units
from cilab.checks.figures import Figure, Reading
from cilab.checks.movement import DOWN, FLAT, MOVES, UP
from cilab.checks.tokens import ends_sentence

REACH = 40
DENIED = "denied"  # "did not rise" rules one direction out without giving another

_CLAUSE_WORDS = words.CONTRASTS | words.CAUSE_MARKERS | words.COMPARISONS | words.LINKS
_PHRASE_ENDS = _CLAUSE_WORDS | words.STATING_VERBS | {"and", "or", "in", "for", "which", "a", "an"}
_SUBSTANTIVE = MOVES.keys() | words.CHANGE | {"line", "par", "level", "high", "low", "back"}
_POINTING_BACK = frozenset("this that it they these the".split())


def direction_of(reading: Reading, figure: Figure) -> str | None:
    """UP, DOWN, FLAT, or None when the text does not say."""
    for evidence in _EVIDENCE:
        found = evidence(reading, figure)
        if found:
            return None if found == DENIED else found
    return None


def _just_before(reading: Reading, figure: Figure) -> str | None:
    """As in "rose 12%", "fell by about 12%" and "an increase of 12%"."""
    tokens = reading.tokens
    index, link = _skip_to_governor(tokens, figure)
    if index < 0 or tokens[index] not in MOVES:
        return None
    if tokens[index] in words.JUDGEMENTS and link in ("to", "from"):
        return _old_against_new(reading, figure) or _move_at(tokens, index)
    if link == "at" and MOVES[tokens[index]] != FLAT and _later_in_clause(reading, figure):
        return None
    return _move_at(tokens, _verb_over(tokens, index) if link == "to" else index)


def _sign(reading: Reading, figure: Figure) -> str | None:
    """As in "+12%" and "doubled". In "rose to -2%" the sign is the level's, not the change's."""
    if reading.tokens[figure.start] in units.MULTIPLES:
        return _move_at(reading.tokens, figure.start)
    if not figure.sign or figure.unit not in (units.PERCENT, units.PERCENTAGE_POINTS):
        return None
    if _skip_to_governor(reading.tokens, figure)[1] in ("to", "from"):
        return None
    return UP if figure.sign > 0 else DOWN


def _just_after(reading: Reading, figure: Figure) -> str | None:
    """As in "12% higher" and "a 12% year-on-year profit drop"."""
    tokens = reading.tokens
    for index in range(figure.end, min(figure.end + 6, len(tokens))):
        token, adjacent = tokens[index], index == figure.end
        if token in words.NOUNS_AND_COMPARATIVES:
            if token == "loss" and figure.unit != units.PERCENT:
                return None
            if adjacent or token not in words.ONLY_AFTER_A_FIGURE:
                denied = _negated(tokens, _skip_to_governor(tokens, figure)[0] + 1)
                way = words.NOUNS_AND_COMPARATIVES[token]
                return DENIED if denied else _as_measured(tokens, index, way)
        elif token == "on" and tokens[index - 1] == tokens[min(index + 1, len(tokens) - 1)]:
            continue  # year on year
        elif token in _PHRASE_ENDS or not token.isalpha() or token.endswith("ing"):
            if token != "operating":
                return None
    return None


def _governing_verb(reading: Reading, figure: Figure) -> str | None:
    """As in "cut its workforce by 12%" and "rose 12% in the spring to $5m"."""
    tokens = reading.tokens
    link = _skip_to_governor(tokens, figure)[1]
    index = _earlier_move(tokens, figure) if link in ("by", "to", "from") else None
    if index is None or not words.STATING_VERBS.isdisjoint(tokens[index + 1 : figure.start]):
        return None
    if tokens[index] in words.JUDGEMENTS:
        return _old_against_new(reading, figure) or _move_at(tokens, index)
    return _move_at(tokens, _verb_over(tokens, index))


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
        if token in _SUBSTANTIVE:
            opens_phrase = tokens[index - 1] in (",", "(") and not token.endswith("ing")
            found = _move_at(tokens, index)
            if found and not _gives_a_cause(tokens, index):
                # "Sales fell, reaching $5m and lifting hopes" is about the fall.
                is_settled = _earlier_move(tokens, figure) is not None or _staying(reading, figure)
                return found if opens_phrase or not is_settled else None
        elif token in words.COMPARISONS and _old_against_new(reading, figure):
            return None
        elif _ends_clause(tokens, index) or token in ("as", "because", "after", "despite"):
            if not (token == "and" and tokens[index - 1] != "," and _same_subject(tokens, index)):
                return None
    return None


def _old_against_new(reading: Reading, figure: Figure) -> str | None:
    """As in "$5m, compared with $4m" and "from 36 to 85", where only the numbers tell."""
    tokens, figures = reading.tokens, reading.figures
    position = bisect_left(figures, figure.start, key=lambda other: other.start)
    for step in (1, -1):
        for distance in range(1, 5):
            at = position + step * distance
            if not 0 <= at < len(figures):
                break
            other = figures[at]
            first, second = (figure, other) if step > 0 else (other, figure)
            between = range(first.end, second.start)
            if len(between) > REACH or any(_ends_clause(tokens, index) for index in between):
                break
            if other.is_year or other.unit != figure.unit:
                continue
            if not words.COMPARISONS.isdisjoint(tokens[first.end : second.start][-6:]):
                return _compare(old=second, new=first)
            if (
                _skip_to_governor(tokens, first)[1] == "from"
                and "to" in tokens[first.end : second.start]
            ):
                return _compare(old=first, new=second)
    return None


def _earlier_in_clause(reading: Reading, figure: Figure) -> str | None:
    """As in "sales grew strongly, reaching $5m" and "growth was 12%"."""
    index = _earlier_move(reading.tokens, figure)
    return None if index is None else _move_at(reading.tokens, index)


def _staying(reading: Reading, figure: Figure) -> str | None:
    """As in "held the rate at 4%" and "is still 4%"."""
    tokens = reading.tokens
    governor, link = _skip_to_governor(tokens, figure)
    for index in range(governor, max(governor - (6 if link == "at" else 1), -1), -1):
        if tokens[index] in words.STAYING or (tokens[index] == "left" and link == "at"):
            if link == "at" or tokens[index].startswith(("remain", "stay", "still")):
                return DENIED if _negated(tokens, index) else FLAT
    after = tokens[figure.end : figure.end + 3]
    stays_put = "at" in after and not words.STAYING.isdisjoint(after)
    return FLAT if stays_put or "matching" in after else None


def _next_door(reading: Reading, figure: Figure) -> str | None:
    """As in "Sales were $5m. That is a rise on last year." and "Sales fell. They were $5m."."""
    tokens = reading.tokens
    ahead = range(figure.end, min(figure.end + REACH, len(tokens) - 1))
    behind = range(figure.start - 1, max(figure.start - REACH, 0), -1)
    for indices, step in ((ahead, 1), (behind, -1)):
        stop = next((i for i in indices if ends_sentence(tokens, i) or tokens[i] == ";"), None)
        if stop is None or tokens[stop + 1] not in _POINTING_BACK:
            continue
        if tokens[stop + 1] == "the" and not {"figure", "total", "change"} & set(
            tokens[stop : stop + 4]
        ):
            continue
        for index in range(stop + step, min(max(stop + step * REACH, -1), len(tokens)), step):
            if ends_sentence(tokens, index):
                break
            if tokens[index] in _SUBSTANTIVE and not _gives_a_cause(tokens, index):
                if found := _move_at(tokens, index):
                    return found
    return None


def _not_one_way_but_still(reading: Reading, figure: Figure) -> str | None:
    """In "did not rise, staying at 4%", the staying outranks the denial."""
    found = _earlier_in_clause(reading, figure)
    return (_staying(reading, figure) or found) if found in (None, DENIED) else found


_EVIDENCE = (
    _sign,
    _just_before,
    _just_after,
    _governing_verb,
    _later_in_clause,
    _old_against_new,
    _not_one_way_but_still,
    _next_door,
)


def _skip_to_governor(tokens: list[str], figure: Figure) -> tuple[int, str]:
    """The word before a figure, past hedges and one preposition; and that preposition."""
    link = ""
    for index in range(figure.start - 1, max(figure.start - 8, -1), -1):
        token = tokens[index]
        if (
            token == "to"
            and index
            and tokens[index - 1] == "up"
            and not _moves_up(tokens, index - 1)
        ):
            continue
        if token == "up" and tokens[index + 1] == "to" and not _moves_up(tokens, index):
            continue
        if token in words.LINKS and not link:
            link = token
        elif token not in words.HEDGES and token not in (":", "("):
            return index, link
    return -1, link


def _moves_up(tokens: list[str], index: int) -> bool:
    """Tells "went up to 12%" from "saves up to 12%"."""
    before = tokens[max(index - 3, 0) : index]
    return not words.PARTICLE_VERBS.isdisjoint(before) and before[-1] not in words.LINKS


def _earlier_move(tokens: list[str], figure: Figure) -> int | None:
    for index in range(figure.start - 1, max(figure.start - REACH, -1), -1):
        token = tokens[index]
        if token in _SUBSTANTIVE:
            if _move_at(tokens, index) and not _gives_a_cause(tokens, index):
                return index
        elif token == "and":
            # "Sales rose 5% and profit 8%" shares its verb; "and profit was 8%" has its own.
            rest = tokens[index : figure.start]
            if not (words.STATING_VERBS.isdisjoint(rest) and words.STAYING.isdisjoint(rest)):
                return None
        elif _ends_clause(tokens, index):
            return None
    return None


def _move_at(tokens: list[str], index: int) -> str | None:
    """What the word at `index` says, in its context."""
    token = tokens[index]
    before = tokens[index - 1] if index else ""
    after = tokens[index + 1] if index + 1 < len(tokens) else ""
    if token not in MOVES:
        if token in words.CHANGE:
            return FLAT if before in words.BARELY or _negated(tokens, index) else None
        if token == "back":
            return DOWN if before in words.BACK_VERBS else None
        if token in ("high", "low"):
            is_extreme = before in ("record", "time", "new", "year", "month")
            return (UP if token == "high" else DOWN) if is_extreme else None
        level = token == "level" and (after in ("with", "at") and before not in words.DETERMINERS)
        return FLAT if level or (before, token) in (("in", "line"), ("on", "par")) else None
    if token in ("up", "down") and before in words.NOT_A_PARTICLE_AFTER:
        return None
    if token == "up" and after == "to" and not _moves_up(tokens, index):
        return None
    if token == "same" and after not in ("as", "at", "level", ".", ",", ""):
        return None  # "the same period", "same-store sales"
    if token == "constant" and after.startswith(("currenc", "exchange", "price")):
        return None
    if MOVES[token] == FLAT and after in MOVES:
        return None  # "steady growth"
    if _negated(tokens, index):
        return FLAT if before == "nor" else DENIED
    return _as_measured(tokens, index, MOVES[token])


def _as_measured(tokens: list[str], index: int, way: str) -> str:
    if tokens[index] in words.JUDGEMENTS:
        if not words.BETTER_WHEN_LOWER.isdisjoint(tokens[max(index - 5, 0) : index]):
            return words.OPPOSITE[way]
    return way


def _negated(tokens: list[str], index: int) -> bool:
    for at in range(index - 1, max(index - 4, -1), -1):
        token = tokens[at]
        if token in words.NEGATIONS or token.endswith(("n't", "n’t")):
            return tokens[at + 1] not in ("only", "just")
        if not token.isalpha() or token in words.CONTRASTS or token == "and":
            break
    return False


def _gives_a_cause(tokens: list[str], index: int) -> bool:
    """Whether the word only explains the change, as in "despite higher prices"."""
    at = index - 1
    while at > max(index - 4, 0) and tokens[at] in words.DETERMINERS:
        at -= 1
    if at < 0:
        return False
    if tokens[at] in ("by", "to", "of") and at > 0:
        return tokens[at - 1] in words.CAUSE_MARKERS or (
            tokens[at] == "by" and tokens[at - 1].endswith(("ed", "hit", "hurt"))
        )
    return tokens[at] in words.CAUSE_MARKERS and tokens[index] in MOVES


def _ends_clause(tokens: list[str], index: int) -> bool:
    token = tokens[index]
    if token == "\n":  # a wrapped line goes on; a list item or a paragraph does not
        return tokens[index + 1 : index + 2] in (["\n"], ["-"])
    return token == "and" or token in words.CONTRASTS or ends_sentence(tokens, index)


def _same_subject(tokens: list[str], index: int) -> bool:
    """Whether the "and" at `index` leads straight into a verb: "was $5m and grew 3%"."""
    following = tokens[index + 1 : index + 2]
    return bool(following) and (following[0] in MOVES or following[0] in words.STATING_VERBS)


def _compare(old: Figure, new: Figure) -> str:
    change = new.value * (new.sign or 1) - old.value * (old.sign or 1)
    return UP if change > 0 else DOWN if change < 0 else FLAT


def states_a_level(reading: Reading, figure: Figure) -> bool:
    """Whether the figure is where something stands ("to 3%"), and not how far it moved."""
    return _skip_to_governor(reading.tokens, figure)[1] in ("to", "from", "at")
