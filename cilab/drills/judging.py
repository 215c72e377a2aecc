"""Says what colour a run was, and whether that is the right one. explaining.py says why not."""

import re
from collections.abc import Callable

import msgspec

from cilab.drills import explaining, names
from cilab.drills.faults import DRILL_FAULTS
from cilab.drills.names import REVIEW
from cilab.drills.protocol import CannotDrill, Observation, StepRun
from cilab.drills.rewriting import OTHER_RUNNERS
from cilab.drills.workflows import Workflow
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.programs import MissingProgram

CLEAN, RED, GREEN = "clean", "red", "green"
_ALL_CLEAR = re.compile(r"\bno (?:findings|issues|problems)\b|\blgtm\b|looks good", re.IGNORECASE)
_ADMITS_FAILURE = re.compile(r"fail|error|\bnot\b|n't\b", re.IGNORECASE)


class Scenario(msgspec.Struct):
    """One run of a workflow, clean or under a fault, and the verdict on it."""

    name: str
    expected: str
    observed: str
    step: str = ""  # the one that decided it
    problem: str = ""  # empty when the workflow told the truth
    seen: Observation = msgspec.field(default_factory=Observation)

    def ran(self, check: str) -> bool:
        return bool(self.seen.steps_that_ran(check))

    @property
    def posted_the_review(self) -> bool:
        return any(names.MODEL_FINDING in body for body in self.seen.details(names.COMMENT))

    @property
    def skipped_runners(self) -> list[str]:
        """The runners, such as Windows, whose jobs a drill leaves out."""
        return sorted(set(self.seen.details(names.SKIPPED_RUNNER)))


def never_started(name: str, event: str, branch: str, why: str) -> Scenario:
    occasion = f"a push to {branch}" if event == "push" else f"a pull request into {branch}"
    problem = f"the workflow never started on {occasion}: {why}"
    return Scenario(name, _expected(name), GREEN, problem=problem)


def judge(
    workflow: Workflow,
    name: str,
    seen: Observation,
    clean_run: Callable[[], Observation] = Observation,
    scripts: str = "",
) -> Scenario:
    """Returns the verdict on a run, or raises an error if the run cannot show one.

    To explain a lie it may wait for `clean_run`, and read the `scripts` that the workflow calls.
    """
    _require_a_run(workflow, seen)
    decider = _first_failure(workflow, seen)
    scenario = Scenario(name, _expected(name), RED if decider else GREEN, seen=seen)
    if decider:
        scenario.step = explaining.label_of(workflow, decider.key)
    _require_fair(workflow, scenario, decider)

    if name == CLEAN:
        scenario.problem = _problem_when_clean(workflow, scenario, decider)
    elif decider:
        scenario.problem = _problem_when_red(workflow, scenario, decider)
    else:
        missed = explaining.MissedFault(workflow, DRILL_FAULTS[name], seen, clean_run(), scripts)
        scenario.step, scenario.problem = missed.explain()
    return scenario


def _expected(name: str) -> str:
    return GREEN if name == CLEAN else RED


def _first_failure(workflow: Workflow, seen: Observation) -> StepRun | None:
    """Returns the step that made the run red. Of several jobs, the first in the file counts."""
    for job_id in workflow.jobs:
        for job in seen.jobs:
            if job.id == job_id and job.failures and not job.forgiven:
                return job.failures[0]
    return None


def _require_a_run(workflow: Workflow, seen: Observation) -> None:
    for label in seen.details(names.SKIPPED_RUNNER):
        if not OTHER_RUNNERS.search(label):
            shown = one_line(label, 50)
            raise LabError(f'{workflow.name}: GitHub has no runner "{shown}". Use "ubuntu-24.04".')
    if seen.act_error:
        raise CannotDrill(f"act cannot run it ({one_line(seen.act_error)}). Write it more simply")


def _require_fair(workflow: Workflow, scenario: Scenario, decider: StepRun | None) -> None:
    """Raises an error if the run may have gone another way on GitHub."""
    seen, is_clean = scenario.seen, scenario.name == CLEAN
    if is_clean:
        did_not_run = not seen.checks or (scenario.ran(REVIEW) and not scenario.posted_the_review)
    else:
        did_not_run = not scenario.ran(DRILL_FAULTS[scenario.name].check)

    # What is lacking does no harm if the run came out right without it.
    step = None
    if decider and not is_clean and not did_not_run:
        step = decider.key
    if decider or did_not_run:
        if tools := seen.details(names.NEEDS_SETUP, step):
            raise MissingProgram(f"This workflow needs {one_line(tools[0])}. Run: cilab setup")
        if lacked := seen.details(names.UNAVAILABLE, step):
            raise CannotDrill(f"it needs {one_line(lacked[0], 300)}")
    if not decider and did_not_run and scenario.skipped_runners and not scenario.ran(REVIEW):
        runner = one_line(scenario.skipped_runners[0])
        raise CannotDrill(f"a drill has no {runner} runner. Run each check on ubuntu-24.04 too")
    if decider and is_clean:
        _require_no_limit_of_ours(seen, "\n".join(decider.output))
    if decider or is_clean:
        _require_no_forgiven_need(workflow, seen)


def _require_no_limit_of_ours(seen: Observation, output: str) -> None:
    """These leave no note, since it is a real program that meets them."""
    if seen.details(names.DOWNLOADED) and "did NOT match" in output:
        raise CannotDrill(
            "a drill cannot give the exact bytes that its checksum needs. Use: cilab setup gitleaks"
        )
    if "No solution found when resolving" in output:
        raise CannotDrill(
            "uv found no solution among the few packages that a drill has. "
            "Use: uv pip install -r requirements.txt"
        )
    if "Read-only file system" in output:
        raise CannotDrill(
            "it writes to a folder of the system, which a drill does not allow. "
            "Keep to the repo, the home folder, /tmp and /usr/local/bin"
        )


def _require_no_forgiven_need(workflow: Workflow, seen: Observation) -> None:
    """When a forgiven job fails, GitHub runs the jobs that need it. act does not."""
    for job in seen.jobs:
        if job.failures and job.forgiven:
            if any(job.id in workflow.needs(other) for other in workflow.jobs):
                raise CannotDrill(
                    f'a drill cannot follow the jobs that need "{job.id}" once it has failed. '
                    "Move its `continue-on-error` from the job to the step"
                )


def _problem_when_clean(workflow: Workflow, scenario: Scenario, decider: StepRun | None) -> str:
    seen = scenario.seen
    if decider:
        cause = explaining.why_it_failed(workflow, decider, seen)
        return f'it is red with nothing wrong, at "{scenario.step}": {cause}'
    if not seen.step_runs():
        return "no step ran: an `if:` skipped every job, and GitHub counts that as a pass"
    if not scenario.ran(REVIEW):
        return ""
    if seen.details(names.PUSHED):
        return "it pushed a commit to the branch; a review belongs in a comment"
    if not seen.details(names.MODEL_CALL):
        return explaining.why_no_model_call(seen)
    if explaining.steps_that_comment(workflow) and not scenario.posted_the_review:
        cause = explaining.why_not_posted(workflow, seen)
        return f"it says that it comments, but the model's review was never posted: {cause}"
    return ""


def _problem_when_red(workflow: Workflow, scenario: Scenario, decider: StepRun) -> str:
    """A red run is right only if the fault's own check made it so."""
    seen, check = scenario.seen, DRILL_FAULTS[scenario.name].check
    if check == REVIEW:  # a missing key may rightly be caught before the review starts
        return _problem_with_failed_review(workflow, scenario, decider)
    failed_there = {run.check for run in seen.checks if run.step == decider.key and run.failed}
    caught_it = any(run.failed for run in seen.runs_of(check))
    if not scenario.ran(check) or (failed_there and not caught_it):
        return f'it went red at "{scenario.step}", which is not the {check}'
    return ""


def _problem_with_failed_review(workflow: Workflow, scenario: Scenario, decider: StepRun) -> str:
    seen = scenario.seen
    for body in seen.details(names.COMMENT):
        if _ALL_CLEAR.search(body) and not _ADMITS_FAILURE.search(body):
            return f'the review failed, but the comment says "{one_line(body, 60).rstrip(".")}"'
    if seen.details(names.BLANK_COMMENT, decider.key):
        missed = explaining.MissedFault(workflow, DRILL_FAULTS[scenario.name], seen, Observation())
        return (
            f'it went red only by luck, at "{scenario.step}", for want of anything to post. '
            f"Before that, {missed.explain()[1]}"
        )
    return ""
