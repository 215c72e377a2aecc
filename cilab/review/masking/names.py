"""Which names are those of secrets."""

import re
from enum import Enum, auto
from functools import lru_cache

from cilab.review.masking.values import words_in


class Name(Enum):
    SECRET = auto()  # DB_PASSWORD: whatever it holds is a secret
    MAYBE = auto()  # key, token: also common in ordinary code, so the value must look the part
    ACCOUNT = auto()  # admin, connect: a password is often written beside it


_SECRET = re.compile(
    r"""\w*(?:passw(?:or)?ds?|passphrase|passcode|secret|(?:api|auth|access)(?:key|token))
      | (?:db|user|admin|root|ssh|store|key|require|smtp|ftp|wifi|mail|mysql|pg|my|new)?(?:pass|pwd?)
      | pswd?|psk|masterauth|passe|passwort|senha|contrasena
    """,
    re.VERBOSE,
)
_MAYBE = re.compile(
    r"""\w*(?:keys?|tokens?) | secrets | cred(?:ential)?s? | auth(?:orization)?
      | salt | pepper | pin | pat | sig(?:nature)? | session(?:id)? | cookie
    """,
    re.VERBOSE,
)
_ACCOUNT = set(
    "admin root user users username login keystore connect connection redis smtp imap ftp ssh ldap "
    "wifi encrypt decrypt cipher btoa b64encode community".split()
)
# These make a key or a token a secret for sure.
_KINDS_OF_KEY = set(
    "api access auth private secret master signing encryption license licence client app bot "
    "refresh bearer session account subscription service admin jwt deploy github gh slack".split()
)
# A name that ends in one of these is about a secret, and does not hold one.
_ABOUT = set(
    "file path dir url uri endpoint name id ids type length len size count limit field label "
    "prompt message msg error text hint placeholder title header param env var regex pattern re "
    "policy mode method format prefix ttl expiry timeout required enabled input arn ref version "
    "reset rate through stdin algorithm encoder help description chars".split()
)


@lru_cache(maxsize=10_000)
def kind_of(name: str) -> Name | None:
    words = [word for word in words_in(name) if word.isalpha()]
    if not words or words[-1] in _ABOUT or "public" in words:
        return None
    if any(_SECRET.fullmatch(word) for word in words):
        return Name.SECRET
    if words[-1] in ("key", "token", "pin") and _KINDS_OF_KEY.intersection(words):
        return Name.SECRET
    if any(_MAYBE.fullmatch(word) for word in words):
        return Name.MAYBE
    return Name.ACCOUNT if _ACCOUNT.intersection([name.lower(), words[-1]]) else None
