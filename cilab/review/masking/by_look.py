"""Finds secrets by their own look: a provider's prefix, a private key, or plain randomness."""

import re
from collections.abc import Iterator

from cilab.review.masking.values import Span, is_random, is_strong_password, line_before

CONTEXT = 40  # how many characters before a token can say what it is

_KNOWN_SHAPES = re.compile(
    r"""(?:\b|(?<=\\n))(?:
        AQ\.[\w-]{30,} | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}    # Google
      | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{20,}                  # GitHub, GitLab
      | sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20,} | gsk_\w{30,} | hf_[A-Za-z0-9]{30,}    # models
      | [sr]k_(?:live|test)_\w{10,} | whsec_\w{20,} | (?:AKIA|ASIA)[A-Z0-9]{16}    # Stripe, AWS
      | xox[a-z]-[\w-]{10,} | SG\.[\w.-]{40,} | npm_[A-Za-z0-9]{30,} | pypi-[\w-]{50,}
      | (?:dop_v1_|shp[a-z]{2}_|dapi|key-|SK)[0-9a-f]{32,}
      | eyJ[\w-]{10,400}+\.[\w-]{10,}+\.[\w-]+                                     # a JSON web token
      | \$(?:2[aby]|apr1|argon2id?|[156])\$[\w./$=,+]{20,}                         # a password's hash
    )""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?s:(.{0,9000}?))(?:-----|\Z)"
)
_KEY_LINE = re.compile(r"""(?m)(?:^|\\n)[ \t"'+]*+([A-Za-z0-9+/=]++)(?=["'\\]|$)""")

_LONG_RUN = re.compile(r"(?:(?<=\\n)|(?<![\w+/\\]))[\w+/][\w+/-]{19,}+={0,2}", re.ASCII)
_LONG_PART = re.compile(r"[^/]{20,}")
_HEX = re.compile(r"(?i)(?:0x)?[0-9a-f]{32,}")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HASH_LENGTHS = (40, 64)  # git's commits, and most checksums
_SAYS_PUBLIC = re.compile(
    r"(?i)sha-?\d|(?<![a-z])(?:sha|rev|revision|etag|commit)(?![a-z])"
    r"|md5|hash|digest|checksum|integrity|\bh1:|ssh-\w+ "
)
_SAYS_SECRET = re.compile(
    r"(?i)key|secret|token|auth(?!or)|hmac|jwt|sign\b|login|client\(|cipher|appid|/bot\d"
)
_WORD_WITH_SYMBOL = re.compile(r"(?<=[\s=:`])\w{1,32}+[!@#$][\w!@#$%^&*]{0,32}+(?=[`,;]?(?:\s|$))")
_QUOTED_WORD = re.compile(r"""["'](?:\w+:)?([\w!@#$%^&*+-]{8,64})\\?["']""")


def spans(text: str) -> Iterator[Span]:
    for shape in _KNOWN_SHAPES.finditer(text):
        yield shape.span()
    for key in _PRIVATE_KEY.finditer(text):
        yield from (line.span(1) for line in _KEY_LINE.finditer(text, *key.span(1)))
    for quoted in _QUOTED_WORD.finditer(text):
        if is_strong_password(quoted[1]) and not _is_alphabet(quoted[1]):
            yield quoted.span(1)
    for word in _WORD_WITH_SYMBOL.finditer(text):
        if is_strong_password(word[0]) and "://" not in line_before(word, CONTEXT):
            yield word.span()
    for run in _LONG_RUN.finditer(text):
        yield from _secrets_in_run(run)


def _secrets_in_run(run: re.Match[str]) -> Iterator[Span]:
    """A run may be one token with slashes in it, or a path of which one part is a token."""
    if _is_token(run[0], line_before(run, CONTEXT)):
        yield run.span()
    elif "/" in run[0]:
        for part in _LONG_PART.finditer(run.string, *run.span()):
            if _is_token(part[0], line_before(part, CONTEXT)):
                yield part.span()


def _is_token(run: str, before: str) -> bool:
    if _SAYS_PUBLIC.search(before) or re.match(r"sha\d+-", run):
        return False
    digits = _HEX.search(run) or _UUID.search(run)
    if not digits:
        return is_random(run) and not _is_alphabet(run)
    if len(set(digits[0])) < 8 or digits[0].isdecimal() or _is_alphabet(run):
        return False
    # A commit, a checksum or an id looks just like a key, so only the words before it can tell.
    if len(digits[0]) in _HASH_LENGTHS or "-" in digits[0] or digits[0] != run:
        return _SAYS_SECRET.search(before) is not None and not before.endswith("@")
    return True


def _is_alphabet(run: str) -> bool:
    return "abcdefgh" in run.lower() or "0123456789" in run
