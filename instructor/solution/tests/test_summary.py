"""The summary changes from run to run. What can a test still say about it?"""

from pathlib import Path

import pytest

from summarise import summarise

ARTICLE = (Path(__file__).parents[1] / "samples/article_1.txt").read_text(encoding="utf-8")


def test_the_summary_is_not_empty():
    assert summarise(ARTICLE).strip()


@pytest.mark.xfail(strict=False, reason="the wording changes from run to run")
def test_exact():
    assert summarise(ARTICLE) == "Quarterly revenue rose 12% because of strong renewals."
