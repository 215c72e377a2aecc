"""What is saved for each student: their work and evidence, and the mark made from them."""

from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from cilab import files
from cilab.cohort import format_1
from cilab.cohort.roster import Student
from cilab.errors import LabError
from cilab.grading.evidence import Evidence
from cilab.grading.marks import Mark
from cilab.grading.submission import Submission

FORMAT = 2

Record = TypeVar("Record")


class Push(msgspec.Struct, frozen=True, order=True):
    seen: datetime  # by GitHub's clock
    commit: str


class Collected(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    repo: str
    deadline: datetime | None
    url: str = ""
    work: Submission | None = None
    note: str = ""  # why there is no work, or a caution about it
    evidence: Evidence = msgspec.field(default_factory=Evidence)
    pushes: list[Push] = []


class Graded(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    inputs: str  # a digest of the work, the evidence and the grader
    mark: Mark


class _Versioned(msgspec.Struct):
    format: int


class Records:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        in_the_way = [name for name in ("index.html", "marks.csv") if (folder / name).exists()]
        if in_the_way and not any((folder / kind).is_dir() for kind in ("collected", "graded")):
            raise LabError(
                f"{folder} is not a class's folder, and its {in_the_way[0]} would be replaced. "
                "Name another --out."
            )

    def collected(self, student: Student) -> Collected | None:
        return self._load(self._path("collected", student), Collected)

    def graded(self, student: Student) -> Graded | None:
        path = self._path("graded", student)
        stored = self._load(path, _Versioned)
        if stored and stored.format == 1 and (old := self._load(path, format_1.Graded)):
            return Graded(format=1, inputs=old.inputs, mark=format_1.migrated(old.mark))
        return self._load(path, Graded)

    def save(self, student: Student, record: Collected | Graded) -> None:
        files.write_json(
            self._path("collected" if isinstance(record, Collected) else "graded", student), record
        )

    def _path(self, kind: str, student: Student) -> Path:
        return self.folder / kind / f"{student.slug}.json"

    @staticmethod
    def _load(path: Path, shape: type[Record]) -> Record | None:
        if not path.exists():
            return None
        return files.parse_stored(
            files.read_text(path, 50 * files.MB), path, shape, FORMAT, "Restore it, or delete it."
        )
