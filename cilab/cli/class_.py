"""cilab class"""

import argparse
import re
import sys
from collections.abc import Callable
from concurrent.futures import as_completed
from pathlib import Path
from typing import TypeVar

from cilab import files, programs
from cilab.cli import BAD, COULD_NOT_RUN, GOOD
from cilab.cli import class_summary as summary
from cilab.cli import options as shared
from cilab.cli.output import complain, progress_bar, say
from cilab.cohort import decisions, gradebooks, person_marks
from cilab.cohort.collecting import Collector
from cilab.cohort.exports import read_export
from cilab.cohort.marking import Marker
from cilab.cohort.publishing import marks_lines, publish
from cilab.cohort.records import Records, check_is_ours
from cilab.cohort.register import Register, read_register, save_register, updated
from cilab.cohort.results import load_rows
from cilab.cohort.roster import Student, by_archive
from cilab.cohort.rows import NOT_MARKED, Row
from cilab.errors import LabError
from cilab.escaping import one_line, plural
from cilab.exercises import rubric_for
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
    add("roster", type=Path, help="a CSV with each student's name or id, and their repo")
    add("--out", type=Path, metavar="DIR", help="where evidence, marks and pages are kept")
    shared.add_course(parser)
    add("--repo", metavar="PATTERN", help='such as "my-course/lab-{username}"')
    add("--folder", metavar="PATH", help="the lab's, in each repo; default: look for it")
    add("--deadline", metavar="TIME", help='such as "2027-03-01 17:00", or none')
    add("--timezone", metavar="ZONE", help="such as Europe/Dublin")
    add("--gradebook", type=Path, metavar="FILE", help="an export from Canvas or Moodle to fill in")
    add("--column", metavar="NAME", help="the assignment, in an export from Canvas")
    add("--regrade", action="store_true", help="let a mark change although the work has not")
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
    if options.preflight:
        return _preflight(options, _register(options))
    if not options.out:
        raise LabError("Say where to keep the marks: --out DIR")
    check_is_ours(options.out)
    # A slip in a file is better found now than after the marking.
    register = _register(options)
    decided = decisions.read_decisions(person_marks.typed_lines(options.out), register)
    _check_gradebook(options, register)
    if not options.collect_only:
        sandbox.require_isolation(options.disposable_machine)
        for program in ("git", "act", "actionlint", "gitleaks"):
            programs.require(program)
    summary.say_deadline(register)

    with files.locked(options.out, "class folder", wait=0):
        save_register(options.out, register)
        if options.gradebook:
            gradebooks.keep_export(options.out, options.gradebook)
        has_fetched = options.offline or options.shard or _collect(options, register)
        rows = [] if options.collect_only else _mark_and_publish(options, register, decided)
    return GOOD if has_fetched and not any(row.grader_error for row in rows) else COULD_NOT_RUN


def _mark_and_publish(
    options: argparse.Namespace, register: Register, decided: dict[str, decisions.Decided]
) -> list[Row]:
    rubric = rubric_for(register.course)
    share = _mark(options, register, decided)
    rows = [row for row in load_rows(options.out) if row.student.archive in share]
    shared.save_json(options, lambda: {"students": marks_lines(rows, rubric)})
    summary.say_marking(rows, is_regrade=options.regrade)
    if options.shard:
        return rows
    summary.say_changes(options.out, publish(options.out, rows))
    summary.say_if_outdated(rows, rubric)
    summary.say_reports(options.out, rows)
    if all(row.status == NOT_MARKED and not row.grader_error for row in rows):
        raise LabError("Nobody could be marked. Check the roster and the token with --preflight.")
    return rows


def _check_gradebook(options: argparse.Namespace, register: Register) -> None:
    export = options.gradebook or options.out / gradebooks.EXPORT
    register.column = options.column or register.column
    if options.gradebook or export.exists():
        read_export(export, register.column)
    elif options.column:
        raise LabError("--column names an assignment in a gradebook. Add --gradebook FILE.")


def _register(options: argparse.Namespace) -> Register:
    names = ("repo", "folder", "deadline", "timezone")
    flags = {name: value for name in names if (value := getattr(options, name))}
    if flags.get("deadline", "").lower() == "none":
        flags["deadline"] = ""
    remembered = read_register(options.out) if options.out else None
    return updated(remembered, options.roster, options.course, flags)


def _collector(options: argparse.Namespace, register: Register) -> Collector:
    github = GitHub(
        RATE_LIMIT_PATIENCE,
        lambda seconds: complain(f"GitHub's rate limit: waiting {seconds:.0f} s."),
    )
    return Collector(github, options.roster.resolve().parent, register.settings)


def _preflight(options: argparse.Namespace, register: Register) -> int:
    students, collector = register.students, _collector(options, register)
    obstacles = _for_each("Tried", students, COLLECTING_AT_ONCE, collector.obstacle)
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


def _collect(options: argparse.Namespace, register: Register) -> bool:
    """Add what is new to the archive, and say whether any repo could be read."""
    collector, records = _collector(options, register), Records(options.out)

    def trouble_collecting(student: Student) -> str:
        try:
            saved = records.collected(student.archive)
        except LabError as error:
            return str(error)  # a damaged file is left for its owner
        fresh = collector.collect(student, saved)
        if fresh != saved:
            records.save(student.archive, fresh)
        return fresh.trouble

    one_of_each = [members[0] for members in by_archive(register.students).values()]
    troubles = _for_each("Collected", one_of_each, COLLECTING_AT_ONCE, trouble_collecting)
    if all(troubles):
        complain(
            one_line(f"error: Nothing was fetched, so no new work is marked. {troubles[0]}", 500)
        )
    elif unread := sum(map(bool, troubles)):
        say(f"{unread} of {plural(len(troubles), 'repo')} could not be read.")
    return not all(troubles)


def _mark(
    options: argparse.Namespace, register: Register, decided: dict[str, decisions.Decided]
) -> set[str]:
    """Mark this run's share of the class, and return its archives."""
    rubric, teams = rubric_for(register.course), by_archive(register.students)
    marker = Marker(options.out, rubric, register.settings, regrade=options.regrade)

    def mark(student: Student) -> str:
        marker.mark(student, [decided[member.id] for member in teams[student.archive]])
        return student.archive

    share = [members[0] for members in teams.values()][options.shard or slice(None)]
    return set(_for_each("Finished", share, sandbox.cores(), mark))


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
