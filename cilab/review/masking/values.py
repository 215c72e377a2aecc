"""Tells a value that could be a secret from a word, a name or a placeholder."""

import re

Span = tuple[int, int]  # where a secret starts and ends; never across a line break

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_UNSAYABLE = re.compile(
    r"""^[^aeiouy]+$ | [^aeiouy]{5}                                   # too few vowels
      | ^(?![bcfgp][lr]|[dtw]r|[cpstw]h|s[cklmnpqtw]|kn|[kt]w|ct|ps)[^aeiouy]{2}  # no word starts so
      | q[^ul] | [jvx][^aeiouyptcm] | [^aeiounbd]j | [^aeiouy][xz] | uu | ii. | iy | yy | [iuy]w
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""\$[{(].* | \$[A-Z_][A-Z_0-9]* | \$[a-z_][a-zA-Z_:]* | \$\d | %\w+%       # a variable
      | [A-Z]+(?:_[A-Z]+\d?)+                                                   # its name
      | .*(?:\{\{|[$\#]\{|<%|\{[\w.:\[\]'"()]*\}).* | \{[\w.]+[\[(]             # a template
      | %(?:\(\w+\))?[sdrv] | .*\[(?:a-z|A-Z|0-9).*                             # a format, a pattern
      | <.*> | \[.*\] | [\W_]* | [xX]+ | .*(?:\.\.\.|…|\*\*\*|xxxx|XXXX).*      # left blank
      | (?i:(?:your|insert|enter|paste|replace)[-_ ].* | .*[-_ ]here)           # to be filled in
      | (?i:true|false|null|none|nil|undefined|yes|no|on|off|required|optional|string|str)
      | (?:\.{0,2}|~)(?:/[a-z_.][a-z_\d.-]*)+/? | \w+://[^@]*                   # a path, an address
      | [\w/.-]+\.(?:pem|key|json|txt|ya?ml|env)                                # a file
    """,
    re.VERBOSE,
)
# Words with digits in them that are often found near passwords.
_TECHNICAL = re.compile(
    r"(?i)(?:utf|sha|base|[hre]s|pbkdf|argon|oauth|aes|rsa|u?int|float|iso|rfc|latin|cp|win|x|ed"
    r"|md|tlsv?|ipv|amd|arm|python|sqlite|psycopg|neo|log|web|http)[-_]?\d|0x\w{1,8}$"
)


def line_before(found: re.Match[str], most: int) -> str:
    """Up to `most` characters of the line, up to where this was found."""
    return found.string[max(found.start() - most, 0) : found.start()].rpartition("\n")[2]


def words_in(name: str) -> list[str]:
    """The words of a name in any style: openaiKey, OPENAI_KEY or openai-key."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def is_placeholder(value: str) -> bool:
    """Whether it stands for a secret that is kept somewhere else."""
    return _PLACEHOLDER.fullmatch(value[:300]) is not None


def is_random(value: str) -> bool:
    """Whether it is mostly scraps, where a name or a path would be mostly words."""
    value = value[:200]
    pieces = words_in(value)
    length = sum(map(len, pieces))
    letters = sum(len(piece) for piece in pieces if piece.isalpha())
    if length < 10 or letters < length / 5 or len(set(value)) < 6:
        return False
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    parts = len(re.split(r"[-_./ ]", value))
    if len(pieces) < 2.5 * parts:  # as in a name or a path, most breaks are at a separator
        has_few_vowels = len(re.findall("(?i)[aeiou]", value)) < 0.28 * length
        return length >= 14 and has_few_vowels and not in_words and "_" not in value
    return length / len(pieces) < 2.5 or in_words < 0.45 * length


def _is_word(piece: str) -> bool:
    return len(piece) >= 3 and piece.isalpha() and not _UNSAYABLE.search(piece)


# Three tests of a password, from the loosest to the strictest. The less that the words around a
# value say, the stricter the test that it must pass.


def could_be_a_password(value: str) -> bool:
    """Whether it is more than a plain word, as hunter2 is."""
    if len(value) < 6 or " " in value or is_placeholder(value):
        return False
    if is_random(value):
        return True
    has_extras = re.search(r"\d|[A-Za-z][!@#$%^&*]", value) and re.search("[A-Za-z]", value)
    return bool(has_extras) and not _TECHNICAL.match(value)


def looks_like_a_password(value: str) -> bool:
    """Whether it also could not well be a name, an address or a version, as Summer2026 could not."""
    if not could_be_a_password(value):
        return False
    if is_random(value) or re.search("[0-9a-f]{16}", value):
        return True
    signs = r"[!@#$%^&*]|[A-Za-z]{4}[-_]?\d{2,}[a-z]?$|[A-Za-z][013457][a-z]"
    return bool(re.fullmatch(r"[\w!@#$%^&*+?-]+", value) and re.search(signs, value))


def is_strong_password(value: str) -> bool:
    """Whether it has every kind of character that a password rule asks for, as Admin@123 has."""
    if not re.fullmatch(r"[A-Za-z0-9][\w!@#$%^&*+-]{7,63}", value):
        return False
    if not all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", "[0-9]")):
        return False
    has_symbol = re.search(r"[!#$&*@^]|%(?![0-9A-Fa-z])", value)
    return bool(has_symbol) or (len(value) >= 12 and is_random(value))
