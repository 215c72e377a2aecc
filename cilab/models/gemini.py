"""Gemini's own API, through google-generativeai. Its support has ended, so only this file uses it."""

import importlib
import warnings
from typing import Any
from urllib.parse import urlsplit

from cilab.errors import LabError, StopRun, describe
from cilab.escaping import one_line
from cilab.models.failures import BadRequest, TryAgain, http_failure
from cilab.models.interface import Reply
from cilab.models.question import Question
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

    def send(self, question: Question, seconds: float) -> Reply:
        shape = {}
        if question.json_only:
            shape["response_mime_type"] = "application/json"
        if question.schema:
            shape["response_schema"] = _loosened(question.schema)
        model = self._sdk.GenerativeModel(self._model, system_instruction=question.prompt or None)
        try:
            response = model.generate_content(
                question.text,
                generation_config=shape,
                # Left on, the SDK's own retries go on for ten minutes whatever the time-out.
                request_options={"timeout": seconds, "retry": None},
            )
        except self._errors.GoogleAPICallError as error:
            refusal = error.response
            raise http_failure(refusal.status_code, refusal.headers, refusal.content) from None
        except (ValueError, TypeError) as error:  # it checks a request before sending it
            raise BadRequest(
                f"The SDK refused the request ({one_line(describe(error))})."
            ) from None
        if not response.candidates:
            if "prompt_feedback" in response.to_dict():
                raise LabError("The model refused the request.")
            raise TryAgain("The server's reply holds no answer.")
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
