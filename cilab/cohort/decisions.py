"""What the lines of the marks sheet mean. Each is applied, or is an error that names its line."""

import re
from collections import defaultdict

import msgspec

from cilab.cohort.records import digest
from cilab.cohort.register import Register
from cilab.cohort.roster import hashed_name
from cilab.cohort.rows import BRANCH, LATE, TOTAL, VARIANT, PersonMark, Row
from cilab.errors import LabError, did_you_mean
from cilab.escaping import one_line
from cilab.grading.items import Rubric

EXCUSED = "excused"
_EXERCISE = re.compile(r"diy(\d{1,3})")


class Line(msgspec.Struct):
    where: str
    cells: dict[str, str]

    @property
    def points(self) -> str:
        return self.cells.get("points", "").lower()

    @property
    def comment(self) -> str:
        return self.cells.get("comment", "")

    def who_and_what(self) -> tuple[str, str]:
        """From the key, or on a line that has none, from the student and the item."""
        key = self.cells.get("key") or "/".join(self.cells.get(n, "") for n in ("student", "item"))
        who, _, what = key.rpartition("/")
        return who.strip(), re.sub(r"^diy[ _]", "diy", what.strip().lower())

    def is_about(self, words_id: str) -> bool:
        """A line that a person added names no answer, so it is about today's."""
        return self.cells.get("answer_id", words_id) == words_id

    def error(self, problem: str) -> LabError:
        return LabError(f"{self.where}: {problem}")

    def number(self, highest: float) -> float:
        text = self.points.replace(",", ".")
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or float(text) > highest:
            shown = one_line(self.points, 20)
            raise self.error(f'"{shown}" is not a number from 0 to {highest:g}. Correct it.')
        return float(text)

    def percent(self) -> float:
        return Line(self.where, {"points": self.points.removesuffix("%").strip()}).number(100)

    def is_yes(self) -> bool:
        if self.points not in ("yes", "y", "no", "n"):
            raise self.error(f'"{one_line(self.points, 20)}" is not yes or no. Correct it.')
        return self.points.startswith("y")


Decided = dict[str, Line]  # by item id, or by the name of a decision about the whole work


def answer_id(answer: str) -> str:
    """Names an answer's words. It starts with a letter, so that no spreadsheet takes it for a number."""
    return f"a{digest(answer.split())[:8]}" if answer else ""


def variant_id(row: Row) -> str:
    """So that a yes to one variant is no yes to the next."""
    return answer_id(f"variant {row.variant}")


class Names:
    """Knows a student or a team by whatever a key may call them."""

    def __init__(self, register: Register) -> None:
        self._by_id: dict[str, set[str]] = defaultdict(set)
        self._by_former_id: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for student in (*register.students, *register.left):
            for name in (student.slug, student.id):
                self._by_id[name] = self._by_id[name] or {student.slug}
            for name in student.former:
                self._by_former_id[name].add(student.slug)
        for student in register.students:
            owner = student.archive if student.team else student.slug
            for name in (student.archive, *student.former_teams):
                self._by_former_id[name].add(owner)
            for name in (student.id, student.name, hashed_name(student.name)):
                self._by_name[name.casefold()].add(student.slug)
            if student.team:
                self._by_name[student.team.casefold()].add(owner)
        for student in register.left:
            self._by_former_id.setdefault(student.archive, {student.archive})

    def meaning(self, who: str) -> set[str]:
        """The slug of each student, or the archive of each team, that this could be."""
        by_id = self._by_id.get(who) or self._by_former_id.get(who)
        return by_id or self._by_name.get(who.casefold(), set())

    def usual_key(self, line: Line) -> str:
        who, what = line.who_and_what()
        return f"{min(self.meaning(who), default=who)}/{what}"


def read_decisions(lines: list[Line], register: Register) -> dict[str, Decided]:
    """What has been decided for each student, by id. A member's own line beats their team's."""
    names = Names(register)
    by_owner: dict[str, Decided] = defaultdict(dict)
    for line in lines:
        who, what = line.who_and_what()
        owners = names.meaning(who)
        if not owners:
            raise line.error(
                f'no student has the id "{one_line(who, 60)}". A key is an id, a slash and an '
                f"item, such as {register.students[0].slug}/1.drill."
            )
        if len(owners) > 1:
            raise line.error(f'"{one_line(who, 60)}" could be more than one student. Use their id.')
        if first := by_owner[min(owners)].get(what):
            raise line.error(f"its key also stands at {first.where}. Keep one of the two.")
        by_owner[min(owners)][what] = line
    return {
        student.id: _with_points(by_owner[student.archive]) | _with_points(by_owner[student.slug])
        for student in register.students
    }


def _with_points(decided: Decided) -> Decided:
    return {what: line for what, line in decided.items() if line.points}


def accepted_items(decided: Decided, rubric: Rubric) -> list[str]:
    """The items that must block no other, because a person gave them points or excused them."""
    items = rubric.items
    needed = {item.needs for item in items.values() if item.needs}
    return sorted(
        item_id
        for item_id in needed
        if f"diy{item_id.partition('.')[0]}" in decided
        or (item_id in decided and decided[item_id].number(float("inf")) > 0)
    )


def apply(decided: Decided, row: Row, rubric: Rubric) -> None:
    """Give the row what a person has decided. Which version counts has been settled already."""
    for what, line in sorted(decided.items(), key=lambda pair: pair[0] == TOTAL):
        if what == TOTAL:
            row.total = line.number(row.max_score() if row.mark else rubric.max_score)
            row.notes.append(f"A person set this mark. {line.comment}".strip())
        elif what == LATE:
            if line.percent() != row.late_percent:
                row.flags.append("A person set a late penalty, but no late work was marked.")
        elif what == BRANCH:
            line.is_yes()
        elif what == VARIANT:
            _settle_variant(line, row)
        elif exercise := _EXERCISE.fullmatch(what):
            _excuse(int(exercise[1]), line, row, rubric)
        else:
            _mark_item(what, line, row, rubric)


def _settle_variant(line: Line, row: Row) -> None:
    is_accepted = line.is_yes()
    if not line.is_about(variant_id(row)):
        return
    row.held.pop(VARIANT, None)
    if not is_accepted:
        row.total = 0
        row.notes.append(f"This work was not accepted. {line.comment}".strip())


def _excuse(number: int, line: Line, row: Row, rubric: Rubric) -> None:
    exercises = row.mark.titles if row.mark else rubric.exercises
    if number not in exercises:
        raise line.error(f"there is no DIY {number}.")
    if line.points != EXCUSED:
        raise line.error(f'a whole exercise can only be "{EXCUSED}". Give points item by item.')
    row.excused.add(number)
    if row.excused >= exercises.keys():
        raise line.error("every exercise is excused. Take the student off the roster instead.")


def _mark_item(item_id: str, line: Line, row: Row, rubric: Rubric) -> None:
    if row.mark is None:
        if not row.was_ever_marked:
            raise line.error(
                f"{row.student.name} is not marked, so an item cannot be. Clear these points, or "
                f"give a whole mark with the key {row.key(TOTAL)}."
            )
        return  # it counts again when the work is marked again
    item = row.mark.items.get(item_id)
    if item is None:
        if item_id.partition(".")[0] in map(str, rubric.course.drop):
            return
        known = [
            *row.mark.items,
            VARIANT,
            BRANCH,
            LATE,
            TOTAL,
            *(f"diy{n}" for n in row.mark.titles),
        ]
        raise line.error(
            f'there is no item "{one_line(item_id, 40)}". {did_you_mean(item_id, known)}'
        )
    points, answer = line.number(item.points), item.outcome.answer
    if not line.is_about(answer_id(answer or item.question)):
        row.flags.append(f"{item_id} has changed since a person marked it, and is waiting again.")
        return
    row.by_a_person[item_id] = PersonMark(points, line.comment, answer)
    if points < item.score:
        row.flags.append(f"A person gave {item_id} less than the grader does.")
