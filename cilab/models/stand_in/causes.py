"""Finds why an article says that its change happened."""

import re

from cilab.checks.movement import MOVES
from cilab.checks.tokens import tokenise
from cilab.models.stand_in import clauses
from cilab.models.stand_in.changes import changes_in
from cilab.models.stand_in.patterns import any_of, either, pattern

CAUSE_WORDS = 24  # a longer one is left out, since cutting it short could change its sense

_MOSTLY = any_of("mostly, mainly, largely, chiefly, primarily, entirely, in large part")
_PARTLY = any_of("partly, in part, partially")
_DEGREE = rf"(?:(?:{_MOSTLY}|{_PARTLY}) )?"
_DRIVEN = any_of(
    "driven, caused, fuelled, fueled, prompted, sparked, triggered, spurred, hit, hurt, "
    "dragged down, weighed down, pushed up"
)
# These all mean "because of", so the stand-in may swap one for another.
_BECAUSE_OF = either(
    r"\b(?:blaming|attributing|putting) (?:it|this|the \w+) (?:down to|on|to)",
    any_of(
        "because of, as a result of, the result of, a result of, on the back of, on account of, "
        "reflecting, reflects, reflected, citing, blaming, crediting, blamed on"
    ),
    any_of("due, thanks, owing, attributed, put down") + rf" {_DEGREE}to(?! be )",
    rf"{_DRIVEN} {_DEGREE}by",
    r"(?:(?<=was )|(?<=is )|(?<=ly ))down to(?! \W?\d)",  # but not "was down to 5%"
    r"(?<=ly )on(?= [a-z])(?! (?:the|a|last) )",  # "mostly on renewals"
)
_WITH_HELP = any_of("helped, boosted, lifted, aided, supported, buoyed") + f" {_DEGREE}by"
_AS_GIVES_NO_CAUSE = any_of(
    "of, at, well, much, many, high, low, far, part, compared, against, expected, a whole, "
    "saying, a share, a percentage, a proportion"
)
# These keep the article's own word, which may claim less than "because of" does.
_OWN_LINK = either(
    any_of("because, after, despite, in spite of, amid, in the wake of, in response to"),
    r"(?<!the )\bfollowing\b",
    rf"(?<!such )(?<!same )(?<!well )(?<!known )\bas\b(?! {_AS_GIVES_NO_CAUSE}| \w+ as )",
    r"\bon(?= (?:strong|weak|higher|lower|rising|falling|soaring|robust|hopes|fears|news))",
)
_LINK = rf"{_DEGREE}(?:{_BECAUSE_OF}|(?P<help>{_WITH_HELP})|(?P<own>{_OWN_LINK}))"

_NO_LIST_ITEM = any_of("wh*, with, and, but, *ing, the, a, an")
_COMMA_IN_A_LIST = rf", (?!{_NO_LIST_ITEM})(?:[\w-]+,? ){{1,6}}and "  # "rain, wind and snow"
_PHRASE_END = either(
    rf"(?!{_COMMA_IN_A_LIST})(?:{clauses.CLAUSE_END.pattern})",
    r" as (?:\w+ ){0,2}(?:reason|factor|cause)",  # "cited the rain as the reason"
    r"[.!?]?$",
    r"[.!?] (?-i:[A-Z])",
)
_ADJECTIVE = any_of(
    "cold, cool, hot, warm, mild, wet, dry, windy, sunny, long, short, slow, fast, cheap, harsh, "
    "late, early, new, large, small, strong, weak, heavy, sharp, sudden, cheaper, faster"
)
_TWO_ADJECTIVES = rf"(?:an? |the )?{_ADJECTIVE}, (?={_ADJECTIVE})"  # "a cold, wet spring"
_PHRASE = rf"(?P<cause>(?:{_TWO_ADJECTIVES})?[\w$£€].*?)(?={_PHRASE_END})"
CAUSE = pattern(rf"{_LINK} {_PHRASE}")

_THE_CHANGE = (
    r"(?:this|that|it|(?:the|this|that) (?:[\w-]+ )?"
    + any_of(
        "rise*, increase*, fall*, drop*, decline*, decrease*, growth, gain*, jump, surge, slump, "
        "dip, change, cut*, reduction, improvement, move, shift, result*, trend, boom, slide, "
        "plunge, spike, decision, freeze, loss, recovery, downturn, upturn, figure*, saving*, hike"
    )
    + r"(?: in(?: [\w-]+){1,3}?)?)"
)
_WAS = any_of("was, is, were, are, has been, have been, came, comes, happened")
_BLAMES = any_of("blame, blames, blamed, credit, credits, credited, cite, cites, cited, pointed to")
_ASCRIBES = any_of("attribut*, put, puts, ascrib*, blam*, link*, credit*")
_REASON = r"the (?:\w+ )?(?:reason|cause|driver|factor|explanation)"
_TO_BLAME = either("to blame", "blamed", "responsible", f"behind {_THE_CHANGE}", _REASON)
_DROVE = any_of("drove, caused, fuelled, explain, explains, led to")
_ASIDE = r"(?:, [^,]+,)?"
# The ways in which a later sentence explains the change. Few articles need them, so they are
# compiled only when used.
_EXPLANATIONS = [
    rf"^which (?:\w+ ){{1,3}}(?:attributed to|put down to|blamed on) {_PHRASE}",
    rf"\b{_THE_CHANGE}{_ASIDE} (?:{_WAS} |(?=reflect)){_LINK} {_PHRASE}",  # this was due to X
    rf"\b{_THE_CHANGE} (?P<follows>follow(?:s|ed)) {_PHRASE}",  # the rise followed X
    rf"{_ASCRIBES} (?:\w+ of )?{_THE_CHANGE} {_DEGREE}(?:down )?(?:to|on) {_PHRASE}",
    rf"^(?P<cause>[^,]+?) {_WAS} (?:\w+ to be )?{_DEGREE}{_TO_BLAME}",  # X was to blame
    rf"^(?P<cause>[^,]+?) {_DROVE} (?=the ){_THE_CHANGE}",  # X drove the rise
    rf"{_BLAMES} (?P<cause>[^,]+?) (?:for|with) {_THE_CHANGE}",  # blamed X for the fall
    rf"(?<=\w )(?<!the ){_BLAMES} (?!cards?\b|with |by |as |{_WAS}|[^,]*\bfor ){_PHRASE}",
    rf"{_REASON}(?: \w+ {_THE_CHANGE})?{_ASIDE} {_WAS} (?P<that>that )?{_PHRASE}",
]
_ANOTHER_MATTER = pattern(
    any_of("while, whilst, whereas, but, although, though, which, who, and, with"), ";"
)

Cause = tuple[str, str]  # a link, which is empty for any "because of"; and what follows it
NO_CAUSE = ("", "")


def find_cause(opening: str, rest: str, later_sentences: list[str], way: str) -> Cause:
    """The cause: in the `rest` of the change's sentence, in its `opening`, or soon after."""
    found = CAUSE.search(rest)
    if found and not _ANOTHER_MATTER.search(rest, 0, found.start()):
        return _cause_in(found)
    found = CAUSE.match(opening)
    if found and opening[found.end() :].startswith(","):
        return _cause_in(found)
    second_half = re.split(r",? and |; |, (?=which )", rest, maxsplit=1)[1:]
    return _explained_later(second_half + later_sentences, way)


def _explained_later(sentences: list[str], way: str) -> Cause:
    """The first explanation that is of a change going this way, and could be of no other."""
    other_ways: set[str] = set()
    for sentence in sentences:
        for explanation in _EXPLANATIONS:
            found = re.search(explanation, sentence, re.IGNORECASE)
            if not found:
                continue
            rivals = other_ways | {one.direction for one in changes_in(sentence[: found.start()])}
            named = {MOVES.get(word) for word in tokenise(found[0].replace(found["cause"], ""))}
            if not rivals or (way in named and way not in rivals):
                return _cause_in(found)
        other_ways |= {change.direction for change in changes_in(sentence)}
    return NO_CAUSE


def _cause_in(found: re.Match[str]) -> Cause:
    link, cause = _link_in(found), found["cause"].strip()
    if found.start("cause") == 0:
        cause = _lower_case(clauses.subject_in(cause))
    unread = clauses.without_who_said_so(found.string)[found.end() :]
    needs_a_verb = link.endswith(("because", "as"))
    if needs_a_verb and re.match(", (?!and |but |while )", unread) and not clauses.has_verb(cause):
        return NO_CAUSE  # "as Acme, a rival, cut prices" would be cut off at "Acme"
    return (link, cause) if len(cause.split()) <= CAUSE_WORDS else NO_CAUSE


def _link_in(found: re.Match[str]) -> str:
    parts = found.groupdict()
    if parts.get("help"):
        return "with help from"
    if parts.get("follows"):
        return "after"
    link = "because" if parts.get("that") else (parts.get("own") or "").lower()
    if re.search(_PARTLY, found.string[found.start() : found.start("cause")]):
        return f"partly {link or 'because of'}"
    return link


def _lower_case(phrase: str) -> str:
    """Lowers the capital that began a sentence, unless it seems to begin a name."""
    first, _, rest = phrase.partition(" ")
    is_a_name = first[1:2].isupper() or (rest[:1].isupper() and first not in ("A", "An", "The"))
    if is_a_name or not (rest or first.endswith(("s", "ing"))):
        return phrase
    return phrase[0].lower() + phrase[1:]
