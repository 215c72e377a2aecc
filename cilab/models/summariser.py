"""The stand-in summariser. It sees the prompt and the article, and never a case's checks."""

from random import Random

import msgspec

from cilab.checks.movement import DOWN, FLAT, OPPOSITE, UP
from cilab.checks.tokens import split_sentences
from cilab.models.article import Story, read_story
from cilab.models.instructions import Instructions, read_instructions

TIGHT_LIMIT, LOOSE_LIMIT = 10, 45  # words

_VERBS = {
    UP: ["rose", "grew", "climbed", "increased", "went up"],
    DOWN: ["fell", "dropped", "declined", "decreased", "went down"],
    FLAT: ["held steady", "stayed flat", "remained unchanged", "did not change"],
}
_NOUN_LINKS = ["because of", "owing to", "due to", "mainly because of"]
_OPENINGS = ["", "", "", "In short: ", "Overall: "]
_SECOND_SENTENCES = [
    "The article, which looks at the matter in some detail, says that this came about",
    "According to the people who are quoted in the rest of the report, this happened",
    "Those who are closest to the matter explain in the report that this took place",
]
_RAMBLES = [
    "It is worth taking a moment to reflect on what all of this could mean for everyone involved.",
    "There are, of course, many ways to look at news like this, and opinions are bound to differ.",
    "Only time will tell how the wider picture develops over the coming months and years ahead.",
    "As ever, context matters a great deal, and careful observers will want to watch what comes next.",
]


class Faults(msgspec.Struct):
    """The chance of each fault in one summary. summarise.py shows these to students."""

    drops_figure: float = 0.15
    reverses_direction: float = 0.08
    rambles: float = 0.12
    echoes_prompt: float = 0.04
    drops_cause: float = 0.20
    invents_figure: float = 0.05
    stops_short: float = 0.03


def fault_rates(asked: Instructions) -> Faults:
    rates = Faults()
    if asked.direction:
        rates.reverses_direction, rates.drops_figure = 0.01, 0.20
    if asked.figure:
        rates.drops_figure, rates.rambles = 0.02, 0.16
    if asked.two_sentences:
        rates.drops_figure, rates.rambles, rates.drops_cause = 0.02, 0.01, 0.0
        rates.reverses_direction = min(rates.reverses_direction, 0.03)
    if asked.word_limit is not None:
        rates.rambles = 0.60 if asked.word_limit > LOOSE_LIMIT else 0.01
        if asked.word_limit < TIGHT_LIMIT:
            rates.drops_figure = 0.60
    if asked.figure is False:
        rates.drops_figure = 0.90
    return rates


def write_summary(prompt: str, article: str, chance: Random) -> str:
    asked = read_instructions(prompt)
    rates = fault_rates(asked)
    # Drawn first and always, so that one seed meets the same luck under any prompt.
    faults = {name for name in Faults.__struct_fields__ if chance.random() < getattr(rates, name)}

    story = read_story(article)
    drafts = _drafts(story, asked, faults, chance) if story else _retellings(article, chance)
    limit = asked.word_limit
    fitting = (draft for draft in drafts if limit is None or len(draft.split()) <= limit)
    summary = next(fitting, None) or " ".join(drafts[-1].split()[-(limit or 0) :])

    if "rambles" in faults:
        summary = " ".join([summary, *chance.sample(_RAMBLES, 3)])
    if "stops_short" in faults:
        summary = summary.removesuffix(".") + ", and"
    if "echoes_prompt" in faults and prompt.strip():
        summary = f"{' '.join(prompt.split()[:30])} {summary}"
    return summary


def _drafts(story: Story, asked: Instructions, faults: set[str], chance: Random) -> list[str]:
    """The same summary from fullest to barest, so that a word limit can take the first to fit."""
    way = OPPOSITE[story.direction] if "reverses_direction" in faults else story.direction
    verb = chance.choice(_VERBS[way])
    if way == FLAT:
        amount = f", at {story.figure}" if verb.startswith("did") else f" at {story.figure}"
    elif story.is_level:
        amount = f" to {story.figure}"
    else:
        amount = chance.choice([" ", " by "]) + story.figure
    if asked.direction is False:
        verb, amount = "made the news", f" with {story.figure}"
    if "drops_figure" in faults:
        amount = ""
    elif "invents_figure" in faults:
        amount += f" across {chance.randint(13, 97)} sites"
    news = f"{story.subject} {verb}{amount}"

    has_cause = story.cause and "drops_cause" not in faults
    cause = f"{story.cause_link or chance.choice(_NOUN_LINKS)} {story.cause}" if has_cause else ""
    if asked.two_sentences:
        reason = cause or "for reasons left unclear"
        lead = chance.choice(_SECOND_SENTENCES)
        return [
            f"{news}. {lead} {reason}.",
            f"{news}. This was {reason}.",
            f"{news}. Details follow.",
        ]
    full = f"{news} {cause}".strip()
    return [f"{chance.choice(_OPENINGS)}{full}.", f"{full}.", f"{news}."]


def _retellings(article: str, chance: Random) -> list[str]:
    """With no change to report, retell the opening."""
    words = "".join(split_sentences(article[:2000])[:1]).split()[: chance.randint(14, 22)]
    opening = " ".join(words).rstrip(".,;:!?") or "There is nothing to report"
    return [f"{chance.choice(_OPENINGS)}{opening}.", f"{opening}."]
