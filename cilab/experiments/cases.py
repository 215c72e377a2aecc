"""Cases, and the rules that a cases file must keep."""

import hashlib
import sys
from collections.abc import Callable, Collection
from operator import attrgetter
from typing import Any

import msgspec

from cilab.checks import values
from cilab.checks.rules import JUDGE, RULES
from cilab.errors import LabError, did_you_mean
from cilab.experiments.case_files import read_records

MAX_CASES = 200_000
MAX_NESTING = 20
MAX_ID_LENGTH = 200
FIELDS = ("id", "input", "input_file", "example")
REMARKS = ("notes", "metadata")  # for people and other tools: they change no result

_CLEANERS = {key: rule.clean for key, rule in RULES.items()} | {JUDGE: values.text}
_BUILT_IN_KEYS = dict.fromkeys([*_CLEANERS, *FIELDS, *REMARKS])


class Case(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    input: str
    checks: dict[str, Any]
    example: str = ""
    input_file: str = ""


def parse_cases(
    name: str, text: str, read_input: Callable[[str], str], custom: Collection[str] = ()
) -> list[Case]:
    cases: dict[str, Case] = {}
    for position, (line, record) in enumerate(read_records(name, text), 1):
        if position > MAX_CASES:
            raise LabError(f"{name} has over {MAX_CASES:,} cases. Split it.")
        try:
            case = parse_case(record, position, read_input, custom)
            if case.id in cases:
                raise LabError("an earlier case has this id. Give each its own.")
        except LabError as error:
            given = record.get("id") if isinstance(record, dict) else None
            where = f"{name}, line {line}" if line else name
            label = f'"{str(given)[:MAX_ID_LENGTH]}"' if given else position
            raise LabError(f"{where}, case {label}: {error}") from None
        cases[case.id] = case
    if not cases:
        raise LabError(f"{name} holds no cases. Add at least one.")
    return list(cases.values())


def parse_case(
    record: object, position: int, read_input: Callable[[str], str], custom: Collection[str]
) -> Case:
    if not isinstance(record, dict):
        raise LabError('a case must be an object, such as {"input": "…", "max_words": 25}.')
    fields, checks = {}, {}
    for key, value in record.items():
        if key not in _BUILT_IN_KEYS and key not in custom:
            key = _known_spelling(key, record, custom)
        try:
            if key in _CLEANERS:
                checks[sys.intern(key)] = _CLEANERS[key](value)
            elif key in FIELDS:
                fields[key] = values.text(value)
            elif key in custom:
                checks[key] = _custom_value(value)
        except ValueError as error:
            raise LabError(f'"{key}" {error}.') from None
    if ("input" in fields) == ("input_file" in fields):
        raise LabError('give it either "input" or "input_file".')
    if not checks:
        raise LabError('it has no check, so it could not fail. Add one, such as "mentions".')
    if "direction" in checks and "figure" not in checks:
        raise LabError('"direction" is that of the case\'s figure. Add "figure".')
    case_id = fields.get("id") or str(position)
    if len(case_id) > MAX_ID_LENGTH or not case_id.isprintable():
        raise LabError(f'"id" must be one line of at most {MAX_ID_LENGTH} characters.')
    input_file = fields.get("input_file", "").replace("\\", "/")
    text = read_input(input_file).strip() if input_file else fields["input"]
    if not text:
        raise LabError(f"{input_file} is empty. Put the input in it.")
    return Case(case_id, text, checks, fields.get("example", ""), input_file)


def _known_spelling(key: str, record: dict[str, Any], custom: Collection[str]) -> str:
    known = {name.lower(): name for name in (*_BUILT_IN_KEYS, *custom)}
    tidy = known.get("_".join(key.lower().split()))
    if tidy is None:
        hint = did_you_mean(key.lower(), known.values())
        raise LabError(
            f'unknown key "{key[:60]}". {hint} A remark goes under "notes" or "metadata", '
            "and a check of your own must first be a function in my_checks.py."
        )
    if sum(other.lower().split() == key.lower().split() for other in record) > 1 or tidy in record:
        raise LabError(f'it has "{tidy}" twice. Remove one.')
    return tidy


def _custom_value(value: object, depth: int = 0) -> object:
    if depth == 0 and value in (None, "", [], {}):
        raise ValueError("must not be empty (use true if the check needs no value)")
    if depth > MAX_NESTING:
        raise ValueError(f"must not be nested over {MAX_NESTING} deep")
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _custom_value(item, depth + 1)
    return value


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:8]


def cases_digest(cases: list[Case]) -> str:
    """Changes when any result could: with an id, an input or a check, but not with the order."""
    running = hashlib.sha256()
    encode = msgspec.json.Encoder(order="deterministic").encode
    for case in sorted(cases, key=attrgetter("id")):
        running.update(encode((case.id, case.input, case.checks)))
    return running.hexdigest()[:8]
