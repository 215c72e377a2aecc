"""What both hosted back ends share: pacing, bounded retries and one deadline."""

import threading
import time
from collections.abc import Callable
from functools import cache
from queue import Empty, SimpleQueue

import requests
import tenacity

from cilab.errors import LabError, describe
from cilab.escaping import one_line
from cilab.models import context
from cilab.models.failures import TryAgain
from cilab.models.interface import Reply
from cilab.models.settings import Settings

ATTEMPTS = 4

Send = Callable[[str, str, dict[str, object] | None, float], Reply]

_connecting = threading.Lock()
_back_off = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.25)


class Pacer:
    """Spaces requests evenly, across threads."""

    def __init__(self, per_minute: float | None) -> None:
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next_turn = 0.0
        self._lock = threading.Lock()

    def book(self) -> float:
        """Take the next turn, and return the seconds until it comes."""
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._next_turn)
            self._next_turn = turn + self._gap
        return turn - now


class Hosted:
    def __init__(self, settings: Settings, send: Send) -> None:
        self._settings = settings
        self._send = send
        self._pacer = Pacer(settings.per_minute)

    def ask(self, prompt: str, text: str, schema: dict[str, object] | None = None) -> Reply:
        deadline = time.monotonic() + self._settings.timeout

        def attempt() -> Reply:
            nonlocal deadline
            deadline += self._wait_for_turn()
            seconds = max(deadline - time.monotonic(), 0.001)
            return self._within(seconds, lambda: self._send(prompt, text, schema, seconds))

        def out_of_time(state: tenacity.RetryCallState) -> bool:
            return (
                state.attempt_number >= ATTEMPTS
                or time.monotonic() + state.upcoming_sleep >= deadline
            )

        reply = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TryAgain),
            wait=_delay,
            stop=out_of_time,
            reraise=True,
        )(attempt)
        context.note(reply)
        if not reply.text.strip():
            raise LabError("The model's answer was empty.")
        return reply

    def _wait_for_turn(self) -> float:
        wait = self._pacer.book()
        if call := context.current.get():
            call.queued_seconds += wait
        if wait:
            time.sleep(wait)
        return wait

    def _within(self, seconds: float, send: Callable[[], Reply]) -> Reply:
        """A socket's time-out restarts with every byte, so a dripping server needs a watcher."""
        outcome: SimpleQueue[Reply | Exception] = SimpleQueue()

        def work() -> None:
            try:
                outcome.put(send())
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            result = outcome.get(timeout=seconds)
        except Empty:
            result = requests.Timeout()
        if isinstance(result, Reply):
            return result
        if isinstance(result, LabError):
            raise result
        if isinstance(result, requests.Timeout):
            raise LabError(
                f"The model gave no answer within {self._settings.timeout:g} s (LLM_TIMEOUT)."
            )
        if isinstance(result, requests.RequestException):
            raise TryAgain(
                f"The connection to the model failed ({type(result).__name__}). "
                "Check the network and LLM_BASE_URL."
            )
        raise LabError(f"The model's reply could not be read ({one_line(describe(result))}).")


def _delay(state: tenacity.RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    if isinstance(failure, TryAgain) and failure.delay is not None:
        return failure.delay
    return _back_off(state)


def connect(settings: Settings) -> Hosted:
    """One model for the whole process, so that its connections and its pace are shared."""
    with _connecting:
        return _connect(settings)


@cache
def _connect(settings: Settings) -> Hosted:
    if settings.provider == "gemini":
        from cilab.models.gemini import Gemini

        return Hosted(settings, Gemini(settings).send)
    from cilab.models.openai_compatible import OpenAICompatible

    return Hosted(settings, OpenAICompatible(settings).send)
