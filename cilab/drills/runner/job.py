"""What the programs in a job share: the drill's folder, and the notes that it keeps."""

import os
import sys

from cilab.drills.names import NEEDS_SETUP, UNAVAILABLE

TYPE_CHECKING = False  # importing typing would double the cost of a call to pip
if TYPE_CHECKING:
    from typing import NoReturn


def path(*parts: str) -> str:
    """Returns a path in the drill's folder."""
    return os.path.join(os.environ["DRILL_FOLDER"], *parts)


def read(*parts: str) -> str:
    """Returns the text of a file in the drill's folder, which is empty if there is none."""
    try:
        with open(path(*parts), encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except FileNotFoundError:
        return ""


def write(file: str, text: str) -> None:
    """Writes a file, and makes it executable if it is a script."""
    os.makedirs(os.path.dirname(file), exist_ok=True)
    mode = 0o755 if text.startswith("#!") else 0o644
    with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as stream:
        stream.write(text.encode())


def note(kind: str, detail: str = "") -> None:
    """Records something that happened in the current step."""
    step = os.environ.get("DRILL_STEP") or read("job", "step")  # the server is in no step
    with open(path("notes"), "a", encoding="utf-8", errors="replace") as notes:
        notes.write(f"{kind}\t{step}\t{' '.join(detail.split())}\n")


def note_unavailable(what: str, instead: str) -> None:
    note(UNAVAILABLE, f"{what}, which a drill cannot give. {instead}")


def cannot_give(what: str, instead: str) -> "NoReturn":
    """Fails the step in a way that is not held against the workflow."""
    note_unavailable(what, instead)
    sys.exit(f"A drill cannot give {what}.")


def needs_setup(what: str) -> "NoReturn":
    note(NEEDS_SETUP, what)
    sys.exit(f"{what} is not installed.")


def may(scope: str, level: str) -> bool:
    """Says whether the job's token has a permission, such as ("contents", "read")."""
    granted = read("job", "permissions").split()
    return f"{scope}:{level}" in granted or f"{scope}:write" in granted


def run(*command: str) -> int:
    """Runs a program, and returns its exit code."""
    return os.spawnvp(os.P_WAIT, command[0], list(command))
