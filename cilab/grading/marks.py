"""A mark, item by item."""

import msgspec

from cilab.grading.exercises import EXERCISES, ITEMS, Exercise, Item

PASSED, FAILED, BLOCKED, FOR_A_PERSON = "passed", "failed", "blocked", "person"


class Outcome(msgspec.Struct):
    status: str
    happened: str = ""
    advice: str = ""  # in place of the item's usual advice


class Rates(msgspec.Struct):
    before: float
    after: float


class Mark(msgspec.Struct, kw_only=True):
    outcomes: dict[str, Outcome]
    grader: str
    commit: str = ""
    uncommitted: bool = False
    answers: dict[str, str] = {}  # by item
    claimed: Rates | None = None
    measured: Rates | None = None

    def items(self, exercise: Exercise | None = None) -> list[tuple[Item, Outcome]]:
        chosen = exercise.items if exercise else ITEMS.values()
        return [(item, self.outcomes[item.id]) for item in chosen if item.id in self.outcomes]

    def points(self, status: str = PASSED, exercise: Exercise | None = None) -> int:
        """Only passed earns points."""
        return sum(
            item.points for item, outcome in self.items(exercise) if outcome.status == status
        )

    @property
    def exercises(self) -> list[Exercise]:
        return [exercise for exercise in EXERCISES if self.items(exercise)]

    @property
    def max_score(self) -> int:
        return sum(exercise.points for exercise in self.exercises)
