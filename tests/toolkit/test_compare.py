from pathlib import Path

import pytest

from cilab.experiments import verdicts

from .conftest import replace_in

BETTER = "Give the key figure and its direction in at most 20 words."


@pytest.mark.parametrize(
    "prompt, repeats, verdict",
    [
        (BETTER, 20, "better"),
        ("Do not mention any numbers.", 20, "worse"),
        ("Summarise it in two sentences.", 100, "moved"),
        ("Sum this up.", 30, "same"),
        ("Sum this up.", 2, "cannot-tell"),
    ],
)
def test_each_verdict_can_be_reached_and_is_exit_0(lab, cilab, prompt, repeats, verdict):
    done = cilab(
        "compare", "--after-prompt", prompt, "--repeats", repeats, "--seed", 1, "--html", "r.html"
    )
    assert (done.code, done.data["verdict"], done.data["calls"]) == (0, verdict, 16 * repeats)
    assert ("should settle it" in done.out) == (verdict == "cannot-tell")
    if verdict == "moved":
        assert "case-03" in done.data["worse_cases"] and "case-02" in done.data["better_cases"]
        assert "too long" in done.out and "too long" in Path("r.html").read_text()


def test_stopping_early_and_the_cap_both_save_calls(lab, cilab):
    Path("worse.txt").write_text("Do not mention any numbers.\n")
    early = cilab("compare", "--after-prompt", "@worse.txt", "--stop-early", "--seed", 1).data
    assert (early["verdict"], early["calls"]) == ("worse", 64)
    assert cilab("compare", "--max-calls", 50).data["calls"] == 48
    assert cilab("compare", "--max-calls", 15).code == 2


def test_stored_experiments_must_share_their_cases(cilab, project):
    cilab("eval", *project("def f(text): return 'bad'"), "--name", "a", "--repeats", 2)
    cilab("eval", *project("def f(text): return 'good'"), "--name", "b", "--repeats", 3)
    cilab("eval", *project("def f(text): return 'good'", mentions="go"), "--name", "c")
    assert cilab("compare", "a", "b").data["verdict"] == "better"
    refused = cilab("compare", "a", "c")
    assert refused.code == 2 and "different cases" in refused.err


def test_errors_never_decide_a_comparison(cilab, project):
    targets = ["--cases", "cases.json", "--before-target", "target:f", "--after-target", "target:g"]
    body = "calls = iter(range(999))\ndef f(text): return 'good'\ndef g(text): return 'good' if next(calls) % {} else None"
    project(body.format(12))
    assert cilab("compare", *targets, "--repeats", 20).data["verdict"] == "cannot-tell"
    project(body.format(3))
    done = cilab("compare", *targets, "--repeats", 20)
    assert done.code == 2 and "too many to compare" in done.err


def test_a_few_identical_results_do_not_prove_sameness():
    assert verdicts.decide([((1, 1), (1, 1))] * 8).name == "cannot-tell"


def test_one_odd_case_among_many_is_not_listed():
    odd, steady = ((10, 20), (18, 20)), ((10, 20), (10, 20))
    assert verdicts.decide([odd]).rose == [0]
    assert verdicts.decide([odd] + [steady] * 50).rose == []


@pytest.mark.parametrize(
    "body, changed",
    [
        ("def f(text): return 'good'", "target.py"),
        ("def f(text): return open('answer.txt').read()", "answer.txt"),
        (
            "PROMPT = 'Answer with good'\nASK = PROMPT[-4:]\ndef f(text, prompt=PROMPT): return ASK",
            "target.py",
        ),
    ],
)
def test_before_is_what_the_baseline_measured_for_any_target(cilab, project, body, changed):
    Path("answer.txt").write_text("good")
    arguments = ["--cases", *project(body, 2), "--repeats", 20]
    cilab("gate", "--update", *arguments)
    replace_in(changed, "good", "bad")
    data = cilab("compare", *arguments).data
    assert (data["verdict"], data["before"], data["after"]) == ("worse", 1, 0)


def test_it_is_never_the_same_while_one_case_has_changed():
    steady = [((24, 40), (24, 40))] * 42
    assert verdicts.decide([((24, 40), (0, 40)), *steady]).name == "worse"
    assert verdicts.decide([((24, 40), (8, 40)), *steady]).name == "cannot-tell"
    assert verdicts.decide([((24, 40), (22, 40)), *steady]).name == "same"
