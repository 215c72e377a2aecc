"""Who is in the class, where their work is, and when it was due."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cilab import files
from cilab.cohort.times import parse_deadline, zone_of
from cilab.course.settings import ClassSettings
from cilab.errors import LabError, did_you_mean
from cilab.tables import column_name, read_table

MAX_STUDENTS, MAX_BYTES = 5000, 5 * files.MB

# The headings that each fact goes under, likeliest first.
ID = ("id", "student_id", "student_number", "student_no", "id_number", "sis_user_id")
USERNAME = ("username", "github_username", "github", "login", "sis_login_id")
EMAIL = ("email", "email_address", "e_mail")
NAME = ("student", "name", "full_name", "student_name")
FIRST_NAME = ("first_name", "firstname", "given_name", "forename")
LAST_NAME = ("last_name", "lastname", "family_name", "surname")
REPO = ("repo", "repository", "repo_url", "repository_url", "github_repo")
TEAM = ("team", "group", "team_name", "group_name")
STAFF_ROLES = ("teacher", "instructor", "ta", "hta", "staff")

_IN_BRACES = re.compile(r"\{([^{}]*)\}")

Cells = dict[str, str]


class Student(msgspec.Struct, frozen=True, kw_only=True):
    id: str  # their identity: the roster's id, or else their username, email or name
    name: str
    repo: str  # owner/name, a URL or a path; empty if the roster gives none
    deadline: datetime | None = None
    team: str = ""  # named when others have the same repo
    columns: Cells = {}  # every column of the roster, by its heading in lower_case
    slug: str = ""  # the id, made safe for a file's name
    archive: str = ""  # the name under which the repo's work is stored; a team shares one
    former: tuple[str, ...] = ()  # what the marks sheet may still call them
    former_teams: tuple[str, ...] = ()  # and their team, from before its repo was renamed


def read_roster(path: Path, settings: ClassSettings) -> list[Student]:
    """The students in a CSV, in its order. Staff are left out.

    `settings` is a course's [class] table. It gives the repo and the deadline of anyone whose row
    has none. Students who have the same repo are a team, and share the latest of their deadlines.
    """
    headings = (*NAME, *ID, *USERNAME, *EMAIL, *FIRST_NAME, *LAST_NAME)
    table = read_table(files.read_text(path, MAX_BYTES), path, headings)
    _check_columns(path, table.columns, settings.repo)
    rows = [row for row in table.rows if _is_a_student(row[1])]
    if not 0 < len(rows) <= MAX_STUDENTS:
        raise LabError(f"{path} must list between 1 and {MAX_STUDENTS:,} students.")
    zone = zone_of(settings)
    usual = parse_deadline(settings.deadline, zone) if settings.deadline else None
    students: dict[str, Student] = {}
    for line, cells in rows:
        columns = {column: cells.get(column, "") for column in table.columns if column}
        try:
            due = parse_deadline(cells["deadline"], zone) if "deadline" in cells else usual
            student = _student(columns, settings.repo, due)
            if student.id in students:
                raise LabError(f'"{student.id}" is listed twice. Give each student their own id.')
        except LabError as error:
            raise LabError(f"{path}, line {line}: {error}") from None
        students[student.id] = student
    return _in_teams(_with_slugs(list(students.values())))


def first_of(cells: Cells, headings: Iterable[str]) -> str:
    """The first of these cells that is filled in, with its spacing and accents made regular."""
    found = next((cells[heading] for heading in headings if cells.get(heading)), "")
    return unicodedata.normalize("NFC", " ".join(found.split()))


def _is_a_student(cells: Cells) -> bool:
    if cells.get("role", "").lower() in STAFF_ROLES:
        return False
    # A Canvas export has rows about its assignments, and a student who is not one.
    about_posting = set(cells.values()) <= {"Manual Posting", "Muted"}
    return not about_posting and cells.get("student") not in ("Points Possible", "Student, Test")


def _check_columns(path: Path, columns: list[str], pattern: str) -> None:
    if not pattern and set(REPO).isdisjoint(columns):
        raise LabError(
            f'{path} has no column "repo". Add one, with owner/name, a URL or a path, or give a '
            'pattern such as --repo "my-course/lab-{username}".'
        )
    for wanted in map(column_name, _IN_BRACES.findall(pattern)):
        if wanted not in columns:
            raise LabError(
                f'{path} has no column "{wanted}", which the repo pattern names. '
                f"{did_you_mean(wanted, filter(None, columns))}"
            )
    if pattern and not _IN_BRACES.search(pattern):
        raise LabError(
            f'The repo pattern "{pattern}" gives everyone one repo. Put a column of the roster '
            "in braces, as in my-course/lab-{username}."
        )
    near = [column for column in columns if re.search("dead.?line|extension", column)]
    if near and "deadline" not in near:  # ignoring it would mark an extended student late
        raise LabError(
            f'{path}: rename the column "{near[0]}" to "deadline", or to something unlike it.'
        )


def _student(cells: Cells, pattern: str, deadline: datetime | None) -> Student:
    in_parts = f"{first_of(cells, FIRST_NAME)} {first_of(cells, LAST_NAME)}".strip()
    name = first_of(cells, NAME) or in_parts or first_of(cells, (*USERNAME, *EMAIL, *ID))
    if not name:
        raise LabError("the student's name is empty.")
    return Student(
        id=first_of(cells, (*ID, *USERNAME, *EMAIL)) or name,
        name=name,
        repo=next(filter(None, map(cells.get, REPO)), "") or _filled_in(pattern, cells),
        deadline=deadline,
        columns=cells,
    )


def _filled_in(pattern: str, cells: Cells) -> str:
    """Empty if a cell that the pattern needs is empty, since half a name may be another's repo."""
    values = {
        name: cells[column_name(name)].removeprefix("@") for name in _IN_BRACES.findall(pattern)
    }
    if not all(values.values()):
        return ""
    return _IN_BRACES.sub(lambda found: values[found[1]], pattern)


def hashed_name(text: str) -> str:
    """Safe in a file's name, and different for every text."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    readable = "-".join(re.findall(r"[a-z0-9]+", letters.lower()))[:40] or "student"
    return f"{readable}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def _with_slugs(students: list[Student]) -> list[Student]:
    """A slug is the id itself, unless that is unsafe, or like another where case is ignored."""
    plain = {student.id: student.id.replace(" ", "-") for student in students}
    uses = Counter(slug.casefold() for slug in plain.values())

    def slug_of(student: Student) -> str:
        slug = plain[student.id]
        if uses[slug.casefold()] == 1 and re.fullmatch(r"\w[\w.@+-]{0,59}", slug):
            return slug
        return hashed_name(student.id)

    return [replace(student, slug=slug_of(student)) for student in students]


def repo_key(repo: str) -> str:
    """The same for each way to write one repo: owner/name for a URL, with no case or ending."""
    key = re.sub(r"^(?:(?:https?|ssh)://[^/]+/|\w+@[\w.-]+:|(?:www\.)?github\.com/)", "", repo)
    key = re.sub(r"/(?:tree|blob)/.*", "", key) if key != repo else key
    return key.rstrip("/").removesuffix(".git").lower()


def _in_teams(students: list[Student]) -> list[Student]:
    placed = [
        replace(one, archive=hashed_name(repo_key(one.repo) or f"no repo {one.id}"))
        for one in students
    ]
    teams = by_archive(placed)
    return [_as_a_member(student, teams[student.archive]) for student in placed]


def _as_a_member(student: Student, members: list[Student]) -> Student:
    if len(members) == 1:
        return student
    names = (first_of(member.columns, TEAM) for member in members)
    deadlines = [member.deadline for member in members if member.deadline]
    return replace(
        student,
        team=next(filter(None, names), repo_key(student.repo)),
        deadline=max(deadlines, default=None),
    )


def by_archive(students: Iterable[Student]) -> dict[str, list[Student]]:
    """The students who share each piece of work: a team, or one alone."""
    groups = defaultdict(list)
    for student in students:
        groups[student.archive].append(student)
    return groups
