"""Fetches one student's work and evidence. None of their code runs here."""

import base64
import re
import tempfile
from datetime import datetime
from pathlib import Path

import msgspec

from cilab import lab
from cilab.cohort.records import Collected, Push
from cilab.cohort.roster import Student, in_utc
from cilab.errors import LabError
from cilab.git import ask_git, git
from cilab.github import GitHub, GitHubError, repo_in, server_url
from cilab.grading import evidence
from cilab.grading.evidence import ApiRun, Evidence
from cilab.grading.submission import Submission, from_commit, from_folder

MAX_REPO_KB = 200_000
NOT_ON_GITHUB = "The repo is not on GitHub."


class _Repo(msgspec.Struct):
    default_branch: str
    clone_url: str = ""
    html_url: str = ""
    size: int = 0  # kB


class _Activity(msgspec.Struct):
    after: str
    timestamp: datetime
    ref: str


class Collector:
    def __init__(self, github: GitHub, roster_folder: Path) -> None:
        self._github, self._roster_folder = github, roster_folder

    def obstacle(self, student: Student) -> str:
        """What would stop this student's work or runs being read; empty if nothing."""
        try:
            place = self._place(student)
            if isinstance(place, str) and (repo := repo_in(place)):
                details = self._github.get(f"/repos/{repo}", _Repo)
                self._github.get(f"/repos/{repo}/actions/runs", dict[str, object], per_page=1)
                self._head(self._clone_url(repo, details))
            elif isinstance(place, str):
                self._head(place)
            else:
                _local_work(place)
        except LabError as error:
            return str(error)
        return ""

    def collect(self, student: Student, saved: Collected | None) -> Collected:
        """Never raises: trouble with one repo is that student's note. Nothing saved is lost to it."""
        if saved is None or saved.repo != student.repo:
            saved = Collected(repo=student.repo, deadline=student.deadline)
        fresh = msgspec.structs.replace(saved, deadline=student.deadline, note="")
        try:
            place = self._place(student)
            if isinstance(place, str) and (repo := repo_in(place)):
                fresh.work = self._from_github(repo, fresh)
            elif student.deadline:
                raise LabError(
                    "Only GitHub can say what was pushed by a deadline, and this repo is not there."
                )
            else:
                fresh.evidence = Evidence(gap=NOT_ON_GITHUB)
                fresh.work = (
                    _local_work(place)
                    if isinstance(place, Path)
                    else self._fetch(place, self._head(place), saved.work)
                )
        except (LabError, OSError) as error:
            fresh.note = str(error)
            if saved.work and saved.deadline == student.deadline:
                fresh.note = (
                    f"Marked from the saved copy, since the repo could not be read again. {error}"
                )
            elif saved.work:  # kept for the deadline that it was collected for
                fresh.deadline = saved.deadline
        return fresh

    def _place(self, student: Student) -> Path | str:
        if not student.repo:
            raise LabError("The roster gives no repo.")
        if re.match(r"(?:https?|ssh|file)://|\w+@[\w.-]+:", student.repo):
            return student.repo
        for folder in (self._roster_folder, Path()):
            if (path := folder / Path(student.repo).expanduser()).is_dir():
                return path.resolve()
        if repo_in(student.repo):
            return student.repo
        raise LabError(f'"{student.repo}" is not owner/name, a URL, or a folder that exists.')

    def _from_github(self, repo: str, record: Collected) -> Submission:
        details = self._github.get(f"/repos/{repo}", _Repo)
        record.url = details.html_url
        if details.size > MAX_REPO_KB:
            raise LabError(f"The repo is over the limit of {MAX_REPO_KB // 1000} MB.")
        runs: list[ApiRun] | None = None
        try:
            runs = evidence.list_runs(self._github, repo)
            record.evidence = evidence.gather(self._github, repo, record.evidence, runs)
        except GitHubError as error:
            record.evidence = Evidence(record.evidence.runs, str(error))
        url = self._clone_url(repo, details)
        commit = self._head(url)
        if record.deadline:
            commit = self._last_push(repo, details.default_branch, record, runs, record.deadline)
        work = self._fetch(url, commit, record.work)
        work.default_branch = details.default_branch
        return work

    def _last_push(
        self,
        repo: str,
        branch: str,
        record: Collected,
        runs: list[ApiRun] | None,
        deadline: datetime,
    ) -> str:
        """By GitHub's clock. A commit's own date is whatever its author says."""
        ref = f"refs/heads/{branch}"
        try:
            pages = self._github.pages(f"/repos/{repo}/activity", list[_Activity], ref=ref)
            pushes = {
                Push(one.timestamp, one.after)
                for page in pages
                for one in page
                if one.ref == ref and one.after.strip("0")
            }
        except GitHubError as error:
            if error.status not in (403, 404) or error.retry_in is not None or runs is None:
                raise
            pushes = set()
            record.note = "The push log could not be read, so push times come from Actions runs."
        logged = {push.commit for push in pushes}
        pushes |= {
            Push(run.created_at, run.head_sha)
            for run in runs or []
            if run.event == "push" and run.head_branch == branch and run.head_sha not in logged
        }
        record.pushes = sorted({*record.pushes, *pushes})
        in_time = [push for push in record.pushes if push.seen <= deadline]
        if not in_time:
            raise LabError(f"GitHub has no record of a push to {branch} by {in_utc(deadline)}.")
        if record.pushes[-1].commit != in_time[-1].commit:
            record.note = f"{record.note} Work pushed after the deadline was not marked.".strip()
        return in_time[-1].commit

    @staticmethod
    def _clone_url(repo: str, details: _Repo) -> str:
        return details.clone_url or f"{server_url()}/{repo}.git"

    def _credentials(self) -> dict[str, str]:
        """For GitHub's host alone, and never in a URL, an argument or a file."""
        if not self._github.token:
            return {}
        basic = base64.b64encode(f"x-access-token:{self._github.token}".encode()).decode()
        return {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"http.{server_url()}/.extraheader",
            "GIT_CONFIG_VALUE_0": f"Authorization: Basic {basic}",
        }

    def _head(self, url: str) -> str:
        listing = git(
            self._roster_folder, "ls-remote", "--", url, "HEAD", variables=self._credentials()
        )
        if not listing:
            raise LabError("The repo is empty.")
        return listing.split()[0]

    def _fetch(self, url: str, commit: str, saved: Submission | None) -> Submission:
        if saved and saved.commit == commit:
            return saved
        with tempfile.TemporaryDirectory(prefix="cilab-") as scratch:
            git(Path(scratch), "init", "--quiet", "--bare", "--template=")
            git(
                Path(scratch),
                "fetch",
                "--quiet",
                "--depth=1",
                "--no-tags",
                "--",
                url,
                commit,
                variables=self._credentials(),
            )
            return from_commit(Path(scratch), commit)


def _local_work(folder: Path) -> Submission:
    if (folder / ".git").exists() or (folder / "objects").is_dir():
        if not ask_git(folder, "rev-parse", "--verify", "--quiet", "HEAD"):
            raise LabError("The repo is empty, or git cannot read it.")
        return from_commit(folder, "HEAD")
    home, root = lab.locate(folder)
    if not home.is_relative_to(folder):
        raise LabError(f"{folder} holds no lab.")
    return from_folder(home, root)
