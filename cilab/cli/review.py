"""The command line of review_diff.py."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from cilab.cli import Parser, exit_code_of
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.errors import LabError, describe
from cilab.review.comment import post_comment
from cilab.review.markdown import HEADING, failure_markdown, review_markdown
from cilab.review.masking import mask
from cilab.review.verifying import Review

__all__ = ["exit_code_of", "failure_reported", "publish", "read_options"]

MAX_SUMMARY_CHARACTERS = 200_000


def read_options() -> argparse.Namespace:
    parser = Parser(description="Review a diff, and print the review as Markdown.")
    parser.add_argument("diff", nargs="?", type=Path, help="default: standard input")
    parser.add_argument(
        "--comment",
        type=shared.whole_number(1, 10**9),
        metavar="PR",
        help="also post it on this pull request",
    )
    shared.add_json(parser)
    return parser.options()


@contextmanager
def failure_reported(options: argparse.Namespace) -> Iterator[None]:
    """If the review fails, an earlier all-clear must not stay on the pull request."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        reason = mask(describe(error))
        job_summary(lambda: failure_markdown(reason))
        if options.comment:
            try:
                post_comment(options.comment, failure_markdown(reason))
            except LabError as second:
                reason += f"\nThe pull request could not be told: {second}"
        if isinstance(error, KeyboardInterrupt):
            raise
        raise LabError(f"The review failed. {reason}") from None


def publish(review: Review, options: argparse.Namespace) -> None:
    """Print and post the review. An incomplete one is shown too, and then exits 2."""
    markdown = review_markdown(review)
    try:
        say(markdown)  # first, so that it is in the log even if posting fails
    finally:
        if options.comment:
            post_comment(options.comment, markdown)
    if len(markdown) <= MAX_SUMMARY_CHARACTERS:
        job_summary(lambda: markdown)
    else:
        job_summary(lambda: f"{HEADING}\n\nThis review is too long for a summary. See the log.")
    shared.save_json(options, lambda: msgspec.structs.asdict(review))
    if review.gaps:
        raise LabError(f"The review is incomplete. {' '.join(review.gaps)}")
