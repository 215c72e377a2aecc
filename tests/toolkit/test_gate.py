import json
from pathlib import Path

import pytest

from cilab.experiments.fingerprints import source_digests
from cilab.experiments.regressions import regressions
from cilab.experiments.results import Counts
from instructor.answers import write_lab

from .servers import completion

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


def test_the_shipped_baseline_reproduces_exactly(lab, cilab):
    done = cilab("gate")
    stored = json.loads(BASELINE.read_text())["cases"]
    assert done.code == 0
    assert [case["passed"] for case in done.data["cases"]] == [case["passed"] for case in stored]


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


def test_a_fall_of_six_points_from_92_is_a_regression():
    def problems(passed):
        return regressions(
            {str(n): (Counts(139, 11), Counts(passed, 150 - passed)) for n in range(8)}
        )

    assert "lower than the baseline" in problems(129)[0]
    assert problems(137) == []


def test_errors_in_one_case_are_a_regression_though_the_rate_holds():
    steady = {str(n): (Counts(60, 90), Counts(60, 90)) for n in range(7)}
    problems = regressions(steady | {"one": (Counts(60, 90), Counts(60, 56, 34))})
    assert "one: errors rose from 0/150 to 34/150" in problems


def test_a_green_gate_says_what_it_could_have_caught(gated, cilab):
    done = cilab("gate")
    assert f"would catch a fall of {done.data['could_catch'] * 100:.0f} points" in done.out
    assert 0.05 < done.data["could_catch"] < 0.2


def test_a_live_gate_tests_each_case_and_names_a_changed_model(cilab, project, model, monkeypatch):
    asking = "from cilab.models import choose_model\ndef f(text): return {}"
    arguments = project(
        asking.format("choose_model().ask('p', text).text if text == '1' else 'good'")
    )
    cilab("gate", "--update", "--live", "--repeats", 12, "--cases", *arguments)
    monkeypatch.setenv("LLM_MODEL", "another")
    model.answers = [completion("bad")]
    done = cilab("gate", "--live")
    assert done.code == 1 and "c1 collapsed from 12/12 to 0/12" in done.out
    assert "the model has changed" in done.out and "to another" in done.out


@pytest.mark.parametrize(
    "add",
    [
        lambda cases: cases.append({"id": "new", "input": "x", "mentions": "never"}),
        lambda cases: cases[0].update(avoids="good"),
    ],
)
def test_a_new_case_or_check_that_never_passes_is_red(gated, cilab, add):
    edit("cases.json", add)
    done = cilab("gate")
    assert done.code == 1 and "never passes" in done.out
    assert cilab("gate", "--update").code == 1
    assert [cilab("gate", "--update", "--allow-lower").code, cilab("gate").code] == [0, 0]


@pytest.mark.parametrize("suffix", ["", "-changed"])
def test_renaming_cases_is_no_way_down(gated, cilab, suffix):
    def rename(cases):
        for case in cases[1:]:
            case.update(id=f"new-{case['id']}", input=case["input"] + suffix)

    edit("cases.json", rename)
    gated("'good' if text == '1' or next(calls) % 5 == 0 else 'bad'")
    before = BASELINE.read_bytes()
    done = cilab("gate", "--update")
    assert done.code == 1 and "--allow-lower" in done.out and BASELINE.read_bytes() == before


def test_renamed_cases_that_share_an_input_are_each_recognised(cilab, project):
    def cases(*ids):
        return [{"id": name, "input": "x", "mentions": "good"} for name in ids]

    cilab("gate", "--update", "--cases", *project("def f(text): return 'good'", cases("a", "b")))
    project("def f(text): return 'good'", cases("c", "d"))
    assert cilab("gate", "--update").data["notes"] == ["a was renamed c", "b was renamed d"]


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("my_checks.py", "[-5:]", "[:-5]"),
        ("rules/deep.py", "9", "999"),
        ("rules/__init__.py", "LIMIT", "LIMIT, LIMIT as OTHER\nLIMIT *= 2 #"),
    ],
)
def test_weakening_a_check_through_anything_that_it_imports_is_red(gated, cilab, name, old, new):
    check = "def mine(output, value): return 'no' if len(output[-5:]) > LIMIT else None"
    sources = {
        "my_checks.py": f"from rules import LIMIT\n{check}",
        "rules/__init__.py": "from .deep import LIMIT",
        "rules/deep.py": "LIMIT = 9",
    }
    write_lab(Path.cwd(), sources)
    edit("cases.json", lambda cases: cases[0].update(mine=True))
    assert cilab("gate", "--update").code == 0
    Path(name).write_text(sources[name].replace(old, new))
    done = cilab("gate")
    assert done.code == 1 and "mine was changed" in done.out


def test_a_metric_whose_limit_was_added_by_hand_is_held_from_then_on(gated, cilab):
    Path("my_metrics.py").write_text("def length(trials): return len(trials[0].output)")
    edit(BASELINE, lambda baseline: baseline.update(metrics={"length": {"max": 5}}))
    assert cilab("gate").code == 0
    Path("my_metrics.py").write_text("def length(trials): return 0")
    done = cilab("gate")
    assert done.code == 1 and "metric length was changed" in done.out


def test_an_interrupted_gate_resumes_and_decides_on_all_its_trials(gated, cilab):
    Path("target.py").write_text(
        "import os\ndef f(text):\n"
        "    if text == '5' and not os.path.exists('go'): raise KeyboardInterrupt\n"
        "    return 'bad' if text == '2' else 'good'"
    )
    stopped = cilab("gate")
    assert stopped.code == 130 and "4 of 160" in stopped.err and "--resume" in stopped.err
    Path("go").touch()
    assert "Leave out --repeats" in cilab("gate", "--resume", "--repeats", 50).err
    done = cilab("gate", "--resume")
    assert (done.code, done.data["total"]) == (1, 160) and "c2 collapsed" in done.out
    assert done.data["name"] in stopped.err
