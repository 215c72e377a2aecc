"""cilab new"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from cilab import lab
from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.course import starter
from cilab.course.proof import prove_green
from cilab.course.student_copy import course_repo_around, plan_copy, write_copy
from cilab.course.wheel import build_wheel
from cilab.errors import LabError
from cilab.exercises import load_rubric
from cilab.exercises.handout import handed_out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="inside a course repo, the workflows go to that repo's root",
    )
    parser.add_argument(
        "--standalone", action="store_true", help="keep everything in DIR, even inside a repo"
    )
    shared.add_course(parser)
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    checkout = _checkout_here()
    if checkout and checkout != starter.CHECKOUT:
        return _run_with_toolkit_of(checkout, options.typed[1:])
    if (starter.CHECKOUT / starter.PACKED_IN_CHECKOUT).exists():
        raise LabError(
            "cilab start has made this checkout a student's work, which a copy would give away. "
            "Make the copy from a fresh clone."
        )
    home = options.folder.resolve()
    course_repo = None if options.standalone else course_repo_around(home)
    rubric = load_rubric(options.course)
    given = handed_out(rubric)
    wheel = build_wheel(given, rubric.course)
    copy = plan_copy(given, wheel, lab.Place(home, course_repo or home))
    stages = prove_green(given, wheel)
    write_copy(copy)

    shared.save_json(options, lambda: {"files": [str(path) for path in copy], "passed": stages})
    numbers = ", ".join(map(str, rubric.exercises))
    say(f"Wrote a student copy to {options.folder} ({len(copy)} files).")
    say(f"Edition {rubric.course.edition}: DIY {numbers}, for {rubric.max_score} points.")
    say(f"A trial of it passed: {', '.join(stages)}.")
    if "secrets" not in stages:
        say("The secret scan was not tried: it needs git and gitleaks (cilab setup gitleaks).")
    if course_repo:
        say(f"Its workflows and dev container are at the root of the repo, {course_repo}.")
    else:
        say("Next: make it a git repo, push it, and mark it as a template on GitHub.")
    return GOOD


def _checkout_here() -> Path | None:
    home = lab.find_lab()
    return home if home and (home / "cilab/course/manifest.py").is_file() else None


def _run_with_toolkit_of(checkout: Path, arguments: list[str]) -> int:
    """A checkout's exercises are among its files, so its own code must make the copy."""
    command = [sys.executable, "-P", "-m", "cilab", *arguments]
    return subprocess.run(command, env={**os.environ, "PYTHONPATH": str(checkout)}).returncode
