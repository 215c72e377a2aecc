"""Chat completions on any OpenAI-compatible server."""

import msgspec
import requests
from requests.adapters import HTTPAdapter

from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.files import MB
from cilab.models.failures import http_failure
from cilab.models.interface import Reply
from cilab.models.settings import Settings

MAX_REPLY_BYTES = 10 * MB
OPEN_CONNECTIONS = 256


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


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
        session.proxies, session.verify, session.trust_env = (
            found["proxies"],
            found["verify"],
            False,
        )
        session.headers["Authorization"] = f"Bearer {settings.key}"
        session.headers["Content-Type"] = "application/json"
        session.mount(self._url, HTTPAdapter(pool_maxsize=OPEN_CONNECTIONS))

    def send(
        self, prompt: str, text: str, schema: dict[str, object] | None, seconds: float
    ) -> Reply:
        request: dict[str, object] = {
            "model": self._model,
            "messages": [{"role": "system", "content": prompt}, {"role": "user", "content": text}],
        }
        if schema:
            shape = {"name": "answer", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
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
        return self._reply(bytes(body))

    def _reply(self, body: bytes) -> Reply:
        try:
            completion = msgspec.json.decode(body, type=_Completion)
        except msgspec.DecodeError:
            raise LabError(
                "The server's reply is not a chat completion. Check LLM_BASE_URL."
            ) from None
        if completion.error:
            raise http_failure(200, {}, body)
        if not completion.choices:
            raise LabError("The server's reply holds no answer.")
        choice = completion.choices[0]
        if choice.message.refusal:
            raise LabError(f"The model refused: {one_line(choice.message.refusal)}")
        if choice.finish_reason != "stop":
            raise LabError(
                f"The model's answer was cut off ({one_line(str(choice.finish_reason))})."
            )
        usage = completion.usage or _Usage()
        return Reply(
            choice.message.content or "",
            completion.model or self._model,
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
        )
