"""Finds secrets by where they stand: in an address, a header, a command or a call."""

import re
from collections.abc import Iterator

from cilab.review.masking.values import Span, could_be_a_password, is_placeholder

# Each pattern's one group is the secret.
_WORD = r"""\\?["']?([^\s"'\\]+)"""  # a word of a command, quoted or not
_STRING = r"""\s*(?:\w+ ?[=:] ?)?[bu]?\\?["']([^"'\\\n]+)\\?["']"""  # an argument in quotes
_ARGUMENT = r"""\s*(?:\{[^{}\n]{0,200}\}|[^,()\n]{1,200}),"""  # one that comes before it
_LATER = r"[^\n|;&]{0,200}?"  # further on in the same command

_ALWAYS = [
    r"://[^\s/:]{0,100}:([^\s/\"']{1,200})@",  # scheme://user:password@host
    r":([^\s/:\"']{1,200})@tcp\(",
    r"oracle:\w+:\w+/([^\s@]{1,200})@",
    r"hooks\.slack\.com/\w+/([\w/]+)",
    r"/api/webhooks/\d+/([\w-]+)",
    rf"""(?:curl|wget|http)\b{_LATER} (?:-u|-a|--user|--auth)[ =]?["']?[^\s:]{{0,100}}:{_WORD}""",
    rf"(?:mysql|mariadb|7z)\w*{_LATER} [\"']?-p{_WORD}",
    rf"(?:sshpass|login|twine|mongo\w*)\b{_LATER} -p ?{_WORD}",
    rf"(?:sqlcmd|mosquitto_\w+|zip)\b{_LATER} -P {_WORD}",
    rf"redis-cli{_LATER} -a {_WORD}",
    rf"ldap\w+{_LATER} -w {_WORD}",
    rf"smbclient{_LATER} -U ?[^\s%]+%{_WORD}",
    rf"net user \S+ (?!/){_WORD}",
    r"(?m)^[\w.*-]+:(?:\d{4}|\*):[\w*-]+:[\w*-]+:(\S+)$",  # .pgpass
    rf"-pass\w* [\"']?pass:{_WORD}",  # openssl
    rf"htpasswd -\w*b\w* (?:\S+ ){{1,2}}{_WORD}(?=[\"']?(?:\n|$))",
    rf"echo (?:-n )?(?:[\"']?\w+:)?{_WORD}[\"']? ?\|{_LATER}(?:-stdin|passwd|passphrase|sudo -S|--with-token)",
    rf"(?:IDENTIFIED (?:WITH \w+ )?BY |identified by (?=[\"'])){_WORD}",
    rf"ConvertTo-SecureString(?: -String)?{_STRING}",
    # A user and a password, as a pair.
    rf"(?:[Aa]uth|[Cc]redentials?|creds)[\"']? ?[=:] ?[(\[]{_ARGUMENT}{_STRING}\s*[)\]]",
    rf"(?:Auth\w{{0,20}}|auth\w{{0,20}}|Credentials?|[lL]og_?[iI]n\w{{0,9}}|sign_?[iI]n\w{{0,30}})"
    rf"\({_ARGUMENT}{_STRING}\s*[).]",
    rf"(?:getConnection|mysqli(?:_connect)?|PDO|create_(?:super)?user)\((?:{_ARGUMENT}){{2}}{_STRING}",
    # A key to sign with, or a password to hash.
    rf"jwt\.(?:sign|verify|encode|decode)\({_ARGUMENT}{_STRING}",
    r""""([^"\n]{1,200})"\.toCharArray\(\)\)""",
    rf"createHmac\({_ARGUMENT}{_STRING}",
    rf"(?:hmac\.new|Fernet|AES\.new|hashpw|bcrypt\.hash\w*|SecretKeySpec|cookieParser)\({_STRING}",
]
# These are also followed by ordinary words, as in "Basic usage".
_IF_LIKE_A_PASSWORD = [
    r"(?:Bearer|bearer|Basic|Token|token|Bot|ApiKey) ([\w+/=.~-]{8,})",
    r"://([\w-]{16,200})@",
    rf"""\s(?:-u|--user)[ =]["']?[^\s:]{{0,100}}:{_WORD}""",
    rf"openssl{_LATER} -[kK] {_WORD}",
    rf"""@[\w-]{{1,60}}\.[a-z.]{{2,40}}["'],{_STRING}\s*\)""",  # after an email address
    rf"(?:connect|Connection|FTP|Client|bind|bind_s|begin)\((?:{_ARGUMENT}){{1,3}}{_STRING}\s*[,)]",
    r"(?:admin|root|neo4j) ?[/:] ?([\w!@#$%^&*]{6,})(?![\w/.-])",
]


def spans(text: str) -> Iterator[Span]:
    for pattern in _ALWAYS:
        for found in re.finditer(pattern, text):
            if not is_placeholder(found[1]):
                yield found.span(1)
    for pattern in _IF_LIKE_A_PASSWORD:
        for found in re.finditer(pattern, text):
            if could_be_a_password(found[1]):
                yield found.span(1)
