"""Runs an async target's trials on one event loop, so that they can share a lock or a client."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from cilab.experiments.guard import interrupt
from cilab.models import context

_LOOK_SECONDS = 0.02


class _SharedLoop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.is_stuck = False
        self.trials: dict[object, Future[Any]] = {}  # by task
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while not self.is_stuck:
            with suppress(SystemExit, KeyboardInterrupt):  # a task's sys.exit ends only that task
                self.loop.run_forever()

    def start(self, work: Awaitable[Any]) -> tuple[Future[Any], Future[None]]:
        """The work's outcome, and a handle with which to cancel it."""
        outcome: Future[Any] = Future()

        async def trial() -> None:
            self.trials[asyncio.current_task()] = outcome
            try:
                outcome.set_result(await work)
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                del self.trials[asyncio.current_task()]

        return outcome, asyncio.run_coroutine_threadsafe(trial(), self.loop)

    def is_held_by_another(self, outcome: Future[Any]) -> bool:
        return self.trials.get(asyncio.current_task(self.loop), outcome) is not outcome

    def give_up_if_stuck(self) -> None:
        answered = threading.Event()
        self.loop.call_soon_threadsafe(answered.set)
        if not answered.wait(0.1):
            self.is_stuck = True
            interrupt(self._thread)


_shared: _SharedLoop | None = None
_choosing = threading.Lock()


def _working_loop() -> _SharedLoop:
    global _shared
    with _choosing:
        if _shared is None or _shared.is_stuck:
            _shared = _SharedLoop()
        return _shared


def result_of(work: Awaitable[Any], start_again: Callable[[], Awaitable[Any]]) -> Any:
    """Wait for one trial. If another blocks the loop for good, this one starts again on a new one."""
    call = context.current.get() or context.Call("")
    shared = _working_loop()
    outcome, handle = shared.start(work)
    try:
        while not wait([outcome], _LOOK_SECONDS).done:
            if shared.is_stuck:
                call.random = None
                return result_of(start_again(), start_again)
            if shared.is_held_by_another(outcome):
                call.queued_seconds += _LOOK_SECONDS
    except SystemExit:  # this trial has timed out
        handle.cancel()
        shared.give_up_if_stuck()
        raise
    return outcome.result()
