"""Finds secrets by their names: a value that goes with `password`, `apiKey` or the like."""

import re
from collections.abc import Iterator

from cilab.review.masking import syntax, values
from cilab.review.masking.names import Name, kind_of
from cilab.review.masking.syntax import Bare
from cilab.review.masking.values import Span

NEAR = 120  # characters

_PROGRAM_ENDINGS = tuple(
    ".py .pyi .ipynb .js .jsx .mjs .cjs .ts .tsx .vue .java .kt .scala .cs .go .rs .rb .php .c .h "
    ".cpp .cc .swift .dart .lua .r .pl .ex .exs .tf .sql .html .gradle".split()
)
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]{1,99}+")
_WORD_IN_QUOTES = re.compile(
    r"""(?:["'}]|["']\w+:|=\{|\[\[)([\w!@#$%^&*+-]{6,64})(?=\\?["'](?![\]:])|\};|\]\])"""
)
_WORD = re.compile(r"""(?<=[\s"'`])([\w!@#$%^&*+-]{6,64})(?=[.,]?(?:[\s"'`]|$))""")
_ID_OR_MARKED_WORD = re.compile(r"[0-9a-f-]{32,}|[#@&*%$]+[\w-]+\W*|[A-Za-z_*-]+\W*")
_MESSAGE = re.compile(r"^[A-Z][a-z]* |^\W|[:.?! ]$|(?i:password|token|key)")
_CSV_CELL = re.compile(r'("[^"]*"|[^,;\t]*)(?:[,;\t]|$)')
_MARKDOWN_CELL = re.compile(r"\| *+((?: *+[^| ])*+)")


def spans(text: str, path: str) -> Iterator[Span]:
    path = path.lower()
    is_program = not path or path.endswith(_PROGRAM_ENDINGS)
    for found in _IDENTIFIER.finditer(text):
        name = kind_of(found[0])
        if name in (Name.SECRET, Name.MAYBE):
            yield from _value_of(found, name, is_program)
        if name in (Name.SECRET, Name.ACCOUNT) and found[0] != "PASS":  # a test's result
            yield from _passwords_near(found, name, is_program)
    if path.endswith((".csv", ".tsv")):
        yield from _secret_columns(text, _CSV_CELL)
    elif path.endswith(".md"):
        yield from _secret_columns(text, _MARKDOWN_CELL)


def _value_of(found: re.Match[str], name: Name, is_program: bool) -> Iterator[Span]:
    """The value after each link that can follow this name, if it is a secret."""
    text = found.string
    before = values.line_before(found, NEAR)
    for pattern, bare in syntax.LINKS:
        link = pattern.match(text, found.end())
        if not link:
            continue
        if quoted := syntax.QUOTED.match(text, link.end()):
            is_sure = _is_sure(found[0], link[0]) and not text.startswith(":", quoted.end())
            if _is_secret(quoted["escaped"] or quoted["plain"], name, is_sure):
                yield from _whole_string(quoted)
        elif bare is not Bare.NEVER and (word := syntax.BARE.match(text, link.end())):
            if _is_a_setting(found[0], link[0], bare, before, is_program):
                bare = Bare.ANYTHING
            may_be_code = is_program and ("=" in link[0] or ":" in link[0])
            if _is_secret(word[0], name, is_sure=True) and _counts_bare(word, bare, may_be_code):
                yield word.span()


def _is_sure(name: str, link: str) -> bool:
    """Whether a string here is the name's value. It may be a label, another name or a quotation."""
    if "=" in link or ":" in link or name.isupper():
        return True
    if link.rstrip().endswith(("(", ",")):
        return name.startswith(("set", "with")) or link.startswith(".")
    return name != "pass"


def _is_a_setting(name: str, link: str, bare: Bare, before: str, is_program: bool) -> bool:
    """Whether a bare word here is the value itself. In a program it is usually a variable."""
    if link.isspace():
        return name == "requirepass" or syntax.TAKES_A_WORD.search(before) is not None
    if bare is not Bare.NOT_CODE:
        return False
    if not is_program or before.strip() in ("#", "//", "--"):
        return True
    in_a_string = before.count('"') % 2 == 1 or before.count("'") % 2 == 1
    return link == "=" and (in_a_string or name.isupper() or before.endswith((";", "?", "&", "-")))


def _is_secret(value: str, name: Name, is_sure: bool) -> bool:
    if name is Name.MAYBE:
        return values.looks_like_a_password(value)
    if not is_sure:
        return values.could_be_a_password(value)
    is_message = " " in value and _MESSAGE.search(value)
    is_label = value.lower() in ("password", "token", "secret") and not value.islower()
    return len(value) >= 3 and not (is_message or is_label or values.is_placeholder(value))


def _counts_bare(word: re.Match[str], bare: Bare, may_be_code: bool) -> bool:
    value, after = word[0], word.string[word.end() : word.end() + 20]
    if syntax.NOT_A_LITERAL.match(value) and not values.is_random(value):
        return False
    if bare is Bare.ANYTHING:
        starts_a_sentence = value.isalpha() and re.match(r" [a-z]+\b(?![=:])", after)
        return not starts_a_sentence
    if re.match(r"[\w.-]+(?:=[^=]|:$)", value):  # the next setting
        return False
    if may_be_code and syntax.EXPRESSION.fullmatch(value):
        return _is_too_odd_for_a_variable(value)
    return values.could_be_a_password(value) or (value.isdecimal() and bare is Bare.NOT_CODE)


def _is_too_odd_for_a_variable(value: str) -> bool:
    if not re.fullmatch(r"\w+!?", value):
        return False
    if "_" in value or kind_of(value):  # new_value2, password2
        return values.looks_like_a_password(value)
    return values.could_be_a_password(value)


def _whole_string(quoted: re.Match[str] | None) -> Iterator[Span]:
    """A string's text, and that of any strings that are joined on to it."""
    while quoted:
        yield quoted.span("escaped" if quoted["escaped"] else "plain")
        gap = syntax.BETWEEN_JOINED_STRINGS.match(quoted.string, quoted.end())
        quoted = syntax.QUOTED.match(quoted.string, gap.end()) if gap else None
        if quoted and not values.could_be_a_password(quoted["plain"] or ""):
            return


def _passwords_near(found: re.Match[str], name: Name, is_program: bool) -> Iterator[Span]:
    """Whatever the syntax, a word like Summer2026 on the same line as `password` is likely one."""
    text = found.string
    start = found.start() - len(values.line_before(found, NEAR))
    end = found.end() + len(text[found.end() : found.end() + NEAR].partition("\n")[0])
    for word in (_WORD_IN_QUOTES if is_program else _WORD).finditer(text, start, end):
        value = word[1]
        if word.start(1) == found.start() or _ID_OR_MARKED_WORD.fullmatch(value):
            continue
        is_word_and_digit = name is Name.SECRET and value.isalnum() and not kind_of(value)
        looks_right = (
            values.could_be_a_password if is_word_and_digit else values.looks_like_a_password
        )
        if looks_right(value):
            yield word.span(1)


def _secret_columns(text: str, cell_pattern: re.Pattern[str]) -> Iterator[Span]:
    """The cells of a table that stand under a heading which names a secret."""
    secret: list[int] | None = None  # those columns, once a table's headings have been read
    for row in re.finditer(r"(?m)^.*", text):
        cells = list(cell_pattern.finditer(text, *row.span()))
        if len(cells) < 2:
            secret = None
        elif secret is None:
            secret = [at for at, cell in enumerate(cells) if _names_a_secret(cell[1])]
        else:
            found = (cells[at] for at in secret if at < len(cells))
            yield from (cell.span(1) for cell in found if _is_secret(cell[1], Name.SECRET, True))


def _names_a_secret(heading: str) -> bool:
    return len(heading.split()) <= 2 and kind_of(heading[:100]) is Name.SECRET
