"""Splits text into sentences, and into the words, numbers and marks that the checks walk."""

import re

from cilab.checks import abbreviations
from cilab.checks.movement import word_set

CURRENCY_CODES = "usd eur gbp jpy cny chf sek nok dkk cad aud nzd inr pln rub brl zar hkd sgd gbx"

# Ordinary words come first, and take the space before them, because that is twice as fast.
_TOKEN = re.compile(
    rf"""\x20?+(
    [a-z]++(?![-\w'’])                                          # an ordinary word
  | \d++(?![\w.,]|\s[\d.])                                      # an ordinary number
  | \$(?i:us|au?|nz)(?=\d)                                      # $US5
  | [%$€£¥₹¢,;:()—↑↓▲▼⬆⬇📈📉🔺🔻→×\n]
  | [.!?](?![^\W_])
  | (?=...\d)(?i:{CURRENCY_CODES.replace(" ", "|")})            # EUR80m
  | [^\W\d_][^\W_]*(?:['’][^\W_]+|(?<=(?i:covid))-19)?          # any word, or a name such as Q3
  | \d+(?i:st|nd|rd|th)\b
  | \d{{1,3}}(?:\.\d{{3}}){{2,}}(?!\d)                          # 4.200.000
  | \d{{1,3}}(?:[,\x20\u00a0\u202f]\d{{3}}(?!\d))+(?:\x20?\.\d+)?   # 4,200,000 or 36 000
  | \d+(?:\x20?\.\d+|,\d\d?(?![\d,]))?                          # 12, 12.5 or 12,5
  | (?<![\w.])\.\d+
  | [-–](?<=[\d%].)(?=[$€£¥₹]?\d)                               # the dash of a range
  | [-+−–](?<![\w%].)(?=[$€£¥₹]?\d)                             # a sign
  | [-–](?<=\s.)(?=\s)
    )""",
    re.VERBOSE,
)

# Marks that may end a sentence, with any quotes or brackets that they close.
_STOP = r"""[.!?…]["”’')\]*_]{0,3}(?=\s|$)|[。！？]"""
_BLANK_LINE_OR_LIST_ITEM = r"\n(?=[ \t\r]*\n|[ \t]*(?:[-*•]|\d\d?[.)])[ \t])"
_NEARBY = 24  # characters, which is enough to hold the word on either side of a stop

_SHORT_FORMS = abbreviations.LEADING | abbreviations.CLOSING | abbreviations.IN_NAMES
_NEW_SUBJECTS = word_set("it its they he she this however meanwhile")


def tokenise(text: str) -> list[str]:
    """Lower-case tokens. Markdown marks, quotes and hyphens inside words fall away."""
    if text.isascii():
        return _TOKEN.findall(text.lower())
    # Lowering some letters changes the text's length, which would put spans() out of step.
    return [token.lower() for token in _TOKEN.findall(text)]


def spans(text: str) -> list[tuple[int, int]]:
    """Where each token of tokenise(text) stands."""
    return [match.span(1) for match in _TOKEN.finditer(text)]


def token_at(tokens: list[str], index: int) -> str:
    """The token, or "" beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else ""


def ends_sentence(tokens: list[str], index: int) -> bool:
    """Whether the token ends a sentence. Tokens have no capitals, so this is the rougher test."""
    if tokens[index] != ".":
        return tokens[index] in ("!", "?")
    word = tokens[index - 1]
    following = token_at(tokens, index + 1)
    if word in abbreviations.BEFORE_A_NUMBER and following[:1].isdecimal():
        return False
    is_a_unit = token_at(tokens, index - 2)[-1:].isdecimal()  # the "m" of "£2m."
    is_initial = len(word) == 1 and word.isalpha() and not is_a_unit
    return following in _NEW_SUBJECTS or not (is_initial or word in _SHORT_FORMS)


def split_sentences(text: str) -> list[str]:
    """The sentences of a text. A line of a list is one, and so is text with no full stop."""
    sentences, start = [], 0
    for stop in re.finditer(f"{_STOP}|{_BLANK_LINE_OR_LIST_ITEM}", text):
        before = text[max(start, stop.start() - _NEARBY) : stop.start()]
        after = text[stop.end() : stop.end() + _NEARBY]
        if stop.group() == "\n" or _is_an_end(before, stop.group(), after):
            sentences.append(text[start : stop.end()])
            start = stop.end()
    sentences.append(text[start:])
    return [sentence.strip() for sentence in sentences if any(map(str.isalnum, sentence))]


def count_sentences(text: str) -> int:
    """How many sentences a text has. A line such as "Here is a summary:" only introduces one."""
    sentences = split_sentences(text)
    return len(sentences) - sum(sentence.endswith(":") for sentence in sentences[:-1])


def _is_an_end(before: str, stop: str, after: str) -> bool:
    """Whether a stop ends its sentence, judged by the word on either side."""
    word = re.split(r"""[\s(\["“*/—-]""", before)[-1].lower()
    following = after.lstrip(' \t\n"“‘*')
    next_word = re.split(r"[^\w.]", following)[0]
    if stop != "." or word.endswith("."):  # as in '"Why?" he asked' and "and then... nothing"
        return not (following[:1].islower() or following.startswith("("))
    if re.fullmatch(r"\s*\d\d?", before) or word in abbreviations.LEADING:
        return False
    if word in abbreviations.BEFORE_A_NUMBER and next_word[:1].isdecimal():
        return False
    if word.lstrip("0123456789:") in abbreviations.CLOSING:
        return next_word.istitle() and next_word.rstrip(".") not in abbreviations.GOES_ON
    is_initials = re.fullmatch(r"(?:[^\W\d]{1,2}\.)*[^\W\d]", word)
    if is_initials or word in abbreviations.IN_NAMES:
        return next_word in abbreviations.OPENERS
    return True
