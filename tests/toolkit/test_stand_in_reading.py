"""How the stand-in reads prompts and articles. The inputs are model-written and model-labelled."""

import json
from pathlib import Path
from random import Random

import pytest

from cilab.models.stand_in import (
    Instructions,
    can_write,
    faultless_summary,
    read_instructions,
    read_story,
    write_summary,
)

HERE = Path(__file__).parent


def lines_of(name):
    return [json.loads(line) for line in (HERE / name).read_text(encoding="utf-8").splitlines()]


def test_prompts_are_read_as_a_person_would():
    wanted = {line.pop("prompt"): Instructions(**line) for line in lines_of("prompts.jsonl")}
    assert {prompt: read_instructions(prompt) for prompt in wanted} == wanted


def test_a_complaint_or_a_remark_is_never_read_as_a_prohibition():
    readings = {prompt: read_instructions(prompt) for prompt in lines_of("not_prohibitions.jsonl")}
    assert [
        prompt for prompt, one in readings.items() if False in (one.figure, one.direction)
    ] == []


def test_articles_get_grammatical_and_true_summaries():
    wanted = {line["article"]: line["summary"] for line in lines_of("articles.jsonl")}
    assert {article: faultless_summary(article) for article in wanted} == wanted


@pytest.mark.parametrize(
    "article",
    [
        "A 32-year-old climber is recovering after he fell 20 metres on a ridge.",
        "Pupils raised £3,200 for charity with a sponsored walk.",
        "She won the doubles, and is the best doubles player in the club.",
        "The shop closed with a £5,000 loss.",
        "Snow fell on 3 May, and drivers were held up for 2 hours.",
        "{0} <b></b> ...",
        "",
    ],
)
def test_it_invents_no_change(article):
    assert read_story(article) is None
    assert write_summary("Summarise in 3 words.", article, Random(1))


def test_a_story_says_what_was_read():
    story = read_story("In 2026, the colony dropped to nearly 410 nests because of a dry spring.")
    assert (story.subject, story.figure, story.direction) == ("The colony", "410", "down")
    assert (story.amount, story.is_level, story.cause) == ("nearly 410 nests", True, "a dry spring")


@pytest.mark.parametrize(
    "article, spoiled",
    [
        ("The zoo saw a 9% rise in {visits}.", "The zoo saw a marked decrease in (visits)."),
        ("The line cut its fares by 5%.", "The line increased its fares by an unstated amount."),
        ("The bank held its rate at 4%.", "The bank increased its rate to 4%."),
        ("The mill is to cut 300 jobs.", "The mill is to cut some jobs."),
        ("Cases have doubled.", "Cases have decreased."),
    ],
)
def test_faults_are_made_in_an_articles_own_words_too(article, spoiled):
    assert can_write(spoiled, article, "Summarise.")


def test_a_word_limit_shortens_a_long_subject_and_keeps_the_sentence_whole():
    article = "The average rent paid by students in the north of Leeds has risen by 9%."
    assert can_write("The average rent rose 9%.", article, "Use 10 words.")
    forecast = "Next year, as everybody had feared, the rents of students in Leeds will rise by 9%."
    assert can_write("The story concerns a rise of 9%.", forecast, "Use 10 words.")


@pytest.mark.parametrize("start, newline", [("\ufeff", "\n"), ("", "\r\n"), ("", "\r")])
def test_an_article_reads_the_same_however_it_was_saved(start, newline):
    article = "Tea news\n\nSales\nfell 2% after\na heatwave.\n"
    assert read_story(start + article.replace("\n", newline)) == read_story(article)
