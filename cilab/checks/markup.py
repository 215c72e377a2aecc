"""Turns a chat model's Markdown into the plain text that a reader sees.

Each paragraph, list item and table row becomes a block, with a blank line after it. A heading
ends in a colon, like any other line that only introduces what follows.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_PARSED = 100_000  # characters; parsing more could outlast a trial
WRAPPED_LINE = 60  # characters; a shorter line was ended on purpose

# Text with neither of these is already plain. The underscore of snake_case is no mark.
_MARK = re.compile(r"[*_`#>|\[<\\&~\n](?<![^\W_]_)")
_LIST_START = re.compile(r"\s*(?:[-+]|\d+[.)])\s")

_SIMPLER = str.maketrans(
    {"\u2010": "-", "\u2011": "-", "\u2012": "–", "\u2015": "—", "％": "%"}
    | dict.fromkeys("\u00a0\u2009\u202f", " ")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff\ufe0f", "")
)
# Compiled on first use: many runs meet no markup.
_OTHER_BULLET = r"(?m)^([ \t]{0,20})[•◦▪●‣–—][ \t]+"
_BEFORE_PARSING = {
    r"(?i)</?(?:b|strong|i|em|u|mark|code|span)>": "",
    r"(?i)</?(?:p|br ?/?|ul|ol|li|div|h\d)>": "\n\n",
    r"(?<=\d)\*(?=\d)": "×",  # or the stars of 2*3*4 would be read as emphasis
    "->": "→",
}
_LABEL = r"[A-Z][\w;' ]{0,30}:"


def plain(text: str) -> str:
    """The text without emphasis, links' addresses, list markers or other markup."""
    if not text.isascii():
        text = re.sub(_OTHER_BULLET, r"\1- ", text.translate(_SIMPLER))
    starts_a_list = not text[:1].isalpha() and _LIST_START.match(text)
    if not (starts_a_list or _MARK.search(text)):
        return text
    if len(text) > MAX_PARSED:
        start = text[:MAX_PARSED].rpartition(" ")[0]
        return plain(start) + text[len(start) :]
    for pattern, replacement in _BEFORE_PARSING.items():
        text = re.sub(pattern, replacement, text)
    blocks = [(words, is_heading) for words, is_heading in _blocks(text) if words]
    lines = []
    for position, (words, is_heading) in enumerate(blocks, 1):
        introduces = is_heading and position < len(blocks) and words[-1] not in ".!?:"
        lines.append(f"{words}:" if introduces else words)
    return "\n\n".join(lines)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Models indent lists as they please, and "[1]: text" is text to be read.
    return MarkdownIt("js-default", {"maxNesting": 30}).disable(["code", "reference"])


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    """The words of each block, and whether it is a heading."""
    tokens = _parser().parse(text)
    cells: list[str] = []
    last_item, number = 0, ""
    for index, token in enumerate(tokens):
        before = tokens[index - 1]
        if token.type == "list_item_open" and token.info:
            # In "420. That is the total." the number is no list marker.
            is_next = int(token.info) in (1, last_item + 1)
            if tokens[index + 1].type == "list_item_close":
                yield token.info + token.markup, False
            elif is_next or before.type == "list_item_close":
                last_item = int(token.info)
            else:
                number = f"{token.info}{token.markup} "
        elif token.type == "fence":
            yield token.content.strip(), False
        elif token.type == "tr_close":
            yield ", ".join(cells), before.type == "th_close"
            cells = []
        elif token.type == "inline" and before.type in ("th_open", "td_open"):
            cells += [words for words, _ in _lines(token) if words]
        elif token.type == "inline":
            # A hidden paragraph is an item of a list, which is no heading even in bold.
            for words, is_bold in _unwrapped(_lines(token)):
                is_heading = before.type == "heading_open" or (is_bold and not before.hidden)
                yield number + words, is_heading
                number = ""


def _lines(inline: "Token") -> list[tuple[str, bool]]:
    """The words of each line, and whether they are all in bold."""
    lines: list[list[tuple[str, bool]]] = [[]]
    depth = 0
    for part in inline.children or []:
        if part.type in ("softbreak", "hardbreak"):
            lines.append([])
        elif part.tag == "strong":
            depth += part.nesting
        elif part.content:
            # Markdown leaves the stars of "**Sales:**up" in place, but they are still no words.
            lines[-1].append((part.content.replace("**", ""), depth > 0))
    return [
        ("".join(words for words, _ in line).strip(), all(is_bold for _, is_bold in line))
        for line in lines
    ]


def _unwrapped(lines: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """Joins the lines that were broken only to fit a page."""
    groups = [[lines[0]]]
    for (above, above_is_bold), line in pairwise(lines):
        start = line[0][:1]
        ended_on_purpose = len(above) < WRAPPED_LINE and not (start.islower() or start.isdigit())
        if above_is_bold or above.endswith(":") or ended_on_purpose or re.match(_LABEL, line[0]):
            groups.append([])
        groups[-1].append(line)
    return [(" ".join(words for words, _ in group), group[0][1]) for group in groups]
