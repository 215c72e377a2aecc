"""Keeps the code under test from ending cilab, silencing it, or outliving it."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NoReturn

from cilab.experiments.files_read import watching

LINGER_SECONDS = 1.0  # for the target's own threads and exit handlers, once we are done
_STARTS_A_PROCESS = {"subprocess.Popen", "os.system", "os.fork", "os.posix_spawn", "os.spawn"}
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def guarded() -> Iterator[None]:
    """Goes around anything that runs a user's code."""
    with watching(), exit_as_error(), _streams_restored():
        yield


@contextmanager
def exit_as_error() -> Iterator[None]:
    """Make os._exit raise SystemExit. Left alone, it would end the whole run, and end it green."""
    real_exit, process = os._exit, os.getpid()

    def raise_instead(status: int) -> NoReturn:
        if os.getpid() != process:
            real_exit(status)
        sys.exit(status)

    os._exit = raise_instead
    try:
        yield
    finally:
        os._exit = real_exit


@contextmanager
def _streams_restored() -> Iterator[None]:
    """Our own output must still arrive after the code has closed or replaced a stream."""
    saved = [(1, "stdout", sys.stdout, os.dup(1)), (2, "stderr", sys.stderr, os.dup(2))]
    try:
        yield
    finally:
        for number, name, stream, copy in saved:
            os.dup2(copy, number)
            os.close(copy)
            try:
                stream.write("")
            except ValueError:  # closed, or detached from its buffer
                stream = open(number, "w", errors="backslashreplace", closefd=False)
            setattr(sys, name, stream)


def interrupt(thread: threading.Thread) -> None:
    """End a thread's busy loop, which would otherwise slow every later trial."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    )


@cache
def keep_track_of_children() -> None:
    """For a whole program only: all its child processes are stopped when it ends."""

    process = os.getpid()

    def on_event(event: str, _: tuple[Any, ...]) -> None:
        if event in _STARTS_A_PROCESS:
            _adopt_orphans()
        elif event == "os.exec" and os.getpid() == process:  # its exit code would pass for ours
            sys.exit("it tried to replace cilab with another program")

    sys.addaudithook(on_event)
    atexit.register(_stop_children)  # registered first, so it runs after the target's handlers


@cache
def _adopt_orphans() -> None:
    """On Linux, a process that a shell left behind then becomes our child, and can be found."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _stop_children() -> None:
    if sys.platform != "win32":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return  # there are none, which spares a slow import
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()


def end_with(code: int) -> NoReturn:
    """Exit with this code, whatever the target has left running or asked to be run at exit."""
    real_exit = os._exit

    def end_now(status: int = 0) -> NoReturn:
        _stop_children()
        real_exit(code)

    os._exit = end_now
    deadline = threading.Timer(LINGER_SECONDS, end_now)
    deadline.daemon = True
    deadline.start()
    sys.exit(code)
