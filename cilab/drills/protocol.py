"""What a drill asks of its child process, and what comes back."""

import msgspec

from cilab.errors import LabError

Commit = dict[str, str]  # new contents by path


class CannotDrill(LabError):
    """The workflow needs something that a drill cannot give. The text says what to use instead."""


class Package(msgspec.Struct):
    """A Python package on this machine, which a job may install."""

    name: str
    versions: list[str]  # those that it stands for; the first is the usual one
    requires: list[str] = []
    modules: list[str] = []  # the paths of its top-level files and folders
    entry_points: str = ""


class Request(msgspec.Struct, kw_only=True):
    workflow: str  # rewritten to run here
    labels: list[str]  # of the runners to provide
    event: str
    branch: str
    fault: str
    under_test: list[str]  # the checks that must run to their end
    commits: list[Commit]  # by path in the repo; the first is the starter
    executable: list[str]
    programs: dict[str, str]
    packages: dict[str, Package]
    needs_setup: list[str]  # packages that `cilab setup` would add


class StepRun(msgspec.Struct):
    key: str
    failed: bool = False
    forgiven: bool = False  # by continue-on-error
    output: list[str] = []  # kept only if it failed


class JobRun(msgspec.Struct):
    """One job, or one leg of its matrix."""

    id: str
    steps: list[StepRun] = []  # those that were not skipped
    forgiven: bool = False

    @property
    def failures(self) -> list[StepRun]:
        return [step for step in self.steps if step.failed and not step.forgiven]


class CheckRun(msgspec.Struct):
    """One run of a program such as pytest."""

    check: str
    step: str
    command: str
    code: int | None = None  # None if its end was never seen

    @property
    def failed(self) -> bool:
        return bool(self.code)


class Note(msgspec.Struct):
    kind: str
    step: str
    detail: str = ""


class Observation(msgspec.Struct, kw_only=True):
    jobs: list[JobRun] = []
    checks: list[CheckRun] = []
    notes: list[Note] = []
    act_error: str = ""

    def runs_of(self, check: str) -> list[CheckRun]:
        return [run for run in self.checks if run.check == check]

    def steps_that_ran(self, check: str) -> list[str]:
        return [run.step for run in self.runs_of(check)]

    def details(self, kind: str, step: str | None = None) -> list[str]:
        """Returns what the notes of one kind say, from one step or from all."""
        return [one.detail for one in self.notes if one.kind == kind and step in (None, one.step)]

    def step_runs(self) -> list[StepRun]:
        return [step for job in self.jobs for step in job.steps]
