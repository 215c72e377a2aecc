import json
import signal
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cilab.cohort.board.watching import Watcher
from cilab.github import GitHub
from instructor.made_up_github import Repo

from .conftest import open_alone

HOSTILE = "<img src=x onerror=alert(1)>"


def ago(minutes):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()


def push(repo, conclusion, minutes_ago, step="Test"):
    repo.pushed(f"{len(repo.activity) + 1:040}", ago(minutes_ago))
    repo.ran(
        "my-ci", conclusion, ago(minutes_ago), steps=[{"name": step, "conclusion": conclusion}]
    )


@pytest.fixture
def roster(github):
    for name in ("fine", "stuck", "idle"):
        github.repos[f"course/{name}"] = Repo(f"course/{name}", Path())
    push(github.repos["course/fine"], "success", 4)
    for minutes, step in ((9, "Lint"), (6, "Test"), (3, HOSTILE)):
        push(github.repos["course/stuck"], "failure", minutes, step)
    lines = [f"{name},course/{name}" for name in ("fine", "idle", "gone", "stuck")]
    Path("roster.csv").write_text("\n".join(["student,repo", *lines, "partner,course/fine"]))
    return "roster.csv"


def names_on(page):
    return [text.split()[0] for text in page.locator("tbody th:visible").all_inner_texts()]


def test_the_board_puts_the_stuck_first_and_names_the_step(cilab, roster, github, page):
    done = cilab("board", roster, "--once")
    assert done.code == 0 and done.out.startswith("stuck")
    first = done.data["students"][0]
    assert (first["state"], first["reds_in_a_row"], first["step"]) == ("stuck", 3, HOSTILE)
    assert github.paths.count("/repos/course/fine/actions/runs") == 1  # one team
    open_alone(page, ".cilab/board.html")
    assert names_on(page) == ["stuck", "gone", "idle", "fine", "partner"]
    assert page.get_by_text(HOSTILE).is_visible() and page.get_by_text("HTTP 404").is_visible()


def test_a_round_in_which_nothing_changed_is_free(roster, github):
    watcher = Watcher(GitHub(), github.repos)
    watcher.look()
    before, seen = github.charged, dict(watcher.seen)
    watcher.look()
    assert (github.charged, watcher.seen) == (before, seen)
    push(github.repos["course/fine"], "failure", 0)
    watcher.look()
    assert github.charged - before == 3  # its pushes, its runs, and the red one's jobs
    assert watcher.seen["course/fine"].latest[0].failed_step == "Test"


def test_at_the_rate_limit_it_waits_and_then_carries_on(roster, github):
    watcher = Watcher(GitHub(patience=0), ["course/fine"])
    watcher.look()
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 600)}
    github.refusals.append(("runs", 403, spent))
    watcher.look()
    assert 590 < watcher.pause(60) < 602 and "HTTP 403" in watcher.problems["course/fine"]
    watcher.look()
    assert not watcher.problems


def test_a_reply_that_makes_no_sense_stops_no_other_repo(cilab, roster, github):
    github.refusals.append(("fine/actions/runs", 200, {}))
    done = cilab("board", roster, "--once")
    states = {one["student"]: one["state"] for one in done.data["students"]}
    assert (done.code, states["fine"], states["stuck"]) == (0, "cannot be read", "stuck")


def test_without_the_push_log_times_come_from_the_runs(cilab, roster, github):
    github.refusals += [("activity", 403, {})] * 3
    done = cilab("board", roster, "--once")
    assert [bool(one["pushed_at"]) for one in done.data["students"]] == [1, 0, 0, 1, 1]


@pytest.mark.parametrize("token, said", [("", "needs a token"), ("wrong", "Check the token")])
def test_it_stops_without_a_good_token(cilab, roster, monkeypatch, token, said):
    monkeypatch.setenv("GH_TOKEN", token)
    done = cilab("board", roster)
    assert done.code == 2 and said in done.err


def test_the_page_follows_the_class_keeps_its_view_and_says_when_it_is_old(roster, github, page):
    command = ["cilab", "board", roster, "--every", "1", "--json", "board.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as board:
        try:
            address = board.stdout.readline().split()[-1]
            page.clock.install()
            page.goto(address)
            page.get_by_role("button", name="Student").press("Enter")
            page.get_by_label("Filter").fill("my-ci")
            push(github.repos["course/stuck"], "success", 0)
            assert any("green: 3" in line for line in board.stdout)
            page.clock.fast_forward(11_000)
            expect(page.get_by_role("heading", level=1)).to_contain_text("0 of 5 students stuck")
        finally:
            board.send_signal(signal.SIGINT)
            board.communicate()
    assert board.returncode == 0
    assert json.loads(Path("board.json").read_text())["students"][-1]["state"] == "green"
    expect(page.get_by_label("Filter")).to_be_focused()
    assert names_on(page) == ["fine", "partner", "stuck"]
    expect(page.get_by_role("alert")).to_be_hidden()
    page.clock.fast_forward(200_000)
    expect(page.get_by_role("alert")).to_contain_text("out of date")
