"""The one GitHub client."""

import os
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import urlsplit

import msgspec
import requests
import tenacity

from cilab.errors import LabError
from cilab.escaping import one_line

ATTEMPTS, TIMEOUT, MAX_PAGES = 4, 30, 100
NOT_MODIFIED = 304

Shape = TypeVar("Shape")


class GitHubError(LabError):
    def __init__(self, message: str, status: int = 0, retry_in: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_in = status, retry_in


class Allowance(NamedTuple):
    """What is left of the token's hourly limit."""

    requests: int
    renewed_at: int  # in seconds since 1970


def token_from_environment() -> str:
    token = os.environ.get("GH_TOKEN", "").strip() or os.environ.get("GITHUB_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise LabError("The GitHub token holds an odd character. Copy it again.")
    return token


def server_url() -> str:
    return os.environ.get("GITHUB_SERVER_URL", "").strip().rstrip("/") or "https://github.com"


def repo_in(address: str) -> str | None:
    """owner/name, if the address is of a repo on this GitHub."""
    host = re.escape(urlsplit(server_url()).netloc)
    start = rf"(?:(?:https?|ssh)://)?(?:[^@/\s]+@)?(?:www\.)?{host}[:/]"
    found = re.fullmatch(rf"{start}([\w-]+/[\w.-]+?)(?:\.git)?(?:[/?#].*)?", address, re.I | re.A)
    found = found or re.fullmatch(r"([\w-]+/[\w.-]+?)(?:\.git)?/?", address, re.A)
    return found[1] if found and not found[1].endswith(("/.", "/..")) else None


class GitHub:
    def __init__(
        self, patience: float = 60, on_wait: Callable[[float], None] | None = None
    ) -> None:
        """`patience` is the longest that it waits, in seconds, for a rate limit to lift."""
        self.token = token_from_environment()
        self._base = (
            os.environ.get("GITHUB_API_URL", "").strip().rstrip("/") or "https://api.github.com"
        )
        self._patience, self._on_wait = patience, on_wait
        self._session = requests.Session()
        self._session.headers["Accept"] = "application/vnd.github+json"
        self._session.auth = self._authorise
        self._polled: dict[object, tuple[str, object]] = {}  # an ETag, and what came with it
        self.allowance: Allowance | None = None  # as of the latest reply that gave one

    def get(self, path: str, shape: type[Shape], **query: str | int) -> Shape:
        return self._parsed(self._request("GET", self._base + path, params=query), shape)

    def poll(self, path: str, shape: type[Shape], **query: str | int) -> Shape:
        """As `get`, for what is asked again and again: a reply that has not changed is free.

        GitHub answers 304 to the ETag of the last reply, and leaves that out of the hourly limit.
        """
        key = (path, shape, *query.items())
        etag, known = self._polled.get(key, ("", None))
        headers = {"If-None-Match": etag} if etag else {}
        response = self._request("GET", self._base + path, params=query, headers=headers)
        if response.status_code == NOT_MODIFIED:
            return cast(Shape, known)
        fresh = self._parsed(response, shape)
        self._polled[key] = (response.headers.get("ETag", ""), fresh)
        return fresh

    def pages(self, path: str, shape: type[Shape], **query: str | int) -> Iterator[Shape]:
        url, params = self._base + path, {"per_page": 100, **query}
        for _ in range(MAX_PAGES):
            response = self._request("GET", url, params=params)
            yield self._parsed(response, shape)
            if "next" not in response.links:
                return
            url, params = response.links["next"]["url"], {}
            if urlsplit(url)[:2] != urlsplit(self._base)[:2]:
                raise GitHubError(
                    "GitHub's next page is on another host, which must not get the token."
                )
        raise GitHubError(f"{path} has over {MAX_PAGES} pages, which is too many to read.")

    def send(self, method: str, path: str, body: dict[str, str]) -> None:
        # A redirect would turn the write into a read, which succeeds and posts nothing.
        self._request(method, self._base + path, json=body, allow_redirects=False)

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self.token:
            request.headers["Authorization"] = f"Bearer {self.token}"
        return request

    def _request(self, method: str, url: str, **details: Any) -> requests.Response:
        def worth_retrying(error: BaseException) -> bool:
            if not isinstance(error, GitHubError):
                return False
            if error.retry_in is not None:
                return error.retry_in <= self._patience
            # A POST that failed on the way back may have worked, and must not be made twice.
            return method != "POST" and (error.status == 0 or error.status >= 500)

        def pause(state: tenacity.RetryCallState) -> float:
            advised = getattr(state.outcome and state.outcome.exception(), "retry_in", None)
            if advised and self._on_wait:
                self._on_wait(advised)
            return float(advised if advised is not None else 0.25 * 2 ** (state.attempt_number - 1))

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(worth_retrying),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=pause,
            reraise=True,
        )
        return retrying(self._once, method, url, details)

    def _once(self, method: str, url: str, details: dict[str, Any]) -> requests.Response:
        try:
            response = self._session.request(method, url, timeout=TIMEOUT, **details)
        except requests.RequestException as error:
            raise GitHubError(f"GitHub could not be reached ({type(error).__name__}).") from None
        status = response.status_code
        self.allowance = _allowance_in(response) or self.allowance
        if status < 300 or (status == NOT_MODIFIED and "If-None-Match" in response.request.headers):
            return response
        try:
            said = one_line(str(response.json()["message"]))
        except (ValueError, KeyError, TypeError):
            said = response.reason
        wait = _rate_limit_wait(response, said) if status in (403, 429) else None
        advice = {
            401: " Check the token.",
            403: " Check the token's rights.",
            404: " Check the name, and the token's rights.",
        }
        remedy = advice.get(status, "") if wait is None else f" Try again in {wait:.0f} s."
        raise GitHubError(
            f"GitHub answered HTTP {status} for {urlsplit(url).path}: {said.rstrip('.')}.{remedy}",
            status,
            wait,
        )

    @staticmethod
    def _parsed(response: requests.Response, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(response.content, type=shape)
        except ValueError as error:
            problem = f"GitHub's reply could not be read ({error})."
            raise GitHubError(problem, response.status_code) from None


def _allowance_in(response: requests.Response) -> Allowance | None:
    left = response.headers.get("X-RateLimit-Remaining", "")
    renewed_at = response.headers.get("X-RateLimit-Reset", "")
    if left.isdecimal() and renewed_at.isdecimal():
        return Allowance(int(left), int(renewed_at))
    return None


def _rate_limit_wait(response: requests.Response, said: str) -> float | None:
    if response.headers.get("Retry-After", "").isdecimal():
        return float(response.headers["Retry-After"])
    allowance = _allowance_in(response)
    if allowance and allowance.requests == 0:
        return max(allowance.renewed_at - time.time(), 0) + 1
    return 60.0 if "rate limit" in said.lower() or response.status_code == 429 else None
