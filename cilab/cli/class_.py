"""cilab class"""

import argparse
import re
import sys
from collections.abc import Callable
from concurrent.futures import as_completed
from pathlib import Path
from typing import TypeVar

from cilab import files, programs
from cilab.cli import BAD, GOOD
from cilab.cli import options as shared
from cilab.cli.output import complain, progress_bar, say
from cilab.cohort import person_marks
from cilab.cohort.collecting import Collector
from cilab.cohort.marking import Row, mark_student
from cilab.cohort.publishing import gradebook_line, publish
from cilab.cohort.records import Records
from cilab.cohort.roster import Student, in_utc, parse_deadline, read_roster
from cilab.errors import LabError
from cilab.escaping import one_line, plural
from cilab.exercises import load_rubric
from cilab.github import GitHub
from cilab.sandbox import running as sandbox

COLLECTING_AT_ONCE = 4  # GitHub punishes bursts
RATE_LIMIT_PATIENCE = 3700  # its limits are hourly

Result = TypeVar("Result")


def _shard(text: str) -> slice:
    found = re.fullmatch(r"([1-9]\d{0,3})/([1-9]\d{0,3})", text)
    if not found or int(found[1]) > int(found[2]):
        raise argparse.ArgumentTypeError("use a share such as 2/4")
    return slice(int(found[1]) - 1, None, int(found[2]))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("roster", type=Path, help="a CSV with the columns student, repo and, optionally, deadline")
    add("--out", type=Path, metavar="DIR", help="where evidence, marks and pages are kept")
    add("--deadline", metavar="TIME", help="such as 2027-03-01T17:00Z")
    stage = parser.add_mutually_exclusive_group().add_argument
    stage("--preflight", action="store_true", help="only list the repos that cannot be read")
    stage(
        "--collect-only",
        action="store_true",
        help="save the work and evidence; run no student code",
    )
    stage("--offline", action="store_true", help="mark what was saved; do not contact GitHub")
    stage(
        "--shard",
        type=_shard,
        metavar="I/N",
        help="mark one share of what was saved; write no reports",
    )
    shared.add_disposable(parser)
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    deadline = parse_deadline(options.deadline) if options.deadline else None
    students = read_roster(options.roster, deadline)
    if options.preflight:
        return _preflight(options, students)
    if not options.out:
        raise LabError("Say where to keep the marks: --out DIR")
    if not options.collect_only:
        sandbox.require_isolation(options.disposable_machine)
        for program in ("git", "act", "gitleaks"):
            programs.require(program)
    rubric = load_rubric()
    records = Records(options.out)
    person_marks.read_sheet(options.out / person_marks.FILE)  # a slip in it is better found now
    if deadline:
        say(f"Deadline: {in_utc(deadline)}")

    with files.locked(options.out, "class folder", wait=0):
        if not (options.offline or options.shard):
            _collect(options, students, records)
        if options.collect_only:
            return GOOD
        rows = _for_each(
            "Finished",
            students[options.shard or slice(None)],
            sandbox.cores(),
            lambda one: mark_student(one, records, rubric),
        )
        if not options.shard:
            publish(options.out, rows, rubric)
    shared.save_json(options, lambda: {"students": [gradebook_line(row, rubric) for row in rows]})
    _summarise(options, rows)
    return GOOD


def _collector(options: argparse.Namespace) -> Collector:
    github = GitHub(
        RATE_LIMIT_PATIENCE,
        lambda seconds: complain(f"GitHub's rate limit: waiting {seconds:.0f} s."),
    )
    return Collector(github, options.roster.resolve().parent)


def _preflight(options: argparse.Namespace, students: list[Student]) -> int:
    obstacles = _for_each("Tried", students, COLLECTING_AT_ONCE, _collector(options).obstacle)
    blocked = [
        {"student": one.name, "repo": one.repo, "reason": why}
        for one, why in zip(students, obstacles, strict=True)
        if why
    ]
    shared.save_json(options, lambda: {"unreachable": blocked})
    for one in blocked:
        say(one_line(f"{one['student']} ({one['repo']}): {one['reason']}", 500))
    say(f"{len(students) - len(blocked)} of {plural(len(students), 'repo')} can be read.")
    return BAD if blocked else GOOD


def _collect(options: argparse.Namespace, students: list[Student], records: Records) -> None:
    collector = _collector(options)

    def collect(student: Student) -> None:
        try:
            saved = records.collected(student)
        except LabError:
            return  # a damaged file is left for its owner, and marking reports it
        fresh = collector.collect(student, saved)
        if fresh != saved:
            records.save(student, fresh)

    _for_each("Collected", students, COLLECTING_AT_ONCE, collect)


def _for_each(
    label: str, students: list[Student], at_once: int, work: Callable[[Student], Result]
) -> list[Result]:
    with sandbox.child_pool(at_once) as pool, progress_bar(label) as report:
        started = [pool.submit(work, student) for student in students]
        try:
            for done, future in enumerate(as_completed(started), 1):
                future.result()
                report(done, len(students))
                if not sys.stderr.isatty() and (done % 10 == 0 or done == len(students)):
                    complain(f"{label} {done} of {len(students)}")
        except KeyboardInterrupt:
            raise KeyboardInterrupt("Run the same command to carry on.") from None
    return [future.result() for future in started]


def _summarise(options: argparse.Namespace, rows: list[Row]) -> None:
    unmarked = [row for row in rows if row.mark is None]
    for row in unmarked:
        say(one_line(f"Not marked: {row.student.name}. {' '.join(row.notes)}", 500))
    say(f"Marked {len(rows) - len(unmarked)} of {plural(len(rows), 'student')}.")
    if options.shard:
        return
    say(f"Marks: {options.out / 'marks.csv'}", f"Dashboard: {options.out / 'index.html'}")
    if waiting := sum(bool(row.waiting) for row in rows):
        say(
            f"{waiting} have points for a person: fill in {options.out / person_marks.FILE}, then run this again."
        )
    if len(unmarked) == len(rows):
        raise LabError("Nobody could be marked. Check the roster and the token with --preflight.")
