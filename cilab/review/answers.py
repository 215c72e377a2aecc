"""Reads a model's review, and keeps everything that it said."""

import json
import re
from typing import Any

import msgspec

from cilab.models.structured import not_as_asked, object_schema, split_answer

SAMPLE_QUOTE = "one line, copied exactly"

_TEXT = {"type": "string"}
_FINDING = object_schema(file=_TEXT, line={"type": "integer"}, quote=_TEXT, problem=_TEXT)
SCHEMA = object_schema(findings={"type": "array", "items": _FINDING})

# Sentences that add nothing to an empty list. Any other could be a problem, or a failure to read.
_CHANGE = r"(?:the|this|these) (?:provided )?(?:code|diff|changes?)"
_PLEASANTRY = re.compile(
    r"""sure | certainly | of\ course | ok(?:ay)? | lgtm | json | (?:code\ )?review | none
       | here(?:\ you\ go | (?:\ is|\ are|['’]s)\ (?:my|the)\ (?:json\ |code\ )?
           (?:review|findings|results?|json|answer|response|output)
           (?:\ of\ CHANGE)? (?:\ (?:in|as)\ json(?:\ format)?)?)
       | i(?:\ have|['’]ve)?\ reviewed\ CHANGE
       | (?:(?:i\ )?found\ |there\ are\ )? no\ (?:issues|problems|findings)
           (?:\ (?:were\ )?(?:found|detected)|\ to\ report)? (?:\ in\ CHANGE)?
       | (?:CHANGE\ )? looks?\ (?:good|fine|correct)(?:\ to\ me)?
    """.replace("CHANGE", _CHANGE.replace(" ", r"\ ")),
    re.VERBOSE | re.IGNORECASE,
)


class Claim(msgspec.Struct, frozen=True):
    """A finding as the model gave it, not yet checked."""

    file: str
    line: int
    quote: str
    problem: str


class Answer(msgspec.Struct):
    claims: list[Claim] = []
    remarks: list[str] = []  # whatever it said outside its findings
    unclear: bool = False  # it listed no findings, and yet had something to say


def read_answer(reply: str) -> Answer:
    values, prose = split_answer(reply)
    reviews = [{"findings": value} if isinstance(value, list) else value for value in values]
    if not any(isinstance(review.get("findings"), list) for review in reviews):
        raise not_as_asked("it has no list of findings", reply)
    answer, said = Answer(), list(prose)
    answer.remarks += prose
    for review in reviews:
        if isinstance(review.get("findings"), list):
            answer.claims += [_claim(finding, reply) for finding in review.pop("findings")]
        extras = _in_words(review)
        answer.remarks += [f"{key}: {words}" for key, words in extras.items()]
        answer.unclear |= "error" in extras
        said += extras.values()
    if not answer.claims and not all(map(_is_pleasantry, said)):
        answer.unclear = True
    return answer


def _claim(finding: object, reply: str) -> Claim:
    """A finding needs a problem. With no place it is unverified, and other keys are shown too."""
    fields = _in_words(finding) if isinstance(finding, dict) else {}
    if "problem" not in fields:
        raise not_as_asked("a finding names no problem", reply)
    if fields.get("quote") == SAMPLE_QUOTE:
        raise not_as_asked("it only repeats the example", reply)
    file, quote, problem = (fields.pop(key, "") for key in ("file", "quote", "problem"))
    line = re.search(r"\d{1,9}", fields.pop("line", ""))
    problem += "".join(f" ({key}: {words})" for key, words in fields.items())
    return Claim(file, int(line[0]) if line else 0, quote, problem)


def _in_words(record: dict[str, Any]) -> dict[str, str]:
    """Each value that says something, as text."""
    texts = {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in record.items()
        if value not in (None, [], {})
    }
    return {key: text for key, text in texts.items() if text.strip()}


def _is_pleasantry(remark: str) -> bool:
    sentences = (part.strip(" \t\r#*_-") for part in re.split(r"[.,:;!\n]| and ", remark))
    return all(_PLEASANTRY.fullmatch(sentence) for sentence in sentences if sentence)
