"""Words that may be followed by a full stop in the middle of a sentence."""

from cilab.checks.movement import word_set

# Something always follows these.
LEADING = word_set(
    "mr mrs ms dr prof rev hon gov sen rep gen lt col maj sgt capt cpl cmdr supt insp det mt "
    "messrs vs cf approx incl excl avg prev e.g i.e"
)
# These are abbreviations before a number, as in "No. 10", and may be words elsewhere.
BEFORE_A_NUMBER = word_set(
    "no nos fig vol p pp ch art est ca rs jan feb mar apr jun jul aug sep sept oct nov dec"
)
# These close a name or a phrase, so a capital after one is usually a new sentence.
CLOSING = word_set("inc corp co ltd plc llc bros jr sr etc al a.m p.m ave rd blvd")
# These, like initials, may stand anywhere in a name.
IN_NAMES = word_set("st ft dept univ")

# What may go on from a closing abbreviation: "Acme Inc. Chairman", "5 p.m. Friday".
GOES_ON = word_set(
    "Chief Chair Chairman President Director Founder Day Boulevard Eastern Pacific Monday "
    "Tuesday Wednesday Thursday Friday Saturday Sunday Inc Ltd"
)
# What starts a sentence, and is never the next part of a name.
OPENERS = word_set(
    "A An The This That These Those It Its He His She Her They Their We Our I You There Here In "
    "On At As By For From With After Before During Since If When While Although Though Despite "
    "But And Yet However Meanwhile Additionally Also Both Some Many Most Other Another Overall "
    "According Following Separately Later Now Then So What No Each All One Such Due"
)
