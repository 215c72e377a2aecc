"""What a drill asks of its child process, and what comes back."""

import msgspec

Commit = dict[str, str]  # new contents by path

SECRETS, LINT, TESTS, EVALS, REVIEW = "secret scan", "linter", "tests", "evals", "review"
CHECKS = (SECRETS, LINT, TESTS, EVALS, REVIEW)
REPOSITORY, PULL_REQUEST, FEATURE_BRANCH = "student/lab", 7, "feature"
MODEL_FINDING = "This name hides what the function is for"

# Kinds of line in the trace, beside the names of the checks that ran.
COMMENT, UNAVAILABLE, SHALLOW, MODEL_CALL = "comment", "unavailable", "shallow", "model call"


def log_name(step_key: str) -> str:
    return step_key.encode().hex()[-200:]


class Request(msgspec.Struct):
    workflow: str  # rewritten to run here
    original: str
    labels: list[str]
    event: str
    branch: str
    fault: str
    can_comment: bool
    commits: list[Commit]  # by path in the repo; the first is the starter
    programs: dict[str, str]
    libraries: list[str]


class StepRun(msgspec.Struct):
    key: str
    result: str
    tail: list[str]


class Observation(msgspec.Struct):
    jobs: dict[str, str] = {}
    steps: list[StepRun] = []
    trace: list[tuple[str, str, str]] = []  # kind, step, detail
    pushed: bool = False
    invalid: str = ""

    def steps_that_ran(self, check: str) -> list[str]:
        return [step for kind, step, _ in self.trace if kind == check]

    def details(self, wanted: str) -> list[str]:
        return [detail for kind, _, detail in self.trace if kind == wanted]
