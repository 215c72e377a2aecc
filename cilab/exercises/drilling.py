"""The drills that several exercises share: of my-ci.yml, and of the two lying workflows."""

from functools import cache

from cilab import lab
from cilab.course.lies import LyingWorkflow
from cilab.drills import (
    CHECKS,
    CLEAN,
    DRILL_FAULTS,
    GREEN,
    REVIEW,
    Drill,
    Scenario,
    Workflow,
    parse_workflow,
)
from cilab.drills.workflows import Step
from cilab.errors import LabError
from cilab.grading.work import Work

EVENTS = {lab.MY_CI: "push", lab.LYING_CI: "push", lab.LYING_REVIEW: "pull_request"}
STILL_GREEN = "the run is still green"


def advice(path: str) -> str:
    return f"Run: cilab drill {path}"


def drill_of(work: Work, path: str) -> Drill:
    """Raises if the file is missing, or breaks a rule of its exercise."""

    def prepare() -> Drill:
        name = work.submission.either_spelling(path)
        workflow = parse_workflow(work.submission.text(name), name)
        if path == lab.MY_CI:
            _require_own_steps(work, workflow)
        elif lying := work.variant.lying_workflows.get(path):
            _require_same_names(workflow, lying)
        return new_drill(work, workflow, EVENTS[path])

    return work.once(("drill", path), prepare)


def new_drill(work: Work, workflow: Workflow, event: str) -> Drill:
    return Drill(
        workflow,
        work.starter,
        work.pool,
        prefix=work.submission.prefix,
        default_branch=work.submission.default_branch,
        event=event,
        cache=work.cache,
        supporting_files=work.submission.files,
        executable=work.submission.executable,
    )


@cache
def _given(text: str) -> Workflow:
    return parse_workflow(text, "the starter's workflow")


def _require_own_steps(work: Work, workflow: Workflow) -> None:
    def commands(one: Workflow) -> list[tuple[str, object]]:
        return [(step.command, step.body.get("with")) for step in one.steps()]

    if commands(workflow) == commands(_given(work.starter[f"{lab.WORKFLOWS}/ci.yml"])):
        raise LabError(f"The steps of {workflow.name} are a copy of ci.yml's. Write your own.")


def _require_same_names(workflow: Workflow, lying: LyingWorkflow) -> None:
    def names(one: Workflow) -> list[str]:
        return [*one.jobs, *(str(step.body.get("name")).strip() for step in one.steps())]

    kept = {name.lower() for name in names(workflow)}
    for name in names(_given(lying.text())):
        if name.lower() not in kept:
            raise LabError(
                f'A repair keeps every job and step of your own variant, and "{name}" is not in '
                f"{workflow.name}."
            )


def clean_run(work: Work, path: str) -> Scenario:
    """The run with nothing wrong. Raises unless it is green."""
    given = work.variant.files(work.submission.prefix).get(path)
    if given and work.submission.has(path) and work.submission.text(path) == given:
        raise LabError(f"{path} has not been repaired yet.")
    clean = drill_of(work, path).start(CLEAN).result()
    # A review that is not posted is a lie with points of its own.
    if clean.problem and not (clean.observed == GREEN and clean.ran(REVIEW)):
        raise LabError(f"On a clean change, {clean.problem}.")
    return clean


def problem_of_clean(clean: Scenario, path: str) -> str:
    """What is wrong with a lying workflow's run on a good change."""
    if path == lab.LYING_REVIEW and clean.observed == GREEN and not clean.posted_the_review:
        return "the model's review is not in any comment"
    return clean.problem


def caught(work: Work, path: str, fault: str) -> Scenario:
    """The run under a fault. Raises unless it is red for the right reason, and green without it."""
    clean, planted = clean_run(work, path), DRILL_FAULTS[fault]
    scenario = drill_of(work, path).start(fault).result()
    if problem := problem_of(scenario, clean, path):
        raise LabError(f"With {planted.description}, {problem}.")
    return scenario


def problem_of(scenario: Scenario, clean: Scenario, path: str) -> str:
    """What is wrong with a run under a fault. Why a lying workflow is green is the student's to find."""
    check = DRILL_FAULTS[scenario.name].check
    if scenario.problem and scenario.observed == GREEN and path != lab.MY_CI:
        return STILL_GREEN
    if scenario.problem:
        return scenario.problem
    if not clean.ran(check):
        return f"it is red, but on a clean change the {check} never runs"
    if check == REVIEW and scenario.ran(REVIEW) and not _failed_itself(scenario, REVIEW):
        return f'it is red at "{scenario.step}", but the review\'s own step still passes'
    return ""


def _failed_itself(scenario: Scenario, check: str) -> bool:
    keys = scenario.seen.steps_that_ran(check)
    return any(run.key in keys and run.failed for run in scenario.seen.step_runs())


def caught_in_own_step(work: Work, fault: str) -> Scenario:
    """As `caught`, for my-ci.yml, where a red step must name its cause."""
    scenario, check = caught(work, lab.MY_CI, fault), DRILL_FAULTS[fault].check
    seen = clean_run(work, lab.MY_CI).seen
    for other in CHECKS:
        if other != check and set(seen.steps_that_ran(other)) & set(seen.steps_that_ran(check)):
            raise LabError(
                f"One step runs both the {check} and the {other}. Give each a step of its own."
            )
    return scenario


def steps_that_ran(drill: Drill, check: str) -> list[Step]:
    """Those of the workflow's steps that start this check, on a clean change."""
    keys = drill.start(CLEAN).result().seen.steps_that_ran(check)
    return [step for step in drill.workflow.steps() if step.key in keys]


def name_on_github(step: Step) -> str:
    first_line = step.command.partition("\n")[0]
    return str(step.body.get("name") or f"Run {first_line}").strip()
