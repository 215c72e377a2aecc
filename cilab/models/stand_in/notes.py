"""What the stand-in tells people about its reading, so that no low score is a mystery."""

from cilab.checks.rules import Answer, built_in_failures
from cilab.escaping import one_line
from cilab.models.stand_in.article import read_story
from cilab.models.stand_in.instructions import read_instructions
from cilab.models.stand_in.summariser import faultless_summary

NO_STORY = "The stand-in found no change with a figure here, so it only retells the opening."
CHECKS_ON_READING = frozenset(["figure", "direction", "mentions"])


def understood(prompt: str) -> str:
    """The instructions that the stand-in finds in a prompt, as part of a sentence."""
    found = read_instructions(prompt).in_words()
    return ", ".join(found) or "none of its four instructions"


def misreading(article: str, checks: dict[str, object]) -> str | None:
    """Why these checks would fail even with no fault, or None if they would pass."""
    summary = faultless_summary(article)
    failures = built_in_failures(Answer(summary, article, checks), "")
    if failures.keys().isdisjoint(CHECKS_ON_READING):
        return None
    if read_story(article) is None:
        return NO_STORY
    return f'The stand-in reads this as "{one_line(summary, 160)}"'
