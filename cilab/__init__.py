"""The lab's machinery. Students call it and never need to edit it."""

__version__ = "0.2.0"
