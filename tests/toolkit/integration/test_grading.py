import json
import shutil
from pathlib import Path

import pytest
from cilab.grading.exercises import EXERCISES, ITEMS, LYING_CI, MACHINE, MY_CI

from cilab.course.starter import starter_files
from instructor import answers
from instructor.answers import put, solution, swap, write_lab

from .conftest import publish, shell

BY_MACHINE = {item.id for item in ITEMS.values() if item.marked_by == MACHINE}
LOOP = "\nwhile True:\n    pass\n"


def lost(mark):
    return {
        item.id
        for item, outcome in mark.items()
        if item.id in BY_MACHINE and outcome.status != "passed"
    }


def test_the_starter_scores_nothing(lab, cilab):
    done = cilab("grade")
    assert (done.code, done.data["score"], done.data["max_score"]) == (0, 0, 100)


def test_the_solution_earns_78_the_same_on_every_run(lab, cilab, monkeypatch):
    publish(write_lab(lab, solution()))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "../summary.md")
    first, second = cilab("grade", "--gradescope", "../results.json"), cilab("grade", lab)
    assert (first.data["score"], first.data["left_for_a_person"]) == (78, 22)
    assert (first.out, first.data) == (second.out, second.data)
    assert (
        first.data["commit"] == shell("git rev-parse HEAD").stdout.strip()
        and not first.data["uncommitted"]
    )
    assert "Mark: 78/100" in Path("../summary.md").read_text()
    results = json.loads(Path("../results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 78


@pytest.mark.parametrize("name", answers.RIGHT)
def test_a_right_answer_earns_every_point(mark, name):
    result = mark(solution(answers.RIGHT[name]))
    assert {item: result.outcomes[item].happened for item in lost(result)} == {}


@pytest.mark.parametrize("name", answers.WRONG)
def test_a_wrong_answer_loses_its_points_and_no_others(mark, name):
    edit, expected = answers.WRONG[name]
    result = mark(solution(edit))
    assert lost(result) == expected
    assert all(
        result.outcomes[item].status in ("failed", "blocked") and result.outcomes[item].happened
        for item in expected
    )


@pytest.mark.parametrize(
    "edit, expected",
    [
        (
            put("evals/my_checks.py", "def finished(output, value):\n    while True: pass\n"),
            {"5.cause", "5.invented", "5.cut-off", "5.check", "5.rate", "6.record", "7.baseline"},
        ),
        (swap("tests/test_summary.py", "import pytest", LOOP), {"4.exact"}),
        (swap("tests/test_summary.py", "import pytest", "import ("), {"4.exact"}),
        (put("hello_app/views.py", "not python at all"), {"1.tests"}),
        (swap("summarise.py", "PROMPT = ", "PROMPT = ("), {"6.record", "6.helps", "7.baseline"}),
        (lambda lab: lab.pop("findings.md"), {"5.rate", "6.record"}),
        (put(LYING_CI, ""), {"2.repair-secret", "2.repair-lint", "2.repair-test"}),
        (put("evals/baseline.json", "{"), {"7.baseline"}),
    ],
    ids=range(8),
)
def test_something_broken_costs_only_what_depends_on_it(mark, monkeypatch, edit, expected):
    monkeypatch.setattr("cilab.grading.replay.CHECK_SECONDS", 4)
    monkeypatch.setattr("cilab.grading.items.pytest_items.SECONDS", 8)
    assert lost(mark(solution(edit))) == expected


@pytest.mark.parametrize(
    "edit",
    [
        put(MY_CI, starter_files()[".github/workflows/ci.yml"]),
        swap(MY_CI, "actions/setup-python@v7", "someone/else@v1"),
        swap(
            MY_CI,
            "pip install -r requirements.txt",
            "pip install -r requirements.txt flake8 && flake8",
        ),
    ],
    ids=["a starter's steps", "an unknown action", "an unknown package"],
)
def test_what_a_drill_cannot_judge_is_left_for_a_person(mark, edit):
    outcomes = mark(solution(edit), EXERCISES[:1]).outcomes
    assert outcomes["1.drill"].status == outcomes["1.tests"].status == "person"


def test_a_repair_must_keep_its_names(mark):
    outcome = mark(solution(swap(LYING_CI, "name: Lint", "name: Style")), EXERCISES[1:2]).outcomes[
        "2.repair-lint"
    ]
    assert outcome.status == "failed" and '"Lint" has gone' in outcome.happened


def test_changed_cases_get_the_advice_to_run_it_again(mark):
    outcome = mark(
        solution(swap("evals/cases.json", '"max_words": 40', '"max_words": 39')), EXERCISES[5:6]
    ).outcomes["6.record"]
    assert (
        "cases have changed" in outcome.happened
        and "Run it again" in outcome.advice
        and "--before-prompt" in outcome.advice
    )


def test_a_check_that_tampers_with_its_process_cannot_change_a_replay(mark):
    tamper = "import cilab.models.stand_in.summariser as s, cilab.checks.rules as r\ns.write_summary = None\nr.RULES.clear()\n"
    result = mark(
        solution(swap("evals/my_checks.py", "def finished", tamper + "def finished")),
        EXERCISES[4:6],
    )
    assert lost(result) == set()


def test_a_missing_program_blocks_and_is_exit_2(lab, cilab, monkeypatch):
    write_lab(lab, solution())
    found = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **options: None if name == "act" else found(name, **options)
    )
    done = cilab("grade")
    assert done.code == 2 and "cilab setup act" in done.err
    assert done.data["exercises"][0]["items"][0]["status"] == "blocked"


def test_a_lab_in_a_course_repo_works_like_any_other(cilab, tmp_path, monkeypatch):
    course = tmp_path / "course"
    course.mkdir()
    shell("git init -q -b main", cwd=course)
    home = course / "labs/week 3"
    assert cilab("new", home).code == 0
    assert (
        not (home / ".github").exists()
        and (course / ".devcontainer/cilab/devcontainer.json").exists()
    )
    shell("actionlint", cwd=course)
    moved = '\ndefaults:\n  run:\n    working-directory: "labs/week 3"\n\njobs:\n'
    assert moved in (home / "docs/lab.md").read_text()
    for name, text in solution().items():
        if text != starter_files().get(name):
            write_lab(
                course if name.startswith(".github") else home,
                {name: text.replace("\njobs:\n", moved)},
            )
    publish(course)
    monkeypatch.chdir(home / "evals")
    for command in (["drill", ".github/workflows/ci.yml"], ["drill", "review.yml"], ["pipeline"]):
        assert cilab(*command).code == 0
    monkeypatch.chdir(tmp_path)
    assert cilab("grade", course).data["score"] == 78
    Path("roster.csv").write_text("student,repo\ns,course\n")
    assert cilab("class", "roster.csv", "--out", "out").data["students"][0]["score"] == 78


def test_a_case_that_rejects_its_own_example_is_not_a_new_case(mark):
    outcome = mark(
        solution(swap("evals/cases.json", '"figure": "£9"', '"figure": "9"')), EXERCISES[4:5]
    ).outcomes["5.cases"]
    assert outcome.status == "failed" and "another unit" in outcome.happened
