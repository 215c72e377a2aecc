import pytest

from cilab.checks.direction import direction_of
from cilab.checks.figures import read
from cilab.checks.rules import Answer, built_in_failures, occurrences

SAME = {
    "12%": [
        "(12%)",
        "**12%**",
        "12 per cent",
        "12.0%",
        "12 %",
        "12 pct",
        "twelve percent",
        "a 12-percent rise",
        "10-12%",
        "12 to 15 percent",
        "12,0 %",
        "+12%",
        "１２%",
    ],
    "$1.2 billion": [
        "$1.2bn",
        "USD 1,200 million",
        "1.2 billion dollars",
        "$1,200,000,000",
        "US$1.2B",
        "$US1.2 billion",
        "$1.2 to $1.4 billion",
        "1.2 billion US dollars",
    ],
    "€4.2m": [
        "EUR 4.2 mn",
        "EUR4.2 m",
        "4.2 mln euro",
        "4,200,000 euros",
        "4.200.000 €",
        "4,2 MEUR",
        "in 2019 EUR 4.2 million",
    ],
    "1,850": ["1850", "1 850", "one thousand eight hundred and fifty", "1.85k", "1,850 tonnes"],
    "8%": ["may fall by 8–10%", "by 8 to 10 per cent"],
    "-3.5%": ["fell 3.5%", "sank to negative 3.5%", "to −3.5%"],
    "25%": ["fell by a quarter", "one in four"],
    "500,000": ["half a million"],
    "24": ["two dozen"],
    "$0.27": ["27 cents", "$.27"],
    "50 basis points": ["50 bps", "0.5 percentage points"],
    "100%": ["sales doubled", "a hundred percent"],
    "3.5%": ["three point five percent", "three and a half per cent"],
}
DIFFERENT = {
    "12%": [
        "112%",
        "3.12%",
        "12.5%",
        "12 percentage points",
        "12",
        "$12",
        "1.2%",
        "12 bps",
        "the 12th",
    ],
    "23": ["2023", "23%", "$23", "23 million", "Q23", "1,023"],
    "$1.2 billion": ["$1.2 million", "€1.2 billion", "1.2 billion", "$12 billion"],
    "12 km": ["12 kg", "12"],
    "5%": ["rose by 5 to 12%", "twenty-five percent"],
    "-5%": ["growth of 5%", "fell to 5%"],
    "3.5%": ["fell to -3.5%"],
    "25%": ["a good quarter", "in a quarter"],
}


@pytest.mark.parametrize("figure", SAME)
def test_a_figure_matches_in_any_usual_spelling(figure):
    assert [text for text in SAME[figure] if not occurrences(read(text), figure)] == []


@pytest.mark.parametrize("figure", DIFFERENT)
def test_a_near_miss_does_not_match(figure):
    assert [text for text in DIFFERENT[figure] if occurrences(read(text), figure)] == []


# The figure in question is in square brackets.
MOVED = {
    "up": [
        "Orders rose [31%] while sales fell 6%.",
        "Despite a fall in costs, revenue climbed to [$5m].",
        "The club saw a [9%] membership increase.",
        "Takings were [£40m], up from £38m.",
        "Takings were [£40m], compared with £38m a year earlier.",
        "Output went from 36 to [85] tonnes.",
        "Visits were [12%] higher than in May.",
        "Sales rose 5% and profit [8%].",
        "Prices went up to [$7].",
        "Lower costs lifted profit by about [4%].",
        "**Revenue:** [+12%]",
        "Revenue was [$5m]. That is an increase on last year.",
        "The appeal saw a record-high total of [£2.4 million].",
        "Revenue not only rose [12%] but beat the forecast.",
        "The loss widened to [€3m].",
        "Costs fell, but revenue grew\nby [12%].",
    ],
    "down": [
        "Orders rose 31% while sales fell [6%].",
        "The loss narrowed to [€0.27] from €0.86.",
        "The loss improved to [€3m] from €5m.",
        "Sales fell on higher prices to [$5m].",
        "The firm will cut its workforce by up to [200].",
        "There were [12%] fewer complaints.",
        "Sales did not rise but fell [12%].",
        "Margins changed by [-2%].",
        "Waste halved to [40] tonnes.",
        "It reported a decline of roughly [3%] amid rising costs.",
        "Prices stayed [4%] lower.",
        "The bank trimmed its growth outlook to [2%].",
        "The plan was scaled back by [30%].",
    ],
    "flat": [
        "The rate was left unchanged at [4.25%].",
        "Membership did not change, at [420].",
        "The bank held its rate at [4%].",
        "The fee will stay at [£5], they said, rejecting a rise.",
        "The [$5m] budget is unchanged.",
        "Sales did not rise, staying at [$5m].",
        "Costs rose 3% but sales were flat at [$9m].",
        "Profit was [€11m], remaining at last year's level.",
        "The club, which had [420] members, maintained steady membership.",
    ],
    None: [
        "Revenue was [12%].",
        "Revenue did not rise [12%].",
        "Revenue didn’t fall by [12%].",
        "Shoppers can save up to [12%].",
        "Exports made up [12%] of sales.",
        "Costs fell and revenue was [$5m].",
        "Same-store sales were [$5m].",
        "The firm posted a loss of [$5m].",
    ],
}


@pytest.mark.parametrize("expected", MOVED)
def test_the_direction_is_that_of_the_figure(expected):
    found = {}
    for marked in MOVED[expected]:
        text = marked.replace("[", "").replace("]", "")
        figure = occurrences(read(text), marked.partition("[")[2].partition("]")[0])[0]
        found[marked] = direction_of(read(text), figure)
    assert {text: way for text, way in found.items() if way != expected} == {}


IN_CHAT_STYLES = {
    "up": [
        "After years of decline, numbers have bounced back to [1,850].",
        "Dropping late fees led to a [14%] bump in borrowing.",
        "The main number is [14%], and it went up.",
        "Loans went up last year. The key figure is [14%].",
        "- **Direction:** Increase\n- **Key figure:** [14%]\n- **Cause:** lower fines",
        "**Revenue growth:**\n- [12%] year over year",
        "Revenue ⬆️ [12%]",
        "Revenue: $4m -> [$5m]",
        "| Metric | 2024 | 2025 | Change |\n|---|---|---|---|\n| Sales | $4m | [$5m] | +25% |",
        "Unemployment is now [5.2%] (previously 5.0%).",
        "Unemployment is [5.2%], its highest level since 2021.",
        "A shortage of flats has pushed rents to [€1,950].",
        "Rents have climbed again, and in Cork rents are [€1,950].",
        "Sales topped last year's by [9%].",
        "Tolls on the Narrows Bridge go from $6 to [$6.75].",
        "There are [2,650] pairs, compared to 1,900 three years ago.",
        "Births: 275 → [340] year on year",
        "The rate is [58%] (was 49%).",
        "- This season: [18,400]\n- Last season: 15,100",
        "- Now: $51\n- From July: [$58]",
        "| | Two years ago | Now |\n|---|---|---|\n| Wolves | 58 | [73] |",
        "| Year | Riders |\n|---|---|\n| 2023 | 900 |\n| 2024 | [1,200] |",
        "Green List: [41] seats (+13)",
        "Manufacturing: +[12,000]",
        "Reserves: [$96bn] (+$5bn from July)",
        "Victims lost [£58m] to scams, up from £44m.",
        "[1,850] dogs and cats found homes—up from 1,400.",
        "Tourism helped swell reserves to [$96 billion].",
        "The river swelled to [5.8 m].",
        "The gulf is [1.4] °C warmer.",
        "The hospital hired [120] nurses.",
        "A coating that cuts glare has pushed flexible solar cell efficiency up to [29%].",
        "It stretched the range to [520 km] and trimmed charging to 22 minutes.",
        "It raised its forecast from 2% to [3%].",
        "The forecast is [3%], up from an earlier forecast of 2%.",
    ],
    "down": [
        "The firm will axe [3,200] jobs.",
        "A record heatwave melted away [6%] of the ice.",
        "Insulation saved the university [$340K] on heating.",
        "Improved insulation delivered [$340,000] in savings while boosting comfort.",
        "Insulation knocked [$340,000] off the bill.",
        "Rising cocoa prices took a [22%] bite out of profit.",
        "The firm will lay off [1,200] staff.",
        "Smoking is the lowest on record at [11%].",
        "The school upgraded its boilers, saving [£12,000] a year.",
        "The council has taken [50p] off fares to boost ridership.",
        "Rates hit [5.9%], their lowest in two years, boosting applications.",
        "Sales saw negative growth of [7%].",
        "Smoking has never been lower: [11%].",
        "The ferry had 205,000 passengers in 2024 but only [182,000] in 2025.",
        "25 extra nurses helped get waits from 5 hours to [3 hours].",
        "The deficit is [$75 million], narrower than last year.",
        "Council Slashes Funding by [£450,000]",
        "It reduces start-up time by [40%].",
        "Only [7,300] people signed up, 1,700 fewer than last time.",
        "While permits climbed 8%, construction was off [21%].",
        "The closure cost the airport [18%] of its passengers.",
        "- **Energy savings:** [16%]",
        "Bus lanes are saving riders an average of [11 minutes].",
        "It saved [$11 million], more than covering a $7 million rise in pay.",
        "Oil hit [$71], its lowest since May, on signs of increased production.",
        "It has closed 23 shops, leaving it with [45].",
        "Only [640] remain, following a 30% decline.",
        "| Party | Support | Change |\n|---|---|---|\n| Civic | [29%] | −5 pts |",
    ],
    "flat": [
        "The bank opted against a cut, holding its base rate at [4.25%].",
        "Despite losing its boathouse, the club has retained all [420] members.",
        "The club still has [420] members after its boathouse shut down.",
        "Births levelled off at [54,000] after years of decline.",
        "Recycling remains at [44%], against a target of 65%.",
        "Residents will keep paying [£1,640].",
        "Policymakers kept the [4.5%] rate, signalling cuts ahead.",
        "The [£2] fare will stay for another year.",
        "The main number is [44%]. It didn't go up or down.",
        "The Narrows Bridge's [$6] toll won't change.",
        "Cars will continue to pay [$6] to cross the Narrows Bridge.",
        "Trustees decided against raising the [6%] rate.",
        "The board rejected a tax increase, leaving the tax at [1.5%].",
        "No fare hike this year — rides still cost [$2.75].",
        "[91%] of graduates were in work within six months, matching last year.",
        "There were [58] fires for the second year in a row.",
        "Occupancy matched last year's [71%], with locals offsetting fewer tourists.",
        "Although grants are up and income is down, the [£20m] fund is untouched.",
    ],
    None: [
        "Donations rose but fell short of the [£2.4 million] target.",
        "Costs fell.\n\n- Staff: [85]\n- Profit rose",
        "Revenue was [$1.3 billion]. The company will cut jobs.",
        "Sales topped [$5m].",
        "Sales fell. The firm now employs [400].",
        "Journeys fell, but the number of buses is [40].",
        "The firm holds [40%] of the market.",
        "The plan did not save [$5m].",
        "Sales did not rise [12%], a record.",
        "The run raised [$2.7 million] for charity.",
        "It had [3.1 million] players, following the release of an expansion.",
        "The museum had [90,000] visitors, with shop sales up 4%.",
        "- Last year's profit: $4m\n- Revenue: [$5m]",
        "Some [88%] are vaccinated, against a target of 95%.",
        "The council extended the [£2] fare cap.",
        "Car hire is [£40].",
        "The fund is [£2m] short of its target.",
        "The bank rejected a [0.5%] increase.",
        "The bank decided against the [0.5%] increase.",
        "Sales did not rise the [12%] that was forecast.",
    ],
}


@pytest.mark.parametrize("expected", IN_CHAT_STYLES)
def test_the_check_accepts_only_the_direction_that_is_stated_or_implied(expected):
    for marked in IN_CHAT_STYLES[expected]:
        text = marked.replace("[", "").replace("]", "")
        figure = marked.partition("[")[2].partition("]")[0]
        accepted = [
            way
            for way in ("up", "down", "flat")
            if not built_in_failures(Answer(text, "", {"figure": figure, "direction": way}), "")
        ]
        assert accepted == ([expected] if expected else []), marked


def test_m_is_metres_where_the_case_asks_for_a_length():
    assert occurrences(read("The glacier shrank 38 m."), "38 metres")
    assert not occurrences(read("The glacier shrank 38 million."), "38 metres")
    assert not occurrences(read("The bill came to $38m."), "38 metres")


def test_every_word_for_a_rise_of_200_percent_gives_its_direction():
    for text in ("Sales tripled.", "Sales are tripling.", "Profit triples."):
        assert not built_in_failures(Answer(text, "", {"figure": "200%", "direction": "up"}), "")
