"""Words a story, or retells a lead. Drafts run from fullest to barest, for a word limit."""

import re
from collections.abc import Callable, Sequence

from cilab.checks.movement import DOWN, FLAT, OPPOSITE, UP
from cilab.models.stand_in import clauses
from cilab.models.stand_in.article import Story
from cilab.models.stand_in.instructions import Instructions

SHORT_SUBJECT, LONGEST_LEAD = 7, 60  # words

Pick = Callable[[Sequence[str]], str]

_VERBS = {
    UP: ["rose", "grew", "climbed", "increased", "went up"],
    DOWN: ["fell", "dropped", "declined", "decreased", "went down"],
    FLAT: ["held steady", "stayed flat", "remained unchanged", "did not change"],
}
_NOUN_LINKS = ["because of", "owing to", "due to", "mainly because of"]
INVENTIONS = [f" across {count} sites" for count in range(13, 98)]
_OPENINGS = ["", "", "", "In short: ", "Overall: "]
_SECOND_SENTENCES = [
    "The article, which looks at the matter in some detail, says that this came about",
    "According to the people who are quoted in the rest of the report, this happened",
    "Those who are closest to the matter explain in the report that this took place",
]
_RETELLING_STARTS = ["", "In short: ", "The main news: "]
_RETELLING_ENDS = [".", ", the article says.", ", according to the report."]
_NO_MORE_TO_SAY = ["The article has the details.", "The rest of the report says more."]
_OPPOSITE_WORDS = [
    ("up", "down"),
    ("higher", "lower"),
    ("more", "fewer"),
    ("more", "less"),
    ("above", "below"),
    ("longer", "shorter"),
    ("dearer", "cheaper"),
    ("growth", "decline"),
    ("increase", "reduction"),
]
_PAST_FORMS = (
    "rose risen grew grown fell fallen sank shrank slid cut lost shed held kept left".split()
)


def drafts(story: Story, asked: Instructions, faults: set[str], pick: Pick) -> list[str]:
    """The same summary at several lengths.

    Stored baselines depend on the order of the picks, since each one uses up some of a seed's luck.
    """
    statements = _statements(story, asked, faults, pick)
    news = statements[0]
    cause = ""
    if story.cause and "drops_cause" not in faults:
        cause = f"{story.cause_link or pick(_NOUN_LINKS)} {story.cause}"
    if asked.two_sentences:
        reason = cause or "for reasons left unclear"
        fullest = [f"{news}. {pick(_SECOND_SENTENCES)} {reason}.", f"{news}. This was {reason}."]
        return fullest + [f"{statement}. Details follow." for statement in statements]
    # Without a comma, the cause would belong to the last words: "was 5m, up 12%, as …".
    needs_a_comma = story.clause.count(", ") % 2 == 1 or " since " in story.clause
    full = f"{news}, {cause}" if cause and needs_a_comma else f"{news} {cause}".strip()
    return [f"{pick(_OPENINGS)}{full}.", f"{full}.", *(f"{one}." for one in statements)]


def retellings(leads: tuple[str, ...], asked: Instructions, pick: Pick) -> list[str]:
    """With no change to report, the article's opening in one frame or another."""
    second = f" {pick(_NO_MORE_TO_SAY)}" if asked.two_sentences else ""
    start, end = pick(_RETELLING_STARTS), pick(_RETELLING_ENDS)
    whole = [lead.rstrip("?") for lead in leads if len(lead.split()) <= LONGEST_LEAD]
    versions = []
    for lead in whole:
        versions += [f"{start}{lead}{end}{second}", f"{lead}.{second}"]
    versions += [f"{opening}{lead}." for lead in whole for opening in (start, "")]
    first_words = leads[-1].split()[: min(asked.word_limit or LONGEST_LEAD, LONGEST_LEAD)]
    return [*versions, " ".join(first_words) + "…"]


def _statements(story: Story, asked: Instructions, faults: set[str], pick: Pick) -> list[str]:
    """What changed and how far, without the cause: in full, then in fewer words."""
    way = OPPOSITE[story.direction] if "reverses_direction" in faults else story.direction
    verb = pick(_VERBS[way])
    amount = _amount(story, way, verb, pick)
    if asked.direction is False:
        verb, amount = "made the news", f" with {story.amount}"
    drops_figure = "drops_figure" in faults
    invention = pick(INVENTIONS) if "invents_figure" in faults and not drops_figure else ""
    moved = verb if drops_figure else f"{verb}{amount}{invention}"
    barest = _barest(story, None if asked.direction is False else way, drops_figure) + invention

    if story.subject:
        statements = [f"{story.subject} {moved}{story.detail}", f"{story.subject} {moved}"]
        if len(story.subject.split()) <= SHORT_SUBJECT:
            return statements
        return [*statements, f"{clauses.head_of(story.subject)} {moved}", barest]
    if asked.direction is False:
        return [barest]
    templates = [story.clause, _up_to_the_amount(story.clause)]
    return [*(_filled(one, story, way, drops_figure) + invention for one in templates), barest]


def _amount(story: Story, way: str, verb: str, pick: Pick) -> str:
    """The figure, with the words that join it to the verb."""
    if way == FLAT:
        return f", at {story.amount}" if verb.startswith("did") else f" at {story.amount}"
    if story.is_level:
        return f" to {story.amount}"
    return pick([" ", " by "] if story.amount.endswith(story.figure) else [" by "]) + story.amount


def _barest(story: Story, way: str | None, drops_figure: bool) -> str:
    """A statement with no subject and no tense, so that it is true of a forecast too."""
    topic = {UP: "a rise", DOWN: "a fall", FLAT: "a figure unchanged", None: "a figure"}[way]
    if drops_figure or story.amount == story.word:
        return f"The story concerns {topic}"
    link = "of"
    if way == FLAT:
        link = "at"
    elif way and story.is_level:
        link = "to"
    return f"The story concerns {topic} {link} {story.amount}"


def _up_to_the_amount(template: str) -> str:
    """The clause without what follows its amount, where that leaves a whole, true sentence."""
    start, _, rest = template.partition("{amount}")
    needs_the_rest = "," in start or clauses.SIDE_CLAUSE.match(start) or " if " in rest
    if "{word}" in start and clauses.has_verb(start) and not needs_the_rest:
        return start + "{amount}"
    return template


def _filled(template: str, story: Story, way: str, drops_figure: bool) -> str:
    """The article's own clause, saying `way` and perhaps without its figure."""
    word, amount = story.word, story.amount
    if way != story.direction:
        is_infinitive = re.search(r"\b(?:to|will|would|could) {word}", template)
        word = _word_for(way, like="rise" if is_infinitive else word)
        article = r"\1n {word}" if word.startswith(tuple("aeiou")) else r"\1 {word}"
        template = re.sub(r"\b([Aa])n? {word}", article, template)
        template = template.replace(" at {amount}", " to {amount}")
    if story.amount == story.word:  # "doubled" is both the figure and the direction
        amount = _word_for(way, like=word) if drops_figure else word
    elif drops_figure:
        template = re.sub(r"\b([Aa])n? {amount} (?!to |from |in |on )", r"\1 marked ", template)
        amount = "an unstated amount"
        if word in ("more", "fewer"):
            amount = "rather"
        elif "{word} {amount}" in template and not story.amount.endswith(story.figure):
            amount = "some" + story.amount.partition(story.figure)[2]  # "cut some jobs"
    return clauses.capitalised(template.format(word=word, amount=amount))


def _word_for(way: str, like: str) -> str:
    """A word for this direction that fits where `like` stood."""
    like = like.lower()
    for up, down in _OPPOSITE_WORDS:
        if like in (up, down):
            return up if way == UP else down
    if like in ("unchanged", "flat", "steady", "stable", "same"):
        return "higher"
    stem = "increas" if way == UP else "decreas"
    if like.endswith("ed") or like in _PAST_FORMS:
        return f"{stem}ed"
    if like.endswith("ing"):
        return f"{stem}ing"
    return f"{stem}es" if like.endswith("s") else f"{stem}e"
