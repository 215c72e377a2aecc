"""Lists every change to a mark that had been given, with its cause."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from cilab import files
from cilab.cohort.records import FORMAT, digest
from cilab.cohort.rows import Row
from cilab.cohort.times import in_utc
from cilab.cohort.versions import runs_digest
from cilab.tables import spreadsheet

FILE, SHEET = "changes.json", "changes.csv"


class Standing(msgspec.Struct):
    """A student's mark when it was last published, and what it rested on."""

    score: str
    points: dict[str, float]  # by item id
    causes: dict[str, str]  # a digest of each thing that can move a mark


class Change(msgspec.Struct):
    when: str
    id: str
    student: str
    was: str
    now: str
    why: str
    items: str


class History(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    standings: dict[str, Standing] = {}  # by student id
    changes: list[Change] = []


def record_changes(folder: Path, rows: list[Row]) -> list[Change]:
    """Compare the rows with those last published, and add what has changed to changes.csv."""
    path, history = folder / FILE, History()
    if path.exists():
        text = files.read_text(path, 200 * files.MB)
        history = files.parse_stored(text, path, History, FORMAT, "Restore it, or move it away.")
    new = []
    for row in rows:
        ids = (row.student.id, *row.student.former)
        was = next((history.standings.pop(id) for id in ids if id in history.standings), None)
        if was is None and not row.has_score:
            continue
        now = history.standings[row.student.id] = _standing(row)
        if was and (was.score, was.points) != (now.score, now.points):
            new.append(_change(row, was, now))
    history.changes += new
    files.write(path, msgspec.json.encode(history))
    lines = [Change.__struct_fields__, *map(msgspec.structs.astuple, history.changes)]
    files.write(folder / SHEET, spreadsheet(lines), durable=False)
    return new


def _standing(row: Row) -> Standing:
    causes = {
        "another repo": row.student.archive,
        "another deadline": row.student.deadline and row.student.deadline.timestamp(),
        "other work": row.work and (row.work.commit or row.work.files, row.work.prefix),
        "new Actions runs": runs_digest(row.evidence),
        "another late penalty": float(row.late_percent),
        "a person's edit": (
            {item_id: given.points for item_id, given in row.by_a_person.items()},
            row.excused,
            row.total,
            list(row.held),
        ),
    }
    return Standing(
        score=f"{row.score()} of {row.max_score() or '?'}" if row.has_score else row.status,
        points={item.id: row.earned(item.id) for item in row.items()},
        causes={cause: digest(value)[:8] for cause, value in causes.items()},
    )


def _change(row: Row, was: Standing, now: Standing) -> Change:
    causes = [cause for cause, value in now.causes.items() if value != was.causes.get(cause)]
    if "other work" in causes and "a person's edit" in causes:
        causes.remove("a person's edit")  # a new answer sets the old one's points aside
    moved = [
        f"{item_id} {was.points[item_id]:g} to {points:g}"
        for item_id, points in now.points.items()
        if was.points.get(item_id, points) != points
    ]
    why = ", ".join(causes) or "a regrade"
    return Change(
        when=in_utc(datetime.now(UTC)),
        id=row.student.id,
        student=row.student.name,
        was=was.score,
        now=now.score,
        why=why if row.mark or row.has_score else " ".join(row.notes),
        items=", ".join(moved),
    )
