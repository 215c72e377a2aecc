"""What the marking page works on: a class's answers, with the marks that the sheet has now."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from cilab.cohort import decisions, person_marks
from cilab.cohort.publishing import publish
from cilab.cohort.register import require_register
from cilab.cohort.results import load_rows
from cilab.cohort.rows import PersonMark, Row
from cilab.cohort.written.piles import Answer, Pile, Question, answers_in, question_of
from cilab.grading.items import Rubric
from cilab.grading.marks import FOR_A_PERSON


class Desk:
    """Not for two threads at once."""

    def __init__(self, folder: Path, rubric: Rubric) -> None:
        """`rubric` gives the guides."""
        self.folder, self._rubric = folder, rubric
        self.is_published = True
        self._comments: dict[str, dict[str, None]] = {}
        self._questions: dict[str, Question] | None = None
        self._sheet: object = None  # the stamp of the sheet that they were read with
        self._load()
        self.questions()

    def questions(self) -> dict[str, Question]:
        """By id. Any edit to the sheet, or any run of cilab class, shows at once."""
        if self._loaded != self._stamp("marks.csv"):
            self._load()
        sheet = self._stamp(person_marks.FILE)
        if self._questions is None or sheet != self._sheet:
            self._questions, self._sheet = self._sorted_into_piles(), sheet
        return self._questions

    def comments(self, question: Question) -> list[str]:
        """Each line of this question's comments. A new one goes last, so each keeps its key."""
        batches = (batch for pile in question.piles.values() for batch in pile.by_likeness.values())
        lines = (line.strip() for batch in batches for line in batch.comment.splitlines())
        known = self._comments.setdefault(question.id, {})
        known |= dict.fromkeys(filter(None, lines))
        return list(known)

    def save(self, marks: Mapping[str, PersonMark]) -> None:
        person_marks.set_marks(self.folder, marks)
        self._questions, self.is_published = None, False

    def publish(self) -> None:
        """Bring marks.csv, the feedback and the dashboard up to date with the sheet."""
        self._load()
        publish(self.folder, self._rows)
        self._loaded, self.is_published = self._stamp("marks.csv"), True

    def otherwise_waiting(self) -> int:
        """How many students wait for a decision that is not about a written answer."""
        return sum(
            bool(row.held) or any(not item.outcome.answer for item in row.having(*FOR_A_PERSON))
            for row in self._rows
            if row.waiting
        )

    def _stamp(self, name: str) -> object:
        path = self.folder / name
        if not path.exists():
            return None
        found = path.stat()
        return found.st_mtime_ns, found.st_size, found.st_ino

    def _load(self) -> None:
        stamp = self._stamp("marks.csv")
        self._register, self._rows = require_register(self.folder), load_rows(self.folder)
        self._names = decisions.Names(self._register)
        self._answers = [answers_in(row) for row in self._rows]
        self._loaded = stamp
        self._questions = None

    def _sorted_into_piles(self) -> dict[str, Question]:
        typed = person_marks.typed_lines(self.folder)
        decided = decisions.read_decisions(typed, self._register)
        lines = {self._names.usual_key(line): line for line in typed}
        questions: dict[object, Question] = {}
        for stored, answers in zip(self._rows, self._answers, strict=True):
            row = _undecided(stored)
            decisions.apply(decided[row.student.id], row, self._rubric)
            for answer in answers:
                item = answer.item
                if item.exercise in row.excused or row.total is not None:
                    continue
                asked = (item.id, item.question, item.points)
                if asked not in questions:
                    questions[asked] = question_of(item, self._rubric)
                _add(questions[asked], row, answer, lines)
        for question in questions.values():
            piles = sorted(question.piles.values(), key=lambda pile: (-pile.size, pile.id))
            question.piles = {pile.id: pile for pile in piles}
        return {one.id: one for one in sorted(questions.values(), key=lambda one: one.id)}


def _undecided(row: Row) -> Row:
    return replace(row, by_a_person={}, excused=set(), total=None, held={}, notes=[], flags=[])


def _add(question: Question, row: Row, answer: Answer, lines: dict[str, decisions.Line]) -> None:
    own_key = f"{row.student.slug}/{question.item_id}"
    # A line of a team member's own beats their team's, so that is the one to change.
    key = own_key if own_key in lines and lines[own_key].points else row.key(question.item_id)
    given = row.by_a_person.get(question.item_id)
    line = lines.get(key)
    words_id = decisions.answer_id(answer.item.outcome.answer)
    comment = line.comment if line and line.is_about(words_id) else ""
    pile = question.piles.setdefault(answer.pile_id, Pile(id=answer.pile_id, text=answer.shown))
    pile.add(key, answer, given.points if given else None, comment)
