"""A repo's Actions runs, as evidence that its student saw red and then green."""

from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import msgspec

from cilab import lab
from cilab.errors import LabError
from cilab.escaping import plural
from cilab.git import ask_git
from cilab.grading.marks import FAILED, WAITING, Outcome

if TYPE_CHECKING:
    from cilab.github import GitHub

MY_CI, REVIEW = "my-ci", "review"
MAX_ATTEMPTS = 50  # GitHub's own limit for re-runs
MAX_RED_RUNS_READ = 30  # of each workflow, since each costs a request


class Run(msgspec.Struct, kw_only=True):
    """One attempt of one run."""

    id: int
    attempt: int
    workflow: str  # its file's name, without the ending
    event: str
    branch: str
    conclusion: str
    started: datetime
    url: str
    own: bool  # not Dependabot's, and not from a fork
    failed_step: str | None = None  # None until its jobs have been read; empty if no step failed
    also_failed: list[str] = []  # in its other jobs

    @property
    def failed_steps(self) -> list[str]:
        return [self.failed_step, *self.also_failed] if self.failed_step else []

    @property
    def green(self) -> bool:
        return self.conclusion == "success"

    @property
    def never_started(self) -> bool:
        """As when Actions is out of minutes, awaits approval, or rejects the file."""
        stuck = ("startup_failure", "action_required", "stale", "unfinished")
        return self.conclusion in stuck or (self.conclusion == "failure" and self.failed_step == "")


class Evidence(msgspec.Struct):
    runs: list[Run] = []
    gap: str = ""  # why there may be runs that are not here

    def before(self, deadline: datetime | None) -> "Evidence":
        return Evidence(
            [run for run in self.runs if deadline is None or run.started <= deadline], self.gap
        )

    def of(self, workflow: str) -> list[Run]:
        runs = [run for run in self.runs if run.workflow == workflow and run.own]
        if workflow == REVIEW:
            runs = [run for run in runs if run.event.startswith("pull_request")]
        return sorted(runs, key=lambda run: (run.started, run.id, run.attempt))

    def without_proof(self, workflow: str, lacking: str) -> Outcome:
        """The outcome when these runs do not show what was asked. Any doubt goes to a person."""
        if self.gap:
            return Outcome(WAITING, f"The runs were not checked. {self.gap}")
        runs = self.of(workflow)
        if stuck := [run for run in runs if run.never_started]:
            some = f"{plural(len(stuck), 'run')}, such as {stuck[-1].url}"
            return Outcome(WAITING, f"GitHub never started, or has not finished, {some}")
        if any(run.conclusion == "failure" and run.failed_step is None for run in runs):
            return Outcome(WAITING, f"Only the first {MAX_RED_RUNS_READ} red runs were read.")
        if not runs:
            return Outcome(FAILED, f"GitHub has no run of {workflow}.yml that counts.")
        return Outcome(
            FAILED, f"GitHub has {plural(len(runs), 'run')} of {workflow}.yml, and {lacking}."
        )


class _Named(msgspec.Struct):
    login: str = ""
    full_name: str = ""


class ApiRun(msgspec.Struct):
    id: int
    event: str
    head_sha: str
    created_at: datetime
    path: str = ""
    html_url: str = ""
    head_branch: str | None = None
    conclusion: str | None = None
    run_attempt: int = 1
    run_started_at: datetime | None = None
    actor: _Named | None = None
    head_repository: _Named | None = None
    repository: _Named | None = None


class RunsPage(msgspec.Struct):
    workflow_runs: list[ApiRun]


class _Step(msgspec.Struct):
    name: str
    conclusion: str | None = None


class _Job(msgspec.Struct):
    run_attempt: int = 1
    steps: list[_Step] = []


class _JobsPage(msgspec.Struct):
    jobs: list[_Job]


def list_runs(github: "GitHub", repo: str) -> list[ApiRun]:
    # Unfiltered, because a filtered listing stops at 1,000 runs.
    return [
        run
        for page in github.pages(f"/repos/{repo}/actions/runs", RunsPage)
        for run in page.workflow_runs
    ]


def gather(
    github: "GitHub", repo: str, saved: Evidence | None = None, listed: list[ApiRun] | None = None
) -> Evidence:
    """Adds to what was saved, since runs expire. A failure becomes a gap, never "no runs"."""
    runs = {(run.id, run.attempt): run for run in (saved.runs if saved else [])}
    try:
        for latest in list_runs(github, repo) if listed is None else listed:
            if _workflow_of(latest) not in (MY_CI, REVIEW):
                continue
            for attempt in range(1, min(latest.run_attempt, MAX_ATTEMPTS) + 1):
                known = runs.get((latest.id, attempt))
                if known is None or known.conclusion == "unfinished":
                    path = f"/repos/{repo}/actions/runs/{latest.id}/attempts/{attempt}"
                    runs[latest.id, attempt] = run_from(
                        latest if attempt == latest.run_attempt else github.get(path, ApiRun),
                        latest,
                        attempt,
                    )
        _read_failed_steps(github, repo, Evidence(list(runs.values())))
    except LabError as error:
        return Evidence(list(runs.values()), str(error))
    return Evidence(list(runs.values()))


def _workflow_of(run: ApiRun) -> str:
    name = PurePosixPath(run.path.partition("@")[0]).stem.lower()
    return REVIEW if name == lab.second_name(REVIEW) else name


def run_from(api: ApiRun, latest: ApiRun, attempt: int) -> Run:
    branch = latest.head_branch or ""
    head, base = latest.head_repository, latest.repository
    from_fork = bool(head and base and head.full_name != base.full_name)
    by_bot = branch.startswith("dependabot/") or bool(
        latest.actor and latest.actor.login.endswith("[bot]")
    )
    url = latest.html_url
    if attempt != latest.run_attempt:
        url += f"/attempts/{attempt}"
    return Run(
        id=latest.id,
        attempt=attempt,
        workflow=_workflow_of(latest),
        event=latest.event,
        branch=branch,
        conclusion=api.conclusion or "unfinished",
        started=api.run_started_at or api.created_at,
        url=url,
        own=not (from_fork or by_bot),
    )


def _read_failed_steps(github: "GitHub", repo: str, evidence: Evidence) -> None:
    for workflow in (MY_CI, REVIEW):
        failures = [run for run in evidence.of(workflow) if run.conclusion == "failure"]
        for run in failures[:MAX_RED_RUNS_READ]:
            if run.failed_step is None:
                run.failed_step, *run.also_failed = failed_steps_of(github, repo, run) or [""]


def failed_steps_of(github: "GitHub", repo: str, run: Run) -> list[str]:
    pages = github.pages(f"/repos/{repo}/actions/runs/{run.id}/jobs", _JobsPage, filter="all")
    jobs = [job for page in pages for job in page.jobs if job.run_attempt == run.attempt]
    return [step.name for job in jobs for step in job.steps if step.conclusion == "failure"]


def from_origin(root: Path) -> Evidence:
    """The runs of the repo that this folder was cloned from, if there is a token to read them."""
    from cilab.github import GitHub, repo_in

    try:
        github = GitHub(patience=0)
    except LabError as error:
        return Evidence(gap=str(error))
    if not github.token:
        return Evidence(gap="There is no GITHUB_TOKEN to read them with.")
    address = ask_git(root, "config", "--get", "remote.origin.url")
    repo = repo_in(address) if ":" in address else None
    if repo is None:
        return Evidence(gap="This folder's origin is not on GitHub.")
    return gather(github, repo)
