import pytest

from cilab.checks.rules import RULES, Answer, built_in_failures

PROMPT = "Summarise this article for a busy reader. Always mention the key figure in plain words."


def failures(output, source="Sales rose 12% to $5 million.", prompt=PROMPT, **checks):
    checks = {key: RULES[key].clean(value) for key, value in checks.items()}
    return built_in_failures(Answer(output, source, checks), prompt)


@pytest.mark.parametrize(
    "key, value, good, bad, reason",
    [
        ("equals", "Yes.", " Yes.\n", "yes.", 'expected exactly "Yes."'),
        ("expected_category", "Billing", " billing ", "billing issue", "the label"),
        ("mentions", ["rain", "café"], "RAINS hit the cafe\u0301.", "The train café.", '"rain"'),
        ("avoids", "company|firm", "A shop.", "Two companies.", '"company"'),
        ("figure", "650", "650 seats", "650 euro", '"650 euro" has another unit'),
        ("mentions", "東京", "昨日東京で", "大阪", "東京"),
        ("avoids", ["sorry"], "A sorrel horse.", "Sorry!", 'should not mention "sorry"'),
        ("figure", "12%", "Up twelve percent.", "Up 112%.", 'missing key figure: "12%"'),
        ("max_words", 3, "- one two — three", "one two three four", "4 words, limit 3"),
        (
            "sentences",
            2,
            "Acme Inc. made $1.5m. It grew!",
            "Only one, e.g. this.",
            "has 1 sentence,",
        ),
        ("sentences", 2, "1. Sales rose\n2. Costs fell", "1. Sales rose", "has 1 sentence,"),
        ("matches", r"[.!?]$", "Done.\n", "Done, and", "does not match"),
        ("one_of", ["a", "b"], " B", "ab", "is not one of"),
        (
            "no_invented_figures",
            True,
            "One firm made $5m, up 12 per cent.",
            "Up 12% in 3 shops.",
            '"3"',
        ),
        ("no_invented_figures", True, "1. Sales grew.\n2. By 12%.", "1. Up 2%.", '"2%"'),
        ("no_invented_figures", True, "Sales grew.", "Sales hit $5 billion.", '"$5 billion"'),
    ],
)
def test_each_check_accepts_and_rejects(key, value, good, bad, reason):
    assert failures(good, **{key: value}) == {}
    assert reason in failures(bad, **{key: value})[key]


@pytest.mark.parametrize(
    "output, reason",
    [
        ("Sales fell 12%.", "went down, but it went up"),
        ("Sales: 12%.", "no direction"),
        ("It rose 12%. It fell 12%.", "wrong"),
    ],
)
def test_a_wrong_missing_or_double_direction_fails(output, reason):
    assert reason in failures(output, figure="12%", direction="up")["direction"]


def test_an_empty_output_fails_even_a_check_that_it_would_satisfy():
    assert list(failures(" \u200b\n", avoids="x")) == ["non_empty"]


@pytest.mark.parametrize(
    "output",
    [PROMPT, "Here it is, **for a busy reader**: up.", "I will mention the key figure: 12%."],
)
def test_a_whole_or_partial_echo_fails(output):
    assert list(failures(output)) == ["no_echo"]


def test_a_prompt_of_short_sentences_can_be_echoed():
    assert "no_echo" in failures("Be brief. Use numbers. Up 12%.", prompt="Be brief. Use numbers.")


def test_words_from_the_input_or_in_quotes_are_no_echo():
    assert failures("A book for a busy reader.", source="It is for a busy reader.") == {}
    assert failures("I do not know at all", prompt='If unsure say "I do not know at all".') == {}
