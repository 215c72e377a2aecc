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


@pytest.mark.parametrize(
    "prompt",
    [
        "Write one short sentence about the article. Example: Sales rose 5% because of strong demand.",
        "Write one short sentence, e.g. sales rose 5% because of strong demand.",
        "Write one short sentence like 'It's up because of strong demand'.",
        "Write one short sentence.\n\n## Examples\n\n- It grew because of strong demand\n- It shrank",
        "Article: A long story.\nSummary: It grew because of strong demand.\n\nWrite one short sentence.",
        "Sales rose 5% because of strong demand. Write one short sentence in that style.",
        "Write one short sentence in this format:\n```\nX because of strong Y\n```",
        "For example: It grew. That was because of strong demand. Now write one short sentence.",
    ],
)
def test_following_an_example_is_no_echo_but_repeating_the_instruction_is(prompt):
    assert failures("Sales rose 5% because of strong demand.", prompt=prompt) == {}
    assert "no_echo" in failures("Now write one short sentence about it.", prompt=prompt)


def test_a_label_that_the_prompt_offers_is_no_echo():
    prompt = "Pick from card lost or stolen, fees, other."
    assert (
        failures("card lost or stolen", prompt=prompt, expected_category="Card lost or stolen")
        == {}
    )


@pytest.mark.parametrize(
    "text, count",
    [
        ("Joe R. Lansdale met Tom Reed Jr. in the U.S. last year.", 1),
        ("J. A. Smith joined the U.S. Senate. He left the U.S. It was May.", 3),
        ("He led Brightwell plc. Shares fell.", 2),
        ("Acme Inc. Chairman Lee spoke at 5 p.m. Friday at No. 10.", 1),
        ("It cost £340k. Sales fell. They said no. Few left.", 4),
        ("Here is a summary:\n\nSales rose.", 1),
        ("## Summary\nSales rose.\n\n**Key points**\n1) One\n2) Two\n• Three", 4),
        ('"Why?" he asked... and waited. Nobody knew.', 2),
        ("Headline: Sales soar\nTL;DR: They rose 12%.", 2),
        ("Sales at the firm's three shops, which are in the north of the county, rose in\nMay.", 1),
        ("**Sales rose 12%**", 1),
        ("销量上升。成本下降。", 2),
    ],
)
def test_sentences_are_counted_as_a_reader_counts_them(text, count):
    assert failures(text, sentences=count) == {}


@pytest.mark.parametrize(
    "text, phrase, is_there",
    [
        ("Strong **renewals** helped.", "strong renewals", True),
        ("_Strong_ [renewals](https://example.com) helped.", "strong renewals", True),
        ("<b>Strong</b>&nbsp;`renewals` helped.", "strong renewals", True),
        ("A sand-eel shortage.", "sand eels", True),
        ("Year\u2011on\u2011year growth.", "year on year", True),
        ("Call read_file_now.", "read_file_now", True),
        ("It is **bold**.", "**", True),
        ("Up—at last.", "—", True),
        ("Two boxes.", "box", True),
        ("Good news.", "new", False),
        ("She cares.", "car", False),
    ],
)
def test_mentions_and_avoids_read_words_through_markup(text, phrase, is_there):
    expected = ["avoids"] if is_there else ["mentions"]
    assert list(failures(text, mentions=[phrase], avoids=[phrase])) == expected


@pytest.mark.parametrize(
    "text, count",
    [
        ("1. Sales rose\n2. Costs fell", 4),
        ("Sales—at last—rose 8–10%", 5),
        ("| Shop | Change |\n|---|---|\n|York|+3%|", 4),
        ("420. That is all.", 4),
    ],
)
def test_markup_is_no_word(text, count):
    assert failures(text, max_words=count) == {}
    assert f"{count} words" in failures(text, max_words=count - 1)["max_words"]


def test_a_label_may_be_in_bold_but_exact_checks_see_the_markup():
    assert failures("**Billing**", expected_category="billing", one_of="billing|other") == {}
    assert list(failures("**Yes**", equals="Yes", matches="^[^*]*$")) == ["equals", "matches"]


def test_a_number_alone_is_not_an_empty_list():
    assert failures("42.\n", figure="42") == {}


def test_a_star_between_digits_is_not_emphasis():
    assert "figure" in failures("2*3*4", figure="234")
