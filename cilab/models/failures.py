"""Sorts a server's refusals into: try again, fail this call, and stop the whole run."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import msgspec

from cilab.errors import LabError, StopRun
from cilab.escaping import one_line

_PASSING_TROUBLE = (408, 429, 500, 502, 503, 504, 529)


class TryAgain(LabError):
    def __init__(self, message: str, delay: float | None = None) -> None:
        super().__init__(message)
        self.delay = delay


class _Problem(msgspec.Struct):
    message: str = ""
    code: Any = None
    details: Any = None


class _Envelope(msgspec.Struct):
    error: _Problem | str


def http_failure(status: int, headers: Mapping[str, str], body: bytes) -> LabError:
    problem = _problem_in(body)
    said = f"HTTP {status}" + (f": {one_line(problem.message)}" if problem.message else "")
    details = msgspec.json.encode(problem.details).decode()
    bad_key = "API_KEY_INVALID" in details or re.search(r"(?i)api.key", problem.message)
    if status in (401, 403) or (status == 400 and bad_key):
        return StopRun(f"The model refused the key ({said}). Put a working key in LLM_API_KEY.")
    if status in (404, 410):
        return StopRun(f"No such model or address ({said}). Check LLM_MODEL and LLM_BASE_URL.")
    if status == 429 and re.search(r"(?i)per.?day", details + problem.message):
        return StopRun(
            "The model's daily quota is spent (HTTP 429). Wait until it resets "
            "(midnight Pacific time for Gemini), or use another project's key."
        )
    if status == 402 or problem.code == "insufficient_quota":
        return StopRun(f"The account has no credit ({said}). Add some, or use another key.")
    if status in _PASSING_TROUBLE:
        return TryAgain(f"The model's server failed ({said}).", _advised_delay(headers, details))
    return LabError(f"The model's server refused the request ({said}).")


def _problem_in(body: bytes) -> _Problem:
    try:
        # Gemini's compatible endpoint wraps its errors in a list.
        found = msgspec.json.decode(body, type=_Envelope | list[_Envelope])
        error = (found[0] if isinstance(found, list) else found).error
    except (ValueError, IndexError, RecursionError):
        return _Problem()
    return _Problem(error) if isinstance(error, str) else error


def _advised_delay(headers: Mapping[str, str], details: str) -> float | None:
    header = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    if in_body := re.search(r'"retryDelay":"([0-9]+(?:\.[0-9]+)?)s"', details):
        return float(in_body[1])
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return None
