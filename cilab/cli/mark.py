"""cilab mark"""

import argparse
import signal
from pathlib import Path

from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.cohort import person_marks
from cilab.cohort.register import require_register
from cilab.cohort.written.app import create_app
from cilab.cohort.written.desk import Desk
from cilab.cohort.written.serving import Server
from cilab.escaping import plural
from cilab.exercises import load_rubric, rubric_for
from cilab.grading.items import Rubric


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the --out of cilab class")
    add("--course", type=Path, metavar="FILE", help="for the guides; default: the class's own")
    add("--port", type=shared.whole_number(0, 65535), default=0, help="default: any that is free")


def run(options: argparse.Namespace) -> int:
    desk = Desk(options.folder, _rubric(options))
    server = Server(create_app(desk), options.port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say(
        f"Open {server.address}",
        f"{_left(desk)} Each mark is saved at once to {options.folder / person_marks.FILE}.",
        "Ctrl-C stops, and brings marks.csv and the feedback up to date.",
    )
    server.serve_until_interrupted()
    if not desk.is_published:
        desk.publish()
        say(f"Marks: {options.folder / 'marks.csv'}")
    say(_left(desk))
    return GOOD


def _rubric(options: argparse.Namespace) -> Rubric:
    """From the class's course file if that is still there, since guides get edited during marking."""
    register = require_register(options.folder)
    course_file = Path(register.course_file)
    if options.course or course_file.is_file():
        return load_rubric(options.course or course_file)
    return rubric_for(register.course)


def _left(desk: Desk) -> str:
    left = sum(question.left for question in desk.questions().values())
    return f"{plural(left, 'answer')} to mark."
