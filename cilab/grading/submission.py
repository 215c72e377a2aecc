"""A student's work, read as bytes from a folder or a commit. Nothing else of theirs is used."""

import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import msgspec

from cilab import files, lab
from cilab.drills import SUPPORTING_FOLDERS, is_supporting_file
from cilab.errors import LabError
from cilab.git import ask_git, git_bytes

MAX_FILE_BYTES, MAX_TOTAL_BYTES, MAX_FILES = files.MB, 10 * files.MB, 500
MAX_TREE_ENTRIES = 100_000
LAB_DEPTH = 4

_NAMED = (lab.SUMMARISER, lab.FINDINGS, lab.CASES, lab.BASELINE, lab.MY_CHECKS)
_WORK = re.compile(r"tests/test_[^/]*\.py|(?:hello_app|samples)/.+|\.github/workflows/[^/]+\.ya?ml")
# Reading a stranger's repo must never make git fetch, which its config could turn into a command.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}


class Submission(msgspec.Struct, kw_only=True):
    files: dict[str, bytes] = {}  # by path within the lab
    unread: dict[str, str] = {}  # path, and why
    prefix: str = ""
    commit: str = ""
    uncommitted: bool = False
    default_branch: str = "main"

    def lab_work(self) -> "dict[str, bytes]":
        """The files that the exercises are about, without those that only support a workflow."""
        return {k: v for k, v in self.files.items() if k in _NAMED or _WORK.fullmatch(k)}

    def text(self, name: str) -> str:
        if name not in self.files:
            raise LabError(f"{name} {self.unread.get(name, 'is missing')}.")
        return files.as_text(self.files[name], name)


class _Entry(msgspec.Struct):
    size: int
    is_link: bool
    handle: str


def default_branch(root: Path) -> str:
    head = (
        ask_git(root, "symbolic-ref", "refs/remotes/origin/HEAD")
        if (root / ".git").exists()
        else ""
    )
    return head.removeprefix("refs/remotes/origin/") or "main"


def locate_lab(folder: Path) -> tuple[Path, Path]:
    """The lab in, above or below a folder, and the folder that holds its workflows."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise LabError(f"{folder} is not a folder. Name the folder of a lab.")
    if not lab.is_lab(folder):
        for depth in range(1, LAB_DEPTH + 1):
            below = [
                path
                for path in sorted(folder.glob("*/" * depth))
                if path.resolve() == path and lab.is_lab(path)
            ]
            if below[1:]:
                raise LabError(f"{folder} holds several labs. Name one, such as {below[0]}.")
            if below:
                own_repo = (below[0] / lab.WORKFLOWS).is_dir()
                return below[0], below[0] if own_repo else lab.repo_root(below[0]) or folder
    found = lab.find_lab(folder)
    if found is None:
        raise LabError(
            f"{folder} holds no lab: there is no {lab.SUMMARISER} or {lab.FINDINGS} in it."
        )
    return found, lab.workflows_root(found)


def from_folder(home: Path, root: Path) -> Submission:
    paths = [*(home / name for name in _NAMED), *home.iterdir()]
    for name in (lab.WORKFLOWS, "hello_app", *SUPPORTING_FOLDERS):
        top = (root if name.startswith(".github/") else home) / name
        for folder, _, names in os.walk(top) if top.resolve() == top else ():
            paths += [Path(folder, name) for name in names]
            if len(paths) > MAX_TREE_ENTRIES:
                raise LabError(
                    f"{home} has over {MAX_TREE_ENTRIES:,} files, which is too many to grade."
                )
    entries = {
        path.relative_to(root).as_posix(): _Entry(
            path.lstat().st_size, path.resolve() != path, str(path)
        )
        for path in paths
        if os.path.islink(path) or os.path.isfile(path)
    }
    work = _gather(
        entries,
        lab.prefix_of(home, root),
        lambda handles: [files.read_bytes(Path(h), MAX_FILE_BYTES) for h in handles],
    )
    if repo := lab.repo_root(home):
        work.default_branch = default_branch(repo)
        try:
            committed = from_commit(repo, "HEAD", lab.prefix_of(home, repo))
        except LabError:
            return work  # no commit yet, or no git
        work.commit, work.uncommitted = committed.commit, _lines(committed) != _lines(work)
    return work


def _lines(work: Submission) -> dict[str, list[bytes]]:
    return {name: content.splitlines() for name, content in work.files.items()}


def from_commit(repo: Path, revision: str, prefix: str | None = None) -> Submission:
    """Straight from git's objects: nothing is checked out, so no link, hook or filter can act."""
    commit = (
        git_bytes(repo, "rev-parse", "--verify", f"{revision}^{{commit}}", variables=_OFFLINE)
        .decode()
        .strip()
    )
    listing = git_bytes(
        repo,
        "ls-tree",
        "-r",
        "-l",
        "-z",
        commit,
        variables=_OFFLINE,
        timeout=20,
        limit=200 * MAX_TREE_ENTRIES,
    )
    entries = {}
    for row in files.decode(listing, "the tree", errors="replace").split("\0")[:-1]:
        details, _, path = row.partition("\t")
        mode, kind, blob, size = details.split()
        if kind == "blob" and size.isdecimal():
            entries[path] = _Entry(int(size), mode == "120000", blob)

    def read(blobs: list[str]) -> list[bytes]:
        stream = git_bytes(
            repo, "cat-file", "--batch", feed="\n".join([*blobs, ""]).encode(), variables=_OFFLINE
        )
        contents, at = [], 0
        for _ in blobs:
            start = stream.index(b"\n", at) + 1
            end = start + int(stream[at:start].split()[2])
            contents.append(stream[start:end])
            at = end + 1
        return contents

    work = _gather(entries, _lab_prefix(entries) if prefix is None else prefix, read)
    work.commit = commit
    return work


def _lab_prefix(entries: dict[str, _Entry]) -> str:
    marks = [
        path.removesuffix(name)
        for path in entries
        for name in _NAMED
        if f"/{path}".endswith(f"/{name}")
    ]
    labs = sorted(
        [prefix for prefix, count in Counter(marks).items() if count >= 2],
        key=lambda prefix: (prefix.count("/"), prefix),
    )
    if not labs or not re.fullmatch(r"(?:\w[\w .-]*/)*", labs[0]):
        raise LabError(
            f"The repo holds no lab: there is no {lab.SUMMARISER} beside a {lab.FINDINGS}."
        )
    return labs[0]


def _gather(
    entries: dict[str, _Entry], prefix: str, read: Callable[[list[str]], list[bytes]]
) -> Submission:
    wanted = {}
    for path, entry in entries.items():
        name = (
            path
            if path.startswith(".github/")
            else path.removeprefix(prefix)
            if path.startswith(prefix)
            else ""
        )
        parts = PurePosixPath(name).parts
        if (
            (name in _NAMED or _WORK.fullmatch(name) or is_supporting_file(name))
            and not {"..", "__pycache__"} & set(parts)
            and name.isprintable()
        ):
            wanted[name] = entry

    work, total = Submission(prefix=prefix), 0
    handles: dict[str, str] = {}
    # The files that exercises name come first, so that a pile of samples cannot crowd them out.
    for name in sorted(
        wanted,
        key=lambda name: (
            name not in _NAMED,
            name.startswith("samples/"),
            "workflows/" not in name,
            name,
        ),
    ):
        entry = wanted[name]
        if entry.is_link:
            work.unread[name] = "is a symbolic link, which the grader does not follow"
        elif entry.size > MAX_FILE_BYTES:
            work.unread[name] = f"is over the limit of {MAX_FILE_BYTES // files.MB} MB"
        elif len(handles) >= MAX_FILES or total + entry.size > MAX_TOTAL_BYTES:
            work.unread[name] = (
                f"is past the limit of {MAX_FILES} files or {MAX_TOTAL_BYTES // files.MB} MB in all"
            )
        else:
            handles[name], total = entry.handle, total + entry.size
    work.files = dict(zip(handles, read(list(handles.values())), strict=True))
    return work
