"""The vocabulary of change: which words move a figure, and which way."""

UP, DOWN, FLAT = "up", "down", "flat"
OPPOSITE = {UP: DOWN, DOWN: UP, FLAT: UP}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def inflected(verbs: str) -> set[str]:
    """Regular forms. The few non-words that this also makes never occur in text."""
    forms = set()
    for verb in verbs.split():
        stem = verb.removesuffix("e")
        present = f"{verb}es" if verb.endswith(("s", "sh", "ch")) else f"{verb}s"
        forms |= {verb, present, f"{stem}ed", f"{stem}ing"}
        forms |= {f"{verb}{verb[-1]}ed", f"{verb}{verb[-1]}ing"}
    return forms


def by_direction(up: set[str] | frozenset[str], down: set[str] | frozenset[str]) -> dict[str, str]:
    return dict.fromkeys(up, UP) | dict.fromkeys(down, DOWN)


# Whether these are up or down depends on what is measured: an improving loss gets smaller.
JUDGEMENTS = by_direction(
    inflected("improve improvement") | {"better"},
    inflected("worsen deteriorate deterioration") | {"worse"},
)
BETTER_WHEN_LOWER = word_set(
    "loss losses deficit debt cost costs expenses wait waits waiting delays unemployment churn "
    "complaints errors latency emissions deaths crime pollution congestion inflation time times backlog"
)

# These may stand after their figure: "12% higher", "a 12% fall".
NOUNS_AND_COMPARATIVES = by_direction(
    word_set(
        "up higher more greater larger bigger longer above ahead dearer stronger increase "
        "increases rise rises growth gain gains jump surge climb boost hike raise uptick upturn "
        "uplift lift expansion improvement spike leap advance rebound rally upswing upward bump "
        "pricier costlier warmer hotter busier ↑ ▲ ⬆ 📈 🔺"
    ),
    word_set(
        "down lower less fewer smaller shorter below behind cheaper weaker decrease decreases "
        "fall falls drop drops decline declines reduction reductions cut cuts dip slump slide "
        "plunge downturn downtick contraction loss shrinkage slowdown tumble downward lighter "
        "rarer cooler colder quieter ↓ ▼ ⬇ 📉 🔻"
    ),
)
# These say nothing of change unless they follow a figure: "more staff", "a net loss".
ONLY_AFTER_A_FIGURE = word_set(
    "more less greater larger bigger smaller longer shorter above below ahead behind loss "
    "stronger weaker lighter busier quieter rarer"
)

MOVES = (
    by_direction(
        inflected(
            "increase rise grow gain jump surge soar climb boost hike raise lift expand spike leap "
            "advance rebound recover widen swell strengthen accelerate rocket skyrocket add "
            "balloon appreciate lengthen escalate upgrade bolster mushroom quicken heighten enlarge "
            "deepen bump inflate"
        )
        | word_set(
            "rose risen grew grown leapt rallied upped firmed exploded extra additional upwards "
            "warmed swollen"
        ),
        inflected(
            "decrease fall drop decline reduce cut dip slump slide plunge plummet tumble sink "
            "shrink slip narrow ease lower weaken slow slash trim shed lose dive dwindle diminish "
            "retreat collapse sag soften shorten depreciate lessen erode crater downgrade wipe pare "
            "curb cool nosedive shave recede ebb wane deplete skid decelerate downsize curtail "
            "dent squeeze drain eliminate depress dampen whittle axe melt"
        )
        | word_set(
            "fell fallen slid sank sunk shrank shrunk lost contracted crashed tanked "
            "moderated thinned downwards"
        ),
    )
    | {word: way for word, way in NOUNS_AND_COMPARATIVES.items() if word not in ONLY_AFTER_A_FIGURE}
    | JUDGEMENTS
    | dict.fromkeys(
        word_set("doubled doubles doubling double tripled triple trebled quadrupled"), UP
    )
    | dict.fromkeys(word_set("halved halves halving halve"), DOWN)
    | dict.fromkeys(
        word_set(
            "flat unchanged steady stable static constant unmoved unaltered stagnant frozen froze "
            "freeze plateaued stalled stagnated stabilised stabilized steadied flatlined same "
            "maintained maintains reaffirmed reaffirms identical stuck freezes freezing"
        )
        | inflected("plateau stall stagnate stabilise stabilize flatline"),
        FLAT,
    )
)

# Flat only when nothing else gives a direction: "stayed at 4%", but "stayed 4% lower".
STAYING = inflected("remain stay hold keep maintain match retain hover stick") | word_set(
    "held kept still"
)
# These say so only before "at": "left the rate at 4%".
STAYING_AT = inflected("pause lock fix peg sustain continue preserve protect") | word_set(
    "left leave leaves pat consistent"
)
SAVING = inflected("save") | {"savings"}
RAISING = inflected("raise")
GOING = inflected("move change shift") | word_set("go goes going went gone")
CHANGE = inflected("change move budge shift") | {"movement", "difference"}
TWO_WORD_MOVES = (
    {(verb, "back"): DOWN for verb in inflected("scale pull roll dial")}
    | {(verb, "back"): UP for verb in inflected("bounce roar") | {"sprang"}}
    | {(verb, "off"): DOWN for verb in inflected("lay tail") | {"laid"}}
    | {(verb, "off"): FLAT for verb in inflected("level")}
    | {("in", "line"): FLAT, ("on", "par"): FLAT}
)
_BEFORE_NOT = (
    "do does did is are was were has have had wo would ca could sha should must might need ai"
)
NEGATIONS = word_set("zero not no never neither nor without failed cannot") | {
    f"{verb}n{apostrophe}t" for verb in _BEFORE_NOT.split() for apostrophe in "'’"
}
CHOOSING = inflected("decide opt vote")
REFUSALS = inflected("reject veto spare") | {"vetoed"}
BARELY = word_set("little barely hardly scarcely")

PARTICLE_VERBS = inflected(
    "edge move inch tick push drive step mark bump scale ramp trend nudge creep shoot send bring"
) | word_set("went go goes gone going crept shot drove brought driven put sent")
NOT_A_PARTICLE_AFTER = inflected(
    "make set sign take open back follow end wind break shut start pop clean lock catch"
) | word_set("made took taken broke broken gave given")

HEDGES = word_set(
    "a an the about around roughly approximately approx nearly almost some just only over under "
    "than more less least record further another massive whopping modest slight slightly sharply "
    "steeply strongly modestly marginally significantly substantially estimated total new "
    "healthy solid impressive staggering mere notable significant substantial"
)
LINKS = word_set("by to of at from")
DETERMINERS = word_set(
    "a an the its their this that sharp strong steep slight big small continued steady significant"
)
CAUSE_MARKERS = word_set(
    "despite amid after following on because due thanks owing driven helped reflecting as with "
    "through since when"
)
SCENE_SETTERS = word_set("despite amid after following because due thanks owing ending defying")
CONTRASTS = word_set("; but while whilst whereas although though however meanwhile yet")
AIMS = word_set("target goal forecast expected")
COMPARISONS = word_set("from compared versus vs against")
STATING_VERBS = word_set(
    "was were is are totalled totaled totals amounted stood reached came had has have reported "
    "posted employs"
)
