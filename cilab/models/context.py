"""Carries the seed and --live down to a model, and its usage back, past the code under test."""

import os
import time
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from itertools import count
from random import Random

import msgspec

from cilab.errors import StopRun
from cilab.models.interface import Reply

SEED_VARIABLE = "CILAB_SEED"


class Call(msgspec.Struct, gc=False):
    """One trial's dealings with models."""

    run_seed: int = 0
    case_id: str = ""
    repeat: int = 0
    started: float = 0.0  # by time.perf_counter
    random: Random | None = None
    model: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    queued_seconds: float = 0.0  # spent waiting for the rate limit, which no time-out counts
    stop: StopRun | None = None  # trouble with the model that must stop the run
    asked_aside: dict[str, Iterator[int]] = {}  # how often each text came from another thread

    @property
    def seed(self) -> str:
        return trial_seed(self.run_seed, self.case_id, self.repeat)

    def seconds_so_far(self) -> float:
        """To the microsecond, and without any wait for the rate limit."""
        return int((time.perf_counter() - self.started - self.queued_seconds) * 1e6) / 1e6


current: ContextVar[Call | None] = ContextVar("call", default=None)

# Process-wide, so that a target which starts its own threads never falls back to the stand-in.
_live = False
# A thread that the target starts cannot see `current`. With one job, this is its trial.
_only_call: Call | None = None
_unseeded_calls = 0
_stop_of_unknown_trial: StopRun | None = None


def set_live(live: bool) -> None:
    """Begin a run."""
    global _live, _stop_of_unknown_trial
    _live, _stop_of_unknown_trial = live, None


def is_live() -> bool:
    return _live


def trial_seed(seed: int, case_id: str, repeat: int) -> str:
    return f"{seed}/{case_id}/{repeat}"


def set_only_call(call: Call | None) -> None:
    global _only_call
    _only_call = call


def this_call() -> Call | None:
    return current.get() or _only_call


def unseeded_calls() -> int:
    """How often the stand-in has answered without knowing which trial was asking."""
    return _unseeded_calls


def chance(text: str) -> Random:
    """The stand-in's luck, for an answer about this text."""
    global _unseeded_calls
    if call := current.get():
        if call.random is None:
            call.random = Random(call.seed)
        return call.random
    if call := _only_call:  # threads ask in any order, so each question gets luck of its own
        times = next(call.asked_aside.setdefault(text, count()))
        return Random(f"{call.seed}/{times}/{text}")
    _unseeded_calls += 1
    return _process_chance(os.environ.get(SEED_VARIABLE, "").strip())


@cache
def _process_chance(seed: str) -> Random:
    return Random(seed or None)


def note(reply: Reply) -> None:
    if call := this_call():
        call.model = call.model or reply.model
        call.tokens_in += reply.tokens_in
        call.tokens_out += reply.tokens_out


def note_stop(stop: StopRun) -> None:
    """Remember trouble that must stop the run, since the target may catch the exception."""
    global _stop_of_unknown_trial
    if call := this_call():
        call.stop = stop
    else:
        _stop_of_unknown_trial = stop


def stop_for(call: Call) -> StopRun | None:
    """The trouble that this trial met, or may have met in a thread of the target's own."""
    return call.stop or _stop_of_unknown_trial
