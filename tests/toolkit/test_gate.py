import json
from pathlib import Path

import pytest

from cilab.experiments.fingerprints import source_digests
from instructor.answers import solution, write_lab

BASELINE = Path("evals/baseline.json")


def edit(path, change):
    data = json.loads(Path(path).read_text())
    change(data)
    Path(path).write_text(json.dumps(data))


@pytest.fixture
def gated(cilab, project):
    """Eight cases that always pass, with a baseline. Returns a way to make some of them fail."""
    project("def f(text): return 'good'")
    assert (
        cilab(
            "gate", "--update", "--cases", "cases.json", "--target", "target.py:f", "--repeats", 20
        ).code
        == 0
    )
    return lambda answer: Path("target.py").write_text(
        f"calls = iter(range(9999))\ndef f(text): return {answer}"
    )


def test_the_shipped_baselines_reproduce_exactly(lab, cilab):
    for files in ({}, solution()):
        write_lab(lab, files)
        done = cilab("gate")
        stored = json.loads(BASELINE.read_text())["cases"]
        assert done.code == 0
        assert [case["passed"] for case in done.data["cases"]] == [
            case["passed"] for case in stored
        ]


@pytest.mark.parametrize(
    "answer, problem",
    [
        ("'good' if next(calls) % 9 else 'bad'", "lower than the baseline"),
        ("'good' if next(calls) % 3 else 'bad'", "under the floor"),
        ("'bad' if text == '2' else 'good'", "c2 collapsed"),
        ("'good' if next(calls) % 15 else None", "were errors"),
    ],
)
def test_each_kind_of_regression_is_red_and_moves_nothing(gated, cilab, answer, problem):
    before = BASELINE.read_bytes()
    gated(answer)
    done = cilab("gate")
    assert done.code == 1 and problem in done.out
    assert cilab("gate", "--update").code in (1, 2)
    assert BASELINE.read_bytes() == before


def test_lowering_takes_permission_and_a_broken_run_never_has_it(gated, cilab):
    gated("None if text == '1' else 'good'")
    assert cilab("gate", "--update", "--allow-lower").code == 2
    gated("'bad' if text in '12' else 'good'")
    assert cilab("gate", "--update", "--allow-lower").code == 0
    assert cilab("gate").code == 0


def test_harder_cases_and_added_checks_neither_redden_the_gate_nor_block_an_update(gated, cilab):
    gated("'good' + ' but long' * (next(calls) % 2)")
    edit(
        "cases.json",
        lambda cases: (
            cases[0].update(avoids="long"),
            cases.append({"id": "new", "input": "x", "equals": "good"}),
        ),
    )
    done = cilab("gate")
    assert done.code == 0 and "new: new case" in done.out and "c1: new check avoids" in done.out
    assert cilab("gate", "--update").code == 0
    after = cilab("gate")
    assert (after.code, after.data["passed"], after.data["total"]) == (0, 160, 180)


@pytest.mark.parametrize(
    "change, problem",
    [
        (lambda cases: cases.pop(), "c8 was removed"),
        (lambda cases: cases[0].update(input="easier"), "input was changed"),
        (lambda cases: cases[0].update(mentions="GOOD"), "mentions was changed"),
        (
            lambda cases: cases[0].update(avoids=cases[0].pop("mentions") + "x"),
            "mentions was removed",
        ),
    ],
)
def test_weakening_the_suite_is_red(gated, cilab, change, problem):
    edit("cases.json", change)
    done = cilab("gate")
    assert done.code == 1 and problem in done.out


def test_rewriting_a_custom_check_is_red_but_reformatting_it_is_not(gated, cilab):
    checks = Path("my_checks.py")
    checks.write_text(
        "LIMIT = 9\ndef mine(output, value):\n    return 'long' if len(output) > LIMIT else None\n"
    )
    edit("cases.json", lambda cases: cases[0].update(mine=True))
    cilab("gate", "--update")
    checks.write_text(checks.read_text().replace("'", '"') + "# A comment.\n")
    assert cilab("gate").code == 0
    checks.write_text(checks.read_text().replace("9", "999"))
    assert "mine was changed" in cilab("gate").out


def test_a_floor_raised_by_hand_survives_an_update(gated, cilab):
    edit(BASELINE, lambda baseline: baseline.update(min_pass_rate=0.99))
    assert cilab("gate", "--update").code == 0
    assert json.loads(BASELINE.read_text())["min_pass_rate"] == 0.99


def test_the_gate_holds_a_custom_metric(gated, cilab):
    Path("my_metrics.py").write_text(
        "def length(trials):\n    return max(len(t.output) for t in trials)\n"
    )
    edit(BASELINE, lambda baseline: baseline.update(metrics={"length": {"max": 5}}))
    assert cilab("gate").code == 0
    gated("'good enough'")
    assert "length is 11, over its limit" in cilab("gate").out
    Path("my_metrics.py").unlink()
    assert cilab("gate").code == 2


@pytest.mark.parametrize(
    "damage",
    [
        BASELINE.unlink,
        lambda: BASELINE.write_text(""),
        lambda: edit(BASELINE, lambda b: b.update(min_pass_rate="high")),
        lambda: edit(BASELINE, lambda b: b.update(min_pass_rate=float("nan"))),
        lambda: edit(BASELINE, lambda b: b.pop("min_pass_rate")),
        lambda: edit(BASELINE, lambda b: b.update(cases=[])),
        lambda: edit(BASELINE, lambda b: b["cases"][0].update(passed=1)),
    ],
)
def test_a_missing_or_damaged_baseline_could_not_run(lab, cilab, damage):
    damage()
    done = cilab("gate")
    assert done.code == 2 and "baseline" in done.err


@pytest.mark.parametrize(
    "source, weakened",
    [
        (
            "BAD: list = ['x']\ndef mine(o, v): return 'no' if o in BAD else None",
            "BAD: list = ['y']",
        ),
        ("def mine(o, v, bad='x'): return 'no' if o == bad else None", "bad='y'"),
        (
            "BAD = []\nBAD.append('x')\ndef mine(o, v): return 'no' if o in BAD else None",
            "append('y')",
        ),
        ("mine = lambda o, v: 'no' if o == 'x' else None", "== 'y'"),
    ],
)
def test_a_checks_digest_covers_whatever_it_depends_on(source, weakened):
    changed = source.replace(weakened.replace("'y'", "'x'"), weakened)
    assert source_digests(changed)["mine"] != source_digests(source)["mine"]
    assert (
        source_digests(f"{source}\ndef other(o, v): return 1")["mine"]
        == source_digests(source)["mine"]
    )


def test_rewriting_a_held_metric_is_red(gated, cilab):
    Path("my_metrics.py").write_text("def length(trials): return len(trials[0].output)")
    cilab("gate", "--update")
    edit(BASELINE, lambda baseline: baseline.update(metrics={"length": {"max": 5}}))
    Path("my_metrics.py").write_text("def length(trials): return 0")
    assert "metric length was changed" in cilab("gate").out


def test_neither_touching_the_cases_nor_fewer_repeats_lowers_the_bar_unasked(gated, cilab):
    assert cilab("gate", "--repeats", 2).code == 2
    assert cilab("gate", "--update", "--repeats", 2).code == 1
    edit("cases.json", lambda cases: [case.update(input="new") for case in cases[1:]])
    gated("'bad' if text == 'new' else 'good'")
    assert cilab("gate", "--update").code == 1


def test_a_green_report_does_not_outlive_a_failed_run(gated, cilab):
    cilab("gate", "--json", "gate.json", with_json=False)
    BASELINE.write_text(BASELINE.read_text().replace('"seed"', '"min_pass_rate": 0, "seed"'))
    assert cilab("gate", "--json", "gate.json", with_json=False).code == 2
    assert not Path("gate.json").exists()
