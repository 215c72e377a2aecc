"""Asks GitHub about each repo, round after round, and stays within its rate limits."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import msgspec

from cilab.cohort.board.standings import Seen, reds_to_show
from cilab.github import Allowance, GitHub, GitHubError
from cilab.grading import evidence
from cilab.grading.evidence import ApiRun, Run

AT_ONCE = 4  # GitHub punishes bursts
REQUESTS_A_MINUTE = 800  # it allows 900, and here an unchanged reply counts too
REQUESTS_A_REPO = 3  # at most: its pushes, its runs, and the jobs of a new red run
KEPT_BACK = 500  # of the hourly limit, for whatever else uses the token
RECENT = 50  # runs, and pushes

_PUSHES = ("push", "force_push", "branch_creation", "pr_merge")


class _Actor(msgspec.Struct):
    login: str = ""


class _Activity(msgspec.Struct):
    after: str
    timestamp: datetime
    activity_type: str = "push"
    actor: _Actor | None = None

    @property
    def is_own_push(self) -> bool:
        is_by_a_bot = self.actor is not None and self.actor.login.endswith("[bot]")
        return self.activity_type in _PUSHES and not is_by_a_bot


class Watcher:
    def __init__(self, github: GitHub, repos: Iterable[str]) -> None:
        self.seen: dict[str, Seen] = {}
        self.problems: dict[str, str] = {}  # why a repo was not read in the last round
        self.halted_by: GitHubError | None = None  # what cut the last round short
        self._github = github
        self._asked_at = dict.fromkeys(repos, 0.0)
        self._failed_steps: dict[tuple[str, int, int], str] = {}
        self._without_push_log: set[str] = set()
        self._starts: deque[float] = deque(maxlen=REQUESTS_A_MINUTE // REQUESTS_A_REPO)
        self._allowance_before: Allowance | None = None
        self._leaving = threading.Event()
        self._turn = threading.Lock()

    def look(self) -> None:
        """One round. Trouble with one repo is that repo's problem, and stops no other."""
        self.halted_by, self.problems = None, {}
        self._allowance_before = self._github.allowance
        # So a round that is cut short does not leave out the same repos each time.
        longest_unasked_first = sorted(self._asked_at, key=self._asked_at.__getitem__)
        with ThreadPoolExecutor(AT_ONCE) as pool:
            try:
                list(pool.map(self._look_at, longest_unasked_first))
            except KeyboardInterrupt:
                self._leaving.set()
                raise

    def pause(self, usual: float) -> float:
        """Seconds until the next round: more than `usual`, if the token would not last."""
        if self.halted_by and self.halted_by.retry_in:
            return max(usual, self.halted_by.retry_in)
        return max(usual, pause_to_last(self._allowance_before, self._github.allowance))

    def _look_at(self, repo: str) -> None:
        if not self.halted_by:
            self._wait_for_a_turn()
        if self.halted_by or self._leaving.is_set():
            self.problems[repo] = "GitHub was not asked this time."
            return
        self._asked_at[repo] = time.time()
        try:
            self.seen[repo] = self._read(repo)
        except GitHubError as error:
            self.problems[repo] = str(error)
            if error.status in (0, 401) or error.retry_in is not None:
                self.halted_by = error  # every other repo would meet the same

    def _wait_for_a_turn(self) -> None:
        with self._turn:
            if len(self._starts) == self._starts.maxlen:
                self._leaving.wait(self._starts[0] + 60 - time.monotonic())
            self._starts.append(time.monotonic())

    def _read(self, repo: str) -> Seen:
        page = self._github.poll(f"/repos/{repo}/actions/runs", evidence.RunsPage, per_page=RECENT)
        seen = seen_in(page.workflow_runs, self._pushes(repo))
        for run in reds_to_show(seen)[:1]:
            run.failed_step = self._failed_step(repo, run)
        return seen

    def _pushes(self, repo: str) -> list[tuple[datetime, str]]:
        if repo in self._without_push_log:
            return []
        try:
            log = self._github.poll(f"/repos/{repo}/activity", list[_Activity], per_page=RECENT)
        except GitHubError as error:
            if error.status not in (403, 404) or error.retry_in is not None:
                raise
            self._without_push_log.add(repo)  # a refusal is never free, so ask only once
            return []
        return [(one.timestamp, one.after) for one in log if one.is_own_push]

    def _failed_step(self, repo: str, run: Run) -> str:
        key = (repo, run.id, run.attempt)
        if key not in self._failed_steps:
            self._failed_steps[key] = ", ".join(evidence.failed_steps_of(self._github, repo, run))
        return self._failed_steps[key]


def seen_in(listed: list[ApiRun], pushes: list[tuple[datetime, str]]) -> Seen:
    """Reads GitHub's list of runs, and the time and commit of each push. Bots are left out."""
    pairs = [(api, evidence.run_from(api, api, api.run_attempt)) for api in listed]
    own = [(api, run) for api, run in pairs if run.own and run.conclusion != "skipped"]
    own.sort(key=lambda pair: (pair[0].created_at, pair[0].id), reverse=True)
    latest: dict[str, Run] = {}
    for api, run in own:
        if api.head_sha == own[0][0].head_sha:
            latest.setdefault(run.workflow, run)
    pushes = pushes or [(api.created_at, api.head_sha) for api, _ in own if api.event == "push"]
    pushed_at, commit = max(pushes, default=(None, ""))
    return Seen(
        pushed_at=pushed_at,
        push_has_run=not commit or any(api.head_sha == commit for api, _ in own),
        latest=list(latest.values()),
        history=[run for _, run in own],
    )


def pause_to_last(before: Allowance | None, after: Allowance | None) -> float:
    """The pause at which rounds as costly as the last one make the allowance last its hour."""
    if after is None:
        return 0
    seconds_left = max(after.renewed_at - time.time(), 0)
    spare = after.requests - KEPT_BACK
    # The first round asks for everything, so it says nothing about the later ones.
    is_comparable = before is not None and before.renewed_at == after.renewed_at
    cost = before.requests - after.requests if before and is_comparable else 0
    if spare <= cost:
        return seconds_left
    return seconds_left * cost / spare
