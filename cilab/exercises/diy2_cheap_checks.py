"""DIY 2: the student adds a secret scan and a linter, and repairs a pipeline that lies."""

from cilab import lab
from cilab.drills import LINT, TESTS
from cilab.exercises import drilling
from cilab.grading.items import Exercise, item, question
from cilab.grading.marks import FAILED, PASSED, Outcome
from cilab.grading.work import Work

EXERCISE = Exercise(
    number=2,
    title="Cheap checks first",
    minutes=45,
    hints=(
        "A step fails only if its command exits with something other than 0.",
        "A scan can read only the commits that are on the runner. Look at checkout's inputs.",
        "Ask of each check: does it run, see everything, and report failure, and does the job "
        f"care? For your own lies, run `cilab drill {lab.LYING_CI} --hint`.",
    ),
)

ABOUT_THE_ACTION = (
    "The gitleaks action scans only the pushed commits, so a key is missed once one run has been "
    "ignored. Running gitleaks itself reads them all."
)


@item("2.secret", points=3, needs="1.drill", advice=drilling.advice(f"{lab.MY_CI} --fault secret"))
def scans_first(work: Work) -> Outcome:
    """my-ci.yml scans the whole history for keys, before its other checks."""
    scenario = drilling.caught_in_own_step(work, "secret")
    for check in (LINT, TESTS):
        if scenario.ran(check):
            advice = f"The {check} must come after the scan, and start only if it has passed."
            return Outcome(FAILED, f"The {check} ran although a key had leaked.", advice)
    if "/gitleaks-action" in drilling.drill_of(work, lab.MY_CI).workflow.text:
        return Outcome(PASSED, advice=ABOUT_THE_ACTION)
    return Outcome(PASSED)


@item("2.lint", points=2, needs="1.drill", advice=drilling.advice(f"{lab.MY_CI} --fault lint"))
def lints(work: Work) -> Outcome:
    """my-ci.yml is red on a lint error, in a step of its own."""
    drilling.caught_in_own_step(work, "lint")
    return Outcome(PASSED)


@item("2.repair-secret", points=4, lie_about="secret", advice=drilling.advice(lab.LYING_CI))
def scan_is_repaired(work: Work) -> Outcome:
    """lying-ci.yml is red, at its scan, when a key is in the history."""
    drilling.caught(work, lab.LYING_CI, "secret")
    return Outcome(PASSED)


@item("2.repair-lint", points=4, lie_about="lint", advice=drilling.advice(lab.LYING_CI))
def linter_is_repaired(work: Work) -> Outcome:
    """lying-ci.yml is red, at its linter, on a lint error."""
    drilling.caught(work, lab.LYING_CI, "lint")
    return Outcome(PASSED)


@item("2.repair-test", points=4, lie_about="test", advice=drilling.advice(lab.LYING_CI))
def tests_are_repaired(work: Work) -> Outcome:
    """lying-ci.yml is red, at its tests, when a test fails."""
    drilling.caught(work, lab.LYING_CI, "test")
    return Outcome(PASSED)


ANSWER = question(
    "2.answer",
    points=4,
    text="How did each of your three lies hide a failure? Which check catches something that no "
    "later push can undo, and why?",
)
