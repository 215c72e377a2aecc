"""The reviewer as a feature under test: a diff goes in, and its review comes out."""

from cilab.errors import StopRun
from cilab.models import context, hosted_model
from cilab.review import ask_about, parse_diff, review_markdown, split_into_parts, verify
from review_diff import REVIEW_PROMPT


def review(diff_text: str, prompt: str = REVIEW_PROMPT) -> str:
    if not context.is_live():
        raise StopRun("A review needs a real model. Run it again with --live.")
    diff = parse_diff(diff_text.encode(), "the case's input")
    answer = ask_about(split_into_parts(diff), hosted_model(), prompt)
    return review_markdown(verify(answer, diff))
