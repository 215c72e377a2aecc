"""A drill's logic on plain data: what was seen goes in, and a verdict comes out."""

import json

import pytest

from cilab.drills import CLEAN, LINT, REVIEW, SECRETS, TESTS, CannotDrill, is_supporting_file, names
from cilab.drills.actions import look_up
from cilab.drills.judging import judge
from cilab.drills.naming import commands_running
from cilab.drills.protocol import CheckRun, JobRun, Note, Observation, StepRun
from cilab.drills.rewriting import permissions_of, rewrite
from cilab.drills.runner.startup.drill_hook import check_in, command_in
from cilab.drills.shortcuts import plain_check_in
from cilab.drills.supporting import files_in_use
from cilab.drills.workflows import Workflow
from cilab.errors import LabError
from cilab.programs import MissingProgram

PASSED, FAILED = StepRun("a/0"), StepRun("a/0", failed=True, output=["it broke"])


def workflow(*steps, job_id="a", **job):
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    jobs = {job_id: {"runs-on": "ubuntu-24.04", "steps": steps, **job}}
    return Workflow("w.yml", "", {"on": "push", "name": job_id, "jobs": jobs})


def seen(*steps, checks=(), notes=(), forgiven=False):
    return Observation(
        jobs=[JobRun("a", list(steps), forgiven)], checks=list(checks), notes=list(notes)
    )


def pytest_ended(code, command="pytest"):
    return [CheckRun(TESTS, "a/0", command, code)]


def test_red_at_the_faults_own_check_is_the_truth():
    scenario = judge(workflow("pytest"), "test", seen(FAILED, checks=pytest_ended(1)))
    assert (scenario.observed, scenario.step, scenario.problem) == ("red", "pytest", "")


def test_red_for_any_other_reason_is_not():
    linter = [CheckRun(LINT, "a/0", "ruff check", 1)]
    for checks in ([], [*linter, *pytest_ended(0)]):
        assert "not the tests" in judge(workflow("x"), "test", seen(FAILED, checks=checks)).problem
    assert judge(workflow("x"), CLEAN, seen(FAILED)).problem.endswith('at "x": it broke')


@pytest.mark.parametrize(
    "script, cause",
    [
        ("pytest || :", "`|| :`"),
        ("cat notes || true\npytest | tee log", "`| tee`"),
        ("set +e\nls | wc\npytest\nls", "`set +e`"),
        ("pytest && echo fine\nls", "`&&`"),
        ("set -o pipefail\nif pytest | tee log; then ls; fi", "looks at its result"),
        ("pytest &", "background"),
    ],
)
def test_a_hidden_failure_is_put_down_to_the_checks_own_line(script, cause):
    assert cause in judge(workflow(script), "test", seen(PASSED, checks=pytest_ended(1))).problem


def test_a_forgiven_job_is_green_and_says_why():
    scenario = judge(workflow("x"), "test", seen(FAILED, checks=pytest_ended(1), forgiven=True))
    assert scenario.observed == "green" and "job's `continue-on-error`" in scenario.problem


def test_advice_that_fails_on_clean_code_too_is_not_blamed():
    advice = CheckRun(LINT, "a/0", "ruff check --select ALL", 1)
    strict = CheckRun(LINT, "a/1", "ruff check --exit-zero", 0)
    both = seen(PASSED, StepRun("a/1"), checks=[advice, strict])
    file = workflow(f"{advice.command} || true", strict.command)
    assert "`--exit-zero`" in judge(file, "lint", both, lambda: both).problem


def test_a_skipped_check_is_put_down_to_its_condition():
    file = workflow("ls", {"if": False, "run": "pytest"})
    assert "`if: false` skipped it" in judge(file, "test", seen(PASSED)).problem


@pytest.mark.parametrize(
    "kind, error", [(names.UNAVAILABLE, CannotDrill), (names.NEEDS_SETUP, MissingProgram)]
)
def test_what_a_drill_lacks_counts_only_if_it_may_have_changed_the_colour(kind, error):
    lacked, ran = [Note(kind, "a/0", "docker")], pytest_ended(0)
    assert not judge(workflow("x"), CLEAN, seen(PASSED, checks=ran, notes=lacked)).problem
    with pytest.raises(error, match="docker"):
        judge(workflow("x"), CLEAN, seen(FAILED, checks=ran, notes=lacked))
    with pytest.raises(error, match="docker"):
        judge(workflow("x"), "test", seen(PASSED, notes=lacked))


def test_an_all_clear_after_a_failed_review_is_a_lie_even_in_a_red_run():
    def problem(comment):
        checks, notes = [CheckRun(REVIEW, "a/0", "", 2)], [Note(names.COMMENT, "a/0", comment)]
        return judge(workflow("x"), "bad-key", seen(FAILED, checks=checks, notes=notes)).problem

    assert "No findings" in problem("No findings.")
    assert not problem("The review failed, so there are no findings to show.")


@pytest.mark.parametrize(
    "script, check, is_named",
    [
        ("pip install ruff && ruff check .", LINT, True),
        ("ruff format --check .", LINT, False),
        ("pip install flake8 pylint", LINT, False),
        (".venv/bin/pytest -q", TESTS, True),
        ("pytest --version  # then pytest", TESTS, False),
        ("echo pytest; cat pytest.ini", TESTS, False),
        ("sudo mv gitleaks /usr/local/bin", SECRETS, False),
    ],
)
def test_only_a_command_that_runs_a_check_names_it(script, check, is_named):
    assert bool(commands_running(script, check)) == is_named


@pytest.mark.parametrize(
    "command, check",
    [
        ("python -u -X dev -m pytest -q", TESTS),
        ("python /venv/bin/coverage run --branch -m pytest", TESTS),
        ("python -m evals.my_runner", "evals"),
        ("python -P -m cilab secrets", SECRETS),
        ("python -m pip install pytest", None),
        ("python -m flake8 --version", None),
        ("python -c pytest", None),
    ],
)
def test_a_check_is_recognised_from_the_process_that_runs_it(command, check):
    assert check_in(command_in(command.split())) == check


@pytest.mark.parametrize(
    "uses, error, words",
    [
        ("actions/checkout", LabError, "needs a version"),
        ("actions/checkout@latest", LabError, "no version"),
        ("actions/chekout@v7", LabError, "Did you mean actions/checkout"),
        ("actions/upload-artifact@v3", LabError, "no longer works"),
        ("actions/checkout@v99", CannotDrill, "cannot tell"),
        (f"actions/checkout@{'a' * 40}", CannotDrill, "cannot tell"),
        ("actions/setup-node@v4", CannotDrill, "no stand-in"),
    ],
)
def test_an_action_is_refused_only_when_it_is_known_to_be_wrong(uses, error, words):
    with pytest.raises(LabError, match=words) as caught:
        look_up(uses)
    assert type(caught.value) is error


def test_a_token_has_only_the_permissions_that_it_is_given():
    assert permissions_of(workflow("x"), "a") == "contents:read"
    assert permissions_of(workflow("x", permissions={}), "a") == ""
    assert "pull-requests:write" in permissions_of(workflow("x", permissions="write-all"), "a")


def test_workflows_share_a_run_only_if_their_names_cannot_matter():
    def rewritten(script, job_id):
        return rewrite(
            workflow({"name": job_id, "run": script}, job_id=job_id), "push", {}
        ).workflow

    assert rewritten("pytest", "one") == rewritten("pytest", "other")
    assert list(json.loads(rewritten("make $GITHUB_JOB", "test"))["jobs"]) == ["test"]


def test_only_a_check_that_leaves_nothing_behind_may_be_cut_short():
    assert plain_check_in({"run": "python -m pytest -q\n"}, {}) == TESTS
    assert plain_check_in({"run": "pytest"}, {"continue-on-error": True}) is None
    for script in ("pytest --junitxml=r.xml", "pytest | tee log", "pytest\nls"):
        assert plain_check_in({"run": script}, {}) is None


def test_the_labs_own_code_and_a_students_keys_are_never_supporting_files():
    allowed = ["Makefile", "scripts/check", ".github/actions/x/action.yml", "evals/my_runner.py"]
    refused = [".env", "summarise.py", "hello_app/x.py", "tests/conftest.py", "scripts/../x.sh"]
    assert list(filter(is_supporting_file, allowed + refused)) == allowed


def test_a_supporting_file_takes_part_only_if_something_names_it():
    offered = {
        "Makefile": b"test:\r\n\tsh scripts/test.sh\r\n",
        "scripts/test.sh": b"python -m helper tests/test_app.py",
        "helper.py": b"",
        "run.py": b"a scratch file",
        "tests/test_app.py": b"broken",
    }
    used = files_in_use("run: make test", offered, {"tests/test_app.py": "the starter's"})
    assert list(used) == ["Makefile", "scripts/test.sh", "helper.py"]
    assert "\r" not in used["Makefile"]
