"""cilab check"""

import argparse
from contextlib import suppress
from pathlib import Path

import msgspec

from cilab import files, lab
from cilab.cli import BAD, GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.drills.practice import handing_in_problems
from cilab.errors import LabError
from cilab.grading import feedback
from cilab.grading.exercises import EXERCISES, Exercise
from cilab.grading.grader import evidence_from_origin, grade
from cilab.grading.marks import BLOCKED, FAILED, PASSED, Mark
from cilab.grading.submission import Submission, from_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "number",
        nargs="?",
        type=shared.whole_number(1, len(EXERCISES)),
        metavar="N",
        help="one exercise",
    )
    add("--watch", action="store_true", help="check again whenever a file is saved")
    add("--hint", action="store_true", help="show the next hint")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    home = lab.require_lab()
    root = lab.workflows_root(home)
    if options.hint and options.number:
        _hint(home, EXERCISES[options.number - 1])
        return GOOD
    work = from_folder(home, root)
    code = _check(options, home, root, work)
    if options.watch:
        import watchfiles

        say("", "Watching for changes. Ctrl-C stops.")
        for changes in watchfiles.watch(root, debounce=500):
            if any(files.STATE_FOLDER not in path for _, path in changes):
                previous, work = work, from_folder(home, root)
                if work != previous:
                    say("", "-" * 60)
                    _check(options, home, root, work)
    return code


def _check(options: argparse.Namespace, home: Path, root: Path, work: Submission) -> int:
    chosen = [EXERCISES[options.number - 1]] if options.number else EXERCISES
    mark = grade(
        work, lambda: evidence_from_origin(root), chosen, cache=files.state_folder(home) / "drills"
    )
    shared.save_json(options, lambda: feedback.mark_data(mark))
    unfinished = [one for one in chosen if mark.points(FAILED, one) or mark.points(BLOCKED, one)]
    if options.hint:
        if not unfinished:
            raise LabError(
                "Nothing is left to give a hint for. Name an exercise: cilab check N --hint"
            )
        _hint(home, unfinished[0])
        return GOOD
    _show(mark, chosen[0] if options.number else next(iter(unfinished), None))
    advice = (
        []
        if options.number
        else [one.advice for one in mark.outcomes.values() if one.status == PASSED]
    )
    if problems := [*filter(None, advice), *handing_in_problems(home, work.default_branch)]:
        say("", "Before you hand in:", *(f"  {problem}" for problem in problems))
    return BAD if unfinished else GOOD


def _show(mark: Mark, in_detail: Exercise | None) -> None:
    for exercise in mark.exercises:
        say(feedback.exercise_line(mark, exercise))
        for item, outcome in mark.items(exercise) if exercise is in_detail else []:
            say(feedback.item_line(item, outcome))
            if outcome.status not in (FAILED, BLOCKED):
                for remark in feedback.remarks(item, outcome):
                    say(f"{'':18}{remark}")
    heading, *details = feedback.next_step(mark) or [
        "Everything that can be checked from here has passed."
    ]
    say("", feedback.headline(mark), "", heading, *(f"  {detail}" for detail in details))


def _hint(home: Path, exercise: Exercise) -> None:
    path = files.state_folder(home) / "hints.json"
    seen: dict[int, int] = {}
    with suppress(OSError, ValueError):
        seen = msgspec.json.decode(path.read_bytes(), type=dict[int, int])
    count = seen[exercise.number] = min(seen.get(exercise.number, 0) + 1, len(exercise.hints))
    files.write_json(path, seen, durable=False)
    for number, hint in enumerate(exercise.hints[:count], 1):
        say(f"DIY {exercise.number}, hint {number} of {len(exercise.hints)}: {hint}")
