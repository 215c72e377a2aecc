"""Puts final marks into the instructor's own export. A doubtful match is listed, never guessed."""

import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from cilab import files
from cilab.cohort.exports import MAX_BYTES, MOODLE, Entry, Export, read_export
from cilab.cohort.register import require_register
from cilab.cohort.roster import EMAIL, ID, USERNAME, Student, first_of
from cilab.cohort.rows import FINAL, Row
from cilab.grading.items import Rubric

EXPORT, FILLED, ZIP = "gradebook-export.csv", "gradebook.csv", "feedback.zip"


class Matches(msgspec.Struct):
    export: Export
    entries: dict[str, Entry]  # by student id
    is_by_name: bool  # the two files have no id in common

    def strangers(self) -> list[Entry]:
        """Those in the export who match no student."""
        matched = set(map(id, self.entries.values()))
        return [entry for entry in self.export.entries if id(entry) not in matched]


def keep_export(folder: Path, export: Path) -> None:
    """Copy an export into the class's folder, so that every later run fills it in again."""
    files.write(folder / EXPORT, files.read_bytes(export, MAX_BYTES))


def stored_matches(folder: Path) -> Matches | None:
    """Who is who in the folder's export, if it has one."""
    if not (folder / EXPORT).exists():
        return None
    register = require_register(folder)
    return match(read_export(folder / EXPORT, register.column), register.students)


def write_gradebook(folder: Path, rows: list[Row], rubric: Rubric) -> None:
    """Write gradebook.csv and, for Moodle, a zip of the feedback pages that are in the folder."""
    matches = stored_matches(folder)
    if matches is None:
        return
    final = [row for row in rows if row.status == FINAL and row.student.id in matches.entries]
    for row in final:
        out_of = row.max_score() if row.mark else rubric.max_score
        matches.export.set_grade(matches.entries[row.student.id], row.score() / (out_of or 1))
    files.write(folder / FILLED, matches.export.text())
    if matches.export.platform == MOODLE:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for row in final:
                name = f"{_moodle_folder(matches.entries[row.student.id])}/{row.student.slug}.html"
                archive.write(folder / row.feedback_file, name)
        files.write(folder / ZIP, packed.getvalue())


def _moodle_folder(entry: Entry) -> str:
    """Moodle splits this at its underscores, and goes by the number alone."""
    name = " ".join(re.findall(r"[^\W_]+", entry.name))[:80] or "Participant"
    return f"{name}_{entry.number}_assignsubmission_file_"


def match(export: Export, students: list[Student]) -> Matches:
    """Join students to entries by id, then email, then username. By name only if none of those do."""
    found: dict[str, Entry] = {}
    for ours, columns, is_certain in _ways_to_match(export, students):
        pairs = max(
            (_pairs(students, ours, export, theirs) for theirs in columns), key=len, default=[]
        )
        taken = set(map(id, found.values()))
        for student, entry in pairs:
            is_free = student.id not in found and id(entry) not in taken
            if is_free and (is_certain or _could_be_one_person(student, entry)):
                found[student.id] = entry
    if found:
        return Matches(export, found, is_by_name=False)
    # An id that the export lacks means another person, whatever their name.
    ours = [
        "" if first_of(one.columns, ID) else " ".join(_name_words(one.name)) for one in students
    ]
    theirs = [" ".join(_name_words(entry.name)) for entry in export.entries]
    found = {student.id: entry for student, entry in _pairs(students, ours, export, theirs)}
    return Matches(export, found, is_by_name=bool(found))


def _ways_to_match(
    export: Export, students: list[Student]
) -> Iterator[tuple[list[str], list[list[str]], bool]]:
    """The students' values, the export's columns that may hold them, and whether a match is proof.

    A platform's own number, or a username on GitHub, may be the same as someone else's by chance.
    """
    ids = [first_of(one.columns, ID) for one in students]
    emails = [first_of(one.columns, EMAIL) for one in students]
    columns = [list(cells) for cells in zip(*(one.ids for one in export.entries), strict=False)]
    logins = [[cell.partition("@")[0] for cell in column] for column in columns]
    yield ids, columns, True
    yield emails, columns, True
    # A roster with no id often has one in place of the name.
    yield [one.name for one in students], columns, True
    yield ids, [[entry.number for entry in export.entries], *logins], False
    yield [email.partition("@")[0] for email in emails], columns, False
    yield [first_of(one.columns, USERNAME) for one in students], logins, False


def _pairs(
    students: list[Student], ours: list[str], export: Export, theirs: list[str]
) -> list[tuple[Student, Entry]]:
    """Those with equal values, where the value stands only once in each file."""
    ours, theirs = list(map(_regular, ours)), list(map(_regular, theirs))
    our_uses, their_uses = Counter(ours), Counter(theirs)
    entries = dict(zip(theirs, export.entries, strict=True))
    return [
        (student, entries[value])
        for student, value in zip(students, ours, strict=True)
        if value and our_uses[value] == their_uses[value] == 1
    ]


def _regular(value: str) -> str:
    """A spreadsheet drops the zeros from the front of a number."""
    value = value.strip().casefold()
    return value.lstrip("0") if value.isdecimal() else value


def _could_be_one_person(student: Student, entry: Entry) -> bool:
    ours, theirs = set(_name_words(student.name)), set(_name_words(entry.name))
    has_no_name = student.name == student.id
    return has_no_name or ours <= theirs or theirs <= ours


def _name_words(name: str) -> list[str]:
    """In any order, since Canvas puts the last name first, and without accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return sorted(re.findall(r"\w+", plain))
