"""Asking a model about untrusted text, and holding its answer to a shape."""

import hashlib
import json
import re
from itertools import islice
from typing import Any, TypeVar

import msgspec

from cilab import files
from cilab.errors import LabError
from cilab.escaping import one_line

Shape = TypeVar("Shape")

MAX_JSON_STARTS = 1000  # each false start costs a pass over the answer; the rest counts as words
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_CODE_FENCE = re.compile(r"(?i)```+(?:json)?")


def object_schema(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def fenced(label: str, text: str) -> str:
    """Marks text as data. The marks hold its hash, so the text cannot contain its own end mark."""
    mark = f"{label}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}"
    return f"<{mark}>\n{text}\n</{mark}>"


def split_answer(text: str) -> tuple[list[Any], list[str]]:
    """The JSON objects and lists of objects anywhere in an answer, and the words between them."""
    decoder = json.JSONDecoder(object_pairs_hook=files.without_repeated_keys, strict=False)
    values, prose, taken = [], [], 0
    for start in islice(_JSON_START.finditer(text), MAX_JSON_STARTS):
        if start.start() < taken:
            continue
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        values.append(value)
        prose.append(text[taken : start.start()])
        taken = end
    prose = [_CODE_FENCE.sub("", words).strip() for words in (*prose, text[taken:])]
    return values, [words for words in prose if words]


def parse_answer(text: str, shape: type[Shape]) -> Shape:
    """The one JSON value in an answer. With two, there is no telling which the model meant."""
    values = split_answer(text)[0]
    if not values or any(value != values[0] for value in values):
        raise not_as_asked(f"it holds {len(values)} JSON values", text)
    try:
        return msgspec.convert(values[0], shape, strict=False)
    except ValueError as error:
        raise not_as_asked(str(error), text) from None


def not_as_asked(why: str, answer: str) -> LabError:
    return LabError(
        f"The model's answer is not the JSON that was asked for: {one_line(why)}. "
        f"It said: {one_line(answer, 1500)}"
    )
