"""Fetches one student's work and evidence. None of their code runs here."""

import base64
import copy
import re
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cilab import lab
from cilab.cohort.records import Collected, Push
from cilab.cohort.roster import Student
from cilab.cohort.versions import lab_folder, versions_of
from cilab.course.settings import ClassSettings
from cilab.errors import GraderError, LabError
from cilab.git import ask_git, git
from cilab.github import GitHub, GitHubError, repo_in, server_url
from cilab.grading import evidence
from cilab.grading.evidence import ApiRun, Evidence
from cilab.grading.submission import Submission, from_commit, from_folder

MAX_REPO_KB = 200_000
BRANCHES = "refs/heads/"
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
    def __init__(self, github: GitHub, roster_folder: Path, settings: ClassSettings) -> None:
        self._github, self._roster_folder, self._settings = github, roster_folder, settings
        self._lab_folder = lab_folder(settings)

    def obstacle(self, student: Student) -> str:
        """What would stop this student's work or runs being read; empty if nothing."""
        try:
            place = self._place(student)
            if isinstance(place, str) and (repo := repo_in(place)):
                details = self._github.get(f"/repos/{repo}", _Repo)
                self._github.get(f"/repos/{repo}/actions/runs", dict[str, object], per_page=1)
                self._tips(self._clone_url(repo, details))
            elif isinstance(place, str):
                self._tips(place)
            else:
                _local_work(place, self._lab_folder)
        except LabError as error:
            return str(error)
        return ""

    def collect(self, student: Student, saved: Collected | None) -> Collected:
        """What was saved, with whatever is new added. Trouble with the repo is noted, never raised."""
        saved = saved or Collected(repo=student.repo)
        record = replace(saved, works=list(saved.works), unusable={}, trouble="", caution="")
        try:
            place = self._place(student)
            if isinstance(place, str) and (repo := repo_in(place)):
                self._from_github(repo, student, record)
            else:
                self._from_elsewhere(place, student, record)
        except (LabError, OSError) as error:
            # The old head and pushes stay, since the work of the new ones may not have come.
            return replace(saved, works=record.works, evidence=record.evidence, trouble=str(error))
        return record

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

    def _from_elsewhere(self, place: Path | str, student: Student, record: Collected) -> None:
        if student.deadline:
            raise LabError(
                "Only GitHub can say what was pushed by a deadline, and this repo is not there."
            )
        record.evidence = Evidence(gap=NOT_ON_GITHUB)
        if isinstance(place, str):
            record.head = self._tips(place)[0]
            self._fetch(place, record.head, record)
            return
        work = _local_work(place, self._lab_folder)
        record.head = work.commit
        if work != record.work_at(work.commit):
            record.works.append(work)

    def _from_github(self, repo: str, student: Student, record: Collected) -> None:
        details = self._github.get(f"/repos/{repo}", _Repo)
        if details.size > MAX_REPO_KB:
            raise LabError(f"The repo is over the limit of {MAX_REPO_KB // 1000} MB.")
        runs = self._add_runs(repo, record)
        url = self._clone_url(repo, details)
        record.url = details.html_url
        # Where one of the push log and git can say all that is needed, the other is not asked.
        if student.deadline:
            self._add_pushes(repo, details.default_branch, runs, record)
            record.head = record.last_pushed or self._tips(url)[0]
        else:
            record.head, *tips = self._tips(url)
            if record.head != record.last_pushed or set(tips) - {
                one.commit for one in record.pushes
            }:
                with suppress(GitHubError):  # with no deadline, no mark rests on a push's time
                    self._add_pushes(repo, details.default_branch, runs, record)
        for version in versions_of(record, student.deadline, self._settings):
            try:
                self._fetch(url, version.commit, record, details.default_branch)
            except LabError:
                if version.is_by_the_rules:  # any other may have gone with its branch
                    raise

    def _add_runs(self, repo: str, record: Collected) -> list[ApiRun] | None:
        runs = None
        try:
            runs = evidence.list_runs(self._github, repo)
            found = evidence.gather(self._github, repo, copy.deepcopy(record.evidence), runs)
        except GitHubError as error:
            found = Evidence(record.evidence.runs, str(error))
        was_complete = record.head is not None and not record.evidence.gap
        if found.gap and was_complete:  # a bad day at GitHub must not move a mark
            record.caution = f"Any new runs could not be read. {found.gap}"
        else:
            record.evidence = found
        return runs

    def _add_pushes(
        self, repo: str, default: str, runs: list[ApiRun] | None, record: Collected
    ) -> None:
        """By GitHub's clock. A commit's own date is whatever its author says."""

        def push(seen: datetime, commit: str, branch: str) -> Push:
            return Push(seen, commit, "" if branch == default else branch)

        try:
            pushes = {
                push(one.timestamp, one.after, one.ref.removeprefix(BRANCHES))
                for page in self._github.pages(f"/repos/{repo}/activity", list[_Activity])
                for one in page
                if one.ref.startswith(BRANCHES) and one.after.strip("0")
            }
        except GitHubError as error:
            if error.status not in (403, 404) or error.retry_in is not None or runs is None:
                raise
            pushes = set()
            record.caution = "The push log could not be read, so push times come from Actions runs."
        pushes |= set(record.pushes)
        logged = {(one.commit, one.branch) for one in pushes}
        from_runs = {
            push(run.created_at, run.head_sha, run.head_branch)
            for run in runs or []
            if run.event == "push" and run.head_branch
        }
        pushes |= {one for one in from_runs if (one.commit, one.branch) not in logged}
        record.pushes = sorted(pushes)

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

    def _tips(self, url: str) -> list[str]:
        """The commit at the end of each branch, with the default branch's first."""
        asking = ("ls-remote", "--", url, "HEAD", f"{BRANCHES}*")
        words = git(self._roster_folder, *asking, variables=self._credentials()).split()
        if words[1:2] != ["HEAD"]:
            raise LabError("The repo is empty.")
        return words[::2]

    def _fetch(self, url: str, commit: str, record: Collected, branch: str = "main") -> None:
        """Add the work of one commit to the record, unless it is there."""
        if record.work_at(commit, self._lab_folder):
            return
        with tempfile.TemporaryDirectory(prefix="cilab-") as name:
            scratch = Path(name)
            git(scratch, "init", "--quiet", "--bare", "--template=")
            fetch = ("fetch", "--quiet", "--depth=1", "--no-tags", "--", url, commit)
            git(scratch, *fetch, variables=self._credentials())
            try:
                work = _work_of(scratch, commit, self._lab_folder)
            except GraderError:
                raise
            except LabError as error:
                record.unusable[commit] = str(error)
                return
        record.works.append(replace(work, default_branch=branch))


def _work_of(repo: Path, commit: str, lab_folder: str) -> Submission:
    work = from_commit(repo, commit, lab_folder or None)
    if lab_folder and not (work.has(lab.SUMMARISER) or work.has(lab.FINDINGS)):
        raise LabError(f"The repo holds no lab in {lab_folder}.")
    return work


def _local_work(folder: Path, lab_folder: str) -> Submission:
    if (folder / ".git").exists() or (folder / "objects").is_dir():
        if not ask_git(folder, "rev-parse", "--verify", "--quiet", "HEAD"):
            raise LabError("The repo is empty, or git cannot read it.")
        return _work_of(folder, "HEAD", lab_folder)
    home, root = lab.locate(folder / lab_folder)
    if not home.is_relative_to(folder):
        raise LabError(f"{folder} holds no lab.")
    return replace(from_folder(home, root), prefix=lab_folder or lab.prefix_of(home, root))
