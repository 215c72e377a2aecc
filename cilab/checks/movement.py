"""The vocabulary of change: which words move a figure, and which way."""

UP, DOWN, FLAT = "up", "down", "flat"
OPPOSITE = {UP: DOWN, DOWN: UP, FLAT: UP}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _inflected(verbs: str) -> set[str]:
    """Regular forms. The few non-words that this also makes never occur in text."""
    forms = set()
    for verb in verbs.split():
        stem = verb.removesuffix("e")
        forms |= {verb, f"{verb}s", f"{stem}ed", f"{stem}ing"}
        forms |= {f"{verb}{verb[-1]}ed", f"{verb}{verb[-1]}ing"}
    return forms


def _by_direction(up: set[str] | frozenset[str], down: set[str] | frozenset[str]) -> dict[str, str]:
    return dict.fromkeys(up, UP) | dict.fromkeys(down, DOWN)


# Whether these are up or down depends on what is measured: an improving loss gets smaller.
JUDGEMENTS = _by_direction(
    _inflected("improve improvement") | {"better"},
    _inflected("worsen deteriorate deterioration") | {"worse"},
)
BETTER_WHEN_LOWER = _words(
    "loss losses deficit debt cost costs expenses wait waits waiting delays unemployment churn "
    "complaints errors latency emissions"
)

# These may stand after their figure: "12% higher", "a 12% fall".
NOUNS_AND_COMPARATIVES = _by_direction(
    _words(
        "up higher more greater larger bigger longer above ahead dearer stronger increase "
        "increases rise rises growth gain gains jump surge climb boost hike raise uptick upturn "
        "uplift lift expansion improvement spike leap advance rebound rally upswing upward ↑ ▲"
    ),
    _words(
        "down lower less fewer smaller shorter below behind cheaper weaker decrease decreases "
        "fall falls drop drops decline declines reduction reductions cut cuts dip slump slide "
        "plunge downturn downtick contraction loss shrinkage slowdown tumble downward ↓ ▼"
    ),
)
# These say nothing of change unless they follow a figure: "more staff", "a net loss".
ONLY_AFTER_A_FIGURE = _words(
    "more less greater larger bigger smaller longer shorter above below ahead behind loss "
    "stronger weaker"
)

MOVES = (
    _by_direction(
        _inflected(
            "increase rise grow gain jump surge soar climb boost hike raise lift expand spike leap "
            "advance rebound recover widen swell strengthen accelerate rocket skyrocket add "
            "balloon appreciate lengthen escalate upgrade bolster mushroom quicken heighten enlarge"
        )
        | _words("rose risen grew grown leapt rallied upped firmed extra additional upwards"),
        _inflected(
            "decrease fall drop decline reduce cut dip slump slide plunge plummet tumble sink "
            "shrink slip narrow ease lower weaken slow slash trim shed lose dive dwindle diminish "
            "retreat collapse sag soften shorten depreciate lessen erode crater downgrade wipe pare "
            "curb cool nosedive shave recede ebb wane deplete skid decelerate downsize curtail"
        )
        | _words(
            "fell fallen slid sank sunk shrank shrunk lost contracted crashed tanked axed downwards"
        ),
    )
    | {word: way for word, way in NOUNS_AND_COMPARATIVES.items() if word not in ONLY_AFTER_A_FIGURE}
    | JUDGEMENTS
    | dict.fromkeys(_words("doubled doubles doubling double tripled triple trebled quadrupled"), UP)
    | dict.fromkeys(_words("halved halves halving halve"), DOWN)
    | dict.fromkeys(
        _words(
            "flat unchanged steady stable static constant unmoved unaltered stagnant frozen froze "
            "freeze plateaued stalled stagnated stabilised stabilized steadied flatlined same "
            "maintained maintains reaffirmed reaffirms identical stuck"
        ),
        FLAT,
    )
)

# Flat only when nothing else gives a direction: "stayed at 4%", but "stayed 4% lower".
STAYING = _inflected("remain stay hold keep maintain match") | {"held", "kept", "still"}
CHANGE = _inflected("change move budge") | {"movement", "difference"}
BACK_VERBS = _inflected("scale pull roll dial")  # down, when "back" follows
NEGATIONS = _words("zero not no never neither nor without failed cannot")
BARELY = _words("little barely hardly scarcely")

PARTICLE_VERBS = _inflected(
    "edge move inch tick push drive step mark bump scale ramp trend"
) | _words("went go goes gone going crept shot drove brought bring put sent")
NOT_A_PARTICLE_AFTER = _inflected(
    "make set sign take open back follow end wind break shut"
) | _words("made took taken broke broken")

HEDGES = _words(
    "a an the about around roughly approximately approx nearly almost some just only over under "
    "than more less least record further another massive whopping modest slight slightly sharply "
    "steeply strongly modestly marginally significantly substantially estimated total new"
)
LINKS = _words("by to of at from")
DETERMINERS = _words(
    "a an the its their this that sharp strong steep slight big small continued steady significant"
)
CAUSE_MARKERS = _words(
    "despite amid after following on because due thanks owing driven helped reflecting as with "
    "through since when"
)
CONTRASTS = _words("; but while whilst whereas although though however meanwhile yet")
COMPARISONS = _words("from compared versus vs against")
STATING_VERBS = _words(
    "was were is are totalled totaled totals amounted stood reached came had has have reported "
    "posted employs"
)
