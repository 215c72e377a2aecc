"""How numbers, scales and units are spelled."""

from cilab.checks.movement import word_set
from cilab.checks.tokens import CURRENCY_CODES

PERCENT = "%"
PERCENTAGE_POINTS = "percentage points"
BASIS_POINTS = "basis points"
POINTS = "points"
COUNT = ""


def _spellings(**names: str) -> dict[str, str]:
    return {word: unit for unit, words in names.items() for word in (unit.lower(), *words.split())}


NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen".split()
    )
} | {
    word: 10 * tens
    for tens, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)
}

MONTHS = word_set(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)

SCALES = {
    word: 10**power
    for power, words in {
        3: "thousand k",
        6: "million millions m mn mln mil mill mm mio",
        9: "billion billions b bn bln bil",
        12: "trillion tn trn",
    }.items()
    for word in words.split()
}

CURRENCIES = {code: code.upper() for code in CURRENCY_CODES.split()} | _spellings(
    USD="$ $us $a $au $nz dollar dollars",
    EUR="€ euro euros",
    GBP="£ pound pounds sterling",
    JPY="¥ yen",
    INR="₹ rupee rupees",
    CNY="yuan rmb",
)
MILLIONS_OF = {"meur": "EUR", "musd": "USD", "msek": "SEK"}
HUNDREDTHS_OF = {"cent": "USD", "cents": "USD", "¢": "USD", "p": "GBP", "pence": "GBP"}

MEASURES = _spellings(
    km="kilometre kilometres kilometer kilometers",
    miles="mile mi",
    metres="metre meter meters",
    kg="kilogram kilograms kilos",
    tonnes="tonne ton tons",
    litres="litre liter liters l",
    seconds="secs",
    minutes="minute min mins",
    hours="hour h hr hrs",
    days="day",
    weeks="week wks",
    months="month",
    years="year yrs",
    MW="megawatt megawatts",
    GW="gigawatt gigawatts",
    kWh="",
    MWh="",
    GWh="",
    points="point pts",
)

MEASURE_UNITS = frozenset(MEASURES.values())

# For each word: the unit that the words so far spell, if any, and the words that may follow.
PhraseTree = dict[str, tuple[str, "PhraseTree"]]


def _tree(phrases: dict[str, str]) -> PhraseTree:
    """From each phrase's unit."""
    rests: dict[str, dict[str, str]] = {}
    for phrase, unit in phrases.items():
        first, _, rest = phrase.partition(" ")
        rests.setdefault(first, {})[rest] = unit
    return {first: (rest.pop("", ""), _tree(rest)) for first, rest in rests.items()}


PHRASES = _tree(
    {
        phrase: unit
        for unit, phrases in {
            PERCENTAGE_POINTS: "percentage points|percentage point|percent points|per cent points|"
            "pct points|% points|% point|% pts|pp|ppt|ppts",
            BASIS_POINTS: "basis points|basis point|bps|bp",
            PERCENT: "%|percent|per cent|pct|pc",
            "USD": "us dollars|u s . dollars",
        }.items()
        for phrase in phrases.split("|")
    }
)

# Words that are a percentage and a direction at once.
MULTIPLES = {
    word: change
    for change, words in {
        100: "doubled doubles doubling",
        200: "tripled triples tripling trebled trebling",
        300: "quadrupled quadruples quadrupling",
        -50: "halved halves halving",
    }.items()
    for word in words.split()
}
