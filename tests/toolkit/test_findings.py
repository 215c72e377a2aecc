import pytest

from cilab.grading.findings import Findings
from cilab.grading.starter import starter_files

TEMPLATE = starter_files()["findings.md"]


@pytest.mark.parametrize(
    "line",
    [
        "Pass rate: 87.5%",
        "7/8",
        "rate 0.875",
        "Rate: 87,5 %",
        "**Pass rate:** **87.5%**",
        "With 12 cases I got 7 out of 8.",
        "PASS RATE: 87.5",
        "| Pass rate | 87.5 percent |",
        "Pass rate: 7/8 (87.5%)\n95% interval: 52.9% to 97.8%",
    ],
)
@pytest.mark.parametrize(
    "heading", ["## DIY 5: Climb the ladder", "**diy 5**", "### Exercise 5", "DIY5"]
)
def test_a_rate_is_read_however_it_is_written(heading, line):
    (record,) = Findings(
        f"## DIY 6\nBefore: 10%\n{heading}\n{line}\n## DIY 2\nrate 20%", TEMPLATE
    ).rate_records()
    assert (record.rate.value, record.replay) == (0.875, None)


@pytest.mark.parametrize(
    "text",
    [
        "Before: 62.5%\nAfter: 7/8\nVerdict: Cannot tell",
        "Before the change it was 0.625 and after it 87.5 %. The verdict was `cannot-tell`.",
        "It went from 62.5% to 87.5%, so I can't tell.",
        "Before 10%, after 20%, verdict worse\nBefore 62.5%, after 87.5%, verdict cannot-tell",
    ],
)
def test_the_last_typed_comparison_is_read(text):
    (record,) = Findings(f"## DIY 6\n{text}", TEMPLATE).comparison_records()
    assert (record.before.value, record.after.value, record.verdict) == (
        0.625,
        0.875,
        "cannot-tell",
    )


def test_a_pasted_line_counts_anywhere_and_is_no_written_answer():
    found = Findings(
        TEMPLATE
        + "`Before 61.4%, after 84.5%, verdict better \\[seed 6, repeats 100, cases 9dc15871\\]`",
        TEMPLATE,
    )
    assert found.comparison_records()[0].replay.seed == 6
    assert (found.answer(6), found.rate_records()) == ("", [])


def test_the_template_holds_nothing_and_an_answer_only_its_own_words():
    blank = Findings(TEMPLATE, TEMPLATE)
    assert (
        [blank.answer(n) for n in (2, 4, 6)],
        blank.rate_records(),
        blank.comparison_records(),
    ) == (["", "", ""], [], [])
    assert (
        Findings(TEMPLATE.replace("(Your answer.)", "The key.", 1), TEMPLATE).answer(2)
        == "The key."
    )
