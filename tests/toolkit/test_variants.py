import json
from collections import Counter
from pathlib import Path

import pytest

from cilab.course import articles, lies
from cilab.course.settings import Course
from cilab.course.variants import variant_of
from cilab.exercises import rubric_for
from cilab.experiments.cases import parse_case
from cilab.grading import replay
from cilab.models.stand_in import misreading, read_story
from instructor.solve import case_for

CLASS = [variant_of("2027", f"course/lab-{number}") for number in range(120)]
DIGESTS = "47d81075 12ea6260 5b73090e 6a7e31d0 f5e8b43f 696b5aaf 070cadf9 0927d4f3".split()


def test_a_variant_never_changes_within_a_release():
    """Work already begun is marked against these. A change to a catalogue needs a new release."""
    assert [variant.record().digest for variant in CLASS[:8]] == DIGESTS


def test_a_variant_follows_from_the_edition_and_the_name():
    assert variant_of("2027", " Course/LAB-0 ") == CLASS[0]
    assert variant_of("2028", "course/lab-0").files() != CLASS[0].files()


def test_no_two_of_a_class_have_the_same_lying_workflows_or_articles():
    for texts in (
        [variant.lying_ci.text() for variant in CLASS],
        [variant.lying_review.text() for variant in CLASS],
        [tuple(article.text for article in variant.articles) for variant in CLASS],
    ):
        assert len(set(texts)) == len(CLASS)


def test_variants_are_equally_hard_and_use_the_whole_catalogue():
    given = Counter()
    for variant in CLASS:
        assert sorted(one.fault for one in variant.articles) == sorted(articles.catalogue().faults)
        for workflow in variant.lying_workflows.values():
            assert sorted(lie.tier for lie in workflow.lies) == ["plain", "subtle", "subtle"]
            given.update(lie.id for lie in workflow.lies)
    ci, review = lies.catalogue().kinds.values()
    assert len(ci.lies) >= 12 and len(review.lies) >= 8
    assert sorted(given) == sorted(lie.id for lie in (*ci.lies, *review.lies))


def test_no_hint_gives_the_edit():
    for kind in lies.catalogue().kinds.values():
        for lie in kind.lies:
            edit = lie.repair.split("`")[1::2]
            assert not [code for code in edit if f"`{code}`" in " ".join(lie.hints)], lie.id


def test_the_stand_in_reads_every_article():
    for article in [article for variant in CLASS for article in variant.articles]:
        story = read_story(article.text)
        assert (story.figure, story.direction) == (article.figure, article.topic.direction)
        assert misreading(article.text, {"mentions": [article.topic.cause_word]}) is None


def test_the_built_in_checks_sort_every_articles_answers():
    for article in [
        one for variant in CLASS[:40] for one in variant.articles if one.fault != "cut-off"
    ]:
        case = parse_case(case_for(article), 1, lambda _, text=article.text: text, [])
        for answers in (article.shown, article.unseen):
            for texts, fails in ((answers.good, False), (answers.bad, True)):
                scores = replay.score([(case, text) for text in texts], "")
                assert [bool(score) for score in scores] == [fails] * len(texts), (texts, scores)


def files_here():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_start_gives_the_same_files_for_the_same_name_and_keeps_all_edits(lab, cilab):
    assert cilab("start", "course/lab-1").code == cilab("start", "course/lab-0").code == 0
    assert {name: Path(name).read_text() for name in CLASS[0].files()} == CLASS[0].files()

    Path("samples/workflows/lying-ci.yml").write_text("my repair")
    before = files_here()
    assert cilab("start", "course/lab-0").code == 0
    refused = cilab("start", "course/lab-1")
    assert refused.code == 2 and "lying-ci.yml" in refused.err
    Path("samples/mine/answers.md").unlink()
    assert cilab("start", "course/lab-0").data["files"] == ["samples/mine/answers.md"]
    assert files_here() == before


@pytest.mark.parametrize(
    "origin",
    [
        "https://github.com/Course/Lab-0.git",
        "git@github.com:course/lab-0.git",
        "https://x:token@github.com/course/lab-0/",
    ],
)
def test_start_takes_its_name_from_origin(lab, cilab, monkeypatch, origin):
    monkeypatch.setattr("cilab.cli.start.ask_git", lambda *_: origin)
    assert cilab("start").data["name"] == "course/lab-0"


def test_start_needs_a_name_unless_variants_are_off(lab, cilab, monkeypatch):
    monkeypatch.setattr("cilab.cli.start.ask_git", lambda *_: "")
    assert "cilab start OWNER/REPO" in cilab("start").err
    monkeypatch.setattr("cilab.cli.start.load_rubric", lambda: rubric_for(Course(variants=False)))
    assert cilab("start", "me").code == 0
    assert json.loads(Path("variant.json").read_text())["name"] == ""
