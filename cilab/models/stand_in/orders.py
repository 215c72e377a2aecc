"""Tells an order to leave something out from a remark that it was left out.

"Do not give the figure" is an order. "You do not give the figure" is a complaint, and asks for
the opposite. Only the known forms of an order count.
"""

import re

from cilab.models.stand_in.patterns import any_of, pattern
from cilab.models.stand_in.topics import ABOUT_FAULTS, COMMAND

_COURTESY = any_of(
    "please, just, simply, always, also, and, completely, absolutely, strictly, definitely, now, "
    "this time, try, try to, make sure, make sure you, be sure, remember, to, that, i want, "
    "i would like, i want you, i would like you, could you, can you, do, you will"
)
_NOTHING_BUT_COURTESY = pattern(rf"(?:{_COURTESY}| )*")
_OBLIGES = pattern(any_of("must, should, shall, you are to, rather you, i want, i would like"))
_STARTS_WITH_A_COMMAND = pattern(rf"(?:{_COURTESY}| )*(?!you\b|i\b)(?:{COMMAND}|\w*write\b)")
_WISHES = pattern(r" (?:want|need|have to|allowed|permitted)\b")  # after "not" or "no"

# These can qualify any order, as in "summarise it without numbers". Others must be its verb.
_QUALIFIERS = {"no", "not", "never", "without", "neither", "nor", "zero", "none of", "minus"}


def is_an_order(ban: re.Match[str], sentence: str) -> bool:
    """`ban` is a word such as "never" or "omit", found in one clause of the sentence."""
    if ABOUT_FAULTS.search(sentence) or "spell the" in sentence:
        return False
    ahead, following = ban.string[: ban.start()], ban.string[ban.end() :]
    verb = ban[0].split()[0]
    if verb.endswith(("ing", "ed")) and verb not in ("avoiding", "banned", "prohibited"):
        return False  # "missing figure", "dropping the figure"
    if ban[0] not in _QUALIFIERS and re.search(rf"\b(?:not|never)\b[^,;]* and {verb}\b", sentence):
        return False  # in "do not waffle and skip the figure", the "not" may cover both
    if _NOTHING_BUT_COURTESY.fullmatch(ahead.rpartition(" and ")[2]) or _OBLIGES.search(ahead):
        return True
    if ban[0] not in _QUALIFIERS:
        return False  # "you may skip the numbers"
    return bool(_STARTS_WITH_A_COMMAND.match(ahead) or _WISHES.match(following))
