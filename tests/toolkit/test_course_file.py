import re
from pathlib import Path

import pytest

from cilab import exercises
from cilab.course import starter
from cilab.course.settings import Course
from cilab.errors import LabError
from cilab.exercises import all_exercises, load_rubric, rubric_for
from cilab.exercises.handout import fitted_handout, generated_files, handed_out
from cilab.grading.marks import MACHINE

STOCK = rubric_for(Course())
FITTED = """
edition = 2028
drop = [3]

[points]
1.drill = 2.5

[[questions]]
exercise = 7
text = "When would you move a baseline | down?"
points = 2
guide = "A guide for markers only."

[class]
repo = "my-course/lab-{username}"
deadline = 2027-03-01 17:00:00
"""


def rubric_from(text):
    Path("course.toml").write_bytes(text.encode())
    return load_rubric(Path("course.toml"))


def test_the_stock_lab_has_100_points_and_80_by_machine():
    assert STOCK.max_score == 100
    assert sum(item.points for item in STOCK.items.values() if item.marked_by == MACHINE) == 80


def test_each_item_is_named_for_its_exercise_and_needs_a_real_one():
    for exercise in all_exercises().values():
        for item in exercise.items:
            assert item.id.startswith(f"{exercise.number}.") and item.expected != item.id
            assert item.needs in ("", *STOCK.items)


def test_the_generated_files_are_up_to_date():
    """If not, run python -m instructor.refresh."""
    given = starter.starter_files()
    generated = generated_files(given["docs/lab.md"], STOCK)
    assert {name: given[name] for name in generated} == generated


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_one_file_changes_the_rubric_the_handout_and_the_findings(saved):
    rubric = rubric_from(saved(FITTED))
    assert list(rubric.exercises) == [1, 2, 4, 5, 6, 7]
    assert rubric.max_score == 100 - 19 - 2.5 + 2
    assert rubric.items["7.question-1"].guide == "A guide for markers only."
    assert rubric.course.class_settings.deadline == "2027-03-01T17:00:00"

    given = handed_out(rubric)
    handout = given["docs/lab.md"]
    assert re.findall(r"(?m)^## DIY (\d)", handout) == list("124567")
    assert (
        "| 1.drill | 2.5 |" in handout and "| 80.5 |" in handout and "baseline \\| down" in handout
    )
    assert "## DIY 7: Make it a gate\n\n> When would you" in given["findings.md"]
    assert '"edition": "2028"' in given["variant.json"]
    assert not any("markers only" in text or "my-course" in text for text in given.values())


def test_an_item_does_not_wait_for_one_that_was_dropped():
    assert rubric_from("drop = [6]").items["7.baseline"].needs == ""


def test_an_instructors_words_around_the_generated_parts_are_kept():
    handout = starter.starter_files()["docs/lab.md"].replace("## DIY 5", "A break.\n\n## DIY 5")
    assert fitted_handout(handout, STOCK) == handout


@pytest.mark.parametrize(
    "old, new, said",
    [
        ("", "", None),
        ("number=8", "number=7", "Make the two agree"),
        ('"8.badge"', '"4.exact"', "an id of its own"),
        ('"1.drill"', '"1.dril"', 'Did you mean "1.drill"'),
        ('.",),', '."),', "comma"),
        ("EXERCISE", "TASK", "EXERCISE"),
        ("points=2,", "", "points"),
    ],
)
def test_the_documented_exercise_loads_and_a_slip_in_it_is_named(monkeypatch, old, new, said):
    page = (starter.CHECKOUT / "docs/architecture.md").read_text(encoding="utf-8")
    Path("diy8_badge.py").write_text(
        re.findall(r"(?s)```python\n(.*?)```", page)[-1].replace(old, new)
    )
    monkeypatch.setattr(exercises, "__path__", [*exercises.__path__, str(Path.cwd())])
    if said:
        with pytest.raises(LabError, match=said):
            all_exercises.__wrapped__()
    else:
        assert all_exercises.__wrapped__()[8].points == 2


def test_an_exercise_with_no_section_in_the_handout_is_an_error():
    with pytest.raises(LabError, match="## DIY 2"):
        fitted_handout("# The lab\n\n## DIY 1\n", STOCK)


@pytest.mark.parametrize(
    "text, line, remedy",
    [
        ("\ndorp = [3]", 2, 'Did you mean "drop"?'),
        ("drop = 3", 1, "drop = [3]"),
        ("\n\ndrop = [9]", 3, "no DIY 9"),
        ("drop = [1, 2, 3, 4, 5, 6, 7]", 1, "Keep at least one"),
        ('[points]\n"1.drill" = 5\n"1.dril" = 5', 3, 'Did you mean "1.drill"?'),
        ('[points]\n"1.tests" = 1\n"1.drill" = -5', 3, "a number from 0"),
        ('[points]\n"1.drill" = "5"', 2, "no quotes"),
        ('[points]\n"1.drill" = nan', 2, "a number from 0"),
        ('[guides]\n"9.answer" = "x"', 2, "no item"),
        ("edition = “2027”", 1, "straight"),
        ("drop = [3]\ndrop = [4]", 2, "once"),
        ("[points]\n\ndrop = [3]", 3, "top of the file"),
        ("[points]\nexercise = 7", 2, "[[questions]]"),
        ("[class]\ndrop = [3]", 2, "top of the file"),
        ('deadline = "2027-03-01"', 1, "under [class]"),
        ("[class]\n\nlate_days = 1.5", 3, "late_days = 3"),
        (
            '[[questions]]\nexercise = 1\ntext = "A?"\n[[questions]]\nexercise = 2',
            4,
            '"text" is missing',
        ),
        (
            '[[questions]]\nexercise = 1\ntext = "A?"\n[[questions]]\nexercise = 8\ntext = "B?"',
            5,
            "no DIY 8",
        ),
        ('drop = [3]\n[[questions]]\nexercise = 3\ntext = "A?"', 3, "dropped"),
        ('[questions]\nexercise = 3\ntext = "A?"', 1, "[[questions]]"),
    ],
)
def test_a_bad_file_gets_its_line_and_a_remedy(text, line, remedy):
    with pytest.raises(LabError, match=f"course.toml, line {line}: ") as error:
        rubric_from(text)
    assert remedy in str(error.value)
