"""Reviews a diff with a real model. Try it: python review_diff.py samples/diffs/bad_name.diff"""

import sys

from cilab.cli.review import exit_code_of, failure_reported, publish, read_options
from cilab.review import ask_about, hosted_model, read_diff, split_into_parts, verify

REVIEW_PROMPT = """
You review a change to some code. Report only what a compiler or a linter cannot check:
- a name that misleads about what the code does
- a comment that no longer matches its code
- an edge case that the change forgets
- a test that does not test what it says
Say nothing about style, and do not praise. Give each problem in a sentence or two.
"""


def main() -> None:
    options = read_options()

    # If any step here fails, the script exits with 2. A failed call is never "no findings".
    with failure_reported(options):
        model = hosted_model()
        diff = read_diff(options.diff)  # masks secrets, and sets aside lock files and images
        parts = split_into_parts(diff)  # a long diff is split, never cut
        answer = ask_about(parts, model, REVIEW_PROMPT)
        review = verify(answer, diff)  # models misquote, so each quote is looked up in the diff

    publish(review, options)


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
