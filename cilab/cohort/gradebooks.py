"""Puts final marks into the instructor's own export. A doubtful match is listed, never guessed."""

import io
import re
import unicodedata
import zipfile
from collections import Counter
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
    columns = [list(cells) for cells in zip(*(one.ids for one in export.entries), strict=True)]
    logins = [[cell.partition("@")[0] for cell in column] for column in columns]
    numbers = [entry.number for entry in export.entries]
    ids, emails, usernames = (
        [first_of(one.columns, headings) for one in students] for headings in (ID, EMAIL, USERNAME)
    )
    found: dict[str, Entry] = {}

    def join(ours: list[str], places: list[list[str]], *, is_proof: bool) -> None:
        """Use whichever of the export's columns holds the most of these values."""
        theirs = max(places or [numbers], key=lambda one: len(_pairs(students, ours, export, one)))
        pairs = _pairs(students, ours, export, theirs)
        # A few equal numbers, or the platform's own, or a username, may be the same by chance.
        is_usual = 2 * len(pairs) >= min(sum(map(bool, ours)), len(theirs))
        taken = set(map(id, found.values()))
        for student, entry in pairs:
            is_trusted = (is_proof and theirs is not numbers) or student.name == student.id
            is_sure = ours is emails or (is_usual and is_trusted) or _names_agree(student, entry)
            if is_sure and student.id not in found and id(entry) not in taken:
                found[student.id] = entry

    join(ids, [*columns, *logins, numbers], is_proof=True)
    join(emails, columns, is_proof=True)
    join([email.partition("@")[0] for email in emails], columns, is_proof=False)
    join(usernames, logins, is_proof=False)
    # A roster with no id often has one in place of the name.
    names = ["" if own_id else one.name for one, own_id in zip(students, ids, strict=True)]
    join([name if " " not in name else "" for name in names], [*columns, *logins], is_proof=False)
    if found:
        return Matches(export, found, is_by_name=False)
    ours = [" ".join(_name_words(name)) for name in names]
    theirs = [" ".join(_name_words(entry.name)) for entry in export.entries]
    found = {student.id: entry for student, entry in _pairs(students, ours, export, theirs)}
    return Matches(export, found, is_by_name=bool(found))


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


def _names_agree(student: Student, entry: Entry) -> bool:
    """One file may leave out a middle name."""
    ours, theirs = set(_name_words(student.name)), set(_name_words(entry.name))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _name_words(name: str) -> list[str]:
    """In any order, since Canvas puts the last name first, and without accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return sorted(re.findall(r"\w+", plain))
