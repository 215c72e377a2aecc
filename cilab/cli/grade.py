"""cilab grade"""

import argparse
from pathlib import Path

from cilab import files, lab, report_files
from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.course.wheel import is_installed_from
from cilab.errors import GraderError, LabError
from cilab.exercises import load_rubric
from cilab.grading import evidence, feedback, marks
from cilab.grading.marks import Mark
from cilab.grading.scheduler import grade
from cilab.grading.submission import from_folder
from cilab.release import PACKAGE
from cilab.sandbox import running as sandbox


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this lab"
    )
    parser.add_argument(
        "--gradescope", type=Path, metavar="FILE", help="also write Gradescope's results.json"
    )
    shared.add_course(parser)
    shared.add_disposable(parser)
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    try:
        mark = _mark(options)
        shared.save_json(options, lambda: feedback.mark_data(mark))
        job_summary(lambda: feedback.mark_markdown(mark))
        say(*feedback.mark_lines(mark))
        if errors := mark.having(marks.GRADER_ERROR):
            raise GraderError(f"This is not a mark. {errors[0].outcome.happened}")
    except LabError as error:
        if options.gradescope:  # without a file, Gradescope shows the student nothing
            _save_for_gradescope(
                options.gradescope,
                {"score": 0, "output": f"Not marked: {error}", "output_format": "text"},
            )
        raise
    if options.gradescope:
        _save_for_gradescope(options.gradescope, feedback.gradescope_data(mark))
    return GOOD


def _mark(options: argparse.Namespace) -> Mark:
    place, rubric = lab.locate(options.folder), load_rubric(options.course)
    if not _is_own_work(place):
        sandbox.require_isolation(options.disposable_machine)
    return grade(from_folder(*place), rubric, lambda: evidence.from_origin(place.root))


def _is_own_work(place: lab.Place) -> bool:
    """A toolkit that came from a lab is already that lab's code, so it has nothing to fear from it."""
    return place.home == PACKAGE.parent or is_installed_from(place.home)


def _save_for_gradescope(path: Path, results: dict[str, object]) -> None:
    report_files.write(path, files.as_json({"extra_data": report_files.JSON_SIGNATURE} | results))
