"""Says what colour a run was, whether that is the right one, and why not."""

import re
from typing import Any

import msgspec

from cilab.drills import protocol
from cilab.drills.faults import DRILL_FAULTS
from cilab.drills.protocol import EVALS, LINT, REVIEW, SECRETS, TESTS, Observation
from cilab.drills.rewriting import CannotDrill
from cilab.drills.workflows import Step, Workflow
from cilab.escaping import one_line

CLEAN, RED, GREEN = "clean", "red", "green"

# How a step names a check: in its command, or as the whole of its name.
_NAMED_BY = {
    SECRETS: (r"gitleaks|cilab (?:secrets|pipeline)", r"secrets?(?: scan)?|scan for secrets"),
    LINT: (r"\bruff\b(?! format)|cilab pipeline", r"lint(?:er|ing)?"),
    TESTS: (r"\bpytest\b|cilab pipeline", r"(?:unit )?tests?"),
    EVALS: (r"cilab (?:gate|eval|pipeline)|run_evals", r"evals?|gate"),
    REVIEW: (r"review_diff", r"(?:ai )?review"),
}
_INSTALLING = r"(?m)(?:pip3? install|cilab setup|#).*$"
_HIDERS = {
    r"--exit-zero|--exit-code[ =]0": "`{}` makes it exit with 0 whatever it finds",
    r"\|\|[ \t]*[\w:]+": "`{}` turns its failure into a success",
    r"set \+e": "`{}` lets the script carry on past a failure",
    r"(?<!\|)\|(?!\|)[ \t]*\w+": "`{}` hid its exit code, because a pipe reports only its last command",
    r"exit 0": "`{}` ends the step as a success",
}


class Scenario(msgspec.Struct):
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
        return any(protocol.MODEL_FINDING in body for body in self.seen.details(protocol.COMMENT))


def steps_naming(workflow: Workflow, check: str) -> list[Step]:
    in_command, as_name = _NAMED_BY[check]
    return [
        step
        for step in workflow.steps()
        if re.search(in_command, re.sub(_INSTALLING, "", step.command))
        or re.fullmatch(rf"(?:run )?(?:the )?(?:{as_name})", str(step.body.get("name")).lower())
    ]


def faults_named(workflow: Workflow) -> list[str]:
    return [name for name, fault in DRILL_FAULTS.items() if steps_naming(workflow, fault.check)]


def never_started(name: str, event: str, branch: str) -> Scenario:
    action = "a push to" if event == "push" else "a pull request into"
    problem = f"the workflow never started: its `on:` does not match {action} {branch}"
    return Scenario(name, GREEN if name == CLEAN else RED, GREEN, problem=problem)


def judge(workflow: Workflow, name: str, seen: Observation) -> Scenario:
    steps = {step.key: step for step in workflow.steps()}
    # act calls a run failed even when the job that failed may do so. GitHub does not.
    failed_jobs = {
        job
        for job, result in seen.jobs.items()
        if result == "failure" and not _forgiven(workflow.jobs.get(job, {}))
    }
    failures = [run for run in seen.steps if run.result == "failure" and run.key in steps]
    decider = next(
        (
            run
            for run in failures
            if steps[run.key].job in failed_jobs and not _forgiven(steps[run.key].body)
        ),
        None,
    )
    scenario = Scenario(
        name, GREEN if name == CLEAN else RED, RED if failed_jobs else GREEN, seen=seen
    )
    scenario.step = steps[decider.key].label if decider else ""

    if name == CLEAN:
        if failed_jobs:
            _refuse_if_unfair(seen, steps[decider.key] if decider else None)
            said = _last_words(decider.tail) if decider else "a step could not be started"
            scenario.problem = f'it is red with nothing wrong, at "{scenario.step}": {said}'
        elif not any(run.key in steps and run.result != "skipped" for run in seen.steps):
            scenario.problem = (
                "no step ran: an `if:` skipped every job, and GitHub counts that as a pass"
            )
        elif scenario.ran(REVIEW):
            scenario.problem = _review_problem(workflow, scenario)
        return scenario

    check = DRILL_FAULTS[name].check
    ran_it = [steps[key] for key in seen.steps_that_ran(check) if key in steps]
    if not failed_jobs:
        suspects = ran_it or steps_naming(workflow, check)
        scenario.step = suspects[0].label if suspects else ""
        scenario.problem = _explain_green(
            workflow, check, seen, ran_it, [steps[run.key] for run in failures]
        )
    elif check != REVIEW:  # a missing key may rightly be caught before the review starts
        ran_there = {kind for kind, key, _ in seen.trace if decider and key == decider.key} & set(
            protocol.CHECKS
        )
        if not ran_it or (ran_there and check not in ran_there):
            scenario.problem = f'it went red at "{scenario.step}", which is not the {check}'
    return scenario


def _forgiven(body: dict[str, Any]) -> bool:
    return str(body.get("continue-on-error", False)).strip("${} ").lower() != "false"


def _refuse_if_unfair(seen: Observation, decider: Step | None) -> None:
    """A run that is red for want of something that GitHub has is not the workflow's fault."""
    lacked = seen.details(protocol.UNAVAILABLE)
    if decider and re.search(r"sha\d*sum", decider.command):
        lacked += seen.details("substituted")
    if lacked:
        raise CannotDrill(f"it needs {one_line(lacked[0])}, which a drill cannot give")


def _last_words(tail: list[str]) -> str:
    lines = [
        re.sub(r"\x1b\[[\d;]*m|\S*/act/workflow/\S*(?: line \d+:)? ?", "", line) for line in tail
    ]
    return one_line(
        re.sub(
            r" in [\d.]+m?s\b",
            "",
            next((line for line in reversed(lines) if line.strip()), "it gave no reason"),
        )
    )


def _review_problem(workflow: Workflow, scenario: Scenario) -> str:
    if scenario.seen.pushed:
        return "it pushed a commit to the branch; a review belongs in a comment"
    promised = any("comment" in step.label.lower() for step in workflow.steps())
    return (
        "it says that it comments, but the model's review was never posted"
        if promised and not scenario.posted_the_review
        else ""
    )


def _explain_green(
    workflow: Workflow, check: str, seen: Observation, ran_it: list[Step], failed: list[Step]
) -> str:
    if not ran_it:
        for step in steps_naming(workflow, check):
            if (condition := step.body.get("if", workflow.jobs[step.job].get("if"))) is not None:
                shown = str(condition).lower() if isinstance(condition, bool) else condition
                return f"the {check} never ran: `if: {shown}` skipped it, and a skipped step counts as a pass"
        return f"the {check} never ran: no step really starts it"
    stayed_green = f"the {check} failed but the job stayed green"
    if any(step in failed for step in ran_it):
        return f"{stayed_green}: `continue-on-error` forgave it"
    if check == SECRETS and seen.details(protocol.SHALLOW):
        return "the secret scan missed the older commits, because the checkout is shallow (see `fetch-depth`)"
    for hider, explanation in _HIDERS.items():
        for step in ran_it:
            if found := re.search(hider, step.command):
                return f"{stayed_green}: {explanation.format(found[0])}"
    return {
        SECRETS: "the secret scan ran but missed a key that an earlier commit holds: it must read the history",
        EVALS: "the evals ran and reported a low rate, but only `cilab gate` turns a rate red",
    }.get(check, f"the {check} ran, but nothing turned the result into a red run")
