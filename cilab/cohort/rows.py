"""One student's result: the stored mark, with what a person and the calendar have added."""

from datetime import datetime

import msgspec

from cilab.cohort.roster import Student
from cilab.grading.evidence import Evidence
from cilab.grading.marks import FOR_A_PERSON, Mark, MarkedItem, tidy, total
from cilab.grading.submission import Submission

NOT_MARKED, WAITING, FINAL = "not marked", "waiting for a person", "final"
# What a person can decide about the work as a whole. Each stands in a key as an item's id would.
VARIANT, BRANCH, LATE, TOTAL = "variant", "branch", "late", "total"


class PersonMark(msgspec.Struct):
    points: float | None  # None takes a mark away again
    comment: str = ""
    answer: str = ""  # the words that the person read


class Row(msgspec.Struct, kw_only=True):
    """One line of the class's results. With no mark, the notes say why."""

    student: Student
    notes: list[str] = []  # the student sees these
    flags: list[str] = []  # for staff alone: facts to weigh, which cost nothing
    url: str = ""
    evidence: Evidence = msgspec.field(default_factory=Evidence)
    work: Submission | None = None  # the files that were marked
    mark: Mark | None = None  # the grader's own
    variant: str | None = None  # whose variant the work says it is
    pushed_at: datetime | None = None
    late_percent: float = 0
    by_a_person: dict[str, PersonMark] = {}  # by item id
    excused: set[int] = set()  # exercises
    held: dict[str, str] = {}  # the facts behind each decision that the whole mark waits for
    total: float | None = None  # a person's, in place of everything else
    was_ever_marked: bool = False
    grader_error: str = ""
    is_for_earlier_work: bool = False  # since today's could not be marked
    refusal: str = ""  # why this rubric cannot mark the work that another one did

    def key(self, item_id: str) -> str:
        """What the marks sheet calls this item. A team's members share it."""
        return f"{self.student.archive if self.student.team else self.student.slug}/{item_id}"

    def items(self, exercise: int | None = None) -> list[MarkedItem]:
        """The items that count for this student: none of an exercise that they are excused."""
        found = self.mark.items_of(exercise) if self.mark else []
        if not self.excused:
            return found
        return [item for item in found if item.exercise not in self.excused]

    def having(self, *statuses: str) -> list[MarkedItem]:
        """The items that the grader left in these states, and no person has marked since."""
        undecided = [item for item in self.items() if item.id not in self.by_a_person]
        return [item for item in undecided if item.status in statuses]

    def earned(self, item_id: str) -> float:
        if given := self.by_a_person.get(item_id):
            return given.points or 0
        return self.mark.items[item_id].score if self.mark else 0

    def score(self, exercise: int | None = None) -> float:
        """The points of one exercise, or the whole mark after any penalty. See `has_score`."""
        if exercise is not None:
            return self._earned_in(exercise)
        if self.total is not None:
            return tidy(self.total)
        return tidy(self._earned_in(None) - self.late_penalty)

    def max_score(self, exercise: int | None = None) -> float:
        return total(self.items(exercise))

    def _earned_in(self, exercise: int | None) -> float:
        return tidy(sum(self.earned(item.id) for item in self.items(exercise)))

    @property
    def late_penalty(self) -> float:
        """In points."""
        if self.total is not None or not self.late_percent:
            return 0
        return tidy(round(self._earned_in(None) * self.late_percent / 100, 2))

    @property
    def has_score(self) -> bool:
        """False for work that is not marked, or is held for a person. That is not a zero."""
        return self.total is not None or (self.mark is not None and not self.held)

    @property
    def waiting(self) -> float:
        """Points that a person has yet to decide."""
        if self.total is not None:
            return 0
        return self.max_score() if self.held else total(self.having(*FOR_A_PERSON))

    @property
    def unexplained(self) -> list[str]:
        """The items on which a person took points off, and did not say why."""
        given = [(item, self.by_a_person.get(item.id)) for item in self.items()]
        return [
            item.id
            for item, mark in given
            if mark and not mark.comment and mark.points != item.points
        ]

    @property
    def status(self) -> str:
        if self.mark is None and self.total is None:
            return NOT_MARKED
        return WAITING if self.waiting else FINAL

    @property
    def feedback_file(self) -> str:
        """Within the class's folder."""
        return f"feedback/{self.student.slug}.html"
