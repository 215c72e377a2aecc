"""The offline summariser: a pure function of a prompt, an article and a source of chance."""

from cilab.models.stand_in.article import Story, read_story
from cilab.models.stand_in.instructions import Instructions, read_instructions
from cilab.models.stand_in.summariser import can_write, write_summary

__all__ = ["Instructions", "Story", "can_write", "read_instructions", "read_story", "write_summary"]
