"""The LLM_* variables."""

import os
from urllib.parse import urlsplit

import msgspec

from cilab.errors import StopRun

GOOGLE_HOST = "generativelanguage.googleapis.com"
DEFAULT_BASE_URL = f"https://{GOOGLE_HOST}/v1beta/openai"
DEFAULT_MODEL = "gemini-3.5-flash-lite"
FREE_PER_MINUTE, FREE_PER_DAY = 15, 500
DEFAULT_TIMEOUT = 120


class Settings(msgspec.Struct, frozen=True):
    key: str
    base_url: str
    model: str
    provider: str
    per_minute: float | None
    timeout: float

    def __repr__(self) -> str:
        return f"Settings(model={self.model!r})"  # a traceback must not show the key

    @property
    def on_google(self) -> bool:
        return urlsplit(self.base_url).hostname == GOOGLE_HOST


def from_environment() -> Settings:
    key = _variable("LLM_API_KEY")
    if not key:
        raise StopRun(
            "LLM_API_KEY is not set. On GitHub, add it under Settings > Secrets and variables > "
            "Actions; pull requests from forks and from Dependabot never receive it. "
            "In a terminal, export it."
        )
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise StopRun("LLM_API_KEY holds a space or an odd character. Copy the key again.")
    base_url = _variable("LLM_BASE_URL").rstrip("/") or DEFAULT_BASE_URL
    try:
        address = urlsplit(base_url)
        valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise StopRun("LLM_BASE_URL must be an address that starts with https:// or http://.")
    provider = _variable("LLM_PROVIDER").lower() or "openai"
    if provider not in ("openai", "gemini"):
        raise StopRun(f'LLM_PROVIDER is "{provider}". Use "openai" or "gemini".')
    return Settings(
        key=key,
        base_url=base_url,
        model=_variable("LLM_MODEL") or DEFAULT_MODEL,
        provider=provider,
        per_minute=_number("LLM_RPM")
        or (FREE_PER_MINUTE if address.hostname == GOOGLE_HOST else None),
        timeout=_number("LLM_TIMEOUT") or DEFAULT_TIMEOUT,
    )


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(name: str) -> float | None:
    if not (text := _variable(name)):
        return None
    try:
        if 0 < float(text) <= 1e6:
            return float(text)
    except ValueError:
        pass
    raise StopRun(f'{name} is "{text}". Use a number above 0, or leave it unset.')
