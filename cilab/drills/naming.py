"""Finds the steps that claim to run a check. Only a run shows whether they do."""

import re

from cilab.drills.names import EVALS, LINT, REVIEW, SECRETS, TESTS
from cilab.drills.workflows import Step, Workflow

_PROGRAMS = {
    SECRETS: r"gitleaks(?= +\w|-action)|cilab (?:secrets|pipeline)",
    LINT: r"ruff check|ruff-action|flake8|pylint|cilab pipeline",
    TESTS: r"pytest|cilab pipeline",
    EVALS: r"cilab (?:gate|eval|pipeline)|run_evals|my_runner",
    REVIEW: r"review_diff",
}
_STEP_NAMES = {
    SECRETS: r"secrets?(?: scan)?|scan for secrets",
    LINT: r"lint(?:er|ing)?",
    TESTS: r"(?:unit )?tests?",
    EVALS: r"evals?",
    REVIEW: r"(?:ai )?review",
}
# A command that only fetches, moves, describes or talks about a program.
_NOT_RUNNING = re.compile(
    r"\b(?:install|setup|add|download|show|version|help|grep|echo|printf|which|command -v"
    r"|curl|wget|tar|mv|cp|ln|rm|cat|chmod)\b(?![.=-])"
)


def commands_running(script: str, check: str) -> list[str]:
    """Returns the lines of a script that seem to run a check."""
    program = re.compile(rf"(?<![\w.-])(?:evals\.)?(?:{_PROGRAMS[check]})(?![\w-]|\.(?!py\b))")
    lines = []
    for line in script.replace("\\\n", " ").splitlines():
        code = re.sub(r"(?:^|\s)#.*", "", line)
        for command in re.split(r"&&|\|\|?|;", code):
            found = program.search(command)
            if (
                found
                and not _NOT_RUNNING.search(command)
                and not _in_quotes(command, found.start())
            ):
                lines.append(code.strip())
                break
    return lines


def steps_naming(workflow: Workflow, check: str) -> list[Step]:
    """Returns the steps that name a check: in their command, or as the whole of their name."""
    name = re.compile(rf"(?:run )?(?:the )?(?:{_STEP_NAMES[check]})", re.IGNORECASE)
    return [
        step
        for step in workflow.steps()
        if commands_running(step.command, check) or name.fullmatch(str(step.body.get("name")))
    ]


def _in_quotes(command: str, position: int) -> bool:
    return command.count('"', 0, position) % 2 == 1 or command.count("'", 0, position) % 2 == 1
