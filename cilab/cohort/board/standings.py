"""Decides how a student stands, from their repo's pushes and runs."""

from datetime import datetime, timedelta

import msgspec

from cilab.drills.practice import BRANCHES
from cilab.grading.evidence import Run

STUCK_AT_REDS = 3
STUCK_AFTER = timedelta(minutes=15)  # of silence since a red run

STUCK = "stuck"
UNREAD = "cannot be read"
RED = "red"
NO_PUSH = "no push yet"
NO_RUN = "pushed, no run"
RUNNING = "running"
PRACTISING = "red on purpose"
GREEN = "green"
MOST_URGENT_FIRST = (STUCK, UNREAD, RED, NO_PUSH, NO_RUN, RUNNING, PRACTISING, GREEN)

_RED_CONCLUSIONS = ("failure", "timed_out", "startup_failure")


class Seen(msgspec.Struct, kw_only=True):
    """What GitHub last said about a repo."""

    pushed_at: datetime | None = None
    push_has_run: bool = False
    latest: list[Run] = []  # each workflow's newest run of the last commit that had any
    history: list[Run] = []  # newest first


class Standing(msgspec.Struct, kw_only=True):
    student: str
    repo: str
    state: str
    pushed_at: datetime | None = None
    run: Run | None = None
    reds_in_a_row: int = 0
    step: str = ""  # at which the last of those reds failed
    note: str = ""


def is_red(run: Run) -> bool:
    return run.conclusion in _RED_CONCLUSIONS


def reds_in_a_row(history: list[Run], workflow: str) -> list[Run]:
    """A workflow's reds since its last green, newest first. Planted faults do not count."""
    reds = []
    for run in history:
        if run.workflow != workflow or run.branch.startswith(BRANCHES):
            continue
        if run.green:
            break
        if is_red(run):
            reds.append(run)
    return reds


def run_to_show(seen: Seen) -> Run | None:
    """One push starts several workflows, and a green one must not hide a red one."""

    def trouble(run: Run) -> tuple[int, bool, bool]:
        return len(reds_in_a_row(seen.history, run.workflow)), is_red(run), not run.green

    return max(seen.latest, key=trouble, default=None)


def reds_to_show(seen: Seen) -> list[Run]:
    run = run_to_show(seen)
    return reds_in_a_row(seen.history, run.workflow) if run else []


def standing(student: str, repo: str, seen: Seen | None, problem: str, now: datetime) -> Standing:
    """With a `problem`, what was seen earlier is still shown, but never as today's state."""
    if seen is None:
        return Standing(student=student, repo=repo, state=UNREAD, note=problem)
    run, reds = run_to_show(seen), reds_to_show(seen)
    return Standing(
        student=student,
        repo=repo,
        state=UNREAD if problem else _state(seen, run, reds, now),
        pushed_at=seen.pushed_at,
        run=run,
        reds_in_a_row=len(reds),
        step=_step_of(reds[0]) if reds else "",
        note=problem,
    )


def _state(seen: Seen, run: Run | None, reds: list[Run], now: datetime) -> str:
    if run is None:
        return NO_RUN if seen.pushed_at else NO_PUSH
    if len(reds) >= STUCK_AT_REDS:
        return STUCK
    if run.conclusion == "unfinished":
        return RUNNING
    if reds:
        last_sign_of_life = max(run.started, seen.pushed_at or run.started)
        return STUCK if now - last_sign_of_life >= STUCK_AFTER else RED
    if is_red(run):
        return PRACTISING
    return GREEN if run.green and seen.push_has_run else NO_RUN


def _step_of(run: Run) -> str:
    if run.failed_step:
        return run.failed_step
    if run.conclusion == "timed_out":
        return "(it ran out of time)"
    return "(no step ran: see the run)"


def most_urgent_first(standings: list[Standing]) -> list[Standing]:
    """By state, then the most reds, then the longest silence."""

    def urgency(one: Standing) -> tuple[int, int, float]:
        pushed = one.pushed_at.timestamp() if one.pushed_at else 0
        return MOST_URGENT_FIRST.index(one.state), -one.reds_in_a_row, pushed

    return sorted(standings, key=urgency)
