"""Builds patterns from plain lists of phrases, so that the readers' vocabulary stays readable."""

import re


def any_of(phrases: str) -> str:
    """A pattern for any one of some comma-separated phrases, as whole words.

    A star stands for any letters: "includ*" finds "include" and "including".
    """
    longest_first = sorted((one.strip() for one in phrases.split(",")), key=len, reverse=True)
    choices = "|".join(re.escape(one).replace(r"\*", r"\w*") for one in longest_first)
    return rf"(?<!\w)(?:{choices})(?!\w)"


def either(*alternatives: str) -> str:
    """A pattern for any one of these patterns."""
    return f"(?:{'|'.join(alternatives)})"


def pattern(*alternatives: str) -> re.Pattern[str]:
    """The same, compiled to ignore letter case."""
    return re.compile(either(*alternatives), re.IGNORECASE)
