"""Sorts a support ticket into one queue. There is one right label, so the check is exact."""

from random import Random

from cilab.models import choose_model

PROMPT = (
    "Sort this support ticket. Reply with one word and no full stop: "
    '"billing", "delivery", "login" or "fault".'
)

CLUES = {
    "billing": ["charge", "invoice", "refund", "pay", "price"],
    "delivery": ["parcel", "courier", "arrive", "track", "address"],
    "login": ["password", "sign in", "log in", "locked", "code"],
    "fault": ["crash", "broken", "error", "blank", "freez"],
}


def by_clue_words(prompt: str, ticket: str, chance: Random) -> str:
    """The offline stand-in: it counts clue words, and breaks ties by chance."""
    scores = {label: sum(clue in ticket.lower() for clue in CLUES[label]) for label in CLUES}
    return max(scores, key=lambda label: scores[label] + chance.random())


def triage(ticket: str, prompt: str = PROMPT) -> str:
    return choose_model(stand_in=by_clue_words).ask(prompt, ticket).text.strip()
