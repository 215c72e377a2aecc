"""Carries the seed and --live down to a model, and its usage back, past the code under test."""

import os
from contextvars import ContextVar
from functools import cache
from random import Random

import msgspec

from cilab.models.interface import Reply

SEED_VARIABLE = "CILAB_SEED"


class Call(msgspec.Struct, gc=False):
    """One trial's dealings with models."""

    seed: str
    random: Random | None = None
    model: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    queued_seconds: float = 0.0  # spent waiting for the rate limit, which no time-out counts


current: ContextVar[Call | None] = ContextVar("call", default=None)

# Process-wide, so that a target which starts its own threads never falls back to the stand-in.
_live = False


def set_live(live: bool) -> None:
    global _live
    _live = live


def is_live() -> bool:
    return _live


def trial_seed(seed: int, case_id: str, repeat: int) -> str:
    return f"{seed}/{case_id}/{repeat}"


def chance() -> Random:
    call = current.get()
    if call is None:
        return _process_chance(os.environ.get(SEED_VARIABLE, "").strip())
    if call.random is None:
        call.random = Random(call.seed)
    return call.random


@cache
def _process_chance(seed: str) -> Random:
    return Random(seed or None)


def note(reply: Reply) -> None:
    if call := current.get():
        call.model = call.model or reply.model
        call.tokens_in += reply.tokens_in
        call.tokens_out += reply.tokens_out
