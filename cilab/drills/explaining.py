"""Finds the true cause of a wrong colour, from what ran and how each part of it ended."""

import re

import msgspec

from cilab.drills import names
from cilab.drills.faults import Fault
from cilab.drills.names import EVALS, LINT, REVIEW, SECRETS, TESTS
from cilab.drills.naming import commands_running, steps_naming
from cilab.drills.protocol import CheckRun, Observation, StepRun
from cilab.drills.workflows import Step, Workflow, as_github_shows
from cilab.escaping import one_line

# Options that make a check pass, by the check.
_OPTIONS = {
    SECRETS: {
        r"--exit-code[ =]0": "makes it exit with 0 whatever it finds",
        r"\b(?:dir|directory|protect|stdin)\b|--no-git|--staged|--pre-commit": (
            "reads only today's files, and a deleted key is still in the history"
        ),
    },
    LINT: {
        r"--exit-zero": "makes it exit with 0 whatever it finds",
        r"--fail-under[ =]\S+": "lets a few faults through",
        r"--fix(?:-only)?(?!\S)": "mends only the runner's copy, so the repo keeps the fault",
    },
    TESTS: {r"--collect-only|--co\b|--setup-only|--setup-plan": "lists the tests but runs none"},
}
# What follows a check on its line, and so decides the line's exit code.
_ENDINGS = {
    r"\|\|[ \t]*[\w:]+": "`{}` turns its failure into a success",
    r"(?<!\|)\|(?!\|)[ \t]*\w+": (
        "`{}` hid its exit code, because a pipe reports only its last command"
    ),
    r"&&": "bash goes on to the next line when the command before `{}` fails",
    r"(?<![&>])&$": "`{}` runs it in the background, and nothing waits for its result",
}
# The line of a failed step's output that best says why, in order of preference.
_TELLING_LINES = (
    r"command not found|: not found|No module named|Permission denied",
    r"^\S+:\d+:\d+: [A-Z]+\d+",  # a linter's finding
    r"^(?:error|ERROR|fatal|gh): |^\w*Error: ",
)


def label_of(workflow: Workflow, key: str) -> str:
    return next((step.label for step in workflow.steps() if step.key == key), key)


def steps_that_comment(workflow: Workflow) -> list[Step]:
    posting = re.compile(r"gh (?:pr|issue) (?:comment|review)|createComment|/comments|-comment\b")
    return [
        step
        for step in workflow.steps()
        if "comment" in step.label.lower()
        or posting.search(f"{step.command} {step.body.get('with', '')}")
    ]


def why_it_failed(workflow: Workflow, step: StepRun, seen: Observation) -> str:
    """Returns a failed step's own reason, with a hint where a beginner would need one."""
    said = last_words(step.output)
    job_id = step.key.partition("/")[0]
    steps = [one for one in workflow.steps() if one.job == job_id]
    before = " ".join(one.command for one in steps[: int(step.key.partition("/")[2]) + 1])
    if re.search("fork/exec|chdir", said):  # act's words for it
        said = "its `working-directory` does not exist"
    if "checkout" not in before and re.search(r"(?i)no such file|not exist|could not open", said):
        return f"{said}. A job starts with an empty folder, so check out the repo first"
    if said.endswith("Permission denied"):
        return f"{said}. Run a script with bash, or commit it after `chmod +x`"
    if re.search(r"not found$|No module named", said):
        if any(note.kind == names.VENV and note.step.startswith(job_id) for note in seen.notes):
            return f"{said}. Each step is a new shell, so activate the venv in each that needs it"
        return f"{said}. A job has only what its own steps have installed"
    if seen.details(names.SHALLOW) and re.search("fatal: ", said):
        return f"{said}. {_shallow(workflow).capitalize()}"
    return said


def last_words(output: list[str]) -> str:
    lines = [line.strip() for line in output if line.strip()]
    for pattern in _TELLING_LINES:
        for line in lines:
            if re.search(pattern, line):
                return one_line(re.sub(r"^E +", "", line), 250).rstrip(".")
    for above, line in zip(lines, lines[1:], strict=False):
        if line.startswith("--> "):  # ruff's finding, and then its place
            return one_line(f"{line.removeprefix('--> ')}: {above}")
    return one_line(lines[-1]).rstrip(".") if lines else "it failed without a word"


def why_no_model_call(seen: Observation) -> str:
    if all(run.failed for run in seen.runs_of(REVIEW)):
        return "the review failed before it asked the model, although it had a key and a change"
    return "the review never asked the model, because the diff that it was given is empty"


def why_not_posted(workflow: Workflow, seen: Observation) -> str:
    runs = {run.key: run for run in seen.step_runs()}
    for step in steps_that_comment(workflow):
        if step.key not in runs:
            return f'"{step.label}" was skipped'
        if runs[step.key].failed:
            return last_words(runs[step.key].output)
    if posted := seen.details(names.COMMENT):
        return f'the comment says only "{one_line(posted[-1], 60)}"'
    return "no comment reached the pull request"


def _shallow(workflow: Workflow) -> str:
    for step in workflow.steps():
        if "checkout" in step.command:
            for name in step.body.get("with", {}):
                if "dep" in name.lower() and name.lower() != "fetch-depth":
                    shown = one_line(name, 30)
                    return (
                        f"the checkout is shallow: it ignores `{shown}`, which is not `fetch-depth`"
                    )
    return "the checkout is shallow (see `fetch-depth`)"


class MissedFault(msgspec.Struct):
    """A run in which a fault's check did not turn the run red."""

    workflow: Workflow
    fault: Fault
    seen: Observation
    clean: Observation
    scripts: str = ""  # the supporting files

    def explain(self) -> tuple[str, str]:
        """Returns the label of the step to look at, and the cause."""
        runs = self.seen.runs_of(self.fault.check)
        # A run that fails on clean code too is only advice, and is rightly forgiven.
        advice = [(run.step, run.command) for run in self.clean.checks if run.failed]
        meant = [run for run in runs if (run.step, run.command) not in advice]
        skipped = self._skipped_steps()
        if failed := [run for run in meant if run.failed]:
            return self._label(failed[0]), self._why_hidden(failed[0])
        if skipped:
            return skipped[0].label, self._why_never_ran(skipped[0])
        if meant:
            return self._label(meant[0]), self._why_passed(meant[0])
        if named := self._steps_that_did_not_start_it():
            return named[0].label, self._why_never_ran(named[0])
        if runs:
            return self._label(runs[0]), self._why_hidden(runs[0])
        return "", f"the {self.fault.check} never ran: no step really starts it"

    def _label(self, run: CheckRun) -> str:
        return label_of(self.workflow, run.step)

    def _steps_that_did_not_start_it(self) -> list[Step]:
        check = self.fault.check
        claiming = [step.key for step in steps_naming(self.workflow, check)]
        keys = {*claiming, *self.clean.steps_that_ran(check)} - {*self.seen.steps_that_ran(check)}
        return [step for step in self.workflow.steps() if step.key in keys]

    def _skipped_steps(self) -> list[Step]:
        started = {run.key for run in self.seen.step_runs()}
        return [step for step in self._steps_that_did_not_start_it() if step.key not in started]

    def _why_never_ran(self, step: Step) -> str:
        never_ran = f"the {self.fault.check} never ran"
        if step in self._skipped_steps():
            if condition := self._condition_that_skipped(step):
                skipped = f"`if: {condition}` skipped it"
                return f"{never_ran}: {skipped}, and a skipped step counts as a pass"
            return f"{never_ran}: an earlier step failed and was forgiven, so this one was skipped"
        if any(line.endswith(" &") for line in commands_running(step.command, self.fault.check)):
            return self._why_hidden(CheckRun(self.fault.check, step.key, step.command))
        if step.key in self.clean.steps_that_ran(self.fault.check) or "exit 0" in step.command:
            return f"{never_ran}: the step's script passed over it, and still ended as a success"
        return f"{never_ran}: no step really starts it"

    def _condition_that_skipped(self, step: Step) -> str:
        """Returns the step's `if:`, or that of its job, or of a job that it waits for."""
        started = {job.id for job in self.seen.jobs}
        jobs = [step.job]
        for job_id in jobs:  # which grows as it is read
            jobs += [one for one in self.workflow.needs(job_id) if one in self.workflow.jobs]
        scopes = [self.workflow.jobs[one] for one in reversed(jobs) if one not in started]
        for scope in (*scopes, step.body):
            if "if" in scope:
                return one_line(as_github_shows(scope["if"]), 100)
        return ""

    def _why_hidden(self, run: CheckRun) -> str:
        """The check failed, so something between it and the run's colour hid that."""
        hidden = f"the {run.check} failed but the job stayed green"
        for job in self.seen.jobs:
            for step in job.steps:
                if step.key == run.step and step.failed and step.forgiven:
                    return f"{hidden}: `continue-on-error` forgave it"
                if step.key == run.step and step.failed:
                    return f"the {run.check} failed, but the job's `continue-on-error` forgave it"
        script = next((one.command for one in self.workflow.steps() if one.key == run.step), "")
        return f"{hidden}: {self._hider_in(script)}"

    def _hider_in(self, script: str) -> str:
        own_lines = commands_running(script, self.fault.check)
        # If the step calls a script that runs the check, the hider may be in either.
        lines = own_lines or [
            *script.splitlines(),
            *commands_running(self.scripts, self.fault.check),
        ]
        has_pipefail = "pipefail" in script
        for pattern, explanation in _ENDINGS.items():
            for line in lines:
                found = re.search(pattern, line)
                if found and not (has_pipefail and "pipe" in explanation):
                    return explanation.format(found[0])
        if "set +e" in script:
            return "`set +e` lets the script carry on past a failure"
        if any("$(" in line for line in lines):
            return "inside `$(...)`, its exit code gave way to that of the command around it"
        if any(re.match(r"(?:if|while|!) ", line) for line in lines):
            return "the script looks at its result, but does not end with a failure"
        if "exit 0" in script:
            return "`exit 0` ends the step as a success"
        return "a script reports only its last command, unless it has `set -e`"

    def _why_passed(self, run: CheckRun) -> str:
        """The check itself ended with 0."""
        check, command = run.check, one_line(run.command, 80)
        if run.code is None:
            return self._why_hidden(run)
        for pattern, effect in _OPTIONS.get(check, {}).items():
            if found := re.search(pattern, run.command):
                return f"the {check} passed, because `{found[0]}` {effect}"
        if check == SECRETS and self.seen.details(names.SHALLOW):
            return f"the secret scan missed the older commits, because {_shallow(self.workflow)}"
        if check == SECRETS:
            return f"`{command}` missed a key that an earlier commit holds: it must read them all"
        if check == EVALS and run.command.startswith("my_runner"):
            return "your runner ended with 0 although the rate had collapsed: give it a floor"
        if check == EVALS and not run.command.startswith("cilab gate"):
            return "the evals ran and reported a low rate, but only `cilab gate` turns a rate red"
        if check == REVIEW:
            return why_no_model_call(self.seen)
        return (
            f"`{command}` passed, although {self.fault.file} has {self.fault.description}: "
            "its arguments or settings leave that out"
        )
