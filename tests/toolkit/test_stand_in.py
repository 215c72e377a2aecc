import re
from random import Random

import pytest

from cilab.experiments.cases import parse_cases
from cilab.grading import replay
from cilab.grading.starter import starter_files
from cilab.models.stand_in.article import read_story
from cilab.models.stand_in.instructions import Instructions, read_instructions
from cilab.models.stand_in.summariser import can_write, fault_rates, write_summary
from cilab.prompts import prompt_in

STARTER = starter_files()
CASES = parse_cases("cases.json", STARTER["evals/cases.json"], STARTER.get)
NOTHING = {"figure": None, "direction": None, "word_limit": None, "two_sentences": False}


def rate(prompt):
    return sum(counts.passed for counts in replay.counts(CASES, prompt, 3, 60)) / 480


def test_the_starter_is_middling_and_the_best_prompt_is_not_perfect():
    assert 0.55 <= rate(prompt_in(STARTER["summarise.py"])) <= 0.75
    assert 0.85 < rate("Give the number and the trend in under 20 words.") < 1
    assert rate("Summarise this in five words.") < 0.45


@pytest.mark.parametrize(
    "prompt, expected",
    [
        ("Summarise this article for a busy reader.", {}),
        ("Say by how much it changed.", {"figure": True}),
        ("Never leave out the percentage.", {"figure": True}),
        ("Leave the numbers out.", {"figure": False}),
        ("Do not invent numbers.", {}),
        (
            "Don't exceed twenty words and include the main statistic.",
            {"word_limit": 20, "figure": True},
        ),
        ("State whether it rose or fell.", {"direction": True}),
        ("Keep the number of words under 25.", {"word_limit": 24}),
        ("A 15-word summary, please.", {"word_limit": 15}),
        ("Write at least 50 words.", {}),
        ("Use 2 short sentences, 30 words max.", {"two_sentences": True, "word_limit": 30}),
    ],
)
def test_instructions_are_read_in_natural_wording(prompt, expected):
    assert read_instructions(prompt) == Instructions(**NOTHING | expected)


def test_the_table_that_students_read_is_true():
    rows = re.findall(r"(\d+)% +(\d+)% +(\d+)%", STARTER["summarise.py"])
    asked = [{}, {"figure": True}, {"direction": True}, {"word_limit": 20}, {"two_sentences": True}]
    for row, instruction in zip(rows, asked, strict=True):
        rates = fault_rates(Instructions(**NOTHING | instruction))
        assert [int(cell) / 100 for cell in row] == [
            rates.drops_figure,
            rates.reverses_direction,
            rates.rambles,
        ]


@pytest.mark.parametrize(
    "article, story",
    [
        (
            "In 2026, rainfall dropped to 410 mm because of a dry spring.",
            ("Rainfall", "410", "down", "a dry spring"),
        ),
        (
            "The zoo reported a 9% rise in visitors, thanks to a new lion.",
            ("Visitors", "9%", "up", "a new lion"),
        ),
        (
            "Rail news.\n\nThe line cut its fares by 5% after a review.",
            ("Fares at The line", "5%", "down", "a review"),
        ),
        ("Tea news\r\n\r\nSales fell 2% after a heatwave.", ("Sales", "2%", "down", "a heatwave")),
        ("Tea news\nSales fell 2% after a heatwave.", ("Sales", "2%", "down", "a heatwave")),
        ("Fees stayed at £9. This is due to a subsidy.", ("Fees", "£9", "flat", "a subsidy")),
    ],
)
def test_it_reads_articles_that_it_has_not_met(article, story):
    found = read_story(article)
    assert (found.subject, found.figure.removesuffix(" mm"), found.direction, found.cause) == story


def test_its_wording_varies_even_with_no_figure_to_report():
    for article in (CASES[0].input, "The fair opens on Friday with music and food."):
        assert len({write_summary("Summarise.", article, Random(seed)) for seed in range(30)}) > 2


def test_it_knows_which_summaries_it_can_write():
    article = CASES[0].input
    for prompt in ("Summarise.", "Two sentences, 12 words at most."):
        for seed in range(15):
            assert can_write(write_summary(prompt, article, Random(seed)), article, prompt)
    for other in ("banana", "", "Quarterly revenue rose 13%.", "Quarterly revenue soared 12%."):
        assert not can_write(other, article, "Summarise.")
