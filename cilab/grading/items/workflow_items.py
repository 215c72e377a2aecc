"""The items that drills decide: DIY 1, 2, 3 and 7."""

from collections.abc import Callable
from functools import cache, partial

from cilab import lab
from cilab.drills.drill import Drill
from cilab.drills.faults import DRILL_FAULTS
from cilab.drills.judging import CLEAN, GREEN, Scenario, steps_naming
from cilab.drills.protocol import CHECKS, EVALS, LINT, REVIEW, TESTS
from cilab.drills.rewriting import CannotDrill
from cilab.drills.workflows import Workflow, parse_workflow
from cilab.errors import LabError
from cilab.grading.bench import Bench
from cilab.grading.exercises import LYING_CI, LYING_REVIEW, MY_CI
from cilab.grading.marks import FAILED, PASSED, Outcome
from cilab.grading.starter import starter_files

ACTION_ADVICE = (
    "The gitleaks action needs a licence in an organisation's repo, and scans only the pushed "
    "commits. Running gitleaks itself has neither drawback."
)


@cache
def _starter_workflow(path: str) -> Workflow:
    return parse_workflow(starter_files()[path], path)


def _commands(workflow: Workflow) -> list[tuple[str, object]]:
    return [(step.command, step.body.get("with")) for step in workflow.steps()]


def _names(workflow: Workflow) -> set[str]:
    return {*workflow.jobs, *(str(step.body.get("name")).strip() for step in workflow.steps())}


def _drill(bench: Bench, path: str) -> Drill:
    def prepare() -> Drill:
        spellings = (path, path.replace(".yml", ".yaml"))
        name = next(
            (one for one in spellings if one in bench.work.files or one in bench.work.unread), path
        )
        text = bench.work.text(name)
        if text == bench.starter.get(path):
            raise LabError(f"{path} has not been repaired yet.")
        workflow = parse_workflow(text, name)
        for starter in (f"{lab.WORKFLOWS}/ci.yml", f"{lab.WORKFLOWS}/review.yml"):
            if _commands(workflow) == _commands(_starter_workflow(starter)):
                raise CannotDrill(f"its steps are those of {starter}, unchanged")
        if path != MY_CI:
            kept = {one.lower() for one in _names(workflow)}
            if lost := sorted(
                one for one in _names(_starter_workflow(path)) if one.lower() not in kept
            ):
                raise LabError(
                    f'A repair keeps the job and step names, and "{lost[0]}" has gone from {name}.'
                )
        event = "pull_request" if path == LYING_REVIEW else "push"
        return Drill(
            workflow,
            bench.starter,
            bench.pool,
            prefix=bench.work.prefix,
            default_branch=bench.work.default_branch,
            event=event,
            cache=bench.cache,
            supporting_files=bench.work.files,
        )

    return bench.once(path, prepare)


def _truthful(bench: Bench, path: str, fault: str) -> Scenario:
    """The run under a fault, if it was red at the right step, and green without the fault."""
    drill = _drill(bench, path)
    clean = drill.start(CLEAN).result()
    check = DRILL_FAULTS[fault].check
    # A review that commits is a different lie, with points of its own.
    if clean.problem and not (clean.observed == GREEN and clean.ran(REVIEW)):
        raise LabError(f"On a clean change, {clean.problem}.")
    if not (clean.ran(check) or steps_naming(drill.workflow, check)):
        raise LabError(f"No step of {drill.workflow.name} runs the {check}.")
    scenario = drill.start(fault).result()
    if scenario.problem:
        raise LabError(f"With {DRILL_FAULTS[fault].description}, {scenario.problem}.")
    if not clean.ran(check):
        raise LabError(f"On a clean change, the {check} never ran.")
    return scenario


def _in_own_step(bench: Bench, fault: str) -> Scenario:
    scenario = _truthful(bench, MY_CI, fault)
    clean, check = _drill(bench, MY_CI).start(CLEAN).result().seen, DRILL_FAULTS[fault].check
    for other in CHECKS:
        if other != check and set(clean.steps_that_ran(other)) & set(clean.steps_that_ran(check)):
            raise LabError(
                f"One step runs both the {check} and the {other}. Give each a step of its own."
            )
    return scenario


def goes_red(path: str, fault: str, bench: Bench) -> Outcome:
    _truthful(bench, path, fault)
    return Outcome(PASSED)


def goes_red_in_own_step(fault: str, bench: Bench) -> Outcome:
    _in_own_step(bench, fault)
    return Outcome(PASSED)


def scans_first(bench: Bench) -> Outcome:
    scenario = _in_own_step(bench, "secret")
    if early := [check for check in (LINT, TESTS) if scenario.ran(check)]:
        return Outcome(
            FAILED, f"The {early[0]} ran although a key had leaked.", "Put the secret scan first."
        )
    uses_action = "/gitleaks-action" in _drill(bench, MY_CI).workflow.text
    return Outcome(PASSED, advice=ACTION_ADVICE * uses_action)


def evals_wait_for_tests(bench: Bench) -> Outcome:
    if _truthful(bench, MY_CI, "test").ran(EVALS):
        return Outcome(FAILED, "With a failing test, the evals still ran.")
    return Outcome(PASSED)


def comments(bench: Bench) -> Outcome:
    clean = _drill(bench, LYING_REVIEW).start(CLEAN).result()
    if clean.problem or not clean.posted_the_review:
        return Outcome(
            FAILED, f"On a good answer, {clean.problem or 'the review was never posted'}."
        )
    return Outcome(PASSED)


CHECKS_BY_ITEM: dict[str, Callable[[Bench], Outcome]] = {
    "1.drill": partial(goes_red, MY_CI, "test"),
    "2.secret": scans_first,
    "2.lint": partial(goes_red_in_own_step, "lint"),
    **{
        f"2.repair-{fault}": partial(goes_red, LYING_CI, fault)
        for fault in ("secret", "lint", "test")
    },
    **{
        f"3.{name}": partial(goes_red, LYING_REVIEW, name)
        for name, fault in DRILL_FAULTS.items()
        if fault.check == REVIEW
    },
    "3.comment": comments,
    "7.gate": partial(goes_red_in_own_step, "prompt"),
    "7.order": evals_wait_for_tests,
}
