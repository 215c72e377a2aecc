"""Reads course.toml, the one file that an instructor edits to fit the lab to a course."""

import re
import tomllib
from datetime import date
from typing import Annotated, Any

import msgspec

from cilab.errors import LabError, did_you_mean

COURSE_FILE = "instructor/course.toml"

Points = Annotated[float, msgspec.Meta(ge=0, le=1000)]


class Question(msgspec.Struct, frozen=True):
    """A further written question."""

    exercise: int
    text: Annotated[str, msgspec.Meta(pattern=r"\S")]
    points: Points = 1
    guide: str = ""


class ClassSettings(msgspec.Struct, frozen=True):
    repo: str = ""
    folder: str = ""
    deadline: str = ""
    timezone: str = ""
    late_percent_per_day: Annotated[float, msgspec.Meta(ge=0, le=100)] = 0
    late_days: Annotated[int, msgspec.Meta(ge=0, le=366)] = 0


class Course(msgspec.Struct, frozen=True, omit_defaults=True):
    edition: str = "2027"
    variants: bool = True
    drop: list[int] = []
    points: dict[str, Points] = {}
    questions: list[Question] = []
    guides: dict[str, str] = {}
    class_settings: ClassSettings = msgspec.field(default=ClassSettings(), name="class")

    def for_students(self) -> "Course":
        """What a student's grader needs: no guide, and no class setting."""
        questions = [msgspec.structs.replace(one, guide="") for one in self.questions]
        return Course(self.edition, self.variants, self.drop, self.points, questions)


class BadSetting(LabError):
    """`keys` leads to the setting, as in ("questions", 0, "points")."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys

    def in_file(self, name: object, text: str) -> LabError:
        return LabError(f"{name}, line {_line_of(self.keys, text)}: {self}")


_EXAMPLES = {
    "edition": 'edition = "2027"',
    "variants": "variants = true",
    "drop": "drop = [3]",
    "questions": "[[questions]], with an exercise, a text and points on the lines below",
    "exercise": "exercise = 7",
    "text": 'text = "Why?"',
    "guide": 'guide = "1 for a reason."',
    "guides": '"2.answer" = "1 for a reason.", under [guides]',
    "class": "[class], with its settings on the lines below",
    "repo": 'repo = "my-course/lab-{username}"',
    "folder": 'folder = "week10/lab"',
    "deadline": 'deadline = "2027-03-01 17:00"',
    "timezone": 'timezone = "Europe/Dublin"',
    "late_percent_per_day": "late_percent_per_day = 10",
    "late_days": "late_days = 3",
    "points": "a number from 0 to 1000, with no quotes",
}


def parse_course(text: str, name: object) -> Course:
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LabError(_syntax_problem(str(error), text, name)) from None
    try:
        return _course_from(_as_meant(table))
    except BadSetting as error:
        raise error.in_file(name, text) from None


def _syntax_problem(said: str, text: str, name: object) -> str:
    problem, _, place = said.partition(" (at ")
    found = re.match(r"line (\d+)", place)
    line = found[1] if found else text.rstrip().count("\n") + 1
    return (
        f"{name}, line {line}: not valid TOML ({problem}). Write each setting once, "
        'as key = value, with text in straight "double quotes".'
    )


def _as_meant(table: dict[str, Any]) -> dict[str, Any]:
    """Put back the quotes that are easy to leave out: round an item's id, a year or a time."""
    for key in ("points", "guides"):
        if isinstance(table.get(key), dict):
            table[key] = _with_whole_ids(table[key])
    if type(table.get("edition")) is int:
        table["edition"] = str(table["edition"])
    settings = table.get("class")
    if isinstance(settings, dict) and isinstance(settings.get("deadline"), date):
        settings["deadline"] = settings["deadline"].isoformat()
    return table


def _with_whole_ids(table: dict[str, Any]) -> dict[str, Any]:
    """TOML reads 1.drill as the key "drill" in the table "1"."""
    by_id: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            by_id |= {f"{key}.{name}": inner for name, inner in value.items()}
        else:
            by_id[key] = value
    return by_id


def _course_from(table: dict[str, Any]) -> Course:
    """Each part is checked before the whole, so that an error names the very setting."""
    if isinstance(table.get("class"), dict):
        _check_settings(table["class"], ClassSettings, "class")
    if isinstance(table.get("points"), dict):
        for item_id, points in table["points"].items():
            if item_id in _EXAMPLES:
                remedy = _remedy(item_id, [])
                raise BadSetting(f'"{item_id}" is not an item. {remedy}', "points", item_id)
            _check_value(points, Points, _EXAMPLES["points"], "points", item_id)
    if isinstance(table.get("questions"), list):
        for index, question in enumerate(table["questions"]):
            if isinstance(question, dict):
                _check_settings(question, Question, "questions", index)
    _check_settings(table, Course)
    return msgspec.convert(table, Course)


def _check_settings(table: dict[str, Any], shape: type[msgspec.Struct], *place: str | int) -> None:
    fields = {field.encode_name: field for field in msgspec.structs.fields(shape)}
    for key, value in table.items():
        if key not in fields:
            raise BadSetting(f'unknown key "{key}". {_remedy(key, list(fields))}', *place, key)
        _check_value(value, fields[key].type, _EXAMPLES[key], *place, key)
    for key, field in fields.items():
        if field.required and key not in table:
            raise BadSetting(f'"{key}" is missing. Add a line such as {_EXAMPLES[key]}', *place)


def _remedy(key: str, known: list[str]) -> str:
    if key in Course.__struct_encode_fields__:
        return "Move it to the top of the file, above every [heading]."
    if key in ClassSettings.__struct_encode_fields__:
        return "Move it under [class]."
    if key in Question.__struct_encode_fields__:
        return "Put a line that says [[questions]] above it."
    return did_you_mean(key, known)


def _check_value(value: object, shape: Any, example: str, *keys: str | int) -> None:
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError:
        raise BadSetting(
            f'"{keys[-1]}" cannot be used. Write it like this: {example}', *keys
        ) from None


def _line_of(keys: tuple[str | int, ...], text: str) -> int:
    """tomllib keeps no positions, so look for each key in turn, below the one before it."""
    lines = text.split("\n")
    at, matches = 0, [0]
    for key in keys:
        if isinstance(key, str):
            starts_with_key = re.compile(rf"""[\s\["']*{re.escape(key)}["']?\s*[]=.]""")
            matches = [n for n in range(at, len(lines)) if starts_with_key.match(lines[n])] or [at]
            at = matches[0]
        else:
            at = matches[min(key, len(matches) - 1)]
    return at + 1
