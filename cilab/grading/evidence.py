"""A repo's Actions runs, as evidence that its student saw red and then green."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import msgspec

from cilab.errors import LabError

if TYPE_CHECKING:
    from cilab.github import GitHub

MY_CI, REVIEW = "my-ci", "review"
MAX_ATTEMPTS = 50  # GitHub's own limit for re-runs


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

    @property
    def red(self) -> bool:
        return self.conclusion == "failure" and bool(self.failed_step)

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

    def red_then_green(self) -> bool:
        runs = self.of(MY_CI)
        first_red = next((index for index, run in enumerate(runs) if run.red), len(runs))
        return any(run.green for run in runs[first_red:])

    def red_and_green_on_one_pull_request(self) -> bool:
        # A run forgets its pull request once that is closed, but keeps its branch.
        runs = self.of(REVIEW)
        return bool(
            {run.branch for run in runs if run.red} & {run.branch for run in runs if run.green}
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


class _RunsPage(msgspec.Struct):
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
        for page in github.pages(f"/repos/{repo}/actions/runs", _RunsPage)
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
                    runs[latest.id, attempt] = _run(
                        latest if attempt == latest.run_attempt else github.get(path, ApiRun),
                        latest,
                        attempt,
                    )
        _read_failed_steps(github, repo, Evidence(list(runs.values())))
    except LabError as error:
        return Evidence(list(runs.values()), str(error))
    return Evidence(list(runs.values()))


def _workflow_of(run: ApiRun) -> str:
    return PurePosixPath(run.path.partition("@")[0]).stem.lower()


def _run(api: ApiRun, latest: ApiRun, attempt: int) -> Run:
    branch = latest.head_branch or ""
    head, base = latest.head_repository, latest.repository
    from_fork = bool(head and base and head.full_name != base.full_name)
    by_bot = branch.startswith("dependabot/") or bool(
        latest.actor and latest.actor.login.endswith("[bot]")
    )
    return Run(
        id=latest.id,
        attempt=attempt,
        workflow=_workflow_of(latest),
        event=latest.event,
        branch=branch,
        conclusion=api.conclusion or "unfinished",
        started=api.run_started_at or api.created_at,
        url=latest.html_url + f"/attempts/{attempt}" * (attempt != latest.run_attempt),
        own=not (from_fork or by_bot),
    )


def _read_failed_steps(github: "GitHub", repo: str, evidence: Evidence) -> None:
    """Each costs a request, so only until the first true red run (of each pull request) is found."""
    for workflow in (MY_CI, REVIEW):
        settled = set()
        for run in evidence.of(workflow):
            group = run.branch if workflow == REVIEW else ""
            if run.conclusion == "failure" and run.failed_step is None and group not in settled:
                pages = github.pages(
                    f"/repos/{repo}/actions/runs/{run.id}/jobs", _JobsPage, filter="all"
                )
                steps = [
                    step
                    for page in pages
                    for job in page.jobs
                    if job.run_attempt == run.attempt
                    for step in job.steps
                ]
                run.failed_step = next(
                    (step.name for step in steps if step.conclusion == "failure"), ""
                )
            if run.red:
                settled.add(group)
