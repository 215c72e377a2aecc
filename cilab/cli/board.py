"""cilab board"""

import argparse
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cilab import files, report_files
from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import complain, say
from cilab.cohort.board import showing
from cilab.cohort.board.standings import STUCK, UNREAD, Standing, most_urgent_first, standing
from cilab.cohort.board.watching import Watcher
from cilab.cohort.register import updated
from cilab.cohort.roster import Student
from cilab.errors import LabError
from cilab.escaping import plural
from cilab.github import GitHub, repo_in

NOT_ON_GITHUB = "The roster gives no repo on GitHub."
LINES_A_ROUND = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("roster", type=Path, help="as for cilab class")
    shared.add_course(parser)
    add("--repo", metavar="PATTERN", help='such as "my-course/lab-{username}"')
    add("--once", action="store_true", help="look once, list every student, and stop")
    add(
        "--every",
        type=shared.whole_number(1, 3600),
        default=60,
        metavar="SECONDS",
        help="between looks; default: 60",
    )
    add("--html", type=Path, metavar="FILE", help="the page; default: .cilab/board.html")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    flags = {"repo": options.repo} if options.repo else {}
    students = updated(None, options.roster, options.course, flags).students
    github = GitHub(patience=0)  # the board says that it is waiting, and does not hang
    if not github.token:
        raise LabError("The board needs a token that can read the class's repos. Set GH_TOKEN.")
    repos = [repo for student in students if (repo := _repo_of(student))]
    if not repos:
        raise LabError(f"{options.roster} names no repo on GitHub, so there are no runs to show.")
    watcher = Watcher(github, repos)
    complain(f"Asking GitHub about {plural(len(set(repos)), 'repo')}.")
    options.html = options.html or files.state_folder(Path.cwd()) / "board.html"
    if options.once:
        return _look_once(options, students, watcher)
    try:
        _watch(options, students, watcher)
    except KeyboardInterrupt:
        say("Stopped.")
    return GOOD


def _repo_of(student: Student) -> str:
    """In one spelling, so that a team's repo is asked about once."""
    return (repo_in(student.repo) or "").lower()


def _look_once(options: argparse.Namespace, students: list[Student], watcher: Watcher) -> int:
    standings, now = _look(students, watcher)
    _write(options, standings, now, None, str(watcher.halted_by or ""))
    say(*(showing.line(one, now) for one in standings), "", showing.tally(standings))
    say(f"Board: {options.html.as_uri()}")
    if watcher.halted_by:
        raise watcher.halted_by
    if not watcher.seen:
        raise LabError("No repo could be read. Check the roster, and the token's rights.")
    return GOOD


def _watch(options: argparse.Namespace, students: list[Student], watcher: Watcher) -> None:
    last_news = None
    while True:
        standings, now = _look(students, watcher)
        pause = watcher.pause(options.every)
        warning = str(watcher.halted_by or "")
        if pause > options.every and not warning:
            warning = "The board has slowed down, to stay within GitHub's hourly limit."
        _write(options, standings, now, now + timedelta(seconds=pause), warning)
        if last_news is None:
            say(f"Board: {options.html.as_uri()}", "It refreshes itself. Ctrl-C stops.")
        news = [warning, *((one.student, one.state, one.reds_in_a_row) for one in standings)]
        if news != last_news:
            _report(standings, now, warning)
        last_news = news
        time.sleep(pause)


def _look(students: list[Student], watcher: Watcher) -> tuple[list[Standing], datetime]:
    watcher.look()
    if watcher.halted_by and watcher.halted_by.status == 401:
        raise watcher.halted_by  # no wait will mend a wrong token
    now = datetime.now(UTC)
    standings = []
    for student in students:
        repo = _repo_of(student)
        problem = watcher.problems.get(repo, "") if repo else NOT_ON_GITHUB
        standings.append(standing(student.name, student.repo, watcher.seen.get(repo), problem, now))
    return most_urgent_first(standings), now


def _write(
    options: argparse.Namespace,
    standings: list[Standing],
    now: datetime,
    next_look: datetime | None,
    warning: str,
) -> None:
    report_files.write(options.html, showing.page(standings, now, next_look, warning))
    shared.save_json(options, lambda: {"as_of": now, "students": standings})


def _report(standings: list[Standing], now: datetime, warning: str) -> None:
    urgent = [one for one in standings if one.state in (STUCK, UNREAD)]
    say("", f"{now.astimezone():%H:%M:%S}  {showing.tally(standings)}")
    for one in urgent[:LINES_A_ROUND]:
        say(showing.line(one, now))
    if len(urgent) > LINES_A_ROUND:
        say(f"The page has {len(urgent) - LINES_A_ROUND} more.")
    if warning:
        complain(warning)
