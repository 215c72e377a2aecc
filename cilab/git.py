"""Runs git."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.files import MB


def git_bytes(
    folder: Path,
    *arguments: str,
    feed: bytes = b"",
    variables: Mapping[str, str] | None = None,
    timeout: float = 120,
    limit: int = 50 * MB,
) -> bytes:
    """Bounded in time and in output, since a small repo can describe an endless tree."""
    environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", **(variables or {})}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(feed)
        given.seek(0)
        command = ["git", "-C", str(folder), *arguments]
        try:
            process = subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=complaints, env=environment
            )
        except FileNotFoundError:
            raise LabError("git is not installed. Install it first.") from None
        timer = threading.Timer(timeout, process.kill)
        timer.daemon = True
        timer.start()
        with process:
            output = process.stdout.read(limit + 1) if process.stdout else b""
        timer.cancel()
        if len(output) > limit:
            raise LabError(f"git {arguments[0]} gave over {limit // MB} MB: the repo is too large.")
        if process.returncode:
            complaints.seek(0)
            said = one_line(os.fsdecode(complaints.read(2000)), 300)
            raise LabError(
                f"git {arguments[0]} failed: {said or f'it was stopped after {timeout:g} s'}"
            )
    return output


def git(folder: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
    return os.fsdecode(git_bytes(folder, *arguments, variables=variables)).strip()


def ask_git(folder: Path, *arguments: str) -> str:
    """For questions to which "there is none" is an answer: empty when git fails."""
    try:
        return git(folder, *arguments)
    except LabError:
        return ""
