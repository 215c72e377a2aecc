"""The start and the end of every child."""

import errno
import importlib
import os
import resource
import signal
import sys
from pathlib import Path

import msgspec

# A reply is STARTED, and then either the answer or CRASHED.
STARTED, CRASHED = b"started:", b"crashed"


def serve(name: str, max_file: int, max_memory: int, max_tasks: int | None) -> None:
    """Reads a request, calls the named module's `answer`, writes the reply, and exits."""
    _limit_this_process(max_file, max_memory, max_tasks)
    module = importlib.import_module(name)
    request = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=module.Request)
    folder = os.getcwd()
    with os.fdopen(os.dup(1), "wb") as reply:
        os.dup2(2, 1)  # whatever the student's code prints stays out of the reply
        reply.write(STARTED)
        reply.flush()
        try:
            reply.write(msgspec.msgpack.encode(module.answer(request)))
        except Exception as error:
            if _is_our_fault(error, folder):
                reply.write(CRASHED)
            raise
    os._exit(0)  # their threads and exit hooks are not waited for


def lay_out(folder: Path, contents: dict[str, bytes]) -> None:
    """Writes files, given by their paths within a folder."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _limit_this_process(max_file: int, max_memory: int, max_tasks: int | None) -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_file, max_file))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # stops one huge allocation before the watcher's next look
        resource.setrlimit(resource.RLIMIT_DATA, (max_memory, max_memory))
    if max_tasks:  # likewise for a burst of forks; the kernel does not hold root to it
        resource.setrlimit(resource.RLIMIT_NPROC, (max_tasks, max_tasks))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def _is_our_fault(error: Exception, folder: str) -> bool:
    """Says whether an error came neither from a file in the child's folder nor from a limit."""
    import traceback

    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOSPC:
        return False
    sources = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        sources.append(error.filename or "<unknown>")
    # Code with no file is named like <string>. A relative path is of a file in the folder.
    paths = [Path(folder, source) for source in sources if not source.startswith("<")]
    return not any(path.is_relative_to(folder) for path in paths)
