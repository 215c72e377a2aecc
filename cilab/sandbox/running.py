"""Runs a child process within limits, and inside bubblewrap where that works."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from cilab import files, programs
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.release import PACKAGE

MAX_MEMORY = 1000 * files.MB
MAX_PROCESSES = 100
MAX_TASKS = 2000  # threads count too
MAX_FILE = 100 * files.MB  # also bounds what a child can print
MAX_DISK = 300 * files.MB
MAX_REPLY = 20 * files.MB
_WATCH_SECONDS = 0.25

_SYSTEM = (
    "/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /bin /sbin /lib /lib64 "
    "/etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group"
)
NO_SANDBOX = (
    "Grading someone else's work runs their code, and bubblewrap does not work here. Install it "
    "(apt install bubblewrap; on Ubuntu also sysctl kernel.apparmor_restrict_unprivileged_userns=0), "
    "or add --disposable-machine if this whole machine holds nothing of value and will be thrown away."
)

Reply = TypeVar("Reply")


class LimitReached(LabError):
    pass


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def child_pool(size: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """Threads that each wait on a child. On the way out, queued work is dropped."""
    pool = ThreadPoolExecutor(size or cores())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def library_folders() -> list[str]:
    return [
        folder for folder in sys.path if Path(folder).name in ("site-packages", "dist-packages")
    ]


def real_programs() -> dict[str, str]:
    found = {name: programs.find(name) for name in ("act", "gitleaks", "git")}
    with suppress(ImportError, FileNotFoundError):
        from ruff import find_ruff_bin  # type: ignore[import-untyped]

        found["ruff"] = Path(find_ruff_bin())
    return {name: str(path.resolve()) for name, path in found.items() if path}


@cache
def _bubblewrap() -> list[str]:
    """The start of a command that sees the system and Python, read-only, and nothing else."""
    command = [
        str(programs.find("bwrap")),
        "--unshare-all",
        "--die-with-parent",
        "--new-session",
        "--cap-drop",
        "ALL",
    ]
    command += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    command += ["--size", str(MAX_DISK), "--tmpfs", "/tmp", "--dir", "/tmp/work"]
    python = [
        f"{prefix}/{part}"
        for prefix in (sys.base_prefix, sys.prefix)
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    for path in dict.fromkeys(
        [*_SYSTEM.split(), *python, *library_folders(), str(PACKAGE), *real_programs().values()]
    ):
        command += ["--ro-bind-try", path, path]
    return [*command, "--remount-ro", "/", "--chdir", "/tmp/work"]


@cache
def isolation_works() -> bool:
    if not programs.find("bwrap"):
        return False
    return (
        subprocess.run(
            [*_bubblewrap(), sys.executable, "-S", "-c", ""], capture_output=True
        ).returncode
        == 0
    )


def require_isolation(disposable_machine: bool) -> None:
    if not (disposable_machine or isolation_works()):
        raise LabError(NO_SANDBOX)


def run_child(name: str, request: object, shape: type[Reply], seconds: float) -> Reply:
    """Run the named module's `answer` in an empty folder, with none of our environment."""
    isolated = isolation_works()
    with (
        tempfile.TemporaryDirectory(prefix="cilab-", ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as feed,
        tempfile.TemporaryFile() as reply,
        tempfile.TemporaryFile() as log,
    ):
        feed.write(msgspec.msgpack.encode(request))
        feed.seek(0)
        home = "/tmp/work" if isolated else scratch
        variables = {
            "HOME": home,
            "TMPDIR": home,
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "PYTHONHASHSEED": "0",
            # Each of these is slow, and none changes whether a test passes.
            "PYTEST_ADDOPTS": "--assert=plain --tb=line -p no:unraisableexception",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),  # Actions' Python needs it
        }
        paths = [str(PACKAGE.parent), *library_folders()]
        settings = (name, MAX_FILE, 2 * MAX_MEMORY, MAX_TASKS if isolated else None)
        # The package's own folder comes off the path again: it may be a student's working tree.
        start = (
            f"import sys; sys.path += {paths!r}; import cilab; sys.path.remove({paths[0]!r}); "
            f"from cilab.sandbox.serving import serve; serve{settings!r}"
        )
        command = [*(_bubblewrap() if isolated else []), sys.executable, "-S", "-P", "-c", start]
        child = subprocess.Popen(
            command,
            stdin=feed,
            stdout=reply,
            stderr=log,
            cwd=scratch,
            env={key: value for key, value in variables.items() if value},
            start_new_session=True,
        )
        _watch(child, seconds)
        return _reply_of(child.returncode, reply, log, shape)


def _watch(child: "subprocess.Popen[bytes]", seconds: float) -> None:
    """Polled, because the kernel's own limits count for one process, or not at all for root."""
    import psutil

    deadline = time.monotonic() + seconds
    waiter = threading.Thread(target=child.wait, daemon=True)
    waiter.start()
    family: list[psutil.Process] = []
    try:
        while True:
            waiter.join(_WATCH_SECONDS)
            if not waiter.is_alive():
                return
            memory = 0
            with suppress(psutil.Error):
                leader = psutil.Process(child.pid)
                family = [leader, *leader.children(recursive=True)]
            for process in family[: MAX_PROCESSES + 1]:
                with suppress(psutil.Error):
                    memory += process.memory_info().rss
            if len(family) > MAX_PROCESSES:
                raise LimitReached(f"it started over {MAX_PROCESSES} processes, and was stopped")
            if memory > MAX_MEMORY:
                raise LimitReached(
                    f"it used over {MAX_MEMORY // files.MB} MB of memory, and was stopped"
                )
            if time.monotonic() > deadline:
                raise LimitReached(f"it ran for over {seconds:g} s, and was stopped")
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        for process in family:  # without bubblewrap, some may have left the group
            with suppress(psutil.Error):
                process.kill()
        waiter.join()


def _reply_of(code: int, reply: IO[bytes], log: IO[bytes], shape: type[Reply]) -> Reply:
    reply.seek(0)
    with suppress(ValueError, RecursionError):
        if code == 0:
            return msgspec.msgpack.decode(reply.read(MAX_REPLY), type=shape)
    if log.seek(0, os.SEEK_END) >= MAX_FILE:
        raise LimitReached(f"it printed over {MAX_FILE // files.MB} MB, and was stopped")
    log.seek(max(log.tell() - 2000, 0))
    last_words = files.decode(log.read(), "the log", errors="replace").strip().rpartition("\n")[2]
    raise LabError(f"it ended early ({one_line(last_words) or f'exit code {code}'})")
