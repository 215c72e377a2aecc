"""Hides secrets before a diff leaves the machine. The number of lines never changes."""

import re

from cilab.escaping import without_secrets

MASK = "[masked]"

_SHAPES = re.compile(
    r"""\b(?:
        AQ\.[\w-]{30,} | AIza[\w-]{30,} | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{20,}
      | sk-[\w-]{20,} | [sr]k_(?:live|test)_\w{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | xox[a-z]-[\w-]{10,}
      | hf_[A-Za-z0-9]{30,} | npm_\w{30,} | pypi-[\w-]{50,} | gsk_\w{30,} | SG\.[\w.-]{40,}
      | eyJ[\w-]{10,400}+\.[\w-]{10,}+\.[\w-]+
    )""",
    re.VERBOSE | re.ASCII,
)
_NAME = (
    r"(?:(?:api|access|private|auth|_|-)key|secret|token(?![a-z])"
    r"|pass(?:w(?:or)?d|phrase)|_pass\b|_pwd\b|credential)\w{0,30}+"
)
_ASSIGNED = (
    r"""["'\]]{0,2}[ \t]{0,9}(?::[ ]?str(?:ing)?[ ]?)?(?::=|[:=])[ \t]{0,9}(?:\(\s{1,40})?"""
)
_QUOTE = r"""[bf]?["'`]"""
_RANDOM = r"(?=[\w+/=.-]{0,60}\d)(?=[\w+/=.-]{0,60}[a-z])[\w+/=.-]"

# Each keeps its named group, which says what was there, and hides the rest.
_BY_CONTEXT = re.compile(
    rf"""(?P<quoted>{_NAME}{_ASSIGNED}{_QUOTE})[^"'`\s{{][^"'`\n]{{5,}}+
      | (?P<default>(?-i:_KEY|SECRET|TOKEN|PASSWORD)["'],[ ]?["'])(?!(?-i:[A-Z_]+)["'])[^"'\s]{{8,}}+
      | (?P<plain_key>\bkey{_ASSIGNED}{_QUOTE}?){_RANDOM}{{16,}}+
      | (?P<variable>(?-i:_KEY|SECRET|TOKEN|PASSWORD|PASSWD|_PASS|_PWD)=)[^\s$"'(\[]\S{{5,}}+
      | (?P<setting>(?:password|passphrase|secret):[ ])[^\s.,(\[$"']{{8,}}+(?=[ \t\r]*(?:\n|$))
      | (?P<bare>{_NAME}{_ASSIGNED}){_RANDOM}{{8,}}+(?![(\[])
      | (?P<url>://[^\s/:@]{{0,100}}:)[^\s/@]{{1,200}}(?=@)
      | (?P<header>\b(?:Bearer|Basic)[ ]){_RANDOM}{{16,}}+
      | (?P<hook>hooks\.slack\.com/services/)[\w/]+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40,}={0,2}")
_KEY_LINE = re.compile(
    r"""(?m)^([ \t"']*+)(?=.{0,63}[A-Z])(?=.{0,63}\d)[A-Za-z0-9+/]{60,}+={0,2}(?=["'\\\r]|$)"""
)


def mask(text: str) -> str:
    text = _SHAPES.sub(MASK, without_secrets(text))
    text = _BY_CONTEXT.sub(lambda found: found[found.lastgroup or 0] + MASK, text)
    # A hunk can hold the middle of a private key without either of its end lines.
    text = _KEY_LINE.sub(rf"\1{MASK}", text)
    return _mask_private_keys(text) if "PRIVATE KEY" in text else text


def _mask_private_keys(text: str) -> str:
    lines, inside = text.split("\n"), False
    for number, line in enumerate(lines):
        if "PRIVATE KEY" in line and "-----" in line:
            inside = "-----END" not in line
            lines[number] = _KEY_BODY.sub(MASK, line)
        elif inside:
            lines[number] = re.sub(
                r"""^([ \t"']*+)[A-Za-z0-9+/=]++(?=["'\\]|$)""", rf"\1{MASK}", line
            )
    return "\n".join(lines)
