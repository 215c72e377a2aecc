"""What both hosted back ends share: pacing, retries, one deadline, and stopping in an outage."""

import threading
import time
from collections.abc import Callable
from functools import cache
from queue import Empty, SimpleQueue

import requests
import tenacity

from cilab.errors import LabError, StopRun, describe
from cilab.escaping import one_line
from cilab.models import context
from cilab.models.failures import BadRequest, TryAgain
from cilab.models.interface import Reply
from cilab.models.question import Question, ways_to_ask
from cilab.models.reasoning import without_reasoning
from cilab.models.settings import Settings

ATTEMPTS = 4

Send = Callable[[Question, float], Reply]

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
        self._ways_refused = 0  # how many of the ways to ask for JSON this server does not take

    def ask(self, prompt: str, text: str, schema: dict[str, object] | None = None) -> Reply:
        call = context.this_call()
        if call and call.stop:  # a target that tries again must not sit out the outage twice
            raise call.stop
        try:
            if schema:
                reply = self._ask_for_json(ways_to_ask(prompt, text, schema))
            else:
                reply = self._ask_patiently(Question(prompt, text))
        except StopRun as stop:
            context.note_stop(stop)
            raise
        context.note(reply)
        reply.text = without_reasoning(reply.text, text)
        if not reply.text.strip():
            raise LabError("The model's answer was empty.")
        return reply

    def _ask_for_json(self, ways: list[Question]) -> Reply:
        """Try each way in turn, and start from the one that worked next time."""
        way = self._ways_refused
        while True:
            try:
                reply = self._ask_patiently(ways[way])
            except BadRequest:
                way += 1
                if way == len(ways):
                    raise
            else:
                self._ways_refused = way
                return reply

    def _ask_patiently(self, question: Question) -> Reply:
        """Retry passing trouble. If it lasts, it is an outage, which says nothing of the feature."""
        deadline = time.monotonic() + self._settings.timeout

        def attempt() -> Reply:
            nonlocal deadline
            wait = self._pacer.book()
            _queue_for(wait)
            deadline += wait
            return self._send_within(question, max(deadline - time.monotonic(), 0.001))

        def out_of_time(state: tenacity.RetryCallState) -> bool:
            return (
                state.attempt_number >= ATTEMPTS
                or time.monotonic() + state.upcoming_sleep >= deadline
            )

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TryAgain),
            wait=_delay,
            sleep=_queue_for,
            stop=out_of_time,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except TryAgain as trouble:
            raise StopRun(f"{trouble} Try again later.") from None

    def _send_within(self, question: Question, seconds: float) -> Reply:
        """Send, and give up after `seconds`. A socket's own time-out restarts with every byte."""
        outcome: SimpleQueue[Reply | Exception] = SimpleQueue()

        def work() -> None:
            try:
                outcome.put(self._send(question, seconds))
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
            raise TryAgain(
                f"The model gave no answer within {self._settings.timeout:g} s (LLM_TIMEOUT)."
            )
        if isinstance(result, requests.RequestException):
            raise TryAgain(
                f"The connection to the model failed ({type(result).__name__}). "
                "Check the network and LLM_BASE_URL."
            )
        raise TryAgain(f"The model's reply could not be read ({one_line(describe(result))}).")


def _queue_for(seconds: float) -> None:
    """Wait, without the wait counting towards the trial's time."""
    if call := context.this_call():
        call.queued_seconds += seconds
    if seconds:
        time.sleep(seconds)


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
