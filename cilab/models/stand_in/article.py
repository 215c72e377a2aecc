"""What the stand-in understands of an article: what moved, how far, which way and why.

A plain statement, "X rose by Y", is taken apart, so that it can be worded in many ways. Any other
is kept in the article's own words, which is how a summary stays grammatical without a parser.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import msgspec

from cilab.checks.movement import FLAT
from cilab.models.stand_in import clauses
from cilab.models.stand_in.causes import CAUSE, find_cause
from cilab.models.stand_in.changes import Change, changes_in
from cilab.models.stand_in.cleaning import plain_sentences
from cilab.models.stand_in.patterns import any_of, pattern

SENTENCES_FOR_A_CAUSE = 3  # after the one that reports the change
SHORT_ARTICLE = 5000  # characters

Found = TypeVar("Found")

# The verbs of a plain statement, which "rose", "fell" or "held steady" can replace.
_MOVED = any_of(
    "rose, risen, grew, grown, climbed, increased, jumped, surged, soared, leapt, leaped, "
    "rocketed, skyrocketed, spiked, swelled, ballooned, gained, advanced, rebounded, expanded, "
    "fell, fallen, dropped, declined, decreased, dipped, slumped, slid, slipped, plunged, "
    "plummeted, tumbled, sank, sunk, shrank, shrunk, dived, dwindled, eased, contracted"
)
_WENT = any_of("went, gone, edged, inched, crept, shot, ticked, moved, came, come") + " (?:up|down)"
_BE = any_of("is, are, was, were, has been, have been")
_WAS_MOVED = any_of("up, down, cut, reduced, slashed, lowered, raised, increased, trimmed")
_STILL = any_of("unchanged, flat, steady, stable, level, static, the same")
_STAYED = any_of("held, stayed, remained")
_ALSO = r"(?:(?:also|now|again|actually|unexpectedly|instead|in fact) )?"
_PLAIN_VERB = (
    rf"{_ALSO}(?:(?:has|have) {_ALSO})?(?:{_MOVED}|{_WENT}|{_STAYED}(?: {_STILL})?)"
    rf"|{_BE} {_ALSO}(?:{_WAS_MOVED}|{_STILL}|(?:held|kept|left|frozen)(?: {_STILL})?)"
)
_DENIAL = r"(?:did not|didn['’]t|(?:has|have) not) \w+(?: [\w ]{1,30}?)?(?:, but|,| but)"
_SUBJECT_AND_VERB = re.compile(
    rf"(?P<start>.+?) (?:{_PLAIN_VERB}|{_DENIAL} {_ALSO}(?:\w+ing|{_PLAIN_VERB})(?: {_STILL})?)"
)
# What may stand between the verb and the amount: " last year from 8% to ".
_VERB_TO_AMOUNT = re.compile(
    r"(?P<when>(?: \S+)*?)(?P<old> from \W{0,3}\d\S*(?: \S+){0,4}?)?(?: (?:by|to|at))? "
)
_LEADS_INTO_A_VERB = any_of(
    "and, or, but, then, that, which, who, to, have, has, had, having, be, been, is, are, was, "
    "were, not, never, with, will, would, could, may, might"
)
_NOT_A_SUBJECT = pattern(
    rf"(?:{_LEADS_INTO_A_VERB},?|n['’]t)$",
    r"ly$(?<!supply)(?<!family)(?<!july)(?<!italy)",  # an adverb
    r"^(?:its|their|since) |^(?:i|we|you)$",
    any_of("see, sees, saw, seen, want, wants"),  # "saw its grant increased to £5m"
)

# These need the sentence before them.
_VAGUE_SUBJECT = pattern("it|they|this|that|these|the (?:figure|number|total|rate|count|results?)")
_POINTS_BACK = pattern(
    any_of("it, its, they, their, he, she, that's, that’s"),
    rf"{_VAGUE_SUBJECT.pattern} (?:is|are|was|were|marks|represents|\{{word)",
)
_SOMEONE_SAYS = pattern(rf"^(?:it|they|he|she) {clauses.SAYS} (?:that )?(?!it |its |the[yi])")
_VAGUE_CHANGE = re.compile(rf"(?P<start>.+?) (?:{_PLAIN_VERB}|{_DENIAL})")

# A figure is not the news if one of these stands before it in its clause.
_NOT_THE_NEWS = pattern(
    any_of(
        "denied, denies, deny, dismissed, rejected, rumour*, rumor*, claims that, claimed, "
        "wrongly, falsely, not true, reports that, had expected, had forecast, had predicted, "
        "had feared, had been expected, was expected, were expected"
    )
    + r"(?!.*(?:[,:;]|\bbut\b))"
)
_RELATIVE_CLAUSE = re.compile(r", (?:which|who|whose|where)\b[^,]*$")
_DASH = re.compile("—| [-–] ")
_DANGLING = pattern(
    any_of("a, an, the, in, of, to, and, or, that, said, came, comes, seen, is, was, will, would")
    + "$",
    r", (?:\w+ ){1,2}(?:hour|day|week|month|year)s?$",  # ", four months" needs its "after …"
)
_AN_AFTERTHOUGHT = pattern(
    any_of(
        "the, a, an, its, their, which, who, while, but, and, or, with, as, after, because, due, "
        "thanks, despite, amid, though, although, whereas, up, down, against, driven, hit, hurt, "
        "it, in, on, at, more, well, below, above, even, for, since, *ing, *ed, *ly"
    )
)
_NO_BRACES = str.maketrans("{}", "()")


class Story(msgspec.Struct, frozen=True):
    """The change that an article reports."""

    figure: str  # as the article spells it
    direction: str  # "up", "down" or "flat"
    is_level: bool  # "rose to 340", as against "rose by 340"
    amount: str  # the figure with its hedge and unit: "nearly 410 mm"
    cause_link: str = ""  # empty when any "because of" can lead into the cause
    cause: str = ""  # empty when none was found
    subject: str = ""  # of a plain statement; empty for any other
    detail: str = ""  # what a plain statement adds after its figure: " among students"
    clause: str = ""  # any other statement, with {word} and {amount} in their places
    word: str = ""  # the word of that clause which gives the direction


def _remembered(read: Callable[[str], Found]) -> Callable[[str], Found]:
    """Each repeat of a suite brings every article back. Few long ones are kept, to spare memory."""
    short, long = lru_cache(maxsize=10_000)(read), lru_cache(maxsize=256)(read)
    return lambda article: short(article) if len(article) <= SHORT_ARTICLE else long(article)


@_remembered
def read_story(article: str) -> Story | None:
    """The first change that the article reports with a figure, or None if it finds none.

    A change that is denied, conceded or only in the headline counts when there is no other.
    """
    body, headlines = plain_sentences(article)
    second_best = None
    for sentences in (body, headlines):
        for number, sentence in enumerate(sentences):
            for change in changes_in(sentence):
                if _is_the_news(sentence[: change.figure[0]]):
                    return _story(sentences, number, change)
                second_best = second_best or _story(sentences, number, change)
    return second_best


@_remembered
def read_lead(article: str) -> tuple[str, ...]:
    """The opening sentence, then its first clause if that can stand alone."""
    body, headlines = plain_sentences(article)
    lead = clauses.without_who_said_so(next(iter(body + headlines), "There is nothing to report"))
    end = clauses.CLAUSE_END.search(lead)
    first = lead[: end.start()] if end else ""
    is_unfinished = _is_in_a_side_clause(first) or re.search(rf"{clauses.SAYS}(?: that)?$", first)
    return (lead, first) if clauses.has_verb(first) and not is_unfinished else (lead,)


def _is_the_news(start: str) -> bool:
    return not (_is_in_a_side_clause(start) or _NOT_THE_NEWS.search(start))


def _is_in_a_side_clause(start: str) -> bool:
    """Whether the sentence's main verb is still to come, after these first words."""
    reported = re.split(rf"{clauses.SAYS} (?:that )?", start)[-1]
    if any(clauses.SIDE_CLAUSE.match(one) and ", " not in one for one in (start, reported)):
        return True
    aside = _RELATIVE_CLAUSE.search(start)
    if not aside and _ends_in_brackets(start):
        aside = re.search(rf"\(|{_DASH.pattern}", start)
    return bool(aside and not clauses.has_verb(start[: aside.start()]))


def _ends_in_brackets(text: str) -> bool:
    """Whether a bracket, or the first of a pair of dashes, is still open."""
    return text.count("(") > text.count(")") or len(_DASH.findall(text)) % 2 == 1


def _story(sentences: list[str], number: int, change: Change) -> Story:
    sentence = sentences[number]
    start = sentence[: change.amount[0]]
    end = _end_of_statement(sentence, change)
    story = Story(
        figure=sentence[slice(*change.figure)],
        direction=change.direction,
        is_level=change.is_level,
        amount=sentence[slice(*change.amount)],
    )
    previous = sentences[number - 1] if number else ""
    fields = _taken_apart(start, sentence[change.amount[1] : end], previous, change)
    fields = fields or _own_words(sentence[:end], previous, change)
    later = sentences[number + 1 : number + 1 + SENTENCES_FOR_A_CAUSE]
    link, cause = find_cause(start, sentence[end:], later, change.direction)
    if cause.lower() in " ".join(fields.values()).lower():
        link = cause = ""
    return msgspec.structs.replace(story, cause_link=link, cause=cause, **fields)


def _end_of_statement(sentence: str, change: Change) -> int:
    """The first place after the change at which the sentence could stop."""
    whole = len(clauses.without_who_said_so(sentence))
    said = max(change.amount[1], change.word[1] if change.word else 0)
    if change.word is None or _is_in_a_side_clause(sentence[: change.amount[0]]):
        return max(whole, said)
    stops = [*clauses.CLAUSE_END.finditer(sentence, said), *CAUSE.finditer(sentence, said)]
    for stop in sorted(found.start() for found in stops):
        statement = sentence[:stop].rstrip(", ")
        if _can_end_here(statement, sentence[len(statement) : whole]):
            return len(statement)
    return max(whole, said)


def _can_end_here(statement: str, rest: str) -> bool:
    """Whether the statement is a sentence without the rest of its words."""
    if _ends_in_brackets(statement) or _DANGLING.search(statement):
        return False
    if rest.startswith(", ") and not _AN_AFTERTHOUGHT.match(rest, 2):
        return False  # the comma may be one in a list
    return clauses.has_verb(re.split(r"\bsa(?:id|ys?)\b", statement)[-1])


def _taken_apart(start: str, detail: str, previous: str, change: Change) -> dict[str, str] | None:
    """The subject and detail of a plain statement. `start` is all that precedes the amount."""
    if not change.word or change.word[0] >= change.amount[0] or not _is_the_news(start):
        return None
    plain = _SUBJECT_AND_VERB.fullmatch(start, 0, change.word[1])
    between = _VERB_TO_AMOUNT.fullmatch(start, change.word[1])
    if not (plain and between and clauses.only_says_when(between["when"])):
        return None
    usual_link = "at" if change.direction == FLAT else "to"
    if change.is_level and change.link != usual_link:
        return None  # "fell below 60" and "grew at 10%" have other senses
    subject = clauses.subject_in(plain["start"])
    if _VAGUE_SUBJECT.fullmatch(subject):
        earlier = _VAGUE_CHANGE.match(previous)
        subject = clauses.subject_in(earlier["start"]) if earlier else ""
    if clauses.only_says_when(detail):
        detail = ""
    if not subject or _NOT_A_SUBJECT.search(subject) or re.search(r"\b(?:since|so far)\b", detail):
        return None
    old = between["old"] or ""
    return {"subject": clauses.capitalised(subject), "detail": old + detail}


def _own_words(statement: str, previous: str, change: Change) -> dict[str, str]:
    """The statement as a template, with gaps for the two things that a fault can spoil."""
    gaps = {change.amount: "{amount}"}
    if change.word and not change.amount[0] <= change.word[0] < change.amount[1]:
        gaps[change.word] = "{word}"
    clause = statement.translate(_NO_BRACES)
    for (start, end), gap in sorted(gaps.items(), reverse=True):
        clause = clause[:start] + gap + clause[end:]
    head, brace, tail = clause.partition("{")
    clause = clauses.without_opening(head) + brace + tail
    clause = _SOMEONE_SAYS.sub("", clause)
    if previous and _POINTS_BACK.match(clause):
        clause = f"{previous.translate(_NO_BRACES)}. {clauses.capitalised(clause)}"
    word = statement[slice(*change.word)] if change.word else ""
    return {"clause": clauses.capitalised(clause), "word": word}
