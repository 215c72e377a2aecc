"""Refuses a workflow that GitHub would refuse, as it was written, before anything is rewritten."""

import re
import subprocess

import msgspec

from cilab import files, programs
from cilab.drills.protocol import CannotDrill
from cilab.drills.workflows import Workflow
from cilab.errors import GraderError, LabError
from cilab.escaping import one_line

# actionlint also objects to things that GitHub runs. Whether those lie is for the drill to say.
_ADVISORY_RULES = ("action", "credentials", "deprecated-commands", "if-cond")
_ADVISORY_MESSAGES = (
    "is potentially untrusted",
    "is not defined in object type",  # GitHub takes it as empty
    "cannot be compared to",
    "receiver of object dereference",
    "should not be evaluated in template",
    "duplicate value .* is found in matrix",
    "anchor .* is defined but not used",
    'label "ubuntu-26.04',  # newer than actionlint's list
)


class Complaint(msgspec.Struct):
    """One of actionlint's findings."""

    message: str
    line: int
    kind: str
    snippet: str = ""

    @property
    def is_advisory(self) -> bool:
        if "runs-on" in self.snippet and self.kind == "expression":
            return False  # a job with no runner never starts
        if 'key "description" for "workflow"' in self.message:  # GitHub allows plain text there
            return bool(re.match(r"description: +[\w\"'][^$]*$", self.snippet))
        if self.kind in _ADVISORY_RULES:
            return True
        return any(re.search(pattern, self.message) for pattern in _ADVISORY_MESSAGES)


def validate(workflow: Workflow) -> None:
    """Raises a LabError with the line and the reason of the first fault."""
    for complaint in _run_actionlint(workflow.text):
        if not complaint.is_advisory:
            raise LabError(
                f"{workflow.name}, line {max(complaint.line, 1)}: GitHub would refuse this "
                f"workflow: {_shortened(complaint)}."
            )


def _run_actionlint(text: str) -> list[Complaint]:
    command = [str(programs.require("actionlint")), "-shellcheck=", "-pyflakes="]
    try:
        done = subprocess.run(
            [*command, "-format={{json .}}", "-"],
            input=text.encode(errors="replace"),
            capture_output=True,
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GraderError(f"actionlint could not be run: {error}") from None
    if done.returncode < 0:
        raise GraderError(f"actionlint was stopped by signal {-done.returncode}. Try again.")
    if done.returncode > 1:
        said = one_line(files.decode(done.stderr, "actionlint", errors="replace"), 100)
        raise CannotDrill(f"actionlint could not read it ({said}). Write it more simply")
    return msgspec.json.decode(done.stdout, type=list[Complaint])


def _shortened(complaint: Complaint) -> str:
    """Leaves out the links, and the list of every runner."""
    message = re.sub(r"\.? see https://.*", "", complaint.message)
    if complaint.kind == "runner-label":
        message = message.partition(". available")[0] + '. Use "ubuntu-24.04"'
    return one_line(message, 300).rstrip(".")
