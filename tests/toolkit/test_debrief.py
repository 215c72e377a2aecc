import pytest

from cilab.cohort.debrief.anonymity import HIDDEN, anonymous, words_of
from cilab.cohort.debrief.misses import failed_items, missed_lies
from cilab.cohort.roster import Student
from cilab.cohort.rows import PersonMark, Row
from cilab.grading.marks import BLOCKED, FAILED, MACHINE, NOT_RUN, PASSED, Mark, MarkedItem, Outcome

NAMES = words_of(["Will Short", "Zoë Ó Test", "s27001"])


@pytest.mark.parametrize(
    "prompt, shown",
    [
        ("Keep it short: I will read 25 words. Don’t guess!", None),
        ("Summarising, briefly, gives the figure (such as 12%).", None),
        ("Summarise it. By Will Short", "Summarise it. By _"),
        ("Summarise it (will short)", "Summarise it (_)"),
        ("Summarise it for Will.", "Summarise it for _."),
        ("zozo's prompt, s27001 / 27001 / 007", "_ prompt, _ / _ / _"),
        ("Be brief. will.write@news.example https://news.example/the/plain", "Be brief. _"),
        ("Be brief 🦊 学生", "Be brief _"),
        ("Be brief. " + "x" * 20_000, "Be brief. _…"),
    ],
)
def test_a_prompt_shows_only_common_words(prompt, shown):
    assert anonymous(prompt, NAMES).replace(HIDDEN, "_") == (shown or prompt)


def row(lie, *statuses, **fields):
    """One item for each status, and all of them mark the one lie."""
    items = {
        f"3.{n}": MarkedItem(
            id=f"3.{n}",
            exercise=3,
            points=2,
            expected="it is red",
            marked_by=MACHINE,
            lie=lie,
            outcome=Outcome(status),
        )
        for n, status in enumerate(statuses)
    }
    mark = Mark(items=items, titles={}, grader="")
    return Row(student=Student(id="a", name="a", repo=""), mark=mark, **fields)


def counts(tallies):
    return [(one.id, len(one.missed), one.given) for one in tallies]


def test_a_lie_is_missed_once_and_out_of_those_who_were_given_it():
    rows = [
        *[row("or-true", FAILED, FAILED)] * 2,
        *[row("or-true", PASSED, PASSED)] * 3,
        row("exit-zero", PASSED, FAILED),
        row("", FAILED),
    ]
    lies = missed_lies(rows)
    assert counts(lies) == [("exit-zero", 1, 1), ("or-true", 2, 5)]
    assert "--exit-zero" in lies[0].description


def test_what_is_undecided_or_excused_is_left_out_and_a_person_overrules():
    rows = [
        row("or-true", FAILED),
        row("or-true", NOT_RUN),
        row("or-true", FAILED, excused={3}),
        row("or-true", FAILED, by_a_person={"3.0": PersonMark(2)}),
    ]
    assert counts(missed_lies(rows)) == [("or-true", 1, 2)]
    assert counts(failed_items([*rows, row("", BLOCKED)])) == [("3.0", 1, 2)]
