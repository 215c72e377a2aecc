"""The stand-in summariser. It sees the prompt and the article, and never a case's checks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from random import Random

import msgspec

from cilab.checks.movement import DOWN, FLAT, OPPOSITE, UP
from cilab.checks.tokens import split_sentences
from cilab.models.stand_in.article import Story, read_story
from cilab.models.stand_in.instructions import Instructions, read_instructions

TIGHT_LIMIT, LOOSE_LIMIT = 10, 45  # words
RAMBLES_AT_ONCE = 3

Pick = Callable[[Sequence[str]], str]

_VERBS = {
    UP: ["rose", "grew", "climbed", "increased", "went up"],
    DOWN: ["fell", "dropped", "declined", "decreased", "went down"],
    FLAT: ["held steady", "stayed flat", "remained unchanged", "did not change"],
}
_NOUN_LINKS = ["because of", "owing to", "due to", "mainly because of"]
_INVENTIONS = [f" across {count} sites" for count in range(13, 98)]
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
    """One summary, with whatever wording and faults `chance` brings."""
    asked = read_instructions(prompt)
    rates = fault_rates(asked)
    # Drawn first and always, so that one seed meets the same luck under any prompt.
    faults = {name for name in Faults.__struct_fields__ if chance.random() < getattr(rates, name)}
    summary = _body(article, asked, faults, chance.choice)
    rambles = chance.sample(_RAMBLES, RAMBLES_AT_ONCE) if "rambles" in faults else []
    return _spoiled(summary, prompt, faults, rambles)


def can_write(summary: str, article: str, prompt: str) -> bool:
    """Whether some seed makes write_summary give this summary, apart from its spacing."""
    summary = " ".join(summary.split())
    asked = read_instructions(prompt)
    rates = fault_rates(asked)
    possible = [name for name in Faults.__struct_fields__ if getattr(rates, name)]
    rambles = sorted(
        (one for one in _RAMBLES if one[:-1] in summary), key=lambda one: summary.find(one[:-1])
    )
    if len(rambles) not in (0, RAMBLES_AT_ONCE):
        return False
    for size in range(len(possible) + 1):
        for faults in map(set, combinations(possible, size)):
            if ("rambles" in faults) != bool(rambles):
                continue
            for body in _every_outcome(partial(_body, article, asked, faults), summary):
                if _spoiled(body, prompt, faults, rambles) == summary:
                    return True
    return False


def _every_outcome(write: Callable[[Pick], str], target: str) -> Iterator[str]:
    """What `write` gives for each series of picks that could end in `target`."""
    waiting: list[list[str]] = [[]]
    made: list[str] = []

    def pick(options: Sequence[str]) -> str:
        if len(made) < len(planned):
            made.append(planned[len(made)])
        else:
            # A pick that is not in the target matters only by overrunning a word limit.
            longest = max(options, key=lambda option: len(option.split()))
            others = {option for option in options if option in target} - {longest}
            waiting.extend([*made, other] for other in others)
            made.append(longest)
        return made[-1]

    while waiting:
        planned = waiting.pop()
        made.clear()
        yield write(pick)


def _body(article: str, asked: Instructions, faults: set[str], pick: Pick) -> str:
    """The fullest draft that fits the word limit."""
    story = read_story(article)
    drafts = _drafts(story, asked, faults, pick) if story else _retellings(article, pick)
    limit = asked.word_limit
    fitting = (draft for draft in drafts if limit is None or len(draft.split()) <= limit)
    return next(fitting, None) or " ".join(drafts[-1].split()[-(limit or 0) :])


def _spoiled(summary: str, prompt: str, faults: set[str], rambles: list[str]) -> str:
    """The summary, with the faults that add to its start or its end."""
    summary = " ".join([summary, *rambles])
    if "stops_short" in faults:
        summary = summary.removesuffix(".") + ", and"
    if "echoes_prompt" in faults and prompt.strip():
        summary = f"{' '.join(prompt.split()[:30])} {summary}"
    return summary


def _drafts(story: Story, asked: Instructions, faults: set[str], pick: Pick) -> list[str]:
    """The same summary from fullest to barest, so that a word limit can take the first to fit."""
    way = OPPOSITE[story.direction] if "reverses_direction" in faults else story.direction
    verb = pick(_VERBS[way])
    if way == FLAT:
        amount = f", at {story.figure}" if verb.startswith("did") else f" at {story.figure}"
    elif story.is_level:
        amount = f" to {story.figure}"
    else:
        amount = pick([" ", " by "]) + story.figure
    if asked.direction is False:
        verb, amount = "made the news", f" with {story.figure}"
    if "drops_figure" in faults:
        amount = ""
    elif "invents_figure" in faults:
        amount += pick(_INVENTIONS)
    news = f"{story.subject} {verb}{amount}"

    has_cause = story.cause and "drops_cause" not in faults
    cause = f"{story.cause_link or pick(_NOUN_LINKS)} {story.cause}" if has_cause else ""
    if asked.two_sentences:
        reason = cause or "for reasons left unclear"
        lead = pick(_SECOND_SENTENCES)
        return [
            f"{news}. {lead} {reason}.",
            f"{news}. This was {reason}.",
            f"{news}. Details follow.",
        ]
    full = f"{news} {cause}".strip()
    return [f"{pick(_OPENINGS)}{full}.", f"{full}.", f"{news}."]


def _retellings(article: str, pick: Pick) -> list[str]:
    """With no change to report, retell the opening."""
    words = "".join(split_sentences(article[:2000])[:1]).split()[:22]
    opening = " ".join(words).rstrip(".,;:!?") or "There is nothing to report"
    return [f"{pick(_OPENINGS)}{opening}.", f"{opening}."]
