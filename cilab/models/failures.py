"""Sorts a server's refusals into: try again, ask more simply, fail this call, and stop the run."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import msgspec

from cilab.errors import LabError, StopRun
from cilab.escaping import one_line


class TryAgain(LabError):
    """The server or the network is in trouble, which may pass."""

    def __init__(self, message: str, delay: float | None = None) -> None:
        super().__init__(message)
        self.delay = delay


class BadRequest(LabError):
    """The server does not accept this request, but may accept a simpler one."""


# Servers share no code for these, so their own words have to be matched.
_WRONG_PLACE = (
    r"location is not supported|unsupported.country|not available in your (country|region)"
)
_PROJECT_DENIED = r"project has been denied access"
_BAD_KEY = r"(api|auth).key"
_UNKNOWN_MODEL = (
    r"(invalid|unknown|unexpected|not a valid|no such|supported api).model"
    r"|model.{0,100}(not.found|not.exist|decommissioned)"
)
_DAILY_QUOTA = r"per.?day"
_NO_CREDIT = r"insufficient_quota|credit balance"
_MODERATED = r"moderation"


class _Problem(msgspec.Struct):
    """An error in any server's layout. Most put one of these inside another, as `error`."""

    error: "_Problem | str | None" = None
    message: Any = None
    detail: Any = None
    code: Any = None
    type: Any = None
    details: Any = None

    @property
    def words(self) -> str:
        return str(self.message or self.detail or self.error or "")


def http_failure(status: int, headers: Mapping[str, str], body: bytes) -> LabError:
    """The error to raise for a refusal. One sent as a 200 counts as the status that it names."""
    problem = _problem_in(body)
    if status == 200:
        status = int(problem.code) if re.fullmatch(r"[45]\d\d", str(problem.code)) else 500
    said = f"HTTP {status}"
    if problem.words:
        said += f": {one_line(problem.words)}"
    everything = msgspec.json.encode(problem).decode()

    def mentions(pattern: str) -> bool:
        return re.search(pattern, everything, re.IGNORECASE) is not None

    if status == 402 or mentions(_NO_CREDIT):
        return StopRun(f"The account has no credit ({said}). Add some, or use another key.")
    if status == 429 and mentions(_DAILY_QUOTA):
        return StopRun(
            "The model's daily quota is spent (HTTP 429). Wait until it resets "
            "(midnight Pacific time for Gemini), or use another project's key."
        )
    if status in (408, 429) or status >= 500:
        return TryAgain(f"The model's server failed ({said}).", _advised_delay(headers, everything))
    if mentions(_WRONG_PLACE):
        return StopRun(
            f"The model is not offered where this machine is ({said}). Run it from a place "
            "that is served, such as GitHub Actions, or set LLM_BASE_URL to another provider."
        )
    if mentions(_PROJECT_DENIED):
        return StopRun(
            f"The provider has blocked this key's project ({said}). A new key will not help. "
            "Ask the provider's support, or set LLM_BASE_URL to another provider."
        )
    if mentions(_MODERATED):
        return LabError(f"The model's server refused this text ({said}).")
    if status in (404, 405, 410) or status < 400 or mentions(_UNKNOWN_MODEL):
        return StopRun(f"No such model or address ({said}). Check LLM_MODEL and LLM_BASE_URL.")
    if status in (401, 403) or mentions(_BAD_KEY):
        return StopRun(f"The model refused the key ({said}). Put a working key in LLM_API_KEY.")
    kind = BadRequest if status in (400, 422) else LabError
    return kind(f"The model's server refused the request ({said}).")


def _problem_in(body: bytes) -> _Problem:
    try:
        # Gemini's compatible endpoint wraps its errors in a list.
        found = msgspec.json.decode(body, type=_Problem | list[_Problem])
        problem: _Problem = found[0] if isinstance(found, list) else found
    except (ValueError, IndexError, RecursionError):
        return _Problem()
    return problem.error if isinstance(problem.error, _Problem) else problem


def _advised_delay(headers: Mapping[str, str], body: str) -> float | None:
    header = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    if in_body := re.search(r'"retryDelay":"([0-9]+(?:\.[0-9]+)?)s"', body):
        return float(in_body[1])
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return None
