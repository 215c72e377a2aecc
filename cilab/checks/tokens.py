"""Splits text into the words, numbers and marks that the figure and direction readers walk."""

import re

CURRENCY_CODES = "usd eur gbp jpy cny chf sek nok dkk cad aud nzd inr pln rub brl zar hkd sgd gbx"

_TOKEN = re.compile(
    rf"""
    (?=[a-z]{{3}}\d)(?:{CURRENCY_CODES.replace(" ", "|")})      # EUR80m
  | [^\W\d_][^\W_]*(?:['’][^\W_]+|(?<=covid)-19)?               # words, and names such as Q3
  | \d+(?:st|nd|rd|th)\b
  | \d{{1,3}}(?:\.\d{{3}}){{2,}}(?!\d)                          # 4.200.000
  | \d{{1,3}}(?:[,\x20\u00a0\u202f]\d{{3}}(?!\d))+(?:\x20?\.\d+)?   # 4,200,000 or 36 000
  | \d+(?:\x20?\.\d+|,\d\d?(?![\d,]))?                          # 12, 12.5 or 12,5
  | (?<![\w.])\.\d+
  | [-–](?<=[\d%].)(?=[$€£¥₹]?\d)                               # the dash of a range
  | [-+−–](?<![\w%].)(?=[$€£¥₹]?\d)                             # a sign
  | [-–](?<=\s.)(?=\s)
  | [.!?](?![^\W_])
  | [%$€£¥₹¢,;:()—↑↓▲▼\n]
    """,
    re.VERBOSE | re.IGNORECASE,
)

_ABBREVIATIONS = frozenset(
    "inc corp co ltd plc vs approx est mr mrs ms dr st jan feb aug sept oct nov dec "
    "a c e g i s u k".split()
)


def tokenise(text: str) -> list[str]:
    """Lower-case tokens. Markdown marks, quotes and hyphens inside words fall away."""
    if text.isascii():
        return _TOKEN.findall(text.lower())
    # Lowering some letters changes the text's length, which would put spans() out of step.
    return [token.lower() for token in _TOKEN.findall(text)]


def spans(text: str) -> list[tuple[int, int]]:
    """Where each token of tokenise(text) stands."""
    return [match.span() for match in _TOKEN.finditer(text)]


def ends_sentence(tokens: list[str], index: int) -> bool:
    token = tokens[index]
    if token == ".":
        return tokens[index - 1] not in _ABBREVIATIONS
    return token in ("!", "?")


def split_sentences(text: str) -> list[str]:
    """A line of a list counts as a sentence, and so does text with no full stop."""
    sentences, start = [], 0
    breaks = r"""[.!?]["”’')*_]{0,3}(?=\s|$)|\n(?=[ \t\r]*\n|[ \t]*(?:[-*•]|\d\d?\.)[ \t])"""
    for stop in re.finditer(breaks, text):
        before = text[max(start, stop.start() - 8) : stop.start()]
        word = re.split(r"[\s.(]", before)[-1].lower()
        numbers_a_list = before.strip().isdigit() and stop.start() - start < 8
        if stop.group() != "." or not (word in _ABBREVIATIONS or numbers_a_list):
            sentences.append(text[start : stop.end()])
            start = stop.end()
    sentences.append(text[start:])
    return [sentence.strip() for sentence in sentences if any(map(str.isalnum, sentence))]
