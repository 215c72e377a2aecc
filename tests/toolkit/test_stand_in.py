import json
from hashlib import sha256
from pathlib import Path
from random import Random

import pytest

from cilab.course.starter import starter_files
from cilab.experiments.cases import parse_cases
from cilab.grading import replay
from cilab.models.stand_in import NO_STORY, can_write, write_summary
from cilab.prompts import prompt_in
from hello_app import create_app

STARTER = starter_files()
CASES = parse_cases("cases.json", STARTER["evals/cases.json"], STARTER.get)
GOOD_PROMPT = "Give the number and the trend in under 20 words."
NO_CHANGE = "The fair opens on Friday with 30 stalls, music and food."


def rate(prompt):
    return sum(counts.passed for counts in replay.counts(CASES, prompt, 3, 30)) / 240


def failures(prompt):
    answers = [(case, one) for case in CASES for one in replay.summaries(case, prompt, 3, 30)]
    return [check for score in replay.score(answers, prompt, None) for check in score]


def test_the_starter_is_middling_and_the_best_prompt_is_not_perfect():
    assert 0.55 <= rate(prompt_in(STARTER["summarise.py"])) <= 0.75
    assert 0.85 < rate(GOOD_PROMPT) < 1
    assert rate("Summarise this in five words.") < 0.45


@pytest.mark.parametrize(
    "prompt, cured, fed",
    [
        ("Give the figure.", "figure", "max_words"),
        ("Give the direction.", "direction", "figure"),
        ("Write two sentences.", "figure", "max_words"),
    ],
)
def test_an_instruction_cures_one_fault_and_feeds_another(prompt, cured, fed):
    before, after = failures("Summarise this article."), failures(prompt)
    assert after.count(cured) < before.count(cured) / 2
    assert after.count(fed) > before.count(fed)


def test_each_seed_gives_the_summaries_that_baselines_of_0_1_0_measured():
    summaries = [
        write_summary(prompt, case.input, Random(seed))
        for prompt in ("Summarise this article for a busy reader.", GOOD_PROMPT, "Two sentences.")
        for case in CASES
        for seed in range(40)
    ]
    assert sha256("\n".join(summaries).encode()).hexdigest()[:12] == "b464aa50064b"


@pytest.mark.parametrize("article", [CASES[0].input, "The zoo cut its prices by 5%.", NO_CHANGE])
def test_it_varies_its_words_and_knows_which_summaries_it_can_write(article):
    for prompt in ("Summarise.", "Two sentences, 22 words at most."):
        summaries = {write_summary(prompt, article, Random(seed)) for seed in range(20)}
        assert len(summaries) > 2
        assert all(can_write(summary, article, prompt) for summary in summaries)
    for other in ("banana", "", "Quarterly revenue rose 13%.", "Quarterly revenue soared 12%."):
        assert not can_write(other, article, "Summarise.")


def test_eval_and_compare_say_what_it_understood(lab, cilab):
    nothing = "none of its four instructions"
    assert f"The stand-in understood: {nothing}.\n" in cilab("eval").out
    compared = cilab("compare", "--after-prompt", GOOD_PROMPT, "--repeats", 2).out
    assert (
        f"(before) {nothing}; (after) give the figure, give the direction, at most 19" in compared
    )


def test_another_target_gets_no_word_of_the_stand_in(project, cilab):
    assert "stand-in" not in cilab("eval", *project("def f(text): return 'bad'")).out


def test_eval_says_which_cases_fail_because_of_its_reading(lab, cilab):
    cases = [
        {"id": "unread", "input": f"{NO_CHANGE} Entry is £4.", "figure": "£4"},
        {"id": "second", "input": "Sales rose 5%. Costs fell 2%.", "figure": "2%"},
        {"id": "strict", "input": "Sales rose 5%.", "figure": "5%", "max_words": 1},
    ]
    Path("evals/cases.json").write_text(json.dumps(cases))
    out = cilab("eval").out
    assert f"  unread: {NO_STORY}\n" in out
    assert '  second: The stand-in reads this as "Sales rose 5%."\n' in out
    assert "  strict: " not in out


def test_the_app_counts_the_text_and_not_its_encoding():
    def post(article):
        return create_app().test_client().post("/summaries", data={"article": article})

    assert post("Sales rose 5%.\r\n" + "£, é\r\n" * 68_700).status_code == 200  # 481 kB
    refused = post("word " * 100_001)
    assert refused.status_code == 413 and "500 kB" in refused.text and "word word" in refused.text
    assert NO_STORY in post(NO_CHANGE).text
