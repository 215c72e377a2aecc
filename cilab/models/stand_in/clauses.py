"""Finds the edges of a clause. A cut is made only where what remains is still a true sentence."""

import re

from cilab.checks.movement import word_set
from cilab.checks.units import MONTHS
from cilab.models.stand_in.patterns import any_of, pattern

TIMES = MONTHS | word_set(
    "monday tuesday wednesday thursday friday saturday sunday today yesterday overnight morning "
    "afternoon night day days week weeks weekend month months quarter quarters year years decade "
    "spring summer autumn winter season term period half christmas last this earlier ago "
    "year-on-year year-over-year month-on-month year-earlier year-ago yoy annually"
)
_AROUND_TIMES = word_set(
    "a the in on over during for since to of from and between compared with than against versus "
    "past previous prior same latest recent first second third fourth final financial fiscal "
    "before ended ending end early late one two three four five six nine ten twelve just"
)
_ADVERBS = word_set(
    "sharply slightly steeply steadily strongly modestly marginally significantly substantially "
    "dramatically unexpectedly again further overall also now actually instead back"
)

_SURELY_SAYS = any_of(
    "said, says, say, showed, shows, show, believe, believes, think, thinks, suggest, suggests, "
    "reveal, reveals, indicate, indicates, announces, confirms, finds"
)
# These may be no verb at all, as in "crimes reported to the police".
_MAY_SAY = any_of(
    "reported, reports, announced, confirmed, revealed, shown, found, added, noted, stated, told, "
    "heard, indicated, warned, explained"
)
SAYS = f"(?:{_SURELY_SAYS}|{_MAY_SAY})"
_FINITE_VERB = pattern(
    SAYS,
    r"\b[a-z]{2,}ed\b",
    any_of(
        "is, are, was, were, has, have, had, will, would, could, can, may, should, did, does, "
        "rose, fell, grew, sank, shrank, slid, saw, sees, took, made, went, came, won, lost, held, "
        "kept, left, sold, paid, spent, got, began, hit, put, set, cut, shed, drove, led, sent, "
        "stood, brought, bought, gave, plans, expects, faces, face, became, ran, met, broke"
    ),
)
_PRONOUN = pattern(any_of("it, its, they, their, he, his, she, her, we, our"))
_ATTRIBUTION = pattern(rf"^(?P<speaker>[^;]{{2,160}}?) (?P<verb>{SAYS})(?P<rest> .*)")
_NAMELESS = pattern(
    any_of(
        "police, official*, figures, data, statistics, research*, report*, study, survey, "
        "scientists, experts, analysts, organi*, authorities, records, ministers, councillors, "
        "it, they, he, she, department, office, bureau, ministry, agency, institute, government"
    )
)
_DOUBT = pattern(any_of("not, no, never, if, whether, wrongly, falsely, denied, claim*"))
_OPENING_WORD = pattern(
    "^"
    + any_of("but, and, yet, however, meanwhile, instead, in fact, overall, still, even so, so")
    + r",? (?!far)"
)
SIDE_CLAUSE = pattern(
    "^"
    + any_of(
        "although, though, even though, even as, while, whilst, whereas, despite, in spite of, "
        "after, because, as, when, thanks to, owing to, due to, following, amid, according to, "
        "contrary to, helped by, driven by, boosted by, with, far from, rather than"
    )
)
_NEW_CLAUSE = pattern(r"[;:] |,? but |, yet ")

_SECOND_VERB = any_of(
    "rose, fell, grew, dropped, climbed, is, are, was, were, has, have, will, remains, remained"
)
# Where a statement has been made, and what follows only adds to it.
CLAUSE_END = pattern(
    r",(?! ?\d)(?! (?:to|from) \W?\d)",  # but not in "1,200" or "by 5%, to 80"
    r"[;:](?!\d)| ?—| [-–]{1,2} ",
    r"(?: even)? " + any_of("while, whilst, whereas, but, although, though"),
    " " + any_of("according to, even as, led by"),
    rf" and(?= (?:(?!that |which |who )[^\s,]+ ){{0,4}}?{_SECOND_VERB})",
)
_WHO_SAID_SO = pattern(
    rf", (?:according to [^,]*|(?:[^,]{{2,80}} )?{SAYS}(?: (?!that)[^,]{{0,40}})?)$"
)


def has_verb(text: str) -> bool:
    return bool(_FINITE_VERB.search(text))


def only_says_when(text: str) -> bool:
    """Whether the words can be left out without changing the news: "sharply last month"."""
    words = [word for word in re.findall(r"[^\s,]+", text.lower()) if word not in _ADVERBS]
    dates = [word for word in words if word in TIMES or re.fullmatch(r"(19|20)\d\d|q\d", word)]
    others = [word for word in words if word not in dates and word not in _AROUND_TIMES]
    return not words or (bool(dates) and all(re.fullmatch(r"\d\d?", word) for word in others))


def capitalised(text: str) -> str:
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.islower() else text  # "iPhone" stays


def without_who_said_so(sentence: str) -> str:
    """Drops a closing ", officials said"."""
    return _WHO_SAID_SO.sub("", sentence)


def without_opening(start: str) -> str:
    """The start of a sentence, less any "However,", "In May," or "Although …,"."""
    start = _OPENING_WORD.sub("", start)
    opening, comma, rest = start.partition(", ")
    is_side_clause = SIDE_CLAUSE.match(opening) and rest.count(", ") % 2 == 0
    if comma and rest.strip() and (only_says_when(opening) or is_side_clause):
        if not _PRONOUN.search(rest) or only_says_when(opening):
            return _OPENING_WORD.sub("", rest)
    return start


def subject_in(start: str) -> str:
    """The subject, from all the words before its verb.

    Words that cannot safely go are kept, so the result always leads into a verb.
    """
    start = re.sub(r" \([^()]*\)| ?—[^—]*—| – [^–]* –", "", start)
    last_clause = _NEW_CLAUSE.split(start)[-1]
    if not _PRONOUN.search(last_clause):
        start = last_clause
    start = without_opening(_without_speaker(without_opening(start)))
    if start.endswith(",") and start.count(", ") == 1:  # "Acme, which makes anvils,"
        return start.partition(", ")[0]
    return start


def head_of(subject: str) -> str:
    """A long subject, up to its first "in", "for" or "paid", where it can end there."""
    head = re.split(r" (?:in|at|for|on|across|\w+ed by|paid|sold) ", subject)[0]
    is_simple = not (has_verb(head) or SIDE_CLAUSE.match(head) or "," in subject)
    return head if is_simple and not re.search(r"\b(?:who|that|which|\w+ing)\b", head) else subject


def _without_speaker(start: str) -> str:
    """Drops "Police said on Monday that", unless the subject makes no sense without it."""
    found = _ATTRIBUTION.match(start)
    if not found or _DOUBT.search(found["speaker"]):
        return start
    speaker, said = found["speaker"], _what_was_said(found["verb"], found["rest"])
    is_named = any(word.istitle() for word in speaker.split() if word not in ("The", "A", "An"))
    is_about_speaker = is_named and said.islower() and not _NAMELESS.search(speaker)
    if not said or is_about_speaker or _PRONOUN.search(said) or re.search(_SURELY_SAYS, said):
        return start  # the last is for "a think tank says"
    return said


def _what_was_said(verb: str, rest: str) -> str:
    """What follows a verb such as "said", and any date. Empty if it may not be speech."""
    when, that, said = rest.partition(" that ")
    if that and (only_says_when(when) or verb == "told" or when.startswith(" in a ")):
        return said
    words = rest.split()
    dated = [
        count
        for count in range(1, min(len(words), 5))
        if words[count - 1].lower() in TIMES - {"last", "this"}
        and only_says_when(" ".join(words[:count]))
    ]
    said = " ".join(words[max(dated, default=0) :])
    is_speech = re.fullmatch(_SURELY_SAYS, verb) or (verb != "told" and said.startswith("the "))
    return said if is_speech and not re.match(r"(?:in|on|at|to|of|by|for) ", said) else ""
