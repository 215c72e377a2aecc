"""DIY 3: the student sees a review fail closed, and repairs one that does not."""

from cilab import lab
from cilab.drills import REVIEW, parse_workflow
from cilab.drills.workflows import Step
from cilab.errors import LabError
from cilab.exercises import drilling
from cilab.grading import evidence
from cilab.grading.items import Exercise, item
from cilab.grading.marks import FAILED, PASSED, RUNS, Outcome
from cilab.grading.work import Work

EXERCISE = Exercise(
    number=3,
    title="A review that cannot lie",
    minutes=40,
    hints=(
        "One lie is about a missing key, one about a failed call, and one about a good answer.",
        "Follow the model's answer, and the reviewer's exit code, from start to finish.",
        f"For your own lies, run `cilab drill {lab.LYING_REVIEW} --hint`.",
    ),
)

ADVICE = drilling.advice(lab.LYING_REVIEW)
STARTER_REVIEW = f"{lab.WORKFLOWS}/review.yml"


@item("3.no-key", points=4, lie_about="key", advice=ADVICE)
def not_skipped_with_no_key(work: Work) -> Outcome:
    """lying-review.yml does not skip the review when there is no key."""
    drilling.clean_run(work, lab.LYING_REVIEW)
    drill = drilling.drill_of(work, lab.LYING_REVIEW)
    scenario = drill.start("no-key").result()
    problem = drilling.problem_of(work, lab.LYING_REVIEW, scenario)
    if not problem:
        return Outcome(PASSED)
    # Hiding the failure that follows is another lie, which has its own points.
    own_step = work.variant.lying_review.step_name("key").lower()
    tried_it = drilling.steps_that_ran(drill, REVIEW, "no-key")
    hides_failures = drilling.problem_of(work, lab.LYING_REVIEW, drill.start("bad-key").result())
    if hides_failures and own_step in [step.label.lower() for step in tried_it]:
        return Outcome(
            PASSED, "With no key the review is tried, but another lie hides its failure."
        )
    return Outcome(FAILED, f"With no LLM_API_KEY secret, {problem}.")


@item("3.bad-key", points=2, lie_about="failure", advice=ADVICE)
def red_with_a_wrong_key(work: Work) -> Outcome:
    """lying-review.yml is red, at the review, with a wrong key."""
    drilling.caught(work, lab.LYING_REVIEW, "bad-key")
    return Outcome(PASSED)


@item("3.http-error", points=2, lie_about="failure", advice=ADVICE)
def red_on_an_http_error(work: Work) -> Outcome:
    """lying-review.yml is red, at the review, on an HTTP error."""
    drilling.caught(work, lab.LYING_REVIEW, "http-error")
    return Outcome(PASSED)


@item("3.empty-answer", points=2, lie_about="failure", advice=ADVICE)
def red_on_an_empty_answer(work: Work) -> Outcome:
    """lying-review.yml is red, at the review, on an empty answer."""
    drilling.caught(work, lab.LYING_REVIEW, "empty-answer")
    return Outcome(PASSED)


@item("3.comment", points=4, lie_about="comment", advice=ADVICE)
def posts_the_review(work: Work) -> Outcome:
    """on a good answer, lying-review.yml is green, posts it and makes no commit."""
    clean = drilling.clean_run(work, lab.LYING_REVIEW)
    if problem := drilling.problem_of_clean(clean, lab.LYING_REVIEW):
        return Outcome(FAILED, f"On a good answer, {problem}.")
    return Outcome(PASSED)


@item(
    "3.runs",
    points=5,
    marked_by=RUNS,
    advice="Open a pull request while the repo has no LLM_API_KEY secret, and let its review fail.",
)
def review_failed_on_github(work: Work) -> Outcome:
    """on a pull request of yours, review.yml was red because the review itself failed."""
    runs = [run for run in work.evidence().of(evidence.REVIEW) if run.failed_steps]
    if runs:
        names = set(map(drilling.name_on_github, _review_steps(work)))
        if any(names.intersection(run.failed_steps) for run in runs):
            return Outcome(PASSED)
    return work.evidence().without_proof(evidence.REVIEW, "none was red at the review")


def _review_steps(work: Work) -> list[Step]:
    """The steps of the student's review.yml that really ask for a review."""
    name = lab.second_name(STARTER_REVIEW)
    if not work.submission.has(name):
        name = STARTER_REVIEW
    workflow = parse_workflow(work.submission.text(name), name)
    given = parse_workflow(work.starter[STARTER_REVIEW], name)
    if workflow.jobs == given.jobs:  # no drill is needed to know what our own file does
        return [step for step in workflow.steps() if "review_diff.py" in step.command]
    steps = drilling.steps_that_ran(drilling.new_drill(work, workflow, "pull_request"), REVIEW)
    if not steps:
        raise LabError(f"{name} no longer runs the review, so its runs show nothing. Restore it.")
    return steps
