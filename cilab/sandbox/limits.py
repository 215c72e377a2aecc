"""The limits on a child, and the watcher that holds it to them."""

import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from cilab.errors import GraderError, LabError
from cilab.files import MB

if TYPE_CHECKING:
    import psutil

MAX_MEMORY = 1000 * MB
MAX_PROCESSES = 100
MAX_TASKS = 2000  # threads count too
MAX_FILE = 100 * MB  # also bounds what a child can print
MAX_DISK = 300 * MB
MAX_REPLY = 20 * MB

LOOK_EVERY = 0.25  # seconds
STALL_SECONDS = 10  # a gap this long between two looks may have upset the child's own timeouts
PATIENCE = 15  # on a busy machine, we wait up to this many times a child's time limit


class LimitReached(LabError):
    """The child's own code went past a limit."""


class Usage(msgspec.Struct, kw_only=True):
    """What a child and its descendants are using, at one look."""

    processes: int = 0
    memory: int = 0
    disk: int = 0
    cpu_seconds: float = 0  # since the start
    wants_cpu: bool = False


class Stopwatch:
    """Counts a child's own time: computing or sleeping, but not queueing for a busy processor."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._own = self._waited = self._cpu_seconds = 0.0

    def add(self, seconds: float, usage: Usage) -> None:
        """Adds the time since the last look, and raises an error if time is up."""
        computed = max(usage.cpu_seconds - self._cpu_seconds, 0)
        self._cpu_seconds = usage.cpu_seconds
        self._waited += seconds
        if usage.wants_cpu:
            self._own += min(seconds, computed)
        else:
            self._own += min(seconds, 2 * LOOK_EVERY)  # if we were held up, it may have been too

        if self._own > self._limit:
            raise LimitReached(f"it ran for over {self._limit:g} s, and was stopped")
        if self._waited > PATIENCE * self._limit:
            raise GraderError("This machine is too busy to run the code. Try again.")


def require_within_limits(usage: Usage) -> None:
    if usage.processes > MAX_PROCESSES:
        raise LimitReached(f"it started over {MAX_PROCESSES} processes, and was stopped")
    if usage.memory > MAX_MEMORY:
        raise LimitReached(f"it used over {MAX_MEMORY // MB} MB of memory, and was stopped")
    if usage.disk > MAX_DISK:
        raise LimitReached(f"it used over {MAX_DISK // MB} MB of disk, and was stopped")


def watch(child: "subprocess.Popen[bytes]", seconds: float, *, watch_disk: bool) -> None:
    """Waits for a child, and stops it at a limit.

    It polls, because the kernel's own limits count for one process, or not at all for root.
    """
    waiter = threading.Thread(target=child.wait, daemon=True)
    waiter.start()
    stopwatch, last_look = Stopwatch(seconds), time.monotonic()
    family: list[psutil.Process] = []
    try:
        while True:
            waiter.join(LOOK_EVERY)
            gap = time.monotonic() - last_look
            last_look += gap
            if gap > STALL_SECONDS:
                raise GraderError(f"This machine stalled for {gap:.0f} s. Try again.")
            if not waiter.is_alive():
                return
            family = _family_of(child.pid) or family
            usage = _usage_of(family, watch_disk)
            require_within_limits(usage)
            stopwatch.add(gap, usage)
    finally:
        _stop(child, family)
        waiter.join()


def _family_of(pid: int) -> "list[psutil.Process]":
    import psutil

    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        return [leader, *leader.children(recursive=True)]
    return []


def _usage_of(family: "list[psutil.Process]", watch_disk: bool) -> Usage:
    import psutil

    usage = Usage(processes=len(family))
    for process in family[: MAX_PROCESSES + 1]:
        with suppress(psutil.Error), process.oneshot():
            usage.memory += process.memory_info().rss
            usage.cpu_seconds += sum(process.cpu_times()[:4])  # with children that have ended
            if process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                usage.wants_cpu = True
    if watch_disk and len(family) > 2:  # the first two are bubblewrap's own
        with suppress(OSError):
            usage.disk = shutil.disk_usage(f"/proc/{family[2].pid}/root/tmp").used
    return usage


def _stop(child: "subprocess.Popen[bytes]", family: "list[psutil.Process]") -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
    for process in family:  # without bubblewrap, some may have left the group
        import psutil

        with suppress(psutil.Error):
            process.kill()
