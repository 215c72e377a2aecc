"""The `drill` program, through which a job reaches each stand-in that is written in Python."""

import os
import sys

from cilab.drills.names import CRASH, VENV
from cilab.drills.runner import installing, job, machine


def main() -> None:
    name, *arguments = sys.argv[1:]
    try:
        code = _run(name, arguments)
    except OSError as error:  # such as a file that the workflow named, and that is not there
        sys.exit(f"{name}: {error.filename}: {error.strerror}")
    except Exception as error:
        job.note(CRASH, f"{name}: {error!r}")
        raise
    sys.stdout.flush()
    os._exit(code)


def _run(name: str, arguments: list[str]) -> int:
    """Imports only what this call needs, since each call is a new process."""
    match name:
        case "pip":
            return installing.pip(arguments)
        case "build-project":
            return installing.build_project(arguments)
        case "new-venv":
            job.note(VENV)
            installing.give_pip(arguments[0])
        case "new-machine":
            machine.build_job()
        case "uv" | "pipx":
            from cilab.drills.runner import uv

            return uv.uv(arguments) if name == "uv" else uv.pipx(arguments)
        case "curl" | "wget":
            from cilab.drills.runner import downloads

            return downloads.run_client(name, arguments)
        case "gh":
            from cilab.drills.runner import gh

            gh.main(arguments)
        case _:
            from cilab.drills.runner import actions

            return actions.BY_NAME[name]() or 0
    return 0
