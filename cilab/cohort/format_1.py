"""The shapes that 0.1.0 stored. Its marks held outcomes alone, so what each was worth is here."""

from datetime import datetime

import msgspec

from cilab.grading import marks
from cilab.grading.evidence import Evidence
from cilab.grading.marks import Mark, MarkedItem, Outcome, Rates
from cilab.grading.submission import Submission

TITLES = {
    1: "A pipeline from nothing",
    2: "Cheap checks first",
    3: "A review that cannot lie",
    4: "Watch equality fail",
    5: "Climb the ladder",
    6: "Prove a change helped",
    7: "Make it a gate",
}
ITEMS = {
    "1.drill": (7, "my-ci.yml is green on a clean push, and red when a test fails"),
    "1.tests": (2, "your tests pass, and fail when a page of the app is broken"),
    "1.runs": (6, "a red run of my-ci.yml on GitHub, then a green one"),
    "2.secret": (3, "my-ci.yml scans the whole history for keys, before its other checks"),
    "2.lint": (3, "my-ci.yml is red on a lint error, in a step of its own"),
    "2.repair-secret": (3, "lying-ci.yml is red when a key is in the history"),
    "2.repair-lint": (3, "lying-ci.yml is red on a lint error"),
    "2.repair-test": (3, "lying-ci.yml is red when a test fails"),
    "2.answer": (5, "a written answer"),
    "3.no-key": (4, "lying-review.yml is red with no key"),
    "3.bad-key": (2, "lying-review.yml is red with a wrong key"),
    "3.http-error": (2, "lying-review.yml is red on an HTTP error"),
    "3.empty-answer": (2, "lying-review.yml is red on an empty answer"),
    "3.comment": (4, "on a good answer, lying-review.yml is green, posts it and makes no commit"),
    "3.runs": (6, "a red and a green run of review.yml on one pull request of yours"),
    "4.exact": (3, "test_exact fails for most seeds, and passes when the summary is its string"),
    "4.answer": (2, "a written answer"),
    "5.cases": (4, "at least four new cases, each with an input of its own"),
    "5.invented": (4, "a case catches an invented figure, and still accepts good rewordings"),
    "5.cause": (4, "a case catches a dropped cause, and still accepts good rewordings"),
    "5.cut-off": (3, "a case catches an answer that is cut off, and still accepts good rewordings"),
    "5.check": (3, "a check of your own accepts its case's example, and rejects a bad answer"),
    "5.rate": (2, "the pass rate in findings.md holds"),
    "6.record": (4, "the comparison in findings.md holds"),
    "6.helps": (3, "your prompt also helps on articles that you did not tune on"),
    "6.answer": (3, "a written answer"),
    "7.gate": (3, "my-ci.yml is red on a worse prompt"),
    "7.order": (3, "after a failing test, the evals never start"),
    "7.baseline": (4, "the baseline holds your better prompt, with counts that reproduce"),
}
_MARKED_BY = {"runs": marks.RUNS, "answer": marks.PERSON}


class Push(msgspec.Struct):
    seen: datetime
    commit: str


class Collected(msgspec.Struct, kw_only=True):
    repo: str
    deadline: datetime | None
    url: str = ""
    work: Submission | None = None
    note: str = ""
    evidence: Evidence = msgspec.field(default_factory=Evidence)
    pushes: list[Push] = []


class StoredMark(msgspec.Struct, kw_only=True):
    outcomes: dict[str, Outcome]
    grader: str
    commit: str = ""
    uncommitted: bool = False
    answers: dict[str, str] = {}
    claimed: Rates | None = None
    measured: Rates | None = None

    def __post_init__(self) -> None:
        if unknown := self.outcomes.keys() - ITEMS.keys():
            raise ValueError(f'it has the unknown item "{min(unknown)}"')


class Graded(msgspec.Struct):
    inputs: str
    mark: StoredMark


def migrated(old: StoredMark) -> Mark:
    return Mark(
        items={item_id: _item(item_id, old) for item_id in old.outcomes},
        titles=TITLES,
        grader=old.grader,
        commit=old.commit,
        uncommitted=old.uncommitted,
    )


def _item(item_id: str, old: StoredMark) -> MarkedItem:
    outcome = msgspec.structs.replace(old.outcomes[item_id], answer=old.answers.get(item_id, ""))
    if outcome.status == "person":
        outcome = msgspec.structs.replace(outcome, status=marks.WAITING)
    if item_id == "6.record":
        outcome = msgspec.structs.replace(outcome, claimed=old.claimed, measured=old.measured)
    number, _, name = item_id.partition(".")
    points, expected = ITEMS[item_id]
    return MarkedItem(
        id=item_id,
        exercise=int(number),
        points=points,
        expected=expected,
        marked_by=_MARKED_BY.get(name, marks.MACHINE),
        outcome=outcome,
    )
