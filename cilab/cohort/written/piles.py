"""Sorts the answers to each question into piles of the same words. No pile holds a name."""

import re

import msgspec

from cilab.cohort.debrief.misses import lie_causes
from cilab.cohort.debrief.prompts import PROMPT_EXERCISE, prompt_of
from cilab.cohort.records import digest
from cilab.cohort.rows import Row
from cilab.grading.items import Rubric
from cilab.grading.marks import MarkedItem, Rates

NAME_REMOVED = "[their name]"


class Background(msgspec.Struct, frozen=True):
    """The student's own work that an answer is about."""

    lies: tuple[str, ...] = ()  # the cause of each
    prompt: str | None = None  # empty if it cannot be read
    rates: Rates | None = None


class Answer(msgspec.Struct, kw_only=True):
    """One student's answer to one question."""

    item: MarkedItem
    shown: str
    background: Background
    pile_id: str


class Batch(msgspec.Struct, kw_only=True):
    """Those of a pile who also have the same background, mark and comment."""

    background: Background
    points: float | None
    comment: str
    words_by_key: dict[str, str] = {}  # by the marks sheet's key

    @property
    def id(self) -> str:
        """Changes with the mark, so a page that is out of date cannot overwrite a newer one."""
        return digest((self.points, self.comment, self.words_by_key))


class Pile(msgspec.Struct, kw_only=True):
    id: str
    text: str
    by_likeness: dict[object, Batch] = {}

    @property
    def batches(self) -> list[Batch]:
        """In an order that owes nothing to the roster's."""
        return sorted(self.by_likeness.values(), key=lambda batch: digest(batch.background))

    @property
    def size(self) -> int:
        return sum(len(batch.words_by_key) for batch in self.by_likeness.values())

    @property
    def unmarked(self) -> list[Batch]:
        return [batch for batch in self.by_likeness.values() if batch.points is None]

    def add(self, key: str, answer: Answer, points: float | None, comment: str) -> None:
        batch = Batch(background=answer.background, points=points, comment=comment)
        batch = self.by_likeness.setdefault((answer.background, points, comment), batch)
        batch.words_by_key[key] = answer.item.outcome.answer


class Question(msgspec.Struct, kw_only=True):
    id: str  # for its address: two stored rubrics may ask different things under one item's id
    item_id: str
    text: str
    guide: str
    points: float
    piles: dict[str, Pile] = {}  # by id

    @property
    def size(self) -> int:
        return sum(pile.size for pile in self.piles.values())

    @property
    def left(self) -> int:
        waiting = (batch for pile in self.piles.values() for batch in pile.unmarked)
        return sum(len(batch.words_by_key) for batch in waiting)

    def next_unmarked(self, start: str = "") -> Pile | None:
        """The first pile with something to mark, from the pile `start` on, and then round again."""
        piles = list(self.piles.values())
        place = list(self.piles).index(start) if start in self.piles else 0
        return next((pile for pile in piles[place:] + piles[:place] if pile.unmarked), None)


def answers_in(row: Row) -> list[Answer]:
    answers = []
    for item in row.mark.items_of() if row.mark else []:
        if item.outcome.answer:
            shown = _unsigned(item.outcome.answer, row.student.name)
            pile_id = digest(shown.casefold().split())
            background = _background(row, item)
            answers.append(Answer(item=item, shown=shown, background=background, pile_id=pile_id))
    return answers


def question_of(item: MarkedItem, rubric: Rubric) -> Question:
    """As it was put to the student. A guide goes only with the question that it was written for."""
    today = rubric.items.get(item.id)
    return Question(
        id=f"{item.id}-{digest((item.question, float(item.points)))[:6]}",
        item_id=item.id,
        text=item.question or f"The question under DIY {item.exercise} in findings.md.",
        guide=today.guide if today and today.question == item.question else "",
        points=item.points,
    )


def _unsigned(answer: str, name: str) -> str:
    if " " not in name or name.casefold() not in answer.casefold():
        return answer  # a name of one word may also be an ordinary one
    return re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", NAME_REMOVED, answer)


def _background(row: Row, item: MarkedItem) -> Background:
    neighbours = row.mark.items_of(item.exercise) if row.mark else []
    lies = tuple(dict.fromkeys(lie_causes().get(one.lie, one.lie) for one in neighbours if one.lie))
    if item.exercise != PROMPT_EXERCISE:
        return Background(lies)
    rates = row.mark.rates.measured if row.mark and row.mark.rates else None
    return Background(lies, _unsigned(prompt_of(row), row.student.name), rates)
