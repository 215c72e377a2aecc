"""What an exercise is made of: items, each on the function that decides it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from cilab.course.settings import Course
from cilab.grading.marks import FAILED, MACHINE, PERSON, WAITING, Outcome, tidy

if TYPE_CHECKING:
    from cilab.grading.work import Work

Decide = Callable[["Work"], Outcome]


class Item(msgspec.Struct, frozen=True, kw_only=True):
    id: str  # the exercise's number, a dot and a name
    points: float
    expected: str
    advice: str
    decide: Decide
    needs: str = ""  # the id of an item that must pass first
    marked_by: str = MACHINE
    lie_about: str = ""  # the part of a lying workflow whose repair it marks
    question: str = ""
    guide: str = ""  # for the person who marks it


class Exercise(msgspec.Struct, frozen=True, kw_only=True):
    number: int
    title: str
    minutes: int
    hints: tuple[str, ...]
    to_paste: str = ""  # what findings.md asks for, above any question
    items: tuple[Item, ...] = ()  # gathered from the exercise's module

    @property
    def points(self) -> float:
        return tidy(sum(item.points for item in self.items))

    @property
    def questions(self) -> list[Item]:
        return [item for item in self.items if item.question]


class Rubric(msgspec.Struct, frozen=True):
    """The exercises, as one course sets them."""

    course: Course
    exercises: dict[int, Exercise]  # by number

    @property
    def items(self) -> dict[str, Item]:
        return {item.id: item for one in self.exercises.values() for item in one.items}

    @property
    def max_score(self) -> float:
        return tidy(sum(exercise.points for exercise in self.exercises.values()))


def item(
    id: str,
    *,
    points: float,
    advice: str,
    needs: str = "",
    marked_by: str = MACHINE,
    lie_about: str = "",
) -> Callable[[Decide], Item]:
    """Makes an item of a function, whose docstring says what is expected.

    The function returns an Outcome and changes nothing. A LabError from it is a failure.
    """

    def declare(decide: Decide) -> Item:
        return Item(
            id=id,
            points=points,
            expected=" ".join((decide.__doc__ or id).split()).removesuffix("."),
            advice=advice,
            decide=decide,
            needs=needs,
            marked_by=marked_by,
            lie_about=lie_about,
        )

    return declare


def question(id: str, *, points: float, text: str) -> Item:
    """Makes an item of a question in findings.md. A person marks the answer."""
    text = " ".join(text.split())

    def decide(work: "Work") -> Outcome:
        answer = work.findings().answer(id)
        if not answer:
            return Outcome(FAILED, f"findings.md has no answer to: {text}")
        return Outcome(WAITING, "Answered. A person marks it.", answer=answer)

    return Item(
        id=id,
        points=points,
        expected="a written answer",
        advice="Answer it in findings.md, below the question. If that is not there, copy it in first.",
        decide=decide,
        marked_by=PERSON,
        question=text,
    )
