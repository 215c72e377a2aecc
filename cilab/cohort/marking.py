"""Marks one student from what was saved, unless that has been done already."""

import hashlib

import msgspec

from cilab import files
from cilab.cohort.records import Graded, Records
from cilab.cohort.roster import Student
from cilab.errors import LabError
from cilab.grading.evidence import Evidence
from cilab.grading.items import Rubric
from cilab.grading.marks import FOR_A_PERSON, GRADER_ERROR, Mark, tidy, total
from cilab.grading.scheduler import grade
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
        return self.mark.items[item_id].score if self.mark else 0

    def score(self, exercise: int | None = None) -> float:
        items = self.mark.items_of(exercise) if self.mark else []
        return tidy(sum(self.earned(item.id) for item in items))

    @property
    def waiting(self) -> float:
        """Points that a person has yet to decide."""
        items = self.mark.having(*FOR_A_PERSON) if self.mark else []
        return total([item for item in items if item.id not in self.by_a_person])

    @property
    def status(self) -> str:
        return (
            "not marked"
            if self.mark is None
            else "waiting for a person"
            if self.waiting
            else "final"
        )


def mark_student(student: Student, records: Records, rubric: Rubric) -> Row:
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
            msgspec.json.encode(
                (grader_version(), rubric.course.for_students(), saved.work, row.evidence),
                order="deterministic",
            )
        ).hexdigest()
        is_from_first_release = graded and graded.format == 1
        if graded is None or not (graded.inputs == inputs or is_from_first_release):
            cache = files.state_folder(records.folder) / "drills"
            try:
                mark = grade(saved.work, rubric, lambda: row.evidence, cache=cache, children=1)
            except LabError as error:
                row.notes.append(str(error))
                return row
            if errors := mark.having(GRADER_ERROR):
                row.notes.append(f"Grader error: {errors[0].outcome.happened}")
                return row
            graded = Graded(inputs=inputs, mark=mark)
            records.save(student, graded)
        row.mark = graded.mark
        row.notes += [f"Runs not checked: {row.evidence.gap}"] * bool(row.evidence.gap)
    return row
