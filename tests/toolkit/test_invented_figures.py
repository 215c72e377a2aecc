import pytest

from cilab.checks.rules import Answer, built_in_failures

# For each input: what a faithful summary may say, and what is invented (in square brackets).
SUMMARIES = {
    "The film took $181,674,817 on a budget of $160 million. It was her seventh, and her last.": (
        [
            "It took over $181 million.",
            "It took $182m.",
            "It took nearly $200 million.",
            "It took 181.7 million.",
            "It was the last of her seven films.",
            "It earned millions.",
        ],
        [
            "It took [$200 million].",
            "It took over [$190 million].",
            "It took nearly [$170 million].",
            "It took [€160 million].",
            "It earned [billions].",
            "It made [twice] its budget.",
            "It was the last of her [eight] films.",
        ],
    ),
    "Cases reached 77,984 in more than two dozen countries by 22 February 2020.": (
        [
            "Nearly 78,000 cases in over 24 countries by February 22nd.",
            "Tens of thousands fell ill.",
        ],
        ["Cases reached [80,000].", "It spread to over [25] countries.", "By February [2021]."],
    ),
    "Night Bus is a film by Ortiz. Day Bus is a film by Wong.": (
        [
            "The passage describes two films.",
            "It mentions 2 different works: (1) Night Bus and (2) Day Bus.",
            "Here is a 20-word summary in 3 bullet points:\n\n1. Night Bus\n2. Day Bus",
        ],
        ["It lists [five] films.", "Ortiz made [two] more films.", "They won [3] prizes."],
    ),
    "The chain has six shops, and is opening in Leeds, York, Hull and Bath.": (
        ["It is opening in four cities.", "It has half a dozen shops."],
        [
            "It has [two] shops.",
            "It has a [dozen] shops.",
            "It is opening in [five] cities.",
            "It has [four] new vans.",
        ],
    ),
    "Passengers fell to 150,000 from 200,000. Of its 40 staff, 10 have left.": (
        ["Passengers fell by 50,000.", "Passengers fell 25%.", "Passengers fell by a quarter."],
        [
            "Passengers [halved].",
            "Passengers fell by [a third].",
            "Passengers fell [30%].",
            "Passengers fell by [60,000].",
            "[Half] of the staff have left.",
        ],
    ),
    "Cycling doubled and car trips fell by a third. One in five adults now cycles.": (
        [
            "Cycling is up 100%, and 20% of adults cycle.",
            "Twice as many people cycle; driving is down about 33%.",
            "Cycling rose twofold, and a fifth of adults cycle.",
        ],
        [
            "Cycling [tripled].",
            "Cycling rose [fivefold].",
            "Cycling rose [10x].",
            "Cycling is [three times] higher.",
            "Car trips fell by [two-thirds].",
            "[One in four] adults cycles.",
            "Car trips were cut in [half].",
        ],
    ),
    "Sales rose 48% in the six months to June, and orders rose 95%.": (
        [
            "Sales rose by nearly half in the first half, and orders almost doubled.",
            "It was a good quarter, and one of the best for a third year.",
            "The firm doubled down, with double-digit growth.",
        ],
        ["Sales rose by more than [half].", "Orders more than [doubled].", "Sales rose [50%]."],
    ),
    "She coached the U21 side for a decade, from the 2007-08 season, and left at 3.30pm, not 14:00.": (
        ["She led the under-21s for 10 years from 2007-2008.", "She left at 3:30 p.m., not 2pm."],
        ["She led them for [12 years].", "She started in [2009]."],
    ),
    "The margin fell to -3.5%, and costs moved by -2%. It took 18 months and £500,000.": (
        [
            "The margin is minus 3.5%, as costs fell 2%.",
            "It took 1.5 years and half a million pounds.",
        ],
        ["The margin fell to [3.5%].", "It took [18 weeks].", "Costs fell [2 percentage points]."],
    ),
}


def reason(summary, source):
    answer = Answer(summary, source, {"no_invented_figures": True})
    return built_in_failures(answer, "").get("no_invented_figures")


@pytest.mark.parametrize("source", SUMMARIES, ids=lambda source: source[:20])
def test_a_faithful_summary_may_respell_round_count_and_work_out(source):
    reasons = {summary: reason(summary, source) for summary in SUMMARIES[source][0]}
    assert {summary: why for summary, why in reasons.items() if why} == {}


@pytest.mark.parametrize("source", SUMMARIES, ids=lambda source: source[:20])
def test_an_invented_amount_multiple_or_fraction_is_named(source):
    for marked in SUMMARIES[source][1]:
        figure = marked.partition("[")[2].partition("]")[0]
        summary = marked.replace("[", "").replace("]", "")
        assert reason(summary, source) == f'invented figure: "{figure}" is not in the input', marked


@pytest.mark.parametrize(("summary", "is_invented"), [("38 m", False), ("39 m", True)])
def test_m_may_be_the_inputs_metres(summary, is_invented):
    assert bool(reason(summary, "The glacier shrank 38 metres.")) == is_invented
