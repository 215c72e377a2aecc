"""The drills that several exercises share: of my-ci.yml, and of the two lying workflows."""

import re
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
# By fault, the part of a lying workflow that should turn it red.
PART_THAT_CATCHES = {
    "secret": "secret",
    "lint": "lint",
    "test": "test",
    "no-key": "key",
    "bad-key": "failure",
    "http-error": "failure",
    "empty-answer": "failure",
}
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
    """A right pipeline is bound to be like ci.yml, so only what nobody would also write counts."""
    given = _given(work.starter[f"{lab.WORKFLOWS}/ci.yml"])

    def outline(one: Workflow) -> list[tuple[object, object]]:
        return [(step.body.get("uses"), step.body.get("name")) for step in one.steps()]

    comments = [
        comment for comment in re.findall(r"# .{30,}", given.text) if comment in workflow.text
    ]
    if outline(workflow) == outline(given) or len(comments) > 1:
        raise LabError(
            f"{workflow.name} is a copy of ci.yml, with its very steps or its comments. Write your own."
        )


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
    as_given = work.once("variant files", lambda: work.variant.files(work.submission.prefix))
    given = as_given.get(path)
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
    clean_run(work, path)
    scenario = drill_of(work, path).start(fault).result()
    if problem := problem_of(work, path, scenario):
        raise LabError(f"With {DRILL_FAULTS[fault].description}, {problem}.")
    return scenario


def problem_of(work: Work, path: str, scenario: Scenario) -> str:
    """What is wrong with a run under a fault. Why a lying workflow is green is the student's to find."""
    drill, check = drill_of(work, path), DRILL_FAULTS[scenario.name].check
    lying = work.variant.lying_workflows.get(path)
    if lying and scenario.observed == GREEN:
        return STILL_GREEN
    if scenario.problem:
        return scenario.problem
    if not drill.start(CLEAN).result().ran(check):
        return f"it is red, but on a clean change the {check} never runs"
    if lying and not _is_red_at_own_step(scenario, drill.workflow, lying):
        own_step = lying.step_name(PART_THAT_CATCHES[scenario.name])
        return f'it is red at "{scenario.step}", but "{own_step}" has not been shown to fail'
    return ""


def _is_red_at_own_step(scenario: Scenario, workflow: Workflow, lying: LyingWorkflow) -> bool:
    """An honest step added beside a lying one repairs nothing."""
    labels = [step.label.lower() for step in workflow.steps()]
    acceptable = [lying.step_name(PART_THAT_CATCHES[scenario.name]).lower()]
    if scenario.name == "no-key":  # which may rightly be noticed before the review starts
        acceptable += labels[: labels.index(acceptable[0])]
    return scenario.step.lower() in acceptable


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


def steps_that_ran(drill: Drill, check: str, scenario: str = CLEAN) -> list[Step]:
    """Those of the workflow's steps that start this check in that scenario."""
    keys = drill.start(scenario).result().seen.steps_that_ran(check)
    return [step for step in drill.workflow.steps() if step.key in keys]


def name_on_github(step: Step) -> str:
    first_line = step.command.partition("\n")[0]
    return str(step.body.get("name") or f"Run {first_line}").strip()
