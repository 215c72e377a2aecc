"""Reads all that was ever written in the history of HEAD: added lines, and messages."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import msgspec

from cilab.errors import LabError
from cilab.files import MB
from cilab.git import ask_git, git, git_bytes, git_stream, unquoted_path

MAX_SECONDS = 3600
MAX_MESSAGE_BYTES = 1000 * MB

# Every file as text, whatever .gitattributes says; and a merge against each of its parents.
_SHOW_CHANGES = "diff-tree --stdin -r -p -U0 --root --text -M -m".split()
_COMMIT_ID = re.compile(rb"[0-9a-f]{40,64}\n")
_FIRST_NEW_LINE = re.compile(rb"@@ \S+ \+(\d+)")


class Text(msgspec.Struct):
    """What one commit added to one file, or its message."""

    commit: str
    file: str
    lines: list[tuple[int, bytes]]  # each with its number


class History:
    def __init__(self, folder: Path) -> None:
        self.root = Path(git(folder, "rev-parse", "--show-toplevel")).resolve()
        if git(self.root, "rev-parse", "--is-shallow-repository") != "false":
            raise LabError(
                "This clone is shallow, so most of its history cannot be scanned. "
                "Check out with fetch-depth: 0, or run git fetch --unshallow."
            )
        if not ask_git(self.root, "rev-parse", "--verify", "HEAD"):
            raise LabError("There are no commits to scan. Commit first.")
        rows = map(str.split, git(self.root, "rev-list", "--parents", "HEAD", "--").splitlines())
        self.parents = {commit: parents for commit, *parents in rows}

    def texts(self) -> Iterator[Text]:
        yield from self._messages()
        commits = _one_a_line(self.parents)
        with git_stream(self.root, _SHOW_CHANGES, feed=commits, timeout=MAX_SECONDS) as patches:
            for commit, texts in groupby(_added_lines(patches), key=lambda text: text.commit):
                yield from _new_to_every_parent(texts, len(self.parents[commit]))

    def _messages(self) -> Iterator[Text]:
        """Those of commits and annotated tags. The headers above a message count as its line 0."""
        tags = git(
            self.root, "for-each-ref", "--merged=HEAD", "--format=%(objectname)", "refs/tags"
        )
        wanted = _one_a_line({*self.parents, *tags.split()})
        objects = io.BytesIO(
            git_bytes(self.root, "cat-file", "--batch", feed=wanted, limit=MAX_MESSAGE_BYTES)
        )
        while heading := objects.readline().decode():
            name, kind, size = heading.split()
            headers, _, message = objects.read(int(size) + 1).partition(b"\n\n")
            lines = [(0, line) for line in headers.split(b"\n")]
            lines += enumerate(message.split(b"\n"), 1)
            yield Text(name, f"({kind} message)", lines)


def _one_a_line(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def _added_lines(patches: Iterable[bytes]) -> Iterator[Text]:
    """The added lines of each file in diff-tree's output."""
    commit, number = "", 0
    text = None  # between one file's last line and the next file's name
    for line in patches:
        if text and line.startswith(b"+"):
            text.lines.append((number, line[1:-1]))
            number += 1
        elif line.startswith(b"+++ "):
            name = unquoted_path(line[4:].decode(errors="replace").rstrip("\t\n"))
            text = Text(commit, name.removeprefix("b/"), [])
        elif hunk := _FIRST_NEW_LINE.match(line):
            number = int(hunk[1])
        elif line.startswith(b"diff --git ") or _COMMIT_ID.fullmatch(line):
            if text:
                yield text
            text = None
            if not line.startswith(b"diff "):
                commit = line.decode().strip()
    if text:
        yield text


def _new_to_every_parent(against_each_parent: Iterable[Text], parent_count: int) -> Iterator[Text]:
    """The lines that no parent had. A merge's others are scanned in the commits that added them."""
    if parent_count < 2:
        yield from against_each_parent
        return
    texts = list(against_each_parent)
    times_added = Counter((text.file, number) for text in texts for number, _ in text.lines)
    for text in {text.file: text for text in texts}.values():
        lines = [line for line in text.lines if times_added[text.file, line[0]] >= parent_count]
        yield Text(text.commit, text.file, lines)
