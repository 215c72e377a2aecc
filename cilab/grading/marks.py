"""A mark, item by item. It carries its own rubric, so it reads the same under any later one."""

import msgspec

PASSED = "passed"
FAILED = "failed"
BLOCKED = "blocked"  # by an item that it needs
WAITING = "waiting"  # for a person: a written answer, or runs that cannot be read from here
NOT_RUN = "could not be run"  # a drill cannot give what the workflow needs
GRADER_ERROR = "grader error"  # our fault or the machine's; never stored as a mark

FOR_A_PERSON = (WAITING, NOT_RUN)
UNFINISHED = (FAILED, BLOCKED, NOT_RUN, GRADER_ERROR)

MACHINE, RUNS, PERSON = "machine", "runs", "person"


class Rates(msgspec.Struct, frozen=True):
    before: float
    after: float


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an item returns."""

    status: str
    happened: str = ""
    advice: str = ""
    answer: str = ""  # the student's own words
    claimed: Rates | None = None
    measured: Rates | None = None


class MarkedItem(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    exercise: int
    points: int | float
    expected: str
    marked_by: str
    question: str = ""
    lie: str = ""  # the id of the lie whose repair it marks
    outcome: Outcome

    @property
    def status(self) -> str:
        return self.outcome.status

    @property
    def score(self) -> float:
        """Only passed earns points."""
        return self.points if self.status == PASSED else 0


class Mark(msgspec.Struct, kw_only=True):
    items: dict[str, MarkedItem]  # by id
    titles: dict[int, str]  # of the exercises, by number
    grader: str
    commit: str = ""
    uncommitted: bool = False

    def items_of(self, exercise: int | None = None) -> list[MarkedItem]:
        if exercise is None:
            return list(self.items.values())
        return [item for item in self.items.values() if item.exercise == exercise]

    def having(self, *statuses: str, exercise: int | None = None) -> list[MarkedItem]:
        return [item for item in self.items_of(exercise) if item.status in statuses]

    def score(self, exercise: int | None = None) -> float:
        return total(self.having(PASSED, exercise=exercise))

    def max_score(self, exercise: int | None = None) -> float:
        return total(self.items_of(exercise))

    def left_for_a_person(self, exercise: int | None = None) -> float:
        return total(self.having(*FOR_A_PERSON, exercise=exercise))

    @property
    def rates(self) -> Outcome | None:
        """The outcome that measured the starter's prompt against the student's."""
        return next((item.outcome for item in self.items_of() if item.outcome.measured), None)


def total(items: list[MarkedItem]) -> float:
    return tidy(sum(item.points for item in items))


def tidy(points: float) -> float:
    """A number of points as a person would write it: 3, and not 3.0 or 2.9999999."""
    points = round(points, 4)
    return int(points) if points == int(points) else points
