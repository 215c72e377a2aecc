"""Who is in the class, where their work is, and when it was due."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from pathlib import Path

import msgspec

from cilab import files
from cilab.errors import LabError
from cilab.tables import read_table

MAX_STUDENTS, MAX_BYTES = 5000, 5 * files.MB


class Student(msgspec.Struct, frozen=True):
    name: str
    repo: str
    deadline: datetime | None

    @property
    def slug(self) -> str:
        """Safe in a file name, and different for every name."""
        letters = unicodedata.normalize("NFKD", self.name).encode("ascii", "ignore").decode()
        readable = "-".join(re.findall(r"[a-z0-9]+", letters.lower()))[:40] or "student"
        return f"{readable}-{hashlib.sha256(self.name.encode()).hexdigest()[:8]}"


def parse_deadline(text: str, zone: tzinfo | None = None) -> datetime:
    """A date alone means the end of that day. With no offset, `zone` applies, or else this machine's."""
    tidy = re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", text.strip().upper()).replace(" UTC", "Z")
    with suppress(ValueError):  # a month's name leaves no doubt about the order
        day, month, year, *clock = re.sub(r"^(\d+)-(\w+)-(\d{4})", r"\1 \2 \3", tidy).split()
        tidy = " ".join(
            [f"{datetime.strptime(f'{day} {month[:3]} {year}', '%d %b %Y'):%Y-%m-%d}", *clock]
        )
    tidy = re.sub(r" (\d):", r" 0\1:", tidy) + ("T23:59:59" if len(tidy) == 10 else "")
    try:
        moment = datetime.fromisoformat(tidy)
        if not 2000 <= moment.year < 3000:
            raise ValueError
        return (
            moment
            if moment.tzinfo
            else moment.replace(tzinfo=zone)
            if zone
            else moment.astimezone()
        )
    except (ValueError, OverflowError):
        raise LabError(
            f'"{text[:40]}" is not a clear deadline. Put the year first, as in 2027-03-01 17:00+00:00.'
        ) from None


def in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def read_roster(path: Path, deadline: datetime | None) -> list[Student]:
    table = read_table(files.read_text(path, MAX_BYTES), path, ["student"])
    if "repo" not in table.columns:
        raise LabError(f'{path} has no column "repo". Add one, with owner/name, a URL or a path.')
    if near := [
        column
        for column in table.columns
        if column != "deadline" and re.search("dead.?line|extension", column)
    ]:
        if "deadline" not in table.columns:  # ignoring it would mark an extended student late
            raise LabError(
                f'{path}: rename the column "{near[0]}" to "deadline", or to something unlike it.'
            )
    if not 0 < len(table.rows) <= MAX_STUDENTS:
        raise LabError(f"{path} must list between 1 and {MAX_STUDENTS:,} students.")
    students: dict[str, Student] = {}
    for line, cells in table.rows:
        name = unicodedata.normalize("NFC", " ".join(cells.get("student", "").split()))
        try:
            if not name or name in students:
                raise LabError(
                    f'"{name}" is listed twice. Add an id to one.'
                    if name
                    else "the student's name is empty."
                )
            own = cells.get("deadline")
            due = parse_deadline(own, deadline.tzinfo if deadline else None) if own else deadline
        except LabError as error:
            raise LabError(f"{path}, line {line}: {error}") from None
        students[name] = Student(name, cells.get("repo", ""), due)
    return list(students.values())
