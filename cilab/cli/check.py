"""cilab check"""

import argparse
from concurrent.futures import ThreadPoolExecutor

from cilab import files, lab
from cilab.cli import BAD, COULD_NOT_RUN, GOOD, hints
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.course.variants import COMMON
from cilab.errors import LabError
from cilab.exercises import load_rubric
from cilab.grading import evidence, feedback, handing_in, marks
from cilab.grading.items import Exercise, Rubric
from cilab.grading.marks import Mark
from cilab.grading.scheduler import grade
from cilab.grading.submission import Submission, from_folder

NOT_STARTED = "This is still the common variant, which is not marked. First run: cilab start"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("number", nargs="?", type=shared.whole_number(1, 999), metavar="N", help="one exercise")
    add("--watch", action="store_true", help="check again whenever a file is saved")
    add("--hint", action="store_true", help="show the next hint")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    place, rubric = lab.here(), load_rubric()
    if handing_in.toolkit_is_out_of_date(place.home):
        say("The toolkit has been updated. First run: pip install -r requirements.txt", "")
    if options.number and options.number not in rubric.exercises:
        known = ", ".join(map(str, rubric.exercises))
        raise LabError(f"This course has no DIY {options.number}. Use one of: {known}.")
    if options.hint:
        exercise = _exercise_to_hint_at(options.number, place, rubric)
        say(*hints.next_hints(place.home, f"DIY {exercise.number}", exercise.hints))
        return GOOD
    work = from_folder(*place)
    code = _check(options, place, rubric, work)
    if options.watch:
        import watchfiles

        say("", "Watching for changes. Ctrl-C stops.")
        for changes in watchfiles.watch(place.root, debounce=500):
            if any(files.STATE_FOLDER not in path for _, path in changes):
                previous, work = work, from_folder(*place)
                if work != previous:
                    say("", "-" * 60)
                    _check(options, place, rubric, work)
    return code


def _exercise_to_hint_at(number: int | None, place: lab.Place, rubric: Rubric) -> Exercise:
    if number:
        return rubric.exercises[number]
    item = feedback.next_item(_mark(None, place, rubric, from_folder(*place)))
    if item is None:
        raise LabError("Nothing is left to give a hint for. Name an exercise: cilab check N --hint")
    return rubric.exercises[item.exercise]


def _mark(number: int | None, place: lab.Place, rubric: Rubric, work: Submission) -> Mark:
    return grade(
        work,
        rubric,
        lambda: evidence.from_origin(place.root),
        only=[number] if number else [],
        cache=files.state_folder(place.home) / "drills",
    )


def _check(options: argparse.Namespace, place: lab.Place, rubric: Rubric, work: Submission) -> int:
    with ThreadPoolExecutor(1) as meanwhile:
        looking = meanwhile.submit(handing_in.problems, place, work.default_branch)
        mark = _mark(options.number, place, rubric, work)
        problems = looking.result()
    shared.save_json(options, lambda: feedback.mark_data(mark))

    if handing_in.LEAK in problems:  # above any advice to push
        say(handing_in.LEAK, "")
        problems.remove(handing_in.LEAK)
    if rubric.course.variants and work.variant(rubric.course).name == COMMON:
        say(NOT_STARTED, "")
    _show(mark, options.number)
    if not options.number:
        problems += [
            item.outcome.advice for item in mark.having(marks.PASSED) if item.outcome.advice
        ]
    if problems:
        say("", "Before you hand in:", *(f"  {problem}" for problem in problems))
    if mark.having(marks.GRADER_ERROR):
        return COULD_NOT_RUN
    return BAD if mark.having(*marks.UNFINISHED) else GOOD


def _show(mark: Mark, in_detail: int | None) -> None:
    if following := feedback.next_item(mark):
        in_detail = following.exercise
    for number in mark.titles:
        say(feedback.exercise_line(mark, number))
        if number == in_detail:
            for item in mark.items_of(number):
                say(feedback.item_line(item))
                if item is not following and item.outcome.happened:
                    say(feedback.INDENT + item.outcome.happened)
                if item.status == marks.PASSED and item.outcome.advice:
                    say(feedback.INDENT + item.outcome.advice)
    heading, *details = feedback.next_step(mark)
    say("", feedback.headline(mark), "", heading, *(f"  {detail}" for detail in details))
