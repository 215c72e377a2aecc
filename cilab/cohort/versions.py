"""Which versions of a repo's work may count, going by when and where each was pushed."""

import math
from datetime import datetime, timedelta

import msgspec

from cilab.cohort.records import Collected, Push, digest
from cilab.course.settings import ClassSettings
from cilab.grading.evidence import Evidence
from cilab.grading.submission import Submission

IN_TIME, LATE, TOO_LATE, ON_A_BRANCH = "in time", "late", "too late", "on a branch"
NOT_WORK = ("practice/", "dependabot/")  # branches that the lab itself has students make
DAY = timedelta(days=1)


class Version(msgspec.Struct, frozen=True, kw_only=True):
    kind: str
    commit: str
    pushed_at: datetime | None = None
    runs_until: datetime | None = None  # later Actions runs are no evidence for it
    late_percent: float = 0
    branch: str = ""
    is_last_resort: bool = False  # it is marked only if no other version earns anything

    @property
    def is_by_the_rules(self) -> bool:
        """Any other version counts only if a person says so."""
        return self.kind in (IN_TIME, LATE)


def versions_of(
    saved: Collected, deadline: datetime | None, settings: ClassSettings
) -> list[Version]:
    """The last push in time and on each late day, and then any that a person may want to see."""
    on_default = [push for push in saved.pushes if not push.branch]
    if deadline is None:
        found = _latest(saved, on_default)
    else:
        found = _by_day(on_default, deadline, settings)
    return found + _on_a_branch(saved.pushes, deadline)


def _latest(saved: Collected, pushes: list[Push]) -> list[Version]:
    if saved.head is None:
        return []
    times = [push.seen for push in pushes if push.commit == saved.head]
    return [Version(kind=IN_TIME, commit=saved.head, pushed_at=max(times, default=None))]


def _by_day(pushes: list[Push], deadline: datetime, settings: ClassSettings) -> list[Version]:
    last_of_day = {
        min(max(math.ceil((push.seen - deadline) / DAY), 0), days_allowed(settings) + 1): push
        for push in sorted(pushes)
    }
    found = []
    for day, push in last_of_day.items():
        version = Version(kind=TOO_LATE, commit=push.commit, pushed_at=push.seen)
        if day > days_allowed(settings):
            found.append(msgspec.structs.replace(version, is_last_resort=True))
            continue
        found.append(
            msgspec.structs.replace(
                version,
                kind=LATE if day else IN_TIME,
                runs_until=deadline + day * DAY,
                late_percent=min(day * settings.late_percent_per_day, 100),
            )
        )
    return found


def days_allowed(settings: ClassSettings) -> int:
    """How many days late work may be. A penalty with no limit runs until nothing is left."""
    if settings.late_days or not settings.late_percent_per_day:
        return settings.late_days
    return math.ceil(100 / settings.late_percent_per_day) - 1


def _on_a_branch(pushes: list[Push], deadline: datetime | None) -> list[Version]:
    in_time = [push for push in pushes if deadline is None or push.seen <= deadline]
    merged = {push.commit for push in in_time if not push.branch}
    elsewhere = [push for push in in_time if push.branch and not push.branch.startswith(NOT_WORK)]
    if not elsewhere or max(elsewhere).commit in merged:
        return []
    push = max(elsewhere)
    version = Version(
        kind=ON_A_BRANCH,
        commit=push.commit,
        pushed_at=push.seen,
        runs_until=deadline,
        branch=push.branch,
        # A later push to the default branch has most likely merged it.
        is_last_resort=any(one.seen > push.seen for one in in_time if not one.branch),
    )
    return [version]


def lab_folder(settings: ClassSettings) -> str:
    """The course's folder as a prefix of paths, or empty if the lab is to be looked for."""
    parts = [part for part in settings.folder.replace("\\", "/").split("/") if part.strip(".")]
    return "".join(f"{part}/" for part in parts)


def work_digest(work: Submission) -> str:
    """The same for two commits that differ only in files which are not marked."""
    return digest((work.files, work.unread, work.prefix))


def runs_digest(evidence: Evidence) -> str:
    runs = sorted((run.id, run.attempt, run.conclusion, run.failed_steps) for run in evidence.runs)
    return digest((runs, bool(evidence.gap)))
