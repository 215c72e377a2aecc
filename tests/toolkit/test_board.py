import time
from datetime import UTC, datetime, timedelta
from itertools import count

import msgspec
import pytest

from cilab.cohort.board.standings import most_urgent_first, standing
from cilab.cohort.board.watching import KEPT_BACK, pause_to_last, seen_in
from cilab.github import Allowance
from cilab.grading.evidence import ApiRun

NOW = datetime(2027, 3, 1, 12, tzinfo=UTC)
RED, GREEN = "failure", "success"
IDS = count(1)


def run(minutes_ago, conclusion, workflow="my-ci", **fields):
    """Runs that are equally old are of one commit."""
    record = {
        "id": next(IDS),
        "event": "push",
        "head_sha": f"commit-{minutes_ago}",
        "head_branch": "main",
        "created_at": NOW - timedelta(minutes=minutes_ago),
        "path": f".github/workflows/{workflow}.yml",
        "conclusion": conclusion,
    }
    return msgspec.convert(record | fields, ApiRun)


def stands(runs, pushed_minutes_ago=None, name="a", problem=""):
    pushes = []
    if pushed_minutes_ago is not None:
        pushes = [(NOW - timedelta(minutes=pushed_minutes_ago), f"commit-{pushed_minutes_ago}")]
    return standing(name, "course/a", seen_in(runs, pushes), problem, NOW)


THREE_REDS = [run(9, RED), run(8, RED), run(7, RED)]
PRACTICE = {"head_branch": "practice/secret"}


@pytest.mark.parametrize(
    "runs, state, reds",
    [
        ([], "no push yet", 0),
        ([run(1, GREEN)], "green", 0),
        ([run(1, None)], "running", 0),
        ([run(1, "cancelled")], "pushed, no run", 0),
        ([run(14, RED)], "red", 1),
        ([run(15, RED)], "stuck", 1),
        (THREE_REDS, "stuck", 3),
        ([*THREE_REDS, run(1, None)], "stuck", 3),
        ([*THREE_REDS, run(1, GREEN)], "green", 0),
        ([*THREE_REDS, run(5, GREEN), run(1, RED)], "red", 1),
        (
            [run(4, RED), run(3, "cancelled"), run(2, "startup_failure"), run(1, "timed_out")],
            "stuck",
            3,
        ),
        # One push starts several workflows: they neither add up nor hide each other.
        ([run(1, RED), run(1, RED, "ci"), run(1, RED, "review")], "red", 1),
        ([*THREE_REDS, run(7, GREEN, "grade", event="workflow_dispatch")], "stuck", 3),
        ([*(run(n, RED, "review") for n in (9, 8, 7)), run(1, GREEN)], "green", 0),
        ([run(n, RED, **PRACTICE) for n in (40, 30, 20)], "red on purpose", 0),
        ([run(5, GREEN), run(1, RED, actor={"login": "dependabot[bot]"})], "green", 0),
    ],
)
def test_how_a_student_stands(runs, state, reds):
    one = stands(runs)
    assert (one.state, one.reds_in_a_row) == (state, reds)


def test_green_means_that_the_last_push_was_run_and_that_the_repo_was_read():
    assert stands([run(9, GREEN)], pushed_minutes_ago=9).state == "green"
    assert stands([run(9, GREEN)], pushed_minutes_ago=2).state == "pushed, no run"
    assert stands([run(9, GREEN)], problem="GitHub is away.").state == "cannot be read"


def test_the_most_stuck_come_first():
    board = [
        stands([run(1, GREEN)], name="fine"),
        stands([run(2, RED)], name="trying"),
        stands([run(20, RED)], name="quiet"),
        stands([run(50, RED)], name="quieter"),
        stands(THREE_REDS, name="thrashing"),
    ]
    order = [one.student for one in most_urgent_first(board)]
    assert order == ["thrashing", "quieter", "quiet", "trying", "fine"]


@pytest.mark.parametrize("cost_of_a_round", [0, 30, 120, 360])
def test_the_allowance_lasts_the_hour_however_busy_the_class(cost_of_a_round, monkeypatch):
    clock, before, after = 0, None, Allowance(4640, 3600)
    monkeypatch.setattr(time, "time", lambda: clock)
    pauses = []
    while clock < 3600:
        assert after.requests >= KEPT_BACK
        pauses.append(max(60, pause_to_last(before, after)))
        clock += pauses[-1]
        before, after = after, Allowance(after.requests - cost_of_a_round, 3600)
    assert max(pauses) <= max(60, 1.1 * cost_of_a_round)  # and it is never frozen
