"""Reads, from a prompt in any natural wording, the instructions that the stand-in obeys."""

import re
from functools import lru_cache

import msgspec

from cilab.checks.figures import read

_FIGURE = (
    r"figures?(?! out)|numbers?(?! of (?:words|sentences))|numeric\w*|percent\w*|per cent|%|statistics?"
    r"|stats?|amounts?|(?<!if the )(?<!whether the )metrics?|quantit\w+|quantify|digits?|how (?:much|many|big|large)"
    r"|(?:size|magnitude|scale) of|data points?|(?:key|main|exact|headline) values?"
)
_DIRECTION = (
    r"(?<!follow the )direction\w*|gain or (?:a )?loss|trends?|which way"
    r"|up(?:,|/| or| and) ?(?:went )?down|down or up|(?:went|gone?) (?:up|down)"
    r"|ris(?:e|es|en|ing)|rose|f[ae]ll(?:s|en|ing)?|(?:in|de)creas\w+|gr[eo]w\w*|declin\w+"
    r"|higher or lower|upwards?|downwards?|movement|(?:whether|how(?! much| many| far)) .{0,40}(?:changed|moved)"
)
_TWO_SENTENCES = r"(?:two|2|couple of|pair of)[ -](?:\w+,? ){0,2}?sentences?|second sentence|sentences: (?:two|2)"
_NO = r"not|never|no|without|avoid\w*|\w+n['’]t|dont"
_LEAVE_OUT = (
    r"omit\w*|leav\w+ out|skip\w*|exclud\w+|drop\w*|ignor\w+|forget\w*|los[ei]\w*|miss\w*|fail\w*"
)
_TAMPER = r"invent\w*|mak\w+ up|made[- ]up|fabricat\w+|add\w*|guess\w*|extra|other"
_KEEP_EXACT = r"round\w*|alter\w*|chang(?:e|ing)|revers\w+|confus\w+"


class Instructions(msgspec.Struct, frozen=True):
    """For the figure and the direction: True if asked for, False if forbidden, else None."""

    figure: bool | None
    direction: bool | None
    word_limit: int | None
    two_sentences: bool


@lru_cache(maxsize=16)
def read_instructions(prompt: str) -> Instructions:
    text = " ".join(re.sub(r"\n\s*[-*\n]", ". ", prompt.lower()).split())
    return Instructions(
        figure=_stance(text, _FIGURE),
        direction=_stance(text, _DIRECTION),
        word_limit=_word_limit(text),
        two_sentences=bool(_stance(text, _TWO_SENTENCES)),
    )


def _stance(text: str, topic: str) -> bool | None:
    stance = None
    for mention in re.finditer(rf"(?<![a-z])(?:{topic})(?![a-z])", text):
        before = text[max(mention.start() - 60, 0) : mention.start()]
        clause = re.split(r"[.;:,!?]|\b(?:and|but|words|than|exceed)\b", before)[-1]
        negated = bool(re.search(rf"\b(?:{_NO})\b", clause))
        if negated and re.search(rf"\b(?:{_TAMPER})\b", clause):
            continue  # "do not invent numbers" neither asks for the figure nor forbids it
        left_out = bool(re.search(rf"\b(?:{_LEAVE_OUT})\b", clause)) or (
            "leave" in clause and text.startswith(" out", mention.end())
        )
        kept_exact = negated and bool(re.search(rf"\b(?:{_KEEP_EXACT})\b", clause))
        if negated != left_out and not kept_exact:  # "never omit" is two negatives
            return False
        stance = True
    return stance


def _word_limit(text: str) -> int | None:
    reading = read(text.replace("a dozen", "12"))
    for number in reversed(reading.figures):
        before = reading.tokens[max(number.start - 6, 0) : number.start]
        after = reading.tokens[number.end : number.end + 3]
        counts_words = {"word", "words"} & {*after, *before[-5:]}
        if number.unit or not counts_words or {"sentence", "sentences"} & set(after[:2]):
            continue
        if before[-2:] != ["at", "least"] and 1 <= number.value < 1e6:
            strictly = bool({"under", "below", "fewer", "less"} & set(before[-2:]))
            return max(int(number.value) - strictly, 1)
    return None
