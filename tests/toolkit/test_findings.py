import pytest

from cilab.course.settings import Course, Question
from cilab.exercises import rubric_for
from cilab.grading.findings import PLACEHOLDER, Findings, template

RUBRIC = rubric_for(Course(questions=[Question(6, "And what would you try after that?")]))
BLANK = template(RUBRIC)
QUESTIONS = [item.id for item in RUBRIC.items.values() if item.question]
LINE = (
    "Before 61.4%, after 84.5%, verdict better [seed 6, repeats 100, cases 9dc15871, cilab 0.2.0]"
)


def filled(*answers):
    text = BLANK
    for answer in answers:
        text = text.replace(PLACEHOLDER, answer, 1)
    return text


def answers_in(text):
    return [Findings(text, RUBRIC).answer(item_id) for item_id in QUESTIONS]


def test_the_blank_file_holds_nothing():
    assert answers_in(BLANK) == ["", "", "", ""]
    assert Findings(BLANK, RUBRIC).comparisons == []


@pytest.mark.parametrize(
    "answer",
    [
        "After 5 runs I had 5 wordings.",
        "Equality fails.\nDIY 5 shows a better way.\nSo use that.",
        "DIY 6 shows a better way.",
        "**DIY 2** taught me this.",
        "Before 60%, after 85%\nVerdict: better",
        "## DIY 5\nis where it gets better",
        "> The key, because it stays in the history.",
        "    indented = code\n\n\n- a list",
        "word " * 5000 + "end",
    ],
    ids=range(9),
)
def test_every_word_of_an_answer_reaches_the_marker(answer):
    assert answers_in(filled("A", answer, "C", "D")) == ["A", answer.strip(), "C", "D"]


@pytest.mark.parametrize(
    "heading", ["**diy 4**", "### Exercise 4", "DIY4", "DIY 4 - Watch equality fail"]
)
def test_a_heading_is_known_however_it_is_written(heading):
    text = filled("A", "B", "C", "D").replace("## DIY 4: Watch equality fail", heading)
    assert answers_in(text) == ["A", "B", "C", "D"]


def test_an_answer_is_not_lost_with_its_heading_or_its_question():
    text = filled("One", "Two", "Three", "Four")
    assert "Two" in answers_in(text.replace("## DIY 4: Watch equality fail", ""))[1]
    assert "Four" in answers_in(text.replace("> And what would you try after that?", ""))[2]
    assert answers_in("All in one.") == ["All in one."] * 4
    assert "On top" in answers_in(f"On top\n{text}")[0]


def test_a_question_that_was_added_in_mid_term_is_not_answered_by_the_others():
    earlier = template(rubric_for(Course())).replace(PLACEHOLDER, "Words.")
    assert answers_in(earlier) == ["Words.", "Words.", "Words.", ""]
    assert answers_in(f"{earlier}\nAnd what would you try after that?\nMore.")[3] == "More."


def test_a_question_that_an_editor_wrapped_is_no_answer():
    assert answers_in(BLANK.replace("summary is good? ", "summary is good?\n> ")) == [""] * 4


@pytest.mark.parametrize(
    "pasted",
    [
        LINE,
        f"`{LINE}`",
        f"- **{LINE}**",
        LINE.replace("[", "\\[").replace("]", "\\]"),
        LINE.replace(" cases", "\ncases"),
    ],
)
def test_a_pasted_line_counts_anywhere_and_is_no_answer(pasted):
    found = Findings(filled(pasted, "", f"I got {pasted} and kept it."), RUBRIC)
    assert [(one.seed, one.rates.after, one.release) for one in found.comparisons] == [
        (6, 0.845, "0.2.0")
    ] * 2
    assert found.answer("2.answer") == ""
    assert found.answer("6.answer").startswith("I got") and "kept it." in found.answer("6.answer")
