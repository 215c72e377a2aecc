"""The archive: each repo's work and evidence, and every mark made from them. It only grows."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from cilab import files
from cilab.cohort import format_1
from cilab.errors import LabError
from cilab.grading.evidence import Evidence
from cilab.grading.marks import Mark
from cilab.grading.submission import Submission

FORMAT = 2
MAX_BYTES = 500 * files.MB
# A file's name holds its format, so what 0.1.0 stored is read and never rewritten.
ENDING = f".{FORMAT}.json"

Record = TypeVar("Record")


class Push(msgspec.Struct, frozen=True, order=True):
    seen: datetime  # by GitHub's clock
    commit: str
    branch: str = ""  # empty for the default branch


class Collected(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    repo: str
    url: str = ""
    head: str | None = None  # the default branch's commit; empty for a folder with none
    works: list[Submission] = []  # every version that was ever fetched, oldest first
    unusable: dict[str, str] = {}  # commits that hold no lab, and why
    pushes: list[Push] = []
    evidence: Evidence = msgspec.field(default_factory=Evidence)
    trouble: str = ""  # why the last attempt to collect failed
    caution: str = ""  # about what it found

    @property
    def last_pushed(self) -> str:
        """The commit of the last push to the default branch, if there is one."""
        return next((push.commit for push in reversed(self.pushes) if not push.branch), "")

    def work_at(self, commit: str, folder: str = "") -> Submission | None:
        """The work of one commit, in the course's folder if it names one."""
        for work in reversed(self.works):
            if work.commit == commit and folder in ("", work.prefix):
                return work
        return None


class Marking(msgspec.Struct, kw_only=True):
    """A mark, and what it was made from."""

    work: str = ""  # a digest; empty for a mark by 0.1.0
    runs: str = ""  # a digest
    accepted: list[str] = []  # items that a person had passed, so that they blocked no other
    variant: str | None = None
    replaced: bool = False  # by --regrade
    mark: Mark


class Graded(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    markings: list[Marking] = []  # oldest first
    refusals: dict[str, str] = {}  # why this rubric cannot mark some work, by the work's digest
    grader_error: str = ""  # of the last attempt

    def markings_of(self, work: str) -> list[Marking]:
        """Those that still stand for one piece of work, newest first."""
        return [one for one in reversed(self.markings) if one.work == work and not one.replaced]


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:20]


class Records:
    """Reads and writes the archive in a class's folder. `archive` is a Student's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def collected(self, archive: str) -> Collected | None:
        if saved := self._load(f"collected/{archive}{ENDING}", Collected):
            return saved
        old = self._load(f"collected/{archive}.json", format_1.Collected)
        if old is None:
            return None
        return Collected(
            repo=old.repo,
            url=old.url,
            head=old.work.commit if old.work else None,
            works=[old.work] if old.work else [],
            pushes=[Push(push.seen, push.commit) for push in old.pushes],
            evidence=old.evidence,
            trouble="" if old.work else old.note,
        )

    def graded(self, archive: str) -> Graded:
        if saved := self._load(f"graded/{archive}{ENDING}", Graded):
            return saved
        if old := self._load(f"graded/{archive}.json", format_1.Graded):
            return Graded(markings=[Marking(mark=format_1.migrated(old.mark))])
        return Graded()

    def save(self, archive: str, record: Collected | Graded) -> None:
        kind = "collected" if isinstance(record, Collected) else "graded"
        files.write_json(self.folder / kind / f"{archive}{ENDING}", record)

    def from_first_release(self) -> dict[str, format_1.Collected]:
        """What 0.1.0 collected, by archive."""
        names = [path.name for path in sorted(self.folder.glob("collected/*.json"))]
        found = {
            name.removesuffix(".json"): self._load(f"collected/{name}", format_1.Collected)
            for name in names
            if not name.endswith(ENDING)
        }
        return {archive: old for archive, old in found.items() if old}

    def _load(self, name: str, shape: type[Record]) -> Record | None:
        path = self.folder / name
        if not path.exists():
            return None
        text = files.decode(files.read_bytes(path, MAX_BYTES), path)
        return files.parse_stored(text, path, shape, FORMAT, "Restore it, or move it away.")


def check_is_ours(folder: Path) -> None:
    """Refuse a folder whose own files the reports would replace."""
    in_the_way = [name for name in ("index.html", "marks.csv") if (folder / name).exists()]
    if in_the_way and not any((folder / kind).is_dir() for kind in ("collected", "graded")):
        raise LabError(
            f"{folder} is not a class's folder, and its {in_the_way[0]} would be replaced. "
            "Name another --out."
        )
