"""cilab new"""

import argparse
from pathlib import Path

from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.grading.student_copy import course_repo_around, write_copy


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
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    course_repo = None if options.standalone else course_repo_around(options.folder)
    written = write_copy(options.folder, course_repo)
    shared.save_json(options, lambda: {"files": [str(path) for path in written]})
    say(f"Wrote a student copy to {options.folder} ({len(written)} files).")
    if course_repo:
        say(f"Its workflows and dev container are at the root of the repo, {course_repo}.")
    else:
        say("Next: make it a git repo, push it, and mark it as a template on GitHub.")
    return GOOD
