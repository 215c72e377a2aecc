"""Runs an async target's trials on one event loop, so that they can share a lock or a client."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from cilab.experiments.guard import interrupt
from cilab.models import context

_LOOK_SECONDS = 0.02
_STUCK_AFTER_SECONDS = 0.1


class _Job:
    """One trial's work on the loop. A plain lock hands it back much faster than a Future does."""

    def __init__(self, work: Awaitable[Any]) -> None:
        self._work = work
        self.task: asyncio.Task[None] | None = None
        self.output: object = None
        self.error: BaseException | None = None
        self._unfinished = threading.Lock()
        self._unfinished.acquire()

    def start(self) -> None:
        self.task = asyncio.create_task(self._run(), name=__name__)

    async def _run(self) -> None:
        try:
            self.output = await self._work
        except BaseException as error:
            self.error = error
        finally:
            self._unfinished.release()

    def cancel(self) -> None:
        if self.task:
            self.task.cancel()

    def finishes_within(self, seconds: float) -> bool:
        return self._unfinished.acquire(timeout=seconds)


class _SharedLoop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.is_stuck = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while not self.is_stuck:
            with suppress(SystemExit, KeyboardInterrupt):  # a task's sys.exit ends only that task
                self.loop.run_forever()

    def is_held_by_another(self, job: _Job) -> bool:
        """Whether a different trial is blocking the loop, as time.sleep would."""
        running = asyncio.current_task(self.loop)
        return running is not None and running is not job.task and running.get_name() == __name__

    def give_up_if_stuck(self) -> None:
        answered = threading.Event()
        self.loop.call_soon_threadsafe(answered.set)
        if not answered.wait(_STUCK_AFTER_SECONDS):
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


def result_of(work: Awaitable[Any], start_again: Callable[[], Awaitable[Any]]) -> object:
    """Wait for one trial. If another blocks the loop for good, this one starts again on a new one."""
    call = context.current.get() or context.Call()
    shared, job = _working_loop(), _Job(work)
    shared.loop.call_soon_threadsafe(job.start)
    try:
        while not job.finishes_within(_LOOK_SECONDS):
            if shared.is_stuck:
                call.random = None
                return result_of(start_again(), start_again)
            if shared.is_held_by_another(job):
                call.queued_seconds += _LOOK_SECONDS
    except SystemExit:  # this trial has timed out
        shared.loop.call_soon_threadsafe(job.cancel)
        shared.give_up_if_stuck()
        raise
    if job.error:
        raise job.error
    return job.output
