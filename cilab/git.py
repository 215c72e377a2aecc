"""Runs git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from cilab.errors import LabError
from cilab.escaping import one_line


def git_bytes(
    folder: Path,
    *arguments: str,
    feed: bytes = b"",
    variables: Mapping[str, str] | None = None,
    timeout: float = 120,
) -> bytes:
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            input=feed,
            capture_output=True,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0", **(variables or {})},
            timeout=timeout,
        )
    except FileNotFoundError:
        raise LabError("git is not installed. Install it first.") from None
    except subprocess.TimeoutExpired:
        raise LabError(f"git {arguments[0]} took over {timeout:g} s.") from None
    if done.returncode:
        raise LabError(f"git {arguments[0]} failed: {one_line(os.fsdecode(done.stderr), 300)}")
    return done.stdout


def git(folder: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
    return os.fsdecode(git_bytes(folder, *arguments, variables=variables)).strip()


def ask_git(folder: Path, *arguments: str) -> str:
    """For questions to which "there is none" is an answer: empty when git fails."""
    try:
        return git(folder, *arguments)
    except LabError:
        return ""
