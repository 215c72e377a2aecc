"""cilab grade"""

import argparse
from pathlib import Path

from cilab import files, programs, report_files
from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.errors import LabError
from cilab.grading import feedback
from cilab.grading.grader import evidence_from_origin, grade
from cilab.grading.submission import from_folder, locate_lab
from cilab.release import PACKAGE
from cilab.sandbox import running as sandbox


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this lab"
    )
    parser.add_argument(
        "--gradescope", type=Path, metavar="FILE", help="also write Gradescope's results.json"
    )
    shared.add_disposable(parser)
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    try:
        home, root = locate_lab(options.folder)
        # A lab's own cilab is already that lab's code, so there is nothing to protect from it.
        if home != PACKAGE.parent:
            sandbox.require_isolation(options.disposable_machine)
        mark = grade(from_folder(home, root), lambda: evidence_from_origin(root))
    except LabError as error:
        if options.gradescope:  # without a file, Gradescope shows the student nothing
            _save_for_gradescope(
                options.gradescope,
                {"score": 0, "output": f"Not marked: {error}", "output_format": "text"},
            )
        raise
    shared.save_json(options, lambda: feedback.mark_data(mark))
    if options.gradescope:
        _save_for_gradescope(options.gradescope, feedback.gradescope_data(mark))
    job_summary(lambda: feedback.mark_markdown(mark))
    say(*feedback.mark_lines(mark))
    if missing := [
        outcome for outcome in mark.outcomes.values() if outcome.advice == programs.SETUP_ADVICE
    ]:
        raise LabError(f"This mark is incomplete. {missing[0].happened}")
    return GOOD


def _save_for_gradescope(path: Path, results: dict[str, object]) -> None:
    report_files.write(path, files.as_json({"extra_data": report_files.JSON_SIGNATURE} | results))
