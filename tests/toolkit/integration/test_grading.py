import json
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cilab.course.starter import starter_files
from cilab.exercises import load_rubric
from cilab.grading.evidence import Evidence, Run
from cilab.lab import LYING_CI, MY_CHECKS, MY_CI, MY_RUNNER
from instructor import answers
from instructor.answers import put, solution, swap, variant_in, write_lab
from instructor.shortcuts import with_a_friends_files, with_everything_pasted

from .conftest import publish, shell

LOOP = "\nwhile True:\n    pass\n"
REPLAYED = {"6.record", "7.baseline"}
OWN_CHECK = next(
    f"5.case-{one.letter}"
    for one in variant_in(answers.started()).articles
    if one.fault == "cut-off"
)
RUNNER = {"5.runner", "5.properties", "5.figure", "5.crash", "5.no-cases", "7.floor"}


def lost(mark):
    return {
        item.id
        for item in mark.items_of()
        if item.marked_by == "machine" and item.status != "passed"
    }


def test_the_solution_earns_every_machine_point_the_same_on_every_run(lab, cilab, monkeypatch):
    publish(write_lab(lab, solution()))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "../summary.md")
    first, second = cilab("grade", "--gradescope", "../results.json"), cilab("grade", lab)
    assert (first.data["score"], first.data["left_for_a_person"]) == (80, 20)
    assert (first.out, first.data) == (second.out, second.data)
    assert first.data["commit"] == shell("git rev-parse HEAD").stdout.strip()
    assert not first.data["uncommitted"]
    assert "Mark: 80/100" in Path("../summary.md").read_text()
    results = json.loads(Path("../results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 80


@pytest.mark.parametrize("name", ["course/lab-1", "course/lab-2", ""])
def test_the_solution_fits_any_variant_and_a_friends_fits_none(mark, name):
    assert lost(mark(solution(name=name))) == set()
    assert mark(answers.started(name)).score() == 0
    assert mark(with_a_friends_files(answers.started(name), solution())).score() <= 0.45 * 80


def test_all_that_the_handout_gives_to_paste_earns_a_tenth_at_most(mark):
    assert max(mark(lab).score() for lab in with_everything_pasted(answers.started())) <= 8


@pytest.mark.parametrize("name", answers.RIGHT)
def test_a_right_answer_earns_every_point(mark, name):
    result = mark(solution(answers.RIGHT[name]))
    assert {item: result.items[item].outcome.happened for item in lost(result)} == {}


@pytest.mark.parametrize("name", answers.WRONG)
def test_a_wrong_answer_loses_its_points_and_no_others(mark, name):
    edit, expected = answers.WRONG[name]
    result = mark(solution(edit))
    assert lost(result) == expected
    for outcome in (result.items[item].outcome for item in expected):
        assert outcome.status in ("failed", "blocked") and outcome.happened and outcome.advice


@pytest.mark.parametrize(
    "edit, expected",
    [
        (
            put(MY_CHECKS, "def finished(output, value):\n    while True: pass\n"),
            {OWN_CHECK, *REPLAYED},
        ),
        (put(MY_CHECKS, "def finished(:"), {OWN_CHECK, *REPLAYED}),
        (put(MY_CHECKS, "def finished(output, value): return 'no'"), {OWN_CHECK, *REPLAYED}),
        (swap("evals/cases.json", '"max_words": 25', '"max_wrods": 25'), REPLAYED),
        (put(MY_RUNNER, LOOP), RUNNER),
        (put(MY_RUNNER, "import os\nos._exit(0)"), RUNNER),
        (swap("tests/test_summary.py", "import pytest", LOOP), {"4.exact"}),
        (swap("tests/test_summary.py", "import pytest", "import ("), {"4.exact"}),
        (put("hello_app/views.py", "not python at all"), {"1.tests"}),
        (swap("summarise.py", "PROMPT = ", "PROMPT = ("), {"6.helps", *REPLAYED}),
        (lambda lab: lab.pop("findings.md"), {"6.record"}),
        (put(LYING_CI, ""), {"2.repair-secret", "2.repair-lint", "2.repair-test"}),
        (put("evals/baseline.json", "{"), {"7.baseline"}),
    ],
    ids=range(13),
)
def test_something_broken_costs_only_what_depends_on_it(mark, monkeypatch, edit, expected):
    monkeypatch.setattr("cilab.grading.replay.CHECK_SECONDS", 2)
    monkeypatch.setattr("cilab.exercises.runner_trials.SECONDS", 2)
    monkeypatch.setattr("cilab.grading.testing.SECONDS", 6)
    result = mark(solution(edit))
    assert lost(result) == expected and not result.having("grader error")


def test_what_a_drill_cannot_give_could_not_be_run(lab, cilab):
    write_lab(
        lab, solution(swap(MY_CI, "actions/setup-python@v7", "docker/setup-buildx-action@v3"))
    )
    done = cilab("check", 1)
    assert [item["status"] for item in done.data["exercises"][0]["items"]][:2] == [
        "could not be run"
    ] * 2
    assert (
        done.code == 1 and "docker/setup-buildx-action" in done.out and "Everything" not in done.out
    )


def test_a_missing_program_is_a_grader_error(lab, cilab, monkeypatch):
    write_lab(lab, solution())
    found = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **more: None if name == "act" else found(name, **more)
    )
    done = cilab("grade")
    assert done.code == 2 and "cilab setup act" in done.err
    assert done.data["exercises"][0]["items"][0]["status"] == "grader error"


def test_changed_cases_get_a_command_that_mends_the_line_even_after_diy_7(lab, cilab):
    write_lab(lab, solution(swap("evals/cases.json", '"max_words": 40', '"max_words": 39')))
    told = cilab("check", 6).out
    assert "cases have changed" in told
    line = shell(re.search(r"cilab compare --seed.*", told)[0]).stdout.splitlines()[-1]
    Path("findings.md").write_text(Path("findings.md").read_text() + line)
    assert cilab("check", 6).code == 0


def test_a_line_from_another_release_that_does_not_replay_goes_to_a_person(mark):
    lab = solution(
        answers.rewrite("findings.md", r"after [\d.]+%(.*cilab )[\d.]+", r"after 99.0%\g<1>0.2.99")
    )
    assert mark(lab, 6).items["6.record"].status == "waiting"


def test_a_check_fitted_to_the_shown_answers_earns_nothing(mark):
    shown = [answer for one in variant_in(answers.started()).articles for answer in one.shown.bad]
    fitted = put(
        MY_CHECKS, f"def finished(output, value): return 'no' if output in {shown!r} else None"
    )
    outcome = mark(solution(fitted), 5).items[OWN_CHECK].outcome
    assert outcome.status == "failed" and "not seen" in outcome.happened


def test_a_check_that_tampers_with_its_process_cannot_change_a_replay(mark):
    tamper = "import cilab.models.stand_in as s, cilab.checks.rules as r\ns.write_summary = None\nr.RULES.clear()\n"
    assert (
        lost(mark(solution(swap(MY_CHECKS, "def finished", tamper + "def finished")), 5, 6))
        == set()
    )


def run_of(workflow, conclusion, step):
    return Run(
        id=len(conclusion + step),
        attempt=1,
        workflow=workflow,
        event="pull_request",
        branch="main",
        conclusion=conclusion,
        started=datetime(2027, 2, 1 + (conclusion == "success"), tzinfo=UTC),
        url="",
        own=True,
        failed_step=step,
    )


def test_the_tests_step_is_known_by_what_it_does(mark):
    runs = Evidence([run_of("my-ci", "failure", "Verify"), run_of("my-ci", "success", "")])
    assert mark(solution(), 1, evidence=runs).items["1.runs"].status == "failed"
    renamed = solution(swap(MY_CI, "name: Test", "name: Verify"))
    assert mark(renamed, 1, evidence=runs).items["1.runs"].status == "passed"


@pytest.mark.parametrize(
    "command, status", [("'true' #", "failed"), ("python -u review_diff.py", "passed")]
)
def test_a_red_review_counts_only_if_review_yml_reviews(mark, command, status):
    path = ".github/workflows/review.yml"
    lab = solution(put(path, starter_files()[path].replace("python review_diff.py", command)))
    runs = Evidence([run_of("review", "failure", "Review")])
    assert mark(lab, 3, evidence=runs).items["3.runs"].status == status


def test_a_submission_is_marked_by_our_course_and_not_by_one_of_its_own(lab, cilab):
    write_lab(lab, {"instructor/course.toml": "drop = [1, 2]"})
    assert cilab("grade").data["max_score"] == load_rubric().max_score
    assert cilab("grade", "--course", "instructor/course.toml").data["max_score"] == 68
