"""Works out a figure's direction where the text implies it, but its own clause does not say.

This evidence is weaker than that of direction.py, so it is asked only when that has none.
"""

from collections.abc import Iterable
from itertools import takewhile

from cilab.checks import movement as words
from cilab.checks.clauses import (
    DENIED,
    REACH,
    TELLING,
    describes_the_subject,
    ends_clause,
    ends_line_or_sentence,
    gives_a_cause,
    is_background,
    is_negated,
    move_at,
    sentence_at,
    word_before,
)
from cilab.checks.dated import NOW, THEN, by_their_labels, then_and_now
from cilab.checks.direction import states_a_level
from cilab.checks.figures import Figure, Reading
from cilab.checks.movement import DOWN, FLAT, UP
from cilab.checks.tokens import token_at
from cilab.checks.units import PERCENT

_VERBS = words.by_direction(
    words.inflected("outpace outstrip exceed surpass top mount bounce cross extend stretch")
    | words.word_set("beat hired hires hiring recruited popped"),
    words.inflected(
        "avoid destroy knock trail miss lag prevent remove scrap eat wipe vanish disappear"
    )
    | words.word_set("ate off chopped stripped"),
)
_AFTER_A_FIGURE = words.by_direction(
    words.word_set("new extra additional faster heavier more onto"),
    words.word_set(
        "off saving savings saved hit bite blow dent shortfall layoffs redundancies losses "
        "less discount red go crash collapse sell"
    ),
)
_EXTREMES = words.by_direction(
    words.word_set("highest peak peaked record comeback recovery boom booming twice"),
    words.word_set("lowest fewest trough"),
)
_COMPARATIVES = words.by_direction(
    words.word_set("more larger bigger greater longer stronger above ahead wider"),
    words.word_set("less smaller shorter weaker below behind narrower"),
)
_UNCHANGED = (
    words.inflected("keep maintain retain stay match pause continue preserve")
    | words.word_set("kept held still equal untouched frozen")
) - {"continuing", "match"}
_AS_BEFORE = (
    "matching, equalled, equaled, equalling, mirrored, mirroring, in a row, year running, straight, "
    "consecutive, just as, exactly as, in both, went nowhere, going anywhere, treading water, "
    "once again, was again, is again, again be"
).split(", ")
_CLOSING = words.inflected("close shut shutter")
_DECIDING = words.CHOOSING | words.REFUSALS | words.inflected("refuse") | {"chose", "won't"}
_SIGNS = {"+": UP, "-": DOWN, "−": DOWN, "–": DOWN}

# A sentence with one of these speaks of the number itself, and leaves its story to another.
_NAMES_FOR_A_NUMBER = words.word_set("number figure figures statistic stat size amount much")
_NO_SUBJECT = words.word_set(
    "with from in year month quarter which it that's they been will said also firm company average "
    "stands sits stood reached key main was were is are has have had"
).union(words.HEDGES, words.DETERMINERS, words.LINKS, THEN, NOW)
_DIRECTION_LABELS = words.word_set("direction trend movement change way moved decision outcome")


def implied_direction(reading: Reading, figure: Figure) -> str | None:
    """UP, DOWN, FLAT, or None when the text does not even imply one."""
    for evidence in _EVIDENCE:
        if found := evidence(reading, figure):
            return None if found == DENIED else found
    return None


def _word_beside(reading: Reading, figure: Figure) -> str | None:
    """As in "took a 22% hit", "$5m in savings" and "knocked $5m off"."""
    tokens = reading.tokens
    after = range(figure.end, min(figure.end + 4, len(tokens)))
    before = range(figure.start - 1, max(figure.start - 6, -1), -1)
    link = word_before(tokens, figure)[1]
    for indices, vocabulary in ((before, _VERBS), (after, _AFTER_A_FIGURE)):
        for index in indices:
            token = tokens[index]
            if not token[0].isalnum() or ends_clause(tokens, index):
                break
            if token == "to" and index != figure.start - 1:
                break
            if token not in vocabulary or (token == "new" and (link or index > figure.end)):
                continue
            # "Topped $5m" gives a level; "topped last year by 9%" gives a rise.
            if (
                token.startswith(("top", "exceed", "surpass", "beat", "cross", "miss"))
                and link != "by"
            ):
                continue
            if token.startswith(("extend", "stretch")) and link not in ("by", "to"):
                continue  # "extended the £2 cap"
            return DENIED if is_negated(tokens, min(index, figure.start)) else vocabulary[token]
    return None


def _signed_change(reading: Reading, figure: Figure) -> str | None:
    """As in "+1,200 jobs", "$48m (-22%)", and a table's row that ends "$5m, +25%"."""
    if figure.sign > 0 and not states_a_level(reading, figure):
        return UP
    for at in range(figure.end, min(figure.end + 3, len(reading.tokens))):
        if reading.tokens[at] in ("(", ","):
            return _SIGNS.get(token_at(reading.tokens, at + 1))
    return None


def _saved_or_lost(reading: Reading, figure: Figure) -> str | None:
    """As in "saved the town $5m", "cost it 18% of its trade" and "shut 23 shops, leaving 45"."""
    tokens = reading.tokens
    clause = _clause_before(tokens, figure)
    for index in clause[:10]:
        is_a_cost = tokens[index] == "cost" and token_at(tokens, figure.end) == "of"
        if tokens[index] in words.SAVING or (is_a_cost and figure.unit == PERCENT):
            return DENIED if is_negated(tokens, index) else DOWN
    said = [tokens[index] for index in clause]
    is_what_is_left = "leaving" in said[:4] and not _CLOSING.isdisjoint(said)
    is_what_is_shut = not _CLOSING.isdisjoint(said[:1]) and not figure.unit
    return DOWN if is_what_is_left or is_what_is_shut else None


def _as_before(reading: Reading, figure: Figure) -> str | None:
    """As in "91%, matching last year", "58 for the second year in a row" and "was again 46"."""
    tokens = reading.tokens
    later = range(figure.end, sentence_at(tokens, figure.start).stop)
    clause = [*_clause_before(tokens, figure)[::-1], figure.start, *_up_to_a_break(tokens, later)]
    if any(move_at(tokens, index) in (UP, DOWN) for index in clause):
        return None
    said = f" {' '.join(tokens[index] for index in clause)} "
    return FLAT if any(f" {phrase} " in said for phrase in _AS_BEFORE) else None


def left_as_it_was(reading: Reading, figure: Figure) -> str | None:
    """For a change that is only denied: "opted not to cut the 4% rate" leaves the rate flat."""
    tokens = reading.tokens
    said = [tokens[index] for index in _clause_before(tokens, figure)]
    is_named = token_at(tokens, figure.start - 1) in ("the", "its", "their")
    is_the_change = token_at(tokens, figure.end) in words.NOUNS_AND_COMPARATIVES
    is_the_level = word_before(tokens, figure)[1] == "at" or (is_named and not is_the_change)
    is_decided = is_the_level and not _DECIDING.isdisjoint(said)
    return FLAT if is_decided or "still" in said[:3] else None


def _clause_before(tokens: list[str], figure: Figure) -> list[int]:
    """The indices of the words that lead up to the figure, nearest first."""
    start = sentence_at(tokens, figure.start).start
    return _up_to_a_break(tokens, range(figure.start - 1, start - 1, -1))


def _up_to_a_break(tokens: list[str], indices: range) -> list[int]:
    return list(takewhile(lambda index: not ends_clause(tokens, index), indices))


def _in_its_sentence(reading: Reading, figure: Figure) -> str | None:
    """As in "11%, the lowest on record" and "$5m, smaller than before"."""
    tokens = reading.tokens
    sentence = sentence_at(tokens, figure.start)
    for index in sorted(sentence, key=lambda index: abs(index - figure.start)):
        token, after = tokens[index], tokens[index + 1 : index + 3]
        between = range(min(index, figure.start), max(index, figure.start))
        if any(ends_clause(tokens, at) for at in between) or is_background(tokens, index):
            continue
        if token in _EXTREMES and after[:1] != ["low"] and token_at(tokens, index - 1) != "on":
            return _EXTREMES[token]
        is_a_hedge = 0 < figure.start - index <= 2 and after[:1] != [","]  # "more than 5%"
        compares = not {"than", "last", "this", "at", ","}.isdisjoint(after)
        if token in _COMPARATIVES and compares and not is_a_hedge:
            return _COMPARATIVES[token]
    return None


def _left_alone(reading: Reading, figure: Figure) -> str | None:
    """As in "residents will still pay £2" and "the £2 fare will stay", when nothing there moves."""
    tokens = reading.tokens
    sentence = sentence_at(tokens, figure.start)
    before = range(figure.start - 1, max(figure.start - 9, sentence.start - 1), -1)
    after = range(figure.end, min(figure.end + 6, sentence.stop))
    for indices in (before, after):
        for index in _up_to_a_break(tokens, indices):
            phrase = " ".join(tokens[index : index + 2])
            is_another_story = tokens[index] == "as" or tokens[index] in words.SCENE_SETTERS
            if is_another_story or move_at(tokens, index) in (UP, DOWN):
                break
            is_the_same = tokens[index] == "same" and index + 1 == figure.start
            if tokens[index] in _UNCHANGED or is_the_same or phrase in ("in place", "left alone"):
                return DENIED if is_negated(tokens, index) else FLAT
    return None


def _pushed_up(reading: Reading, figure: Figure) -> str | None:
    """As in "pushed rents to €1,950" and "is now up to 5%", which rarely mean anything else."""
    tokens = reading.tokens
    index, link = word_before(tokens, figure)
    before = tokens[max(index - 5, 0) : index + 1]
    says_up_to = "up" in tokens[index + 1 : figure.start]
    if says_up_to and not link and before and before[-1].endswith(("now", "is", "are", "'s", "’s")):
        return UP
    was_pushed = any(word.startswith(("push", "drove", "driv", "propel")) for word in before)
    return UP if was_pushed and (link == "to" or says_up_to) else None


def _same_subject_moves(reading: Reading, figure: Figure) -> str | None:
    """As in "Rents have climbed again, and in Cork rents are €1,950"."""
    tokens = reading.tokens
    subject = _subject_of(tokens, figure)
    names = {tokens[index] for index in subject}
    found = set()
    for index in range(max(figure.start - REACH, 0), min(figure.end + REACH, len(tokens))):
        if tokens[index] in names and index not in subject:
            nearby = range(index, min(index + 5, len(tokens)))
            found.add(_first_move(reading, _up_to_a_break(tokens, nearby)))
    found.discard(None)
    return found.pop() if len(found) == 1 else None


def _subject_of(tokens: list[str], figure: Figure) -> list[int]:
    """The indices of the words before the figure, in its clause, that say what it is a figure of."""
    clause = _up_to_a_break(tokens, range(figure.start - 1, max(figure.start - 9, -1), -1))
    return [
        index for index in clause if tokens[index].isalpha() and tokens[index] not in _NO_SUBJECT
    ]


def _labelled(reading: Reading, figure: Figure) -> str | None:
    """As in a line of its own that says "Direction: up", when there is only one such line."""
    tokens = reading.tokens
    near = range(max(figure.start - 2 * REACH, 0), min(figure.end + 2 * REACH, len(tokens) - 2))
    found = {
        _first_move(reading, range(index + 2, sentence_at(tokens, index + 2).stop))
        for index in near
        if tokens[index] in _DIRECTION_LABELS and tokens[index + 1] in (":", "is", "was")
    } - {None}
    return found.pop() if len(found) == 1 else None


def _told_nearby(reading: Reading, figure: Figure) -> str | None:
    """As in "Loans went up. The key figure is 14%.", or a figure under the heading "Loans rise"."""
    tokens = reading.tokens
    own = sentence_at(tokens, figure.start)
    own_words = [token for token in tokens[own.start : own.stop] if token.isalpha()]
    is_a_fragment = words.STATING_VERBS.isdisjoint(own_words) and len(own_words) < 6

    earlier, later = _sentences_from(tokens, own, -1), _sentences_from(tokens, own, 1)
    if _is_about_the_number(tokens, figure, own):
        asked = sorted([own, *earlier, *later], key=lambda one: abs(one.start - own.start))
    elif is_a_fragment:
        asked = [one for one in earlier[:1] if tokens[one.stop - 1] == ":"]
    else:
        asked = []
    for sentence in asked:
        if found := _first_move(reading, sentence):
            return found
    return None


def _is_about_the_number(tokens: list[str], figure: Figure, sentence: range) -> bool:
    """As in "The key figure is 14%" and "The average is now 14%", but not "The firm has 14 shops"."""
    for index in sentence:
        if tokens[index] in _NAMES_FOR_A_NUMBER and token_at(tokens, index + 1) != "of":
            return True
    says_more = any(map(str.isalpha, tokens[figure.end : sentence.stop]))
    return not (says_more or _subject_of(tokens, figure))


_EVIDENCE = (
    _word_beside,
    _saved_or_lost,
    _signed_change,
    then_and_now,
    by_their_labels,
    _left_alone,
    _in_its_sentence,
    _as_before,
    _labelled,
    _told_nearby,
    _pushed_up,
    _same_subject_moves,
)


def _first_move(reading: Reading, sentence: Iterable[int]) -> str | None:
    tokens = reading.tokens
    for index in sentence:
        if tokens[index] not in TELLING or describes_the_subject(tokens, index):
            continue
        if not (gives_a_cause(tokens, index) or is_background(tokens, index)):
            if found := move_at(tokens, index):
                return found
    return None


def _sentences_from(tokens: list[str], sentence: range, step: int) -> list[range]:
    """The two sentences before this one, or after it, nearest first."""
    found: list[range] = []
    index = sentence.stop if step > 0 else sentence.start - 1
    while len(found) < 2 and 0 <= index < len(tokens) and abs(index - sentence.start) < 3 * REACH:
        if ends_line_or_sentence(tokens, index):
            index += step
        else:
            found.append(sentence_at(tokens, index))
            index = found[-1].stop if step > 0 else found[-1].start - 1
    return found
