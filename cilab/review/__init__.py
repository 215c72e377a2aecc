"""The steps of a review: a diff goes in, and verified findings come out."""

from cilab.models import hosted_model
from cilab.review.asking import ask_about
from cilab.review.diffs import parse_diff, read_diff
from cilab.review.markdown import review_markdown
from cilab.review.parts import split_into_parts
from cilab.review.verifying import verify

__all__ = [
    "ask_about",
    "hosted_model",
    "parse_diff",
    "read_diff",
    "review_markdown",
    "split_into_parts",
    "verify",
]
