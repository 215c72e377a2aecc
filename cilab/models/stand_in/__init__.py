"""The offline summariser: a pure function of a prompt, an article and a source of chance."""

from cilab.models.stand_in.article import Story, read_story
from cilab.models.stand_in.instructions import Instructions, read_instructions
from cilab.models.stand_in.notes import CHECKS_ON_READING, NO_STORY, misreading, understood
from cilab.models.stand_in.summariser import can_write, faultless_summary, write_summary

__all__ = [
    "CHECKS_ON_READING",
    "NO_STORY",
    "Instructions",
    "Story",
    "can_write",
    "faultless_summary",
    "misreading",
    "read_instructions",
    "read_story",
    "understood",
    "write_summary",
]
