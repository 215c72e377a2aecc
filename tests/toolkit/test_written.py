from msgspec.structs import replace

from cilab.cohort.roster import Student
from cilab.cohort.rows import Row
from cilab.cohort.written.piles import Pile, answers_in, question_of
from cilab.course.settings import Course
from cilab.exercises import rubric_for
from cilab.grading.marks import PERSON, WAITING, Mark, MarkedItem, Outcome

RUBRIC = rubric_for(Course(guides={"2.answer": "1 for each lie."}))


def answer(words, lie="or-true", name="Some One"):
    item = MarkedItem(
        id="2.answer",
        exercise=2,
        points=4,
        expected="",
        marked_by=PERSON,
        question=RUBRIC.items["2.answer"].question,
        outcome=Outcome(WAITING, answer=words),
    )
    repair = replace(item, id="2.repair-lint", lie=lie, outcome=Outcome(WAITING))
    mark = Mark(items={one.id: one for one in (repair, item)}, titles={}, grader="")
    (found,) = answers_in(Row(student=Student(id="a", name=name, repo=""), mark=mark))
    return found


def test_case_spacing_and_a_signature_do_not_make_another_answer():
    first = answer("It was  forgiven.\nSome One")
    assert first.pile_id == answer("it was forgiven. any body", name="Any Body").pile_id
    assert first.pile_id != answer("It was not forgiven. Some One").pile_id
    assert "Some One" not in first.shown


def test_a_pile_keeps_apart_those_with_other_lies_or_another_mark():
    pile = Pile(id="", text="")
    pile.add("a", answer("No idea."), None, "")
    pile.add("b", answer("no idea."), None, "")
    pile.add("c", answer("No idea.", lie="exit-zero"), None, "")
    pile.add("d", answer("No idea."), 0, "")
    assert [batch.words_by_key for batch in pile.unmarked] == [
        {"a": "No idea.", "b": "no idea."},
        {"c": "No idea."},
    ]
    assert "--exit-zero" in pile.unmarked[1].background.lies[0] and pile.size == 4


def test_a_guide_goes_only_with_its_own_question():
    item = answer("Words.").item
    assert question_of(item, RUBRIC).guide == "1 for each lie."
    assert question_of(replace(item, question="Last year's?"), RUBRIC).guide == ""
