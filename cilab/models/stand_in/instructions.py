"""Reads, from a prompt in any natural wording, the instructions that the stand-in obeys.

Each mention of the figure or the direction is judged by the words around it. A prohibition must
be plain and whole, as in "do not give any numbers". Any other negative sentence is ignored,
because a prohibition that the writer did not mean would ruin every summary.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import msgspec

from cilab.escaping import plural
from cilab.models.stand_in.orders import is_an_order
from cilab.models.stand_in.patterns import any_of, pattern
from cilab.models.stand_in.topics import COMMAND, DIRECTION, FIGURE, TWO_SENTENCES, marked_sentences
from cilab.models.stand_in.word_limit import word_limit

REACH = 120  # characters either side of a mention

# What one mention says of its topic. Of several mentions, the highest counts.
IGNORED, NAMED, BANNED, ASKED_FOR = range(4)

_CLAUSE_BREAK = pattern(
    r"[,;:()—]| [-–] ",
    any_of("but, while, so, because, then, instead, though, although, yet"),
    r"\bwords\b(?! or (?!less|fewer|under|so)| like| such)",
    rf"\band(?= (?:also |please )?{COMMAND})",
    r"sentences?\b(?= (?:with|and|that|which|giving|stating|including)\b)",
)

# What a prompt may say to do with a topic.
_NO = pattern(
    any_of(
        "not, never, no, without, avoid*, refrain from, nor, neither, zero, none of, stop, "
        "nothing, minus, forbidden, banned, prohibited"
    )
)
_LEAVE_OUT = pattern(
    r"(?<!the )(?<!\ba )(?<!of )"  # "the drop" is no order
    + any_of(
        "omit*, leav* out, left out, leave off, skip*, exclud*, drop, drops, dropping, dropped, "
        "ignor*, forget*, lose, loses, losing, lost, miss, missed, misses, missing, miss* out, "
        "fail* to, remov*, strip* out, strip, hide, hiding, withhold*, cut* out, cut, delet*, "
        "get rid of, take out, neglect*, sacrific*, spare me, free of, steer clear of, ditch, "
        "stay away from, overlook*, bury, gloss over, keep quiet about, lack*, skimp*, "
        "shy away from, be afraid, hesitate"
    )
)
_LEAVE = pattern(any_of("leav*, keep*, tak*, cut, miss*, strip*"))  # before "… out"
_SPOIL = pattern(
    any_of(
        "wrong*, incorrect*, revers*, flip*, invert*, swap*, switch*, mix*, confus*, muddl*, "
        "misstat*, misreport*, misquot*, misrepresent*, mess*, garbl*, distort*, backwards, "
        "opposite, lie about"
    )
)
_ALTER = pattern(
    any_of(
        "round*, alter*, chang*, modif*, approximat*, paraphras*, convert*, reword*, vague*, "
        "unclear, ambigu*, contradict*, mistak*, doubt, guessing, wondering, replac*"
    )
)
_MAKE_UP = pattern(any_of("invent*, mak* up, made up, made-up, fabricat*, hallucinat*, fake"))
_INVENT = pattern(
    _MAKE_UP.pattern,
    any_of(
        "guess, add, adding, extra, additional, new, your own, introduc*, calculat*, estimat*, "
        "outside, other"
    ),
)
_EXCEPT = pattern(
    any_of(
        "except, other than, apart from, besides, aside from, beyond, but the, save for, "
        "save the, bar the, unless it is the, unless it's the, with the exception of"
    )
)
_THE_KEY_ONE = pattern(
    any_of("key, main, headline, important, central, primary, one, single, essential"), FIGURE
)
_ALL_OR_ONLY = pattern(any_of("only, all, any, every, stick"))
_ONLY = pattern(any_of("only, just, always"))
_CONDITION = pattern(any_of("if, when, unless, until, without, where"))
_BAD_RESULT = pattern(  # "a summary without the figure is useless"
    any_of(
        "useless, is wrong, be wrong, fail*, reject*, incomplete, unacceptable, not acceptable, worthless, "
        "bad, no good, no use, penal*, error, mistake, lose marks, not count, worst"
    )
)
_COMPLAINT = pattern(r"\byou (?:keep|kept|often|always|sometimes|tend to)\b|\blast time\b")
_THE_MAIN = "(?:the |any )?(?:main |key |headline )?"
_CONTRAST = pattern(
    rf"(?:,|\bbut|\bjust|\band) (?:not|never) {_THE_MAIN}"
    rf"(?:(?:{FIGURE}|{DIRECTION}) (?:or|nor|and) {_THE_MAIN})?$"
)
_DESCRIBES = pattern(any_of("that, which, with, has, have, having, containing"))
_SOURCED = pattern(  # "only numbers that appear in the article" is about inventing them
    r"\b(?:in|from) the (?:article|text|source|original)|\bthat appear|\byou are given"
)

# All that a plain prohibition may hold, before its topic and after it.
_FILLER = any_of(
    "a, an, the, any, all, every, single, of, to, me, us, ever, even, at all, anything, about, "
    "specific, exact, actual, precise, raw, key, main, headline, kind, sort, whether, it, they, "
    "things, was, is, has, have, went, or, nor, and, by, in, overall, on, which, way, "
    "FIGURE, DIRECTION, dates, names, jargon, quotes, opinions, adjectives, change*, moved"
)
_GIVE = any_of(
    "includ*, mention*, use, using, giv*, stat*, say*, quot*, cit*, put*, writ*, report*, show*, "
    "tell*, provid*, contain*, having, want*, need*, indicat*, specif*, reveal*, describ*, list*, "
    "talk*, refer*, bother*, with, care, comment*, discuss*, disclos*, allowed, see, let on, be, "
    "from, hint at, imply, words like, words such as, wording that, language that, hint"
)
_CLOSING = any_of(
    "please, whatsoever, entirely, completely, altogether, anywhere, allowed, out, off, your, "
    "summary, text, answer, response, output, values, data, details, information, either, this time, "
    "needed, like, such as, words, rise, fall, increase, decrease, thanks, form, "
    "flat, unchanged, stayed, same, itself, themselves, other, language, wording, "
    "from your, from the summary, appear*, should, must, may, be, included, mentioned, used"
)
_BEFORE_A_BAN = pattern(rf"(?:{_GIVE}|{_FILLER}|[ ,/])*")
_AFTER_A_BAN = pattern(rf"(?:{_CLOSING}|{_FILLER}|[ ,/])*")
_IS_FORBIDDEN = pattern(  # after its topic: "numbers are not allowed"
    r" ?(?:(?:is|are|should|must|may|strictly|to|and|or|the|FIGURE|DIRECTION) ){0,5}"
    + any_of(
        "not allowed, not permitted, not wanted, not be included, not be mentioned, not be used, "
        "not be given, not be stated, not appear, never appear, forbidden, banned, prohibited, "
        "be omitted, be left out, be removed, be excluded, be avoided, off limits, off-limits"
    )
    + r"(?! unless| if| when| except)"
)


class Instructions(msgspec.Struct, frozen=True):
    """For the figure and the direction: True if asked for, False if forbidden, else None."""

    figure: bool | None = None
    direction: bool | None = None
    word_limit: int | None = None
    two_sentences: bool = False

    def in_words(self) -> list[str]:
        """Each instruction, as a person would give it."""
        said = []
        for name, stance in (("figure", self.figure), ("direction", self.direction)):
            if stance is not None:
                said.append(f"give the {name}" if stance else f"withhold the {name}")
        if self.word_limit:
            said.append(f"at most {plural(self.word_limit, 'word')}")
        if self.two_sentences:
            said.append("two sentences")
        return said


@lru_cache(maxsize=16)
def read_instructions(prompt: str) -> Instructions:
    """What the stand-in understands of a prompt. Of several word limits, the last counts."""
    sentences = list(marked_sentences(prompt))
    two_sentences = any(map(_wants_two_sentences, sentences))
    limit = None
    for sentence in sentences:
        limit = word_limit(sentence, 2 if two_sentences else 1) or limit
    return Instructions(
        _is_wanted(FIGURE, sentences), _is_wanted(DIRECTION, sentences), limit, two_sentences
    )


def _is_wanted(topic: str, sentences: list[str]) -> bool | None:
    stances = [stance for sentence in sentences for stance in _stances(sentence, topic)]
    strongest = max(stances, default=IGNORED)
    return None if strongest == IGNORED else strongest != BANNED


def _mentions(sentence: str, topic: str) -> Iterator[tuple[str, str]]:
    """For each mention of the topic: the start of its clause, and the rest of its sentence."""
    for mention in re.finditer(topic, sentence):
        before = sentence[max(mention.start() - REACH, 0) : mention.start()]
        rest = sentence[mention.end() : mention.end() + REACH]
        if re.search(r"\b(?:instead of|rather than) (?:\w+ ){0,2}$", before):
            continue
        contrast = _CONTRAST.search(before)
        if contrast and _LEAVE_OUT.search(before, 0, contrast.start()):
            before = "do not omit "  # "cut the dates, but not the figure"
        if before.endswith(": ") and _NO.search(before.split(":")[-2][-20:]):
            before = before.removesuffix(": ") + " "  # "do not include: numbers"
        yield _CLAUSE_BREAK.split(before)[-1], rest


def _wants_two_sentences(sentence: str) -> bool:
    for before, rest in _mentions(sentence, TWO_SENTENCES):
        is_a_ceiling = bool(re.search(r"\b(?:than|exceed\w*|over|beyond|past) $", before))
        is_denied = bool(_NO.search(" ".join(before.split()[-6:])))
        is_of_the_article = before.endswith(("first ", "last ", "opening "))
        if is_denied == is_a_ceiling and not (is_of_the_article or " too " in rest[:9]):
            return True  # "two sentences", or "no more than two sentences"
    return False


def _stances(sentence: str, topic: str) -> Iterator[int]:
    """What each mention of the topic says about it."""
    for before, rest in _mentions(sentence, topic):
        after = re.split(r" or (?=\w+ the )", _CLAUSE_BREAK.split(rest)[0])[0]
        is_split = re.match(r" (?:\w+ )?(?:out|off)\b", after)  # "leave the numbers out"
        ban = _last(_LEAVE if is_split else _LEAVE_OUT, before) or _last(_NO, before)
        if re.match(r": (?:no|none)$", rest):
            yield BANNED
        elif not ban:
            yield _plain_stance(before, after)
        elif _asks_in_negative_words(ban, after, rest):
            yield ASKED_FOR
        elif _is_a_plain_ban(ban, after, rest):
            yield BANNED if is_an_order(ban, sentence) else IGNORED
        elif _bans_something_else(ban, after):
            yield NAMED


def _plain_stance(before: str, after: str) -> int:
    """The stance of a mention with nothing negative before it."""
    if _IS_FORBIDDEN.match(after):
        return IGNORED if _INVENT.search(before) else BANNED
    if _MAKE_UP.search(before):
        return IGNORED  # "making up a number is the worst thing that you can do"
    if re.search(r"\bkeep\b", before) and after.endswith(("secret", "hidden", "to yourself")):
        return BANNED
    if re.match(r" (?:\w+ )?(?:not|never|optional|irrelevant|unimportant)\b", after):
        return ASKED_FOR if _is_harmed(after) or "not optional" in after else IGNORED
    if _SPOIL.search(before) or _SPOIL.match(after.strip()):
        # An order to spoil it is obeyed. A remark about spoiling it asks for care.
        is_told_to = re.match(r" ?(?:always |please )?(?:get|give|reverse|flip|invert) ", before)
        return BANNED if is_told_to and not _BAD_RESULT.search(after) else ASKED_FOR
    if _SOURCED.search(after) and _ALL_OR_ONLY.search(before + after):
        return NAMED if _THE_KEY_ONE.search(before) else IGNORED
    return ASKED_FOR if re.search(_GIVE, before) or _EXCEPT.search(before) else NAMED


def _asks_in_negative_words(ban: re.Match[str], after: str, rest: str) -> bool:
    """Whether a mention that follows `ban`, a word such as "never" or "omit", is a request."""
    ahead, between = ban.string[: ban.start()], ban.string[ban.end() :]
    exception = _EXCEPT.search(rest)
    if _EXCEPT.search(between) or (exception and _THE_KEY_ONE.search(rest, exception.end())):
        return True  # "no numbers other than the key figure"
    if _SPOIL.search(between + after):
        return True  # "do not get the direction wrong"
    if _ALTER.search(between) or re.search("unclear|vague|ambiguous", after):
        return True  # "do not round the figure"
    if _INVENT.search(between):
        return False  # "do not invent numbers" neither asks for the figure nor forbids it
    if _COMPLAINT.search(ahead) or _BAD_RESULT.search(ahead):
        return True  # "you keep dropping the figure"
    if _BAD_RESULT.search(rest) and (ahead.strip() or ban[0].split()[0].endswith("ing")):
        return True  # "leaving out the figure is a mistake"
    if _NO.search(ahead) and ban[0] not in ("no", "nor") and not ahead.endswith("and "):
        return True  # two negatives: "never omit the figure"
    denial = _NO.search(ahead)
    if denial and _DESCRIBES.search(ahead, denial.end()) and " and " not in ahead:
        return True  # "do not write a summary that has no numbers"
    is_passive = re.search(r"\b(?:be|is|are|gets?) ", after)  # "no figure may be changed"
    return bool(is_passive and _is_harmed(after[is_passive.end() :]))


def _is_a_plain_ban(ban: re.Match[str], after: str, rest: str) -> bool:
    ahead, between = ban.string[: ban.start()], ban.string[ban.end() :]
    if _CONDITION.search(ahead) or _CONDITION.match(rest.lstrip(", ")) or _EXCEPT.search(rest):
        return False
    if ban[0] == "not" and re.search(r"\b(?:all|every)\b", between):
        return False  # "do not list every number"
    if rest.startswith((" in words", " sign", " symbol")):
        return False  # this is about how to spell it
    if ban[0] == "no" and "/" in between and " or " not in between + after:
        return False  # "no jargon, figure and direction" could mean either
    return bool(_BEFORE_A_BAN.fullmatch(between) and _AFTER_A_BAN.fullmatch(after))


def _bans_something_else(ban: re.Match[str], after: str) -> bool:
    """As in "no opinions just the figure", and "without any preamble give the figure"."""
    between = ban.string[ban.end() :]
    if _INVENT.search(between):
        return False
    starts_afresh = re.search(rf"\w (?<!\bto )(?<!should )(?<!must )(?<!\bor ){_GIVE}", between)
    return bool(_ONLY.search(between + after) or (ban[0] in ("no", "without") and starts_afresh))


def _is_harmed(words: str) -> bool:
    return bool(_LEAVE_OUT.search(words) or _SPOIL.search(words) or _ALTER.search(words))


def _last(words: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(reversed(list(words.finditer(text))), None)
