"""class.json: what a class's folder remembers, so that a forgotten flag changes nothing."""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from cilab import files
from cilab.cohort import format_1
from cilab.cohort.records import FORMAT, Records
from cilab.cohort.roster import Student, hashed_name, read_roster, repo_key
from cilab.course.settings import COURSE_FILE, ClassSettings, Course
from cilab.errors import LabError
from cilab.exercises import load_rubric
from cilab.tables import read_table, unguarded

FILE = "class.json"


class Register(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    course_file: str = ""  # where the course was last read from
    course: Course  # as that file had it
    settings: ClassSettings  # in force: the course's, with any flags over them
    students: list[Student] = []
    left: list[Student] = []  # no longer on the roster
    column: str = ""  # the assignment, in an export from Canvas


def read_register(folder: Path) -> Register | None:
    """What the folder remembers, or None if no class has been marked in it."""
    path = folder / FILE
    if path.exists():
        text = files.read_text(path, 50 * files.MB)
        return files.parse_stored(text, path, Register, FORMAT, "Restore it, or move it away.")
    if old := Records(folder).from_first_release():
        return _from_first_release(folder, old)
    return None


def require_register(folder: Path) -> Register:
    register = read_register(folder)
    if register is None:
        raise LabError(f"{folder} is not a class's folder. Name the --out of cilab class.")
    return register


def save_register(folder: Path, register: Register) -> None:
    files.write_json(folder / FILE, register)


def _from_first_release(folder: Path, old: dict[str, format_1.Collected]) -> Register:
    """0.1.0 kept no register: its deadlines are in what it collected, and its names in marks.csv."""
    names = {}
    if (marks := folder / "marks.csv").exists():
        for _, cells in read_table(files.read_text(marks, 50 * files.MB), marks, ["student"]).rows:
            name = unguarded(cells.get("student", ""))
            names[hashed_name(name)] = name
    students: list[Student] = []
    left: list[Student] = []
    for archive, saved in old.items():
        name = names.get(archive, archive)
        student = Student(
            id=name,
            name=name,
            repo=saved.repo,
            deadline=saved.deadline,
            slug=archive,
            archive=archive,
        )
        if names and archive not in names:
            left.append(student)
        else:
            students.append(student)
    deadlines = Counter(student.deadline for student in students or left)
    usual = deadlines.most_common(1)[0][0]
    return Register(
        course=Course(),
        settings=ClassSettings(deadline=usual.isoformat() if usual else ""),
        students=students,
        left=left,
    )


def updated(
    old: Register | None, roster: Path, course_file: Path | None, flags: dict[str, str]
) -> Register:
    """The register for this run. `flags` are the class settings that the command line gives.

    A setting stays as it was until a flag gives it, or its line in the course file changes.
    """
    course_file = course_file or _usual_course_file(old)
    if old is None:
        old = Register(course=Course(), settings=ClassSettings())
    course = load_rubric(course_file).course if course_file or not old.course_file else old.course
    before, now = asdict(old.course.class_settings), asdict(course.class_settings)
    edited = {key: value for key, value in now.items() if value != before[key]}
    settings = replace(old.settings, **(edited | flags))
    new = replace(old, course=course, settings=settings)
    if course_file:
        new.course_file = str(course_file.resolve())
    new.students, new.left = _recognised(read_roster(roster, settings), old, settings)
    return new


def _usual_course_file(old: Register | None) -> Path | None:
    """The file that was read last time, or else the working folder's."""
    last = Path(old.course_file) if old and old.course_file else Path(COURSE_FILE)
    if last.is_file():
        return last
    if last.match(COURSE_FILE) and Path(COURSE_FILE).is_file():  # the checkout has moved
        return Path(COURSE_FILE)
    return None


def _recognised(
    students: list[Student], old: Register, settings: ClassSettings
) -> tuple[list[Student], list[Student]]:
    """Today's students, each with what is remembered of them, and those who have left."""
    unclaimed = {one.id: one for one in (*old.left, *old.students)}
    earlier = {one.id: unclaimed.pop(one.id) for one in students if one.id in unclaimed}
    # A new id is an old student's if the repo is theirs, and no one else could be meant.
    for likeness in (_repo_and_name, _repo):
        newcomers = [one for one in students if one.id not in earlier and one.repo]
        wanted = Counter(map(likeness, newcomers))
        offered = Counter(map(likeness, unclaimed.values()))
        ids = {likeness(one): one.id for one in unclaimed.values()}
        for one in newcomers:
            is_certain = wanted[likeness(one)] == offered[likeness(one)] == 1
            if is_certain and (likeness is _repo_and_name or not one.team):
                earlier[one.id] = unclaimed.pop(ids[likeness(one)])
    archives = {one.archive for one in students}
    known = []
    for student in students:
        if was := earlier.get(student.id):
            student = _carried_over(student, was, archives)
            if _is_due_as_before(student, settings, was, old.settings):
                student = replace(student, deadline=was.deadline)
        known.append(student)
    return known, list(unclaimed.values())


def _repo(student: Student) -> object:
    return repo_key(student.repo)


def _repo_and_name(student: Student) -> object:
    return repo_key(student.repo), student.name


def _carried_over(student: Student, was: Student, archives: set[str]) -> Student:
    former = {*was.former, was.id, was.slug} - {student.id, student.slug}
    student = replace(student, former=tuple(sorted(former)), former_teams=was.former_teams)
    if was.team and was.archive not in archives:  # the whole team has moved to another repo
        student = replace(student, former_teams=(*was.former_teams, was.archive))
    if was.repo and _repo(was) == _repo(student) and was.archive != hashed_name(repo_key(was.repo)):
        # 0.1.0 named an archive after its student, and marked each member of a team alone.
        student = replace(student, archive=was.archive, team="")
    return student


def _is_due_as_before(
    student: Student, now: ClassSettings, was: Student, before: ClassSettings
) -> bool:
    """A time with no zone must not move when the class is marked on another machine."""
    return (
        bool(was.columns)
        and not (student.team or was.team)
        and student.columns.get("deadline") == was.columns.get("deadline")
        and (now.deadline, now.timezone) == (before.deadline, before.timezone)
    )
