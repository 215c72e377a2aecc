"""Runs git, in a way that the user's settings cannot upset."""

import codecs
import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.files import MB

# We read plumbing commands where there is one. These settings reach the rest, or even those.
_SETTINGS = (
    "color.ui=never",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "status.aheadBehind=true",
    "status.showUntrackedFiles=normal",
)
_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_DIFF_OPTS": ""}


@contextmanager
def git_stream(
    folder: Path,
    arguments: Sequence[str],
    *,
    feed: bytes = b"",
    variables: Mapping[str, str] | None = None,
    timeout: float = 120,
    uninterrupted: bool = False,
) -> Iterator[IO[bytes]]:
    """git's output as it comes. With `uninterrupted`, Ctrl-C does not reach git."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(feed)
        given.seek(0)
        try:
            process = subprocess.Popen(
                ["git", "-C", str(folder), *settings, *arguments],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=complaints,
                env={**os.environ, **_VARIABLES, **(variables or {})},
                start_new_session=uninterrupted,
            )
        except FileNotFoundError:
            raise LabError("git is not installed. Install it first.") from None
        timer = threading.Timer(timeout, process.kill)
        timer.daemon = True
        timer.start()
        assert process.stdout is not None
        try:
            yield process.stdout
        finally:
            process.stdout.close()
            process.wait()
            timer.cancel()
        if process.returncode:
            complaints.seek(0)
            said = one_line(os.fsdecode(complaints.read(2000)), 300)
            why = said or f"it was stopped after {timeout:g} s"
            raise LabError(f"git {arguments[0]} failed: {why}")


def git_bytes(
    folder: Path,
    *arguments: str,
    feed: bytes = b"",
    variables: Mapping[str, str] | None = None,
    timeout: float = 120,
    limit: int = 50 * MB,
) -> bytes:
    """Bounded in time and in output, since a small repo can describe an endless tree."""
    with git_stream(folder, arguments, feed=feed, variables=variables, timeout=timeout) as stream:
        output = stream.read(limit + 1)
        if len(output) > limit:
            raise LabError(f"git {arguments[0]} gave over {limit // MB} MB: the repo is too large.")
    return output


def git(
    folder: Path, *arguments: str, feed: str = "", variables: Mapping[str, str] | None = None
) -> str:
    output = git_bytes(folder, *arguments, feed=feed.encode(), variables=variables)
    return os.fsdecode(output).strip()


def ask_git(folder: Path, *arguments: str) -> str:
    """For questions to which "there is none" is an answer: empty when git fails."""
    try:
        return git(folder, *arguments)
    except LabError:
        return ""


def switch_branch(folder: Path, *arguments: str) -> None:
    """Switch wholly or not at all, and overwrite no file, not even an ignored one."""
    command = ["switch", "--quiet", "--no-overwrite-ignore", *arguments]
    with git_stream(folder, command, uninterrupted=True) as stream:
        stream.read()


def unquoted_path(path: str) -> str:
    """A path as a diff prints it, without the quotes and escapes that git gives an unusual one."""
    if not re.fullmatch(r'"(?:[^\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', path):
        return path
    escaped_bytes = codecs.decode(path[1:-1].encode(), "unicode_escape")
    return escaped_bytes.encode("latin-1").decode(errors="replace")
