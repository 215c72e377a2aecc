"""Gets the observation for a request: from the cache, or by running it in the sandbox."""

import compileall
import hashlib
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from cilab import files, programs
from cilab.drills import tools
from cilab.drills.protocol import Observation, Request
from cilab.errors import LabError
from cilab.release import PACKAGE, grader_version
from cilab.sandbox import running as sandbox

SECONDS = 40
_PROGRAMS = ("act", "gitleaks", "git", "curl", "wget", "jq", "make", "node")
_lock = threading.Lock()


def observe(request: Request, cache_folder: Path | None) -> Observation:
    """What a drill sees depends only on its request, so that is the key to the cache."""
    if cache_folder is None:
        return _run(request)
    key = hashlib.sha256(msgspec.json.encode((grader_version(), request))).hexdigest()
    with suppress(OSError, ValueError):
        return msgspec.json.decode((cache_folder / key).read_bytes(), type=Observation)
    seen = _run(request)
    if not seen.act_error:  # which may be the machine's doing
        with suppress(LabError):  # a full disk costs only the saving
            files.write(cache_folder / key, msgspec.json.encode(seen), durable=False)
    return seen


def real_programs() -> dict[str, str]:
    """Returns the paths of the programs on this machine that a job may use."""
    found = {name: programs.find(name) for name in _PROGRAMS}
    with suppress(ImportError, FileNotFoundError):
        from ruff import find_ruff_bin  # type: ignore[import-untyped]

        found["ruff"] = Path(find_ruff_bin())
    if tools.are_installed():
        found["uv"] = tools.folder() / "bin" / "uv"
    return {name: str(path.resolve()) for name, path in found.items() if path}


def _run(request: Request) -> Observation:
    with _lock:
        _compile_cilab()
    visible = [*request.programs.values(), str(tools.folder())]
    return sandbox.run_child("cilab.drills.runner.main", request, Observation, SECONDS, visible)


@cache
def _compile_cilab() -> None:
    """The sandbox cannot save bytecode, so in a checkout each Python in it would compile afresh."""
    compileall.compile_dir(PACKAGE, quiet=2)
