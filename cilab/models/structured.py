"""Asking a model about untrusted text, and holding its answer to a shape."""

import hashlib
import re
from typing import TypeVar

import msgspec

from cilab.errors import LabError
from cilab.escaping import one_line

Shape = TypeVar("Shape")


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


def parse_answer(text: str, shape: type[Shape]) -> Shape:
    """JSON, bare or inside one code fence."""
    body = text.strip()
    fence = None if body.startswith("{") else re.search(r"(?i)```(?:json)?", body)
    if fence:
        body = body[fence.end() : body.rfind("```")]
    try:
        return msgspec.json.decode(body, type=shape, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise LabError(
            f"The model's answer is not the JSON that was asked for ({one_line(str(error))})."
        ) from None
