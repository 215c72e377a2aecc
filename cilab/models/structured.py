"""Asking a model about untrusted text, and holding its answer to a shape."""

import hashlib
import json
import re
from typing import TypeVar

import msgspec

from cilab import files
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


def split_answer(text: str) -> tuple[str, str]:
    """The JSON of an answer, bare or inside one code fence; and the words around that fence."""
    text = text.strip()
    fence = None if text.startswith("{") else re.search(r"(?i)```(?:json)?", text)
    end = text.rfind("```")
    return (
        (text[fence.end() : end], text[: fence.start()] + text[end + 3 :]) if fence else (text, "")
    )


def parse_answer(text: str, shape: type[Shape]) -> Shape:
    try:
        value = json.loads(split_answer(text)[0], object_pairs_hook=files.without_repeated_keys)
        return msgspec.convert(value, shape, strict=False)
    except (ValueError, RecursionError) as error:
        raise LabError(
            f"The model's answer is not the JSON that was asked for ({one_line(str(error))})."
        ) from None
