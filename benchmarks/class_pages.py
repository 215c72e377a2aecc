"""The board, the debrief, the dashboard and cilab mark: python -m benchmarks.class_pages [SIZES]"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from unittest import mock

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.stored_class import made_up_students, store_class
from benchmarks.timing import CILAB, row
from cilab.cohort.board.watching import Watcher
from cilab.cohort.dashboard import write_pages
from cilab.cohort.results import load_rows, stored_rubric
from cilab.github import Allowance, GitHub
from instructor.made_up_github import MadeUpGitHub, Repo

HOURLY_LIMIT, HOUR, USUAL_PAUSE = 5000, 3600, 60
RUN_SECONDS = 60
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def cpu_so_far() -> float:
    """Of this process and all that it started, the browser among them."""
    total, me = 0.0, psutil.Process()
    for process in (me, *me.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # its own, and its finished children's
    return total


def seconds(work: Callable[[], object], runs: int = 1) -> str:
    times = []
    for _ in range(runs):
        started = cpu_so_far()
        work()
        times.append(cpu_so_far() - started)
    return f"{statistics.median(times):.2f} s"


def cilab(*arguments: str | Path) -> None:
    subprocess.run([CILAB, *arguments], check=True, capture_output=True)


def time_page(page: Page, path: Path) -> None:
    """Until the browser has drawn the result."""

    def drawn(work: Callable[[], object]) -> str:
        return seconds(lambda: (work(), page.evaluate(NEXT_FRAME)), runs=3)

    opening = drawn(lambda: page.goto(path.as_uri()))
    heading = page.locator("table[data-sortable] th button").nth(1)
    heading.scroll_into_view_if_needed()
    sorting = drawn(lambda: heading.evaluate("button => button.click()"))
    words = iter(["1", "", "2"])
    filtering = drawn(lambda: page.locator("input[type=search]").first.fill(next(words)))
    size = f"{path.stat().st_size / 1e6:.1f} MB"
    row(f"{path.name}: size, open, sort, filter", size, opening, sorting, filtering)


def time_marking(page: Page, folder: Path) -> None:
    def give_a_mark() -> None:
        with page.expect_navigation():
            page.keyboard.press("1")

    started = cpu_so_far()
    with subprocess.Popen([CILAB, "mark", folder], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        page.goto(server.stdout.readline().split()[-1])
        row("`cilab mark`, to its first page", f"{cpu_so_far() - started:.2f} s")
        page.get_by_role("link", name="6.answer").click()
        page.wait_for_load_state()
        row("a key, to the next answer", seconds(give_a_mark, runs=9))
        server.terminate()
        row("stopping, which writes every report", seconds(server.communicate))


def time_pages(page: Page, folder: Path, size: int) -> None:
    roster = store_class(folder, made_up_students(size))
    rows, rubric = load_rows(folder), stored_rubric(folder)
    row("writing both pages, every prompt new", seconds(lambda: write_pages(folder, rows, rubric)))
    row("writing both pages again", seconds(lambda: write_pages(folder, rows, rubric), runs=3))
    again = seconds(lambda: cilab("class", roster, "--out", folder, "--offline"), runs=3)
    row("`cilab class --offline`, with nothing changed", again)
    time_page(page, folder / "index.html")
    time_page(page, folder / "debrief.html")
    time_marking(page, folder)


def push(repo: Repo, conclusion: str | None) -> None:
    now = datetime.now(UTC).isoformat()
    repo.pushed(f"{len(repo.activity) + 1:040}", now)
    repo.ran("my-ci", conclusion, now)


def class_on_github(size: int) -> MadeUpGitHub:
    github = MadeUpGitHub()
    for number in range(size):
        repo = github.repos[f"course/s{number}"] = Repo(f"course/s{number}", Path())
        for conclusion in ("success", "failure", "failure")[: number % 4]:
            push(repo, conclusion)
    return github


def time_board(page: Page, folder: Path, size: int) -> None:
    """A look at over 266 repos waits for GitHub's limit, so a larger page repeats 120 of them."""
    github = class_on_github(min(size, 120))
    roster = folder / "board.csv"
    lines = (f"s{number},course/s{number % 120}\n" for number in range(size))
    roster.write_text("student,repo\n" + "".join(lines))
    with mock.patch.dict("os.environ", github.variables):
        cost = seconds(lambda: cilab("board", roster, "--once", "--html", folder / "board.html"))
    row(f"`cilab board --once`, {len(github.repos)} repos", cost)
    time_page(page, folder / "board.html")


def watch_for_an_hour(size: int, pushes_an_hour: int) -> None:
    """Real requests, on a clock that skips each pause. Half of the runs end red."""
    github, chance, clock = class_on_github(size), Random(0), 0.0
    repos = list(github.repos.values())
    due = sorted((chance.uniform(0, HOUR), n % size) for n in range(size * pushes_an_hour))
    running: list[tuple[float, dict[str, object]]] = []
    pauses = []
    with (
        mock.patch.dict("os.environ", github.variables),
        mock.patch("cilab.cohort.board.watching.time") as skipping,
    ):
        skipping.time = skipping.monotonic = lambda: clock
        client = GitHub()
        watcher = Watcher(client, github.repos)
        while clock < HOUR:
            while due and due[0][0] <= clock:
                at, number = due.pop(0)
                push(repos[number], None)
                running.append((at + RUN_SECONDS, repos[number].attempts[-1]))
            while running and running[0][0] <= clock:
                running.pop(0)[1]["conclusion"] = chance.choice(["success", "failure"])
            watcher.look()
            client.allowance = Allowance(HOURLY_LIMIT - github.charged, HOUR)
            pauses.append(watcher.pause(USUAL_PAUSE))
            clock += pauses[-1]
    row(
        f"an hour of {size} students, {pushes_an_hour} pushes each",
        f"{github.charged:,} of {len(github.paths):,} requests counted",
        f"a look every {statistics.median(pauses):.0f} s, and at worst {max(pauses):.0f} s",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for students in map(int, sys.argv[1:] or ["120", "1200"]):
            row(f"**{students:,} students**")
            time_pages(tab, Path(scratch, str(students)), students)
            time_board(tab, Path(scratch, str(students)), students)
    if not sys.argv[1:]:
        for pushes in (6, 30):
            watch_for_an_hour(120, pushes)
