import io
import json
from pathlib import Path

from cilab.experiments.audit_answers import REMEDIES


def test_the_starter_has_three_honest_gaps_and_rejects_nothing_good(lab, cilab):
    done = cilab("audit")
    assert done.code == 1 and done.data["rejected"] == []
    assert {gap["kind"] for gap in done.data["let_through"]} == {
        "figure invented",
        "cause dropped",
        "cut off",
    }


def audit_of(cilab, **checks):
    example = "Revenue rose 12%, mostly on renewals."
    Path("one.json").write_text(json.dumps([{"input": example, "example": example, **checks}]))
    return cilab("audit", "one.json")


def test_a_weak_case_lets_every_kind_through_and_a_strong_one_none(lab, cilab):
    assert {
        gap["kind"] for gap in audit_of(cilab, avoids="x").data["let_through"]
    } == REMEDIES.keys() - {"prompt echoed"}
    strong = {
        "figure": "12%",
        "direction": "up",
        "max_words": 20,
        "mentions": "renewals",
        "no_invented_figures": True,
        "matches": r"\.$",
    }
    assert audit_of(cilab, **strong).code == 0


def test_a_brittle_case_rejects_good_rewordings(lab, cilab):
    rejected = audit_of(cilab, mentions="rose 12%").data["rejected"]
    assert {one["kind"] for one in rejected} == {"figure respelled", "another verb"}


def test_an_audit_with_no_example_could_not_run(cilab, project):
    assert cilab("audit", *project("def f(text): return text")).code == 2


def test_a_flagged_output_becomes_a_case_that_rejects_it(cilab, project, monkeypatch):
    arguments = project("def f(text): return 'good, but rude'", 2)
    cilab("eval", *arguments)
    monkeypatch.setattr(
        "sys.stdin",
        io.StringIO(
            "what\nb\navoid=rude\n\nmax_words=9\n\nmentions=but\navoids=rude\navoids=mean\n\ng\n"
        ),
    )
    done = cilab("flag")
    assert 'Did you mean "avoids"?' in done.out and "still accept" in done.out
    (added,) = done.data["added"]
    assert json.loads(Path("cases.json").read_text())[2]["mentions"] == ["good", "but"]
    assert cilab("eval", *arguments).data["cases"][2:] == [
        {"id": added, "passed": 0, "failed": 1, "errors": 0}
    ]
