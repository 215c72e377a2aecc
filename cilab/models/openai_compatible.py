"""Chat completions on any OpenAI-compatible server."""

from collections.abc import Mapping

import msgspec
import requests
from requests.adapters import HTTPAdapter

from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.files import MB
from cilab.models.failures import TryAgain, http_failure
from cilab.models.interface import Reply
from cilab.models.question import Question
from cilab.models.settings import Settings

MAX_REPLY_BYTES = 10 * MB
OPEN_CONNECTIONS = 256

# Servers' words for why an answer ended.
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_SERVER_GAVE_UP = ("error", "abort", "insufficient_system_resource")


class _Chunk(msgspec.Struct):
    type: str = "text"
    text: object = None
    refusal: str | None = None


class _Message(msgspec.Struct):
    content: str | list[_Chunk | str] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    model: str | None = None
    usage: _Usage | None = None
    error: object = None


class OpenAICompatible:
    def __init__(self, settings: Settings) -> None:
        self._model = settings.model
        self._url = f"{settings.base_url}/chat/completions"
        self._session = session = requests.Session()
        # Read the proxy settings once, not for each request; and keep .netrc from replacing the key.
        found = session.merge_environment_settings(self._url, {}, None, None, None)
        session.proxies, session.verify = found["proxies"], found["verify"]
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {settings.key}"
        session.headers["Content-Type"] = "application/json"
        session.mount(self._url, HTTPAdapter(pool_maxsize=OPEN_CONNECTIONS))

    def send(self, question: Question, seconds: float) -> Reply:
        request: dict[str, object] = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": question.prompt},
                {"role": "user", "content": question.text},
            ],
        }
        if question.schema:
            shape = {"name": "answer", "strict": True, "schema": question.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif question.json_only:
            request["response_format"] = {"type": "json_object"}
        with self._session.post(
            self._url,
            msgspec.json.encode(request),
            timeout=seconds,
            stream=True,
            allow_redirects=False,
        ) as response:
            body = bytearray()
            for chunk in response.iter_content(65536):
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise LabError(f"The model's reply is over {MAX_REPLY_BYTES // MB} MB.")
        if response.status_code != 200:
            raise http_failure(response.status_code, response.headers, bytes(body))
        return self._reply(bytes(body), response.headers)

    def _reply(self, body: bytes, headers: Mapping[str, str]) -> Reply:
        try:
            found = msgspec.json.decode(body, type=_Completion | tuple[_Completion])
        except msgspec.DecodeError:
            raise TryAgain(
                "The server's reply is not a chat completion. Check LLM_BASE_URL."
            ) from None
        completion = found[0] if isinstance(found, tuple) else found
        if completion.error:
            raise http_failure(200, headers, body)
        if not completion.choices:
            raise TryAgain("The server's reply holds no answer.")
        choice = completion.choices[0]
        if choice.error:
            raise http_failure(200, headers, msgspec.json.encode({"error": choice.error}))
        usage = completion.usage or _Usage()
        return Reply(
            _whole_answer(choice),
            completion.model or self._model,
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
        )


def _whole_answer(choice: _Choice) -> str:
    message = choice.message or _Message()
    pieces = message.content if isinstance(message.content, list) else [message.content or ""]
    chunks = [_Chunk(text=piece) if isinstance(piece, str) else piece for piece in pieces]
    for refusal in (message.refusal, *(chunk.refusal for chunk in chunks)):
        if refusal:
            raise LabError(f"The model refused: {one_line(refusal)}")
    reason = one_line(str(choice.finish_reason)).lower()
    if reason in _SERVER_GAVE_UP:
        raise TryAgain(f"The model's server gave up part of the way through ({reason}).")
    if reason not in _FINISHED:
        raise LabError(f"The model's answer was cut off ({reason}).")
    # Chunks of other types hold reasoning or references.
    return "".join(str(chunk.text or "") for chunk in chunks if chunk.type == "text")
