"""DIY 1: the student writes a pipeline that runs the tests, and sees it fail."""

import re

from cilab import lab
from cilab.drills import TESTS
from cilab.errors import GraderError, LabError
from cilab.exercises import drilling
from cilab.grading import evidence
from cilab.grading.children.student_tests import Round
from cilab.grading.items import Exercise, item
from cilab.grading.marks import FAILED, PASSED, RUNS, Outcome
from cilab.grading.testing import SUMMARY_TESTS, run_tests
from cilab.grading.work import Work

EXERCISE = Exercise(
    number=1,
    title="A pipeline from nothing",
    minutes=35,
    hints=(
        "Start from the shape of the example: a trigger, a job, a runner and its steps.",
        "A runner starts empty. What did you need on this machine before the tests could run?",
        "The README says how to install and how to test. A runner is thrown away, so it needs no venv.",
    ),
)

ROUTES = ("/", "/api/hello", "/summaries")


@item("1.drill", points=5, advice=f"Write it as DIY 1 asks. Then run: cilab drill {lab.MY_CI}")
def red_when_a_test_fails(work: Work) -> Outcome:
    """my-ci.yml is green on a clean push, and red when a test fails."""
    drilling.caught(work, lab.MY_CI, "test")
    return Outcome(PASSED)


@item(
    "1.tests",
    points=1,
    needs="1.drill",
    advice="Run python -m pytest. Mend a test by putting its real assertion back.",
)
def tests_notice_a_broken_app(work: Work) -> Outcome:
    """your tests pass, and fail when a page of the app is broken."""
    # DIY 4's test fails on purpose, so it has no say here.
    paths = [name for name in work.submission.files if re.fullmatch(r"tests/test_.*\.py", name)]
    paths = [name for name in paths if name != SUMMARY_TESTS]
    if not paths:
        return Outcome(FAILED, "tests/test_app.py is missing.")
    rounds = [Round(), *(Round(broken_route=route) for route in ROUTES)]
    healthy, *broken = run_tests(work, paths, ["-k", "not test_exact"], rounds)
    if healthy.failed:
        return Outcome(FAILED, f"{healthy.first_failure} fails.")
    for route, tally in zip(ROUTES, broken, strict=True):
        if not tally.failed:
            return Outcome(FAILED, f"With the page {route} broken, none of your tests failed.")
    return Outcome(PASSED)


@item(
    "1.runs",
    points=5,
    marked_by=RUNS,
    advice="Break a test and push. When the run is red, mend the test and push.",
)
def red_run_then_green(work: Work) -> Outcome:
    """a run of my-ci.yml on GitHub was red at the tests, and a later one was green."""
    runs = work.evidence().of(evidence.MY_CI)
    red = [run for run in runs if any(_is_the_tests(work, name) for name in run.failed_steps)]
    if red and any(run.green for run in runs[runs.index(red[0]) :]):
        return Outcome(PASSED)
    lacking = "no green run follows the red one" if red else "none was red at the tests"
    return work.evidence().without_proof(evidence.MY_CI, lacking)


def _is_the_tests(work: Work, step_name: str) -> bool:
    """By its name, since the file may have changed since that run; or else by what it does today."""
    if re.search(r"(?i)test", step_name) and not re.search(r"(?i)install|set ?up", step_name):
        return True
    try:
        steps = drilling.steps_that_ran(drilling.drill_of(work, lab.MY_CI), TESTS)
    except GraderError:
        raise
    except LabError:
        return False  # 1.drill says why
    return step_name in map(drilling.name_on_github, steps)
