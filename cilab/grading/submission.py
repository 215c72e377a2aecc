"""A student's work, read as bytes from a folder or a commit. Nothing else of theirs is used."""

import os
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import msgspec

from cilab import __version__, files, lab
from cilab.course.settings import Course
from cilab.course.variants import Variant, parse_record, variant_of
from cilab.drills import SUPPORTING_FOLDERS, is_supporting_file
from cilab.errors import LabError
from cilab.git import ask_git, git_bytes
from cilab.release import is_same_rubric

MAX_FILE_BYTES, MAX_TOTAL_BYTES, MAX_FILES = files.MB, 10 * files.MB, 500
MAX_TREE_ENTRIES = 100_000

_NAMED = (
    lab.VARIANT,
    lab.SUMMARISER,
    lab.FINDINGS,
    lab.CASES,
    lab.BASELINE,
    lab.MY_CHECKS,
    lab.MY_RUNNER,
)
_WORK = re.compile(r"tests/test_[^/]*\.py|(?:hello_app|samples)/.+|\.github/workflows/[^/]+\.ya?ml")
# Reading a stranger's repo must never make git fetch, which its config could turn into a command.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}


class OtherLab(LabError):
    """The work was begun on another release or edition, so this one must not mark it."""


class Submission(msgspec.Struct, kw_only=True):
    files: dict[str, bytes] = {}  # by path within the lab
    unread: dict[str, str] = {}  # path, and why
    executable: list[str] = []  # the files that git would let a workflow run
    prefix: str = ""
    commit: str = ""
    uncommitted: bool = False
    default_branch: str = "main"

    def lab_work(self) -> "dict[str, bytes]":
        """The files that the exercises are about, without those that only support a workflow."""
        return {k: v for k, v in self.files.items() if k in _NAMED or _WORK.fullmatch(k)}

    def has(self, name: str) -> bool:
        return name in self.files or name in self.unread

    def either_spelling(self, workflow: str) -> str:
        """GitHub reads .yaml as it does .yml."""
        longer = workflow.replace(".yml", ".yaml")
        return longer if self.has(longer) and not self.has(workflow) else workflow

    def variant(self, course: Course) -> Variant:
        """The variant that this work says it is."""
        if not self.has(lab.VARIANT):
            raise OtherLab(
                f"This work has no {lab.VARIANT}, so it was begun on cilab 0.1.0 (commit 53034b1). "
                "Mark it with that release. If the file was deleted, restore it from git."
            )
        record = parse_record(self.text(lab.VARIANT))
        if record.edition != course.edition:
            raise OtherLab(
                f'This work is from the edition "{record.edition}", and this course is '
                f'"{course.edition}". Mark it with cilab {record.release} and that edition\'s course file.'
            )
        variant = variant_of(record.edition, record.name)
        if not is_same_rubric(record.release):
            raise OtherLab(
                f"This work was begun on cilab {record.release}, and this is {__version__}. "
                "Mark it with that release."
            )
        if record.digest != variant.record().digest:
            raise OtherLab(
                f"This toolkit does not give the variant that {lab.VARIANT} records. Restore that "
                f"file from git, or mark the work with the cilab {record.release} that it was begun on."
            )
        return variant

    def text(self, name: str) -> str:
        if name not in self.files:
            raise LabError(f"{name} {self.unread.get(name, 'is missing')}.")
        return files.as_text(self.files[name], name)


class _Entry(msgspec.Struct):
    size: int
    is_link: bool
    handle: str
    is_executable: bool


def default_branch(root: Path) -> str:
    if not (root / ".git").exists():
        return "main"
    head = ask_git(root, "symbolic-ref", "refs/remotes/origin/HEAD")
    return head.removeprefix("refs/remotes/origin/") or "main"


def from_folder(home: Path, root: Path) -> Submission:
    """The work as it is on disk, committed or not."""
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
            path.lstat().st_size, path.resolve() != path, str(path), os.access(path, os.X_OK)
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
            entries[path] = _Entry(int(size), mode == "120000", blob, mode == "100755")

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
    prefix = lab.prefix_among(entries)
    if prefix is None or not re.fullmatch(r"(?:\w[\w .-]*/)*", prefix):
        raise LabError(
            f"The repo holds no lab: there is no {lab.SUMMARISER} beside a {lab.FINDINGS}."
        )
    return prefix


def _name_in_lab(path: str, prefix: str) -> str:
    """Empty for a file that the grader does not take."""
    if not path.startswith((".github/", prefix)):
        return ""
    name = path if path.startswith(".github/") else path.removeprefix(prefix)
    if {"..", "__pycache__"} & set(PurePosixPath(name).parts) or not name.isprintable():
        return ""
    return name if name in _NAMED or _WORK.fullmatch(name) or is_supporting_file(name) else ""


def _most_needed_first(name: str) -> tuple[bool, bool, bool, str]:
    """So that a pile of samples cannot crowd out the files that the exercises name."""
    return name not in _NAMED, "workflows/" not in name, name.startswith("samples/"), name


def _gather(
    entries: dict[str, _Entry], prefix: str, read: Callable[[list[str]], list[bytes]]
) -> Submission:
    wanted = {name: one for path, one in entries.items() if (name := _name_in_lab(path, prefix))}
    work, total = Submission(prefix=prefix), 0
    handles: dict[str, str] = {}
    for name in sorted(wanted, key=_most_needed_first):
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
    work.executable = [name for name in handles if wanted[name].is_executable]
    work.files = dict(zip(handles, read(list(handles.values())), strict=True))
    return work
