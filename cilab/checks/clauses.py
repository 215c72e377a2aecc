"""Reads one word of movement in its context, and finds the edges of its clause."""

from cilab.checks import movement as words
from cilab.checks.figures import Figure
from cilab.checks.movement import DOWN, FLAT, MOVES, UP
from cilab.checks.tokens import ends_sentence, token_at
from cilab.checks.units import CURRENCIES, NUMBER_WORDS

REACH = 40  # tokens; every search stops here, which keeps a long output linear
DENIED = "denied"  # "did not rise" rules one direction out without giving another

# The words of which move_at may have something to say.
TELLING = MOVES.keys() | words.CHANGE | {"line", "par", "level", "high", "low", "back", "off"}
_PUSHED = words.word_set("pushed pushes pushing drove")
_MAY_NEGATE = words.NEGATIONS | words.REFUSALS | {"against"}
_CONCEDING = words.word_set("while whilst although though whereas")
_OUTWEIGHING = words.word_set("offsetting covering outweighing")
_NO_OBJECT = words.LINKS.union(
    words.HEDGES - {"the", "a", "an"},
    words.CAUSE_MARKERS,
    NUMBER_WORDS,
    words.word_set("in for next this last again year month quarter eur usd gbp"),
)


def word_before(tokens: list[str], figure: Figure) -> tuple[int, str]:
    """The index of the word before a figure, past hedges and one preposition; and that preposition."""
    index, link = figure.start, ""
    while index > 0 and figure.start - index < 7:
        index -= 1
        token = tokens[index]
        if token in ("up", "to") and _is_a_ceiling(tokens, index if token == "up" else index - 1):
            continue
        if token in words.LINKS and not link:
            link = token
        elif token not in words.HEDGES and token not in (":", "("):
            return index, link
    return -1, link


def _is_a_ceiling(tokens: list[str], index: int) -> bool:
    """Tells "saves up to 12%" from "went up to 12%"."""
    if index < 0 or tokens[index : index + 2] != ["up", "to"]:
        return False
    before = tokens[max(index - 6, 0) : index]
    was_pushed = not _PUSHED.isdisjoint(before)  # a longer object may come between
    has_its_verb = was_pushed or not words.PARTICLE_VERBS.isdisjoint(before[-3:])
    return not has_its_verb or before[-1] in words.LINKS


def move_at(tokens: list[str], index: int) -> str | None:
    """What the word at `index` says, in its context: UP, DOWN, FLAT, DENIED or nothing."""
    if tokens[index] not in MOVES:
        return _phrase_ending_at(tokens, index)
    if _means_something_else(tokens, index):
        return None
    if is_negated(tokens, index):
        return FLAT if _denies_both_ways(tokens, index) else DENIED
    if index and tokens[index - 1] == "negative":  # "negative growth"
        return DOWN
    return as_measured(tokens, index, MOVES[tokens[index]])


def _phrase_ending_at(tokens: list[str], index: int) -> str | None:
    """As in "no change", "bounced back", "a record low" and "in line"."""
    token, before, after = tokens[index], token_at(tokens, index - 1), token_at(tokens, index + 1)
    if token in words.CHANGE:
        return FLAT if before in words.BARELY or is_negated(tokens, index) else None
    if token in ("high", "low") and before in ("record", "time", "new", "year", "month"):
        return UP if token == "high" else DOWN
    if token == "level" and after in ("with", "at") and before not in words.DETERMINERS:
        return FLAT
    return words.TWO_WORD_MOVES.get((before, token))


def _means_something_else(tokens: list[str], index: int) -> bool:
    token, after = tokens[index], token_at(tokens, index + 1)
    if token in ("up", "down"):  # "made up", "up to 12%"
        return is_an_idiom(tokens, index) or _is_a_ceiling(tokens, index)
    if token in words.RAISING:  # "raised £300" counts what was got
        return _is_before_money(tokens, index) and token_at(tokens, index - 1) not in ("was", "a")
    if token == "same":  # "the same period", "same-store sales"
        return after not in ("as", "at", "level", ".", ",", ")", "\n", "")
    if token.endswith("s") and token_at(tokens, index - 1) == "the":  # "the Narrows Bridge"
        return token not in words.NOUNS_AND_COMPARATIVES
    if token == "constant" and after.startswith(("currenc", "exchange", "price")):
        return True
    if MOVES[token] == FLAT:  # "steady growth"
        return after in MOVES
    return after == "short"  # "fell short"


def is_an_idiom(tokens: list[str], index: int) -> bool:
    """As in "signed up" and "shut down"."""
    is_a_particle = tokens[index] in ("up", "down")
    return is_a_particle and token_at(tokens, index - 1) in words.NOT_A_PARTICLE_AFTER


def _is_before_money(tokens: list[str], index: int) -> bool:
    following = (token for token in tokens[index + 1 : index + 5] if token not in words.HEDGES)
    return next(following, "") in CURRENCIES


def _denies_both_ways(tokens: list[str], index: int) -> bool:
    """As in "neither rose nor fell" and "did not go up or down"."""
    for step in (1, -1):
        if token_at(tokens, index + step) in ("nor", "or"):
            if (
                MOVES.get(token_at(tokens, index + 2 * step))
                == words.OPPOSITE[MOVES[tokens[index]]]
            ):
                return True
    return token_at(tokens, index - 1) == "nor"


def as_measured(tokens: list[str], index: int, way: str) -> str:
    """Turns "improved" round when what improved is a loss or a wait."""
    if tokens[index] in words.JUDGEMENTS:
        if not words.BETTER_WHEN_LOWER.isdisjoint(tokens[max(index - 5, 0) : index]):
            return words.OPPOSITE[way]
    return way


def is_negated(tokens: list[str], index: int) -> bool:
    if _MAY_NEGATE.isdisjoint(tokens[max(index - 3, 0) : index]):
        return False
    for at in (index - 1, index - 2, index - 3):
        token = token_at(tokens, at)
        if token in words.NEGATIONS:
            # "Not only rose" and "never been lower" deny nothing.
            return tokens[at + 1] not in ("only", "just") and not _is_a_record(
                tokens[at : index + 1]
            )
        chose_against = token == "against" and token_at(tokens, at - 1) in words.CHOOSING
        if chose_against or token in words.REFUSALS:
            return True
        if not token.isalpha() or token in words.CONTRASTS or token == "and":
            break
    return False


def _is_a_record(phrase: list[str]) -> bool:
    return phrase[:2] == ["never", "been"] and phrase[-1].endswith("er")


def gives_a_cause(tokens: list[str], index: int) -> bool:
    """Whether the word only explains the change, as in "despite higher prices"."""
    at = index - 1
    while at > max(index - 4, 0) and tokens[at] in words.DETERMINERS:
        at -= 1
    if at < 0 or tokens[at : index + 1] in (["on", "the", "rise"], ["on", "the", "decline"]):
        return False
    if tokens[at] in ("by", "to", "of") and at > 0:
        is_passive = tokens[at] == "by" and tokens[at - 1].endswith(("ed", "hit", "hurt"))
        return is_passive or tokens[at - 1] in words.CAUSE_MARKERS
    if tokens[at] == "helped":  # "helped shrink it to $5m" is the change itself
        return False
    return tokens[at] in words.CAUSE_MARKERS and tokens[index] in MOVES


def is_background(tokens: list[str], index: int) -> bool:
    """Whether the word is in a phrase that sets the scene, such as "after years of decline"."""
    for at in range(index - 1, max(index - 10, -1), -1):
        opens_sentence = at == 0 or ends_clause(tokens, at - 1)
        if tokens[at] in words.SCENE_SETTERS or (tokens[at] in ("with", "as") and opens_sentence):
            return True
        if tokens[at] in (",", ":", "—") or ends_clause(tokens, at):
            break
    return False


def is_conceded(tokens: list[str], index: int) -> bool:
    """Whether the word is in an opening such as "Although costs rose and sales fell,"."""
    start = sentence_at(tokens, index).start
    return tokens[start] in _CONCEDING and "," not in tokens[start:index]


def starts_a_consequence(tokens: list[str], index: int) -> bool:
    """Whether the sentence turns here to an aim or an effect: "to boost sales", ", lifting hopes"."""
    token, before = tokens[index], token_at(tokens, index - 1)
    if token in MOVES:
        is_a_verb_form = before == "to" or (before == "," and token.endswith("ing"))
        is_a_second_verb = before == "and" and token.endswith(("ing", "ed"))
        return (is_a_verb_form or is_a_second_verb) and _has_an_object(tokens, index)
    if token in _OUTWEIGHING:
        return True
    return before == "," and token in ("signalling", "signaling", "prompting", "sparking", "ending")


def _has_an_object(tokens: list[str], index: int) -> bool:
    after = token_at(tokens, index + 1)
    return after.isalpha() and after not in _NO_OBJECT and not after.endswith("ly")


def describes_the_subject(tokens: list[str], index: int) -> bool:
    """Whether the word is only part of a subject, as in "Rising prices dented profit"."""
    opens_clause = index == 0 or tokens[index - 1] == ":" or ends_sentence(tokens, index - 1)
    if not (opens_clause or tokens[index - 1] == "\n"):
        return False
    after = token_at(tokens, index + 1)
    has_a_noun = after.isalpha() and after not in words.LINKS | words.HEDGES | words.DETERMINERS
    return has_a_noun and tokens[index].endswith(("ing", "er", "ed"))


def ends_clause(tokens: list[str], index: int) -> bool:
    token = tokens[index]
    if token == "\n":  # a wrapped line goes on; a list item or a paragraph does not
        return token_at(tokens, index + 1) in ("\n", "-")
    return token == "and" or token in words.CONTRASTS or ends_sentence(tokens, index)


def sentence_at(tokens: list[str], index: int) -> range:
    """The tokens of the sentence or line round `index`, without its stop."""
    start = stop = index
    while start > max(index - REACH, 0) and not ends_line_or_sentence(tokens, start - 1):
        start -= 1
    while stop < min(index + REACH, len(tokens)) and not ends_line_or_sentence(tokens, stop):
        stop += 1
    return range(start, stop)


def ends_line_or_sentence(tokens: list[str], index: int) -> bool:
    return tokens[index] == "\n" or ends_sentence(tokens, index)
