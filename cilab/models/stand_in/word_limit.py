"""Reads a limit on the number of words from one sentence of a prompt."""

import re

from cilab.checks.figures import Figure, read
from cilab.models.stand_in.patterns import any_of, pattern

LARGEST_LIMIT = 1_000_000

_WORDS = any_of("word, words, wrds, wds, wordcount, wordlimit")
_JOINS = any_of("to, and, or, -, –")
_BETWEEN = any_of(
    "or, fewer, less, so, short, plain, simple, english, total, whole, max, maximum, ish"
)
_COUNTS_WORDS = pattern(rf"(?:{_BETWEEN} )*{_WORDS}")  # after the number: "20 or fewer words"
_NAMES_THE_LIMIT = pattern(  # before the number: "a word limit of 20"
    any_of(
        "word limit*, word count, word cap, word budget, word max*, wordcount, wordlimit, "
        "words max*, words allowed, words :, max* words, number of words, length in words, "
        "max* length, length limit"
    )
)
_COUNTS_SOMETHING_ELSE = pattern(
    any_of("sentence*, char*, letter*, token*, line*, bullet*, paragraph*, figure*, number*")
)
_OF_THE_ARTICLE = pattern(any_of("article*, text*, story, report, piece, input*, passage"))
_DESCRIBES_THE_ARTICLE = pattern(rf"{_OF_THE_ARTICLE.pattern}(?: \w+){{0,5}}$")
_OF_THE_SUMMARY = pattern(
    any_of("summar*, condens*, shorten*, reduc*, boil*, cut, keep, write, rewrite, give, in, into")
)

_BELOW = pattern(
    any_of("under, below, fewer than, less than, shorter than, fewer then, less then")
    + r"(?: \w+){0,4}$"
)
_ABOVE = pattern(any_of("over, above, more than, longer than, beyond, past, exceed*, more then"))
_AT_LEAST = pattern(any_of("at least, minimum, min"))
_AT_MOST = pattern(any_of("at most, maximum, max, up to"))
_OR_MORE = pattern(
    r"(?:words? )?" + any_of("or more, or longer, minimum, min, at least") + r"(?! \d)"
)
_DENIAL = pattern(any_of("no, not, never, without, avoid*, nothing"))
_PENALTY = pattern(
    any_of(
        "reject*, fail*, too long, too many, wrong, penal*, unacceptable, not, cut, shorten, "
        "trim, rewrite, discard*, useless, lose, bad, invalid, forbidden, banned"
    )
)
_RULES_OUT_A_LIST = pattern(
    r"^(?:do +not|never|avoid):",  # "do not: ramble, use over 20 words"
    any_of("lose marks, lose points, lose a point, fail*, reject*, penal*")
    + r"(?: \w+){0,3} (?:if|when)\b",  # "it fails if it is vague, or over 20 words"
)
# After the number: "50 words is too long".
_A_COMPLAINT = pattern(r"words? (?:\w+ )?(?:is|are|was|were) (?:\w+ )?too ")
_CLAUSE_BREAK = pattern(any_of("and, but"), "[,;(]")
_EACH = pattern(
    r"words (?:max )?(?:each|apiece|per (?!summary|article)|for each (?!summary|article))",
    r"\b(?:each|every) (?:sentence|one|point|bullet|under|of|at most|no |with)",
)


def word_limit(sentence: str, sentences_wanted: int) -> int | None:
    """The most words that the sentence allows. Of several limits, the last counts."""
    reading = read(_plain_numbers(sentence))
    for number in reversed(reading.figures):
        before = " ".join(reading.tokens[max(number.start - 12, 0) : number.start])
        after = " ".join(reading.tokens[number.end : number.end + 12])
        if not _is_a_number_of_words(number, before, after):
            continue
        clause = _CLAUSE_BREAK.split(before)[-1]
        if _RULES_OUT_A_LIST.search(sentence) and _ABOVE.search(clause):
            clause = f"never {clause}"
        limit = _as_a_ceiling(int(number.value), clause, after)
        if limit and not _EACH.search(sentence):
            return limit
        if limit and "sentence" in sentence.lower():  # but not "10 words for each point"
            return limit * sentences_wanted
    return None


def _plain_numbers(sentence: str) -> str:
    spellings = {"a dozen": "12", "two dozen": "24", "<=": " at most ", "≤": " at most "}
    spellings |= {">=": " at least ", "≥": " at least ", "<": " under ", ">": " over "}
    for spelling, plain in spellings.items():
        sentence = sentence.replace(spelling, plain)
    return re.sub(r"(?<=\d)\+", " or more", sentence)


def _is_a_number_of_words(number: Figure, before: str, after: str) -> bool:
    if number.unit or not 1 <= number.value < LARGEST_LIMIT or before.endswith(("first", "last")):
        return False
    if counted := _COUNTS_WORDS.match(after):
        # Not the length of the input: "this 500-word article", "the article is 500 words long".
        if _OF_THE_ARTICLE.match(after[counted.end() :].lstrip()):
            return False
        return bool(_OF_THE_SUMMARY.search(before) or not _DESCRIBES_THE_ARTICLE.search(before))
    if _COUNTS_SOMETHING_ELSE.match(after) or re.match(rf"{_JOINS} \d", after):
        return False
    # In "aim for 15 words, and never more than 20", the second number borrows the unit.
    borrows = re.search(_WORDS, before) and (_ABOVE.search(before) or _AT_MOST.search(before))
    return bool(_NAMES_THE_LIMIT.search(before) or borrows)


def _as_a_ceiling(count: int, before: str, after: str) -> int | None:
    """None for a floor, such as "at least 50 words" or "no fewer than 10"."""
    denied = bool(_DENIAL.search(before))
    if re.search(r"\b(?:ignore|worry|forget the)\b", before):
        return None
    if _A_COMPLAINT.match(after) and not _ABOVE.search(before):
        return None
    if _AT_LEAST.search(before) and not _AT_MOST.search(before):
        return None
    if below := _BELOW.search(before):
        if _DENIAL.search(" ".join(before[: below.start()].split()[-3:])):
            return None
        return max(count - 1, 1)
    if _ABOVE.search(before) or _OR_MORE.match(after):
        return count if denied or _PENALTY.search(after) else None
    return count
