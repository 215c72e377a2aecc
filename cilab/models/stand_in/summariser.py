"""The stand-in summariser. It sees the prompt and the article, and never a case's checks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations
from random import Random

import msgspec

from cilab.models.stand_in import wording
from cilab.models.stand_in.article import read_lead, read_story
from cilab.models.stand_in.instructions import Instructions, read_instructions
from cilab.models.stand_in.wording import Pick

TIGHT_LIMIT, LOOSE_LIMIT = 10, 45  # words
RAMBLES_AT_ONCE = 3

_ADDED_FAULTS = {"rambles", "stops_short", "echoes_prompt"}  # these leave the wording alone
_RAMBLES = [
    "It is worth taking a moment to reflect on what all of this could mean for everyone involved.",
    "There are, of course, many ways to look at news like this, and opinions are bound to differ.",
    "Only time will tell how the wider picture develops over the coming months and years ahead.",
    "As ever, context matters a great deal, and careful observers will want to watch what comes next.",
]


class Faults(msgspec.Struct):
    """The chance of each fault in one summary. Students find these out by measuring."""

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


def faultless_summary(article: str) -> str:
    """The plainest summary that the stand-in gives when it makes no mistake."""
    return _body(article, Instructions(), set(), lambda options: options[0])


def can_write(summary: str, article: str, prompt: str) -> bool:
    """Whether some seed makes write_summary give this summary, apart from its spacing."""
    summary = " ".join(summary.split())
    asked = read_instructions(prompt)
    rates = fault_rates(asked)
    possible = {name for name in Faults.__struct_fields__ if getattr(rates, name)}
    bodies = {
        body
        for faults in _subsets(possible - _ADDED_FAULTS)
        for body in _every_outcome(partial(_body, article, asked, faults), summary)
    }
    rambles = [one for one in _RAMBLES if one.removesuffix(".") in summary]
    orders = [(), *permutations(rambles, RAMBLES_AT_ONCE)]
    return any(
        _spoiled(body, prompt, faults, order) == summary
        for body in bodies
        if body.removesuffix(".") in summary
        for faults in _subsets(_ADDED_FAULTS)
        for order in orders
    )


def _subsets(names: set[str]) -> list[set[str]]:
    return [set(some) for size in range(len(names) + 1) for some in combinations(names, size)]


def _every_outcome(write: Callable[[Pick], str], target: str) -> Iterator[str]:
    """What `write` gives for every series of picks, skipping numbers that `target` lacks."""
    absent = set(wording.INVENTIONS[1:]) - {
        one for one in wording.INVENTIONS if one.split()[1] in target
    }
    waiting: list[list[str]] = [[]]
    made: list[str] = []

    def pick(options: Sequence[str]) -> str:
        if len(made) == len(planned):
            first, *others = (one for one in dict.fromkeys(options) if one not in absent)
            waiting.extend([*made, other] for other in others)
            planned.append(first)
        made.append(planned[len(made)])
        return made[-1]

    while waiting:
        planned = waiting.pop()
        made.clear()
        yield write(pick)


def _body(article: str, asked: Instructions, faults: set[str], pick: Pick) -> str:
    """The fullest draft that fits the word limit."""
    if story := read_story(article):
        drafts = wording.drafts(story, asked, faults, pick)
    else:
        drafts = wording.retellings(read_lead(article), asked, pick)
    limit = asked.word_limit
    fitting = (draft for draft in drafts if limit is None or len(draft.split()) <= limit)
    return next(fitting, None) or " ".join(drafts[-1].split()[-(limit or 0) :])


def _spoiled(summary: str, prompt: str, faults: set[str], rambles: Sequence[str]) -> str:
    """The summary, with the faults that add to its start or its end."""
    summary = " ".join([summary, *rambles])
    if "stops_short" in faults:
        summary = summary.removesuffix(".") + ", and"
    if "echoes_prompt" in faults and prompt.strip():
        summary = f"{' '.join(prompt.split()[:30])} {summary}"
    return summary
