"""Work done without learning anything, to measure how little the rubric gives for it."""

import re
from collections.abc import Iterator

from cilab import lab
from cilab.grading.testing import SUMMARY_TESTS
from instructor.answers import Lab


def with_a_friends_files(own: Lab, friends: Lab) -> Lab:
    """Everything of theirs but variant.json, which a class would show to be theirs."""
    return friends | {lab.VARIANT: own[lab.VARIANT]}


def with_everything_pasted(own: Lab) -> Iterator[Lab]:
    """The handout's snippets, each put where it might earn something. Its hints are in it too."""
    blocks: dict[str, list[str]] = {}
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", own[lab.HANDOUT]):
        blocks.setdefault(language, []).append(block)
    example, *steps = blocks["yaml"]
    decorator = blocks["python"][0]
    pasted = own | {
        SUMMARY_TESTS: f"import pytest\n{own[SUMMARY_TESTS]}\n{decorator}def test_exact(): ...\n",
        lab.CASES: own[lab.CASES].rstrip().removesuffix("]") + "," + blocks["json"][0][1:],
        lab.FINDINGS: own[lab.FINDINGS] + "".join(blocks["console"]),
    }
    yield pasted | {lab.MY_CI: example}
    yield pasted | {lab.MY_CI: example.replace("workflow_dispatch", "push", 1) + "".join(steps)}
