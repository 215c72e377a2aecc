"""Gets the observation for a request: from the cache, or by running it in the sandbox."""

import compileall
import threading
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from cilab import programs
from cilab.drills import tools
from cilab.drills.protocol import Observation, Request
from cilab.release import PACKAGE
from cilab.sandbox import running as sandbox
from cilab.sandbox.remembering import remembered

SECONDS = 40
_PROGRAMS = ("act", "gitleaks", "git", "curl", "wget", "jq", "make", "node")
_lock = threading.Lock()


def observe(request: Request, cache_folder: Path | None) -> Observation:
    """What a drill sees depends only on its request, so that is the key to the cache."""

    def is_sound(seen: Observation) -> bool:
        return not seen.act_error  # which may be the machine's doing

    return remembered(cache_folder, request, Observation, partial(_run, request), is_sound)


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
