"""Turns an article, as people paste it, into plain sentences."""

import html
import re

from cilab.checks.markup import plain
from cilab.checks.movement import word_set
from cilab.checks.tokens import split_sentences

CHARACTERS_READ, SENTENCES_READ, SENTENCE_CHARACTERS = 50_000, 200, 1000
HEADLINE_CHARACTERS = 120

# What is no part of the text, and what takes its place. Markdown is left to `plain`.
_CLUTTER = {
    r"(?is)<(script|style|nav|figcaption)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)": "",
    r"(?i)</?(?:p|div|h\d|li|tr|title|article|section|header|blockquote)\b[^<>]*>": "\n\n",
    r"(?i)<br ?/?>": "\n",
    r"</?[A-Za-z!][^<>]*>": "",
    r"!\[[^\[\]]*\]\([^()]*\)|\[\d{1,3}\]|\[citation needed\]": "",  # images and footnotes
    r"(?<!\()https?://\S*[^\s.,]|[\u200b\ufeff]": "",
}
_MARKDOWN = re.compile(r"(?m)[*_`#|\[]|^ {0,8}(?:[-+•>]|\d\d?[.)]) ")
# Names and dates, then a dash or colon: "LONDON, May 4 (Reuters) - " or "Update: ".
_NAME_OR_DATE = r"[A-Z\d(][\w.,'’()/]*"
_DATELINE = re.compile(
    rf"(?:{_NAME_OR_DATE} ){{0,7}}{_NAME_OR_DATE}(?: [-–]{{1,2}} | ?— ?|--|: )(?=[A-Z\d\"“])"
)
_BYLINE = re.compile(
    r"By [A-Z][\w.'’-]* [A-Z][^%$£€]{0,80}(?<!\.)"
    r"|(?:Published|Updated|Last updated|Posted|Photo|Image|Source)\b:? [^a-z].{0,80}"
    r"|(?:\w+day,? )?(?:\d\d?\w{0,2} [A-Z]\w+|[A-Z][\w.]+ \d\d?),? \d{4}(?:[,|] .{0,20})?"
)
_NEVER_LAST = word_set("a an the of in on at to by for from with and or but that as its their said")
_FULL_STOP = re.compile(r"""[.!?]["”’')]*$""")


def plain_sentences(article: str) -> tuple[list[str], list[str]]:
    """The sentences of the body, and then the headlines. Neither keeps a final full stop."""
    text = "\n".join(article.splitlines())
    for clutter, replacement in _CLUTTER.items():
        text = re.sub(clutter, replacement, text)
    text = text.strip()[:CHARACTERS_READ]
    if _MARKDOWN.search(text):  # the parser is slow to load, and most articles need none
        text = plain(text)
    body: list[str] = []
    headlines: list[str] = []
    for paragraph in _paragraphs(html.unescape(text)):
        if _BYLINE.fullmatch(paragraph):
            continue
        if dateline := _DATELINE.match(paragraph[:HEADLINE_CHARACTERS]):
            paragraph = paragraph[dateline.end() :]
        sentences = [one[:SENTENCE_CHARACTERS] for one in split_sentences(paragraph)]
        is_headline = len(paragraph) <= HEADLINE_CHARACTERS and not _FULL_STOP.search(paragraph)
        (headlines if is_headline and len(sentences) == 1 else body).extend(map(_bare, sentences))
    return body[:SENTENCES_READ], headlines[:SENTENCES_READ]


def _paragraphs(text: str) -> list[str]:
    """Wrapped lines are joined, but a headline or byline is not joined to the line below it."""
    paragraphs = []
    for block in re.split(r"\n\s*\n", text):
        lines = [" ".join(line.split()) for line in block.strip().split("\n")]
        start = 0
        while start + 1 < len(lines) and _stands_alone(lines[start], lines[start + 1]):
            start += 1
        paragraphs += [*lines[:start], " ".join(lines[start:])]
    return [paragraph for paragraph in paragraphs if paragraph]


def _stands_alone(line: str, next_line: str) -> bool:
    if _BYLINE.fullmatch(line) or _BYLINE.fullmatch(next_line):
        return True
    runs_on = line.endswith(",") or line.rpartition(" ")[2] in _NEVER_LAST or ". " in line
    next_begins = next_line.lstrip('"“')[:1].isupper()
    return len(line) <= HEADLINE_CHARACTERS and next_begins and not runs_on


def _bare(sentence: str) -> str:
    """Without its full stop, or quotation marks that cutting it short would leave unpaired."""
    sentence = re.sub(r"""["“”]|(?<![\w.])['‘]|(?<=[.,])['’](?!s)""", "", sentence)
    return sentence.rstrip(".!: ")
