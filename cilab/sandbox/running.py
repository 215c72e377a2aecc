"""Runs a child process within limits, and inside bubblewrap where that works."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, TypeVar

import msgspec

from cilab import files, programs
from cilab.errors import GraderError, LabError
from cilab.escaping import one_line
from cilab.release import PACKAGE
from cilab.sandbox import bubblewrap, limits
from cilab.sandbox.limits import LimitReached
from cilab.sandbox.serving import CRASHED, STARTED

__all__ = ["LimitReached", "child_pool", "cores", "require_isolation", "run_child"]

_NEARLY_FULL = 5 * files.MB
# From the system when it is short of memory, or from a person. bubblewrap adds 128.
_KILLED = (-signal.SIGKILL, -signal.SIGTERM, 128 + signal.SIGKILL, 128 + signal.SIGTERM)

# msgspec does not need typing_extensions, and would spend a quarter of a child's start on it.
_QUICK_MSGSPEC = (
    "sys.modules['typing_extensions'] = None; import msgspec; del sys.modules['typing_extensions']"
)

Reply = TypeVar("Reply")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def child_pool(size: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """Gives threads that each wait on a child. On the way out, queued work is dropped."""
    pool = ThreadPoolExecutor(size or cores())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def isolation_works() -> bool:
    return bubblewrap.works()


def require_isolation(disposable_machine: bool) -> None:
    """Refuses to go on without bubblewrap, unless the machine holds nothing worth guarding."""
    if disposable_machine or isolation_works():
        return
    if programs.find("bwrap"):
        remedy = (
            "bubblewrap is installed but may not start here. Most containers forbid it; on Ubuntu "
            "24.04, allow it with sysctl kernel.apparmor_restrict_unprivileged_userns=0"
        )
    else:
        remedy = "bubblewrap is missing. On Linux, install it: apt install bubblewrap"
    raise LabError(
        f"Grading someone else's work runs their code, and {remedy}. Or add --disposable-machine "
        "if this whole machine holds nothing of value and will be thrown away."
    )


def run_child(
    name: str, request: object, shape: type[Reply], seconds: float, visible: Iterable[str] = ()
) -> Reply:
    """Runs the named module's `answer` in an empty folder, with none of our environment.

    The child can also read the `visible` paths. A GraderError means that the fault is ours or the
    machine's. Any other LabError is the doing of the code that the child ran.
    """
    try:
        with (
            tempfile.TemporaryDirectory(prefix="cilab-", ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as feed,
            tempfile.TemporaryFile() as reply,
            tempfile.TemporaryFile() as log,
        ):
            feed.write(msgspec.msgpack.encode(request))
            feed.seek(0)
            isolated = isolation_works()
            child = subprocess.Popen(
                _command(name, isolated, visible),
                stdin=feed,
                stdout=reply,
                stderr=log,
                cwd=folder,
                env=_variables(bubblewrap.HOME if isolated else folder),
                start_new_session=True,
            )
            limits.watch(child, seconds, watch_disk=isolated and not bubblewrap.can_limit_disk())
            if shutil.disk_usage(folder).free < _NEARLY_FULL:
                raise GraderError(f"The disk of {tempfile.gettempdir()} is full. Make some room.")
            return _read_reply(child.returncode, reply, log, shape)
    except OSError as error:
        raise GraderError(f"This machine could not run the code: {error.strerror}.") from None


def _command(name: str, isolated: bool, visible: Iterable[str]) -> list[str]:
    paths = [str(PACKAGE.parent), *bubblewrap.library_folders()]
    max_tasks = limits.MAX_TASKS if isolated else None
    settings = (name, limits.MAX_FILE, 2 * limits.MAX_MEMORY, max_tasks)
    statements = [
        "import gc, sys; gc.set_threshold(200_000)",  # a child is mostly imports, not garbage
        # The package's own folder comes off the path again: it may be a student's working tree.
        f"sys.path += {paths!r}; import cilab; sys.path.remove({paths[0]!r})",
        _QUICK_MSGSPEC,
        f"from cilab.sandbox.serving import serve; serve{settings!r}",
    ]
    python = [sys.executable, "-S", "-P", "-c", "; ".join(statements)]
    if isolated:
        return [*bubblewrap.command(visible), *python]
    return python


def _variables(home: str) -> dict[str, str]:
    variables = {
        "HOME": home,
        "TMPDIR": home,
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        # Each of these is slow, and none changes whether a test passes.
        "PYTEST_ADDOPTS": "--assert=plain --tb=line -p no:unraisableexception",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    if libraries := os.environ.get("LD_LIBRARY_PATH"):  # the Python of GitHub Actions needs it
        variables["LD_LIBRARY_PATH"] = libraries
    return variables


def _read_reply(code: int, reply: IO[bytes], log: IO[bytes], shape: type[Reply]) -> Reply:
    """Returns the child's answer, or raises an error that says whose fault it is."""
    reply.seek(0)
    if reply.read(len(STARTED)) != STARTED:
        raise GraderError(f"The sandbox could not start ({_last_words(code, log)}).")
    answer = reply.read(limits.MAX_REPLY)
    if answer == CRASHED:
        raise GraderError(f"cilab itself crashed in the sandbox ({_last_words(code, log)}).")
    if code in _KILLED:
        raise GraderError("The sandbox was killed, perhaps for want of memory. Try again.")
    if code == 0:
        with suppress(ValueError, RecursionError):
            return msgspec.msgpack.decode(answer, type=shape)
    if log.seek(0, os.SEEK_END) >= limits.MAX_FILE:
        raise LimitReached(f"it printed over {limits.MAX_FILE // files.MB} MB, and was stopped")
    raise LabError(f"it ended early ({_last_words(code, log)})")


def _last_words(code: int, log: IO[bytes]) -> str:
    log.seek(max(log.seek(0, os.SEEK_END) - 2000, 0))
    last_line = files.decode(log.read(), "the log", errors="replace").strip().rpartition("\n")[2]
    return one_line(last_line) or f"exit code {code}"
