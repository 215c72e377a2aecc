"""Gemini's own API, through google-generativeai. Its support has ended, so only this file uses it."""

import importlib
import warnings
from typing import Any
from urllib.parse import urlsplit

from cilab.errors import LabError, StopRun
from cilab.models.failures import http_failure
from cilab.models.interface import Reply
from cilab.models.settings import Settings


class Gemini:
    def __init__(self, settings: Settings) -> None:
        try:
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                self._sdk = importlib.import_module("google.generativeai")
                self._errors = importlib.import_module("google.api_core.exceptions")
        except ImportError:
            raise StopRun(
                "LLM_PROVIDER=gemini needs google-generativeai. Install it, or unset LLM_PROVIDER."
            ) from None
        address = urlsplit(settings.base_url)
        self._sdk.configure(
            api_key=settings.key,
            transport="rest",
            client_options={"api_endpoint": f"{address.scheme}://{address.netloc}"},
        )
        self._model = settings.model

    def send(
        self, prompt: str, text: str, schema: dict[str, object] | None, seconds: float
    ) -> Reply:
        shape = {"response_mime_type": "application/json", "response_schema": _loosened(schema)}
        model = self._sdk.GenerativeModel(self._model, system_instruction=prompt or None)
        try:
            response = model.generate_content(
                text,
                generation_config=shape if schema else None,
                # Left on, the SDK's own retries go on for ten minutes whatever the time-out.
                request_options={"timeout": seconds, "retry": None},
            )
        except self._errors.GoogleAPICallError as error:
            refusal = error.response
            raise http_failure(refusal.status_code, refusal.headers, refusal.content) from None
        if not response.candidates:
            raise LabError("The model refused the request, or gave no answer.")
        candidate = response.candidates[0]
        reason = getattr(candidate.finish_reason, "name", candidate.finish_reason)
        if reason != "STOP":
            raise LabError(f"The model's answer was cut off ({reason}).")
        usage = response.usage_metadata
        return Reply(
            "".join(part.text for part in candidate.content.parts),
            response.model_version or self._model,
            usage.prompt_token_count,
            # The SDK drops the count of thinking tokens, but the total includes them.
            max(usage.total_token_count - usage.prompt_token_count, usage.candidates_token_count),
        )


def _loosened(schema: Any) -> Any:
    """The SDK refuses `additionalProperties`."""
    if not isinstance(schema, dict):
        return schema
    return {key: _loosened(value) for key, value in schema.items() if key != "additionalProperties"}
