"""The start and the end of every child."""

import gc
import importlib
import os
import resource
import signal
import sys
from pathlib import Path

import msgspec


def serve(name: str, max_file: int, max_memory: int, max_tasks: int | None) -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_file, max_file))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # stops one huge allocation before the watcher's next look
        resource.setrlimit(resource.RLIMIT_DATA, (max_memory, max_memory))
    if max_tasks:  # likewise for a burst of forks; the kernel does not hold root to it
        resource.setrlimit(resource.RLIMIT_NPROC, (max_tasks, max_tasks))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    gc.set_threshold(200_000)  # a child is mostly imports, which make little garbage
    module = importlib.import_module(name)
    request = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=module.Request)
    with os.fdopen(os.dup(1), "wb") as reply:
        os.dup2(2, 1)  # whatever the student's code prints stays out of the reply
        reply.write(msgspec.msgpack.encode(module.answer(request)))
    os._exit(0)  # their threads and exit hooks are not waited for


def lay_out(folder: Path, contents: dict[str, bytes]) -> None:
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
