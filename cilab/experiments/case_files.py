"""The three formats of a cases file: a JSON list, JSON Lines and CSV."""

import json
import re
from collections.abc import Iterator
from typing import Any

from cilab import files
from cilab.checks.values import LIST_JOINER
from cilab.errors import LabError

_INPUT_KEYS = ("input", "input_file")

Record = dict[str, Any]


def format_of(name: str, text: str) -> str:
    if name.lower().endswith((".csv", ".tsv")):
        return "csv"
    if name.lower().endswith((".jsonl", ".ndjson")) and not text.lstrip().startswith("["):
        return "lines"
    return "list"


def read_records(name: str, text: str) -> Iterator[tuple[int | None, Any]]:
    """Each record, with its line where the format has one record to a line."""
    kind = format_of(name, text)
    if not text.strip():
        return
    if kind == "csv":
        from cilab.tables import read_table

        yield from read_table(text, name, _INPUT_KEYS).rows
    elif kind == "lines":
        for line, row in enumerate(text.split("\n"), 1):
            if row.strip():
                yield line, _json(row, name, line)
    else:
        records = _json(text, name, 1)
        if not isinstance(records, list):
            raise LabError(f"{name}: the cases must be a JSON list. Put [ and ] around them.")
        records.reverse()
        while records:  # handed over one by one, so that a large file is not held twice
            yield None, records.pop()


def with_record_added(name: str, text: str, record: Record) -> str:
    """The file with one more case, and the rest as its author wrote it."""
    kind = format_of(name, text)
    if kind == "csv":
        from cilab.tables import with_row_added

        cells = {
            key: LIST_JOINER.join(value) if isinstance(value, list) else str(value)
            for key, value in record.items()
        }
        return with_row_added(text, name, _INPUT_KEYS, cells)
    if kind == "lines":
        return f"{text.rstrip()}\n{json.dumps(record, ensure_ascii=False)}\n"
    entry = json.dumps(record, ensure_ascii=False, indent=2).replace("\n", "\n  ")
    return f"{text.rstrip().removesuffix(']').rstrip()},\n  {entry}\n]\n"


_DECODER = json.JSONDecoder(object_pairs_hook=files.without_repeated_keys)


def _json(text: str, name: str, first_line: int) -> Any:
    try:
        value = _DECODER.decode(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()  # half an emoji could not be stored
        return value
    except json.JSONDecodeError as error:
        where = f"{name}, line {first_line + error.lineno - 1}"
        raise LabError(f"{where}: {_why_not_json(name, text, error.pos, error.msg)}") from None
    except RecursionError:
        raise LabError(f"{name}: the JSON is nested too deeply. Flatten it.") from None
    except ValueError as error:
        raise LabError(f"{name}: {error}. Remove one.") from None


def _why_not_json(name: str, text: str, position: int, problem: str) -> str:
    """What is wrong with the file, and what to do: it may not be meant as JSON at all."""
    lines = (line.strip() for line in text.split("\n", 100))
    first = next((line for line in lines if line and not line.startswith("#")), "")
    formats = "a JSON list (.json), JSON Lines (.jsonl) or CSV (.csv)"
    if name.lower().endswith((".yaml", ".yml")) or re.match(r"---|- |\w+:(?:\s|$)", first):
        return f"this is YAML, which cilab does not read. Save the cases as {formats}."
    if text.startswith(("//", "/*", "#"), position):
        return 'JSON has no comments. Put the remark in its case, under "notes".'
    if first.startswith("```"):
        return "the cases are inside a Markdown fence. Remove the lines of backticks."
    if not first.startswith(("[", "{")):
        return f"this is not JSON. A cases file is {formats}, and its name must end to match."
    if first.startswith("{") and first.endswith("}") and text.startswith("{", position):
        return "each case must have a line to itself, in a file whose name ends in .jsonl."
    return (
        f"not valid JSON ({problem}). "
        "Look for a missing or extra comma, quote or bracket; true is in lower case."
    )
