"""The exercises: a module for each, named diyN_something, with its EXERCISE and its items."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from cilab import files
from cilab.course import starter
from cilab.course.settings import COURSE_FILE, BadSetting, Course, parse_course
from cilab.errors import LabError, describe, did_you_mean
from cilab.grading.items import Exercise, Item, Rubric, question
from cilab.grading.marks import tidy


@cache
def all_exercises() -> dict[int, Exercise]:
    names = [found.name for found in pkgutil.iter_modules(__path__) if found.name.startswith("diy")]
    exercises = sorted(map(_exercise_in, names), key=lambda one: one.number)
    _check_items(exercises)
    return {one.number: one for one in exercises}


def _exercise_in(name: str) -> Exercise:
    where = f"cilab/exercises/{name}.py"
    try:
        module = importlib.import_module(f"{__name__}.{name}")
        exercise: Exercise = module.EXERCISE
    except Exception as error:
        raise LabError(f"{where} cannot be used: {describe(error)}. Mend it.") from None
    if name.partition("_")[0] != f"diy{exercise.number}":
        raise LabError(f"{where} says that it is DIY {exercise.number}. Make the two agree.")
    if isinstance(exercise.hints, str):
        raise LabError(f'{where}: hints must be a tuple. A single one needs a comma: ("…",).')
    items = tuple(value for value in vars(module).values() if isinstance(value, Item))
    return replace(exercise, items=items)


def _check_items(exercises: list[Exercise]) -> None:
    numbers = [one.number for one in exercises]
    ids = [item.id for one in exercises for item in one.items]
    for exercise in exercises:
        if numbers.count(exercise.number) > 1:
            raise LabError(f"Two files in cilab/exercises are DIY {exercise.number}. Renumber one.")
        for item in exercise.items:
            where = f'DIY {exercise.number}, item "{item.id}"'
            if not item.id.startswith(f"{exercise.number}.") or ids.count(item.id) > 1:
                raise LabError(
                    f'{where}: give it an id of its own that starts "{exercise.number}.".'
                )
            if item.needs and item.needs not in ids:
                raise LabError(f'{where} needs "{item.needs}". {did_you_mean(item.needs, ids)}')


def load_rubric(course_file: Path | None = None) -> Rubric:
    """The rubric that a course file sets: by default, the one that goes with this toolkit."""
    if course_file is None:
        course_file = starter.CHECKOUT / COURSE_FILE
        if starter.is_installed_toolkit() or not course_file.exists():
            return rubric_for(starter.packed_course())
    text = files.read_text(course_file)
    try:
        return rubric_for(parse_course(text, course_file))
    except BadSetting as error:
        raise error.in_file(course_file, text) from None


def rubric_for(course: Course) -> Rubric:
    exercises = _with_further_questions(course)
    _check_names(course, exercises)
    kept = [one for one in exercises.values() if one.number not in course.drop]
    if not kept:
        raise BadSetting("every exercise is dropped. Keep at least one.", "drop")
    kept_ids = {item.id for one in kept for item in one.items}

    def as_set(item: Item) -> Item:
        return replace(
            item,
            points=tidy(course.points.get(item.id, item.points)),
            guide=course.guides.get(item.id, item.guide),
            needs=item.needs if item.needs in kept_ids else "",
        )

    return Rubric(
        course, {one.number: replace(one, items=tuple(map(as_set, one.items))) for one in kept}
    )


def _with_further_questions(course: Course) -> dict[int, Exercise]:
    exercises = dict(all_exercises())
    for index, further in enumerate(course.questions):
        number = further.exercise
        _check_number(number, exercises, "questions", index, "exercise")
        if number in course.drop:
            message = f"DIY {number} is dropped. Put this question in another exercise."
            raise BadSetting(message, "questions", index, "exercise")
        count = sum(one.exercise == number for one in course.questions[: index + 1])
        item = question(f"{number}.question-{count}", points=further.points, text=further.text)
        items = (*exercises[number].items, replace(item, guide=further.guide))
        exercises[number] = replace(exercises[number], items=items)
    return exercises


def _check_names(course: Course, exercises: dict[int, Exercise]) -> None:
    for number in course.drop:
        _check_number(number, exercises, "drop")
    ids = [item.id for exercise in exercises.values() for item in exercise.items]
    for table, named in (("points", course.points), ("guides", course.guides)):
        for item_id in named:
            if item_id not in ids:
                message = f'there is no item "{item_id}". {did_you_mean(item_id, ids)}'
                raise BadSetting(message, table, item_id)


def _check_number(number: int, exercises: dict[int, Exercise], *keys: str | int) -> None:
    if number not in exercises:
        known = ", ".join(map(str, exercises))
        raise BadSetting(f"there is no DIY {number}. Use one of: {known}.", *keys)
