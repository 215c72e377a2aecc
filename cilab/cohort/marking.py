"""Marks one student from what was saved, unless that has been done already."""

import hashlib

import msgspec

from cilab import files
from cilab.cohort.records import Graded, Records
from cilab.cohort.roster import Student
from cilab.errors import LabError
from cilab.grading.evidence import Evidence
from cilab.grading.exercises import ITEMS, Exercise
from cilab.grading.grader import grade
from cilab.grading.marks import FOR_A_PERSON, PASSED, Mark
from cilab.release import grader_version


class PersonMark(msgspec.Struct):
    points: float
    comment: str


class Row(msgspec.Struct):
    """One line of the class's results. With no mark, the notes say why."""

    student: Student
    notes: list[str]
    url: str = ""
    evidence: Evidence = msgspec.field(default_factory=Evidence)
    mark: Mark | None = None
    by_a_person: dict[str, PersonMark] = {}

    def earned(self, item_id: str) -> float:
        if item_id in self.by_a_person:
            return self.by_a_person[item_id].points
        return (
            ITEMS[item_id].points
            if self.mark and self.mark.outcomes[item_id].status == PASSED
            else 0
        )

    def score(self, exercise: Exercise | None = None) -> float:
        return round(
            sum(self.earned(item.id) for item in (exercise.items if exercise else ITEMS.values())),
            4,
        )

    @property
    def waiting(self) -> int:
        """Points that a person has yet to decide."""
        items = self.mark.items() if self.mark else []
        return sum(
            item.points
            for item, outcome in items
            if outcome.status == FOR_A_PERSON and item.id not in self.by_a_person
        )

    @property
    def status(self) -> str:
        return (
            "not marked"
            if self.mark is None
            else "waiting for a person"
            if self.waiting
            else "final"
        )


def mark_student(student: Student, records: Records) -> Row:
    try:
        saved = records.collected(student)
        graded = records.graded(student)
    except LabError as error:
        return Row(student, [str(error)])
    if saved is None or saved.repo != student.repo:
        return Row(
            student, ["Nothing has been collected for this repo. Run again without --offline."]
        )
    row = Row(
        student,
        [saved.note] if saved.note else [],
        saved.url,
        saved.evidence.before(student.deadline),
    )
    if saved.deadline != student.deadline:
        row.notes.append("The saved work was collected for another deadline. Collect it again.")
    elif saved.work:
        inputs = hashlib.sha256(
            msgspec.json.encode((grader_version(), saved.work, row.evidence), order="deterministic")
        ).hexdigest()
        if graded is None or graded.inputs != inputs:
            cache = files.state_folder(records.folder) / "drills"
            graded = Graded(
                inputs=inputs, mark=grade(saved.work, lambda: row.evidence, cache=cache, children=1)
            )
            records.save(student, graded)
        row.mark = graded.mark
        row.notes += [f"Runs not checked: {row.evidence.gap}"] * bool(row.evidence.gap)
    return row
