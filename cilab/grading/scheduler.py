"""Decides each item once the one that it needs is decided, and gathers the outcomes into a mark."""

from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

import msgspec

from cilab.course.variants import Variant
from cilab.drills import CannotDrill
from cilab.errors import GraderError, LabError, describe
from cilab.escaping import one_line
from cilab.grading import marks
from cilab.grading.evidence import Evidence
from cilab.grading.items import Item, Rubric
from cilab.grading.marks import Mark, MarkedItem, Outcome
from cilab.grading.submission import Submission
from cilab.grading.work import Work
from cilab.programs import SETUP_ADVICE, MissingProgram
from cilab.release import grader_version
from cilab.sandbox import running as sandbox

MAX_HAPPENED = 600
ITEMS_AT_ONCE = 8  # most only wait, for a drill or for another item's work

NOT_THE_STUDENTS_FAULT = "This is no fault of yours. Try again; if it stays, tell your instructor."


def grade(
    submission: Submission,
    rubric: Rubric,
    evidence: Callable[[], Evidence],
    *,
    only: Collection[int] = (),
    accepted: Collection[str] = (),
    cache: Path | None = None,
    children: int | None = None,
) -> Mark:
    """Marks every exercise, or `only` some.

    Items in `accepted` have been passed by a person, so they block no other. `cache` keeps what
    drills saw: the student must not be able to write to it, unless the mark is their own.
    """
    exercises = [one for one in rubric.exercises.values() if not only or one.number in only]
    wanted = [item for exercise in exercises for item in exercise.items]
    with sandbox.child_pool(children) as pool:
        work = Work(submission, rubric, evidence, pool, cache)
        outcomes = decide_all(wanted, rubric.items, work, accepted)
    return Mark(
        items={
            item.id: marked_item(item, exercise.number, outcomes[item.id], work.variant)
            for exercise in exercises
            for item in exercise.items
        },
        titles={exercise.number: exercise.title for exercise in exercises},
        grader=grader_version(),
        commit=submission.commit,
        uncommitted=submission.uncommitted,
    )


def decide_all(
    wanted: list[Item], items: dict[str, Item], work: Work, accepted: Collection[str] = ()
) -> dict[str, Outcome]:
    """The outcome of each wanted item, and of those that they need."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for item in wanted:
        order.add(item.id)
        while item.needs:
            order.add(item.id, item.needs)
            item = items[item.needs]
    order.prepare()

    outcomes: dict[str, Outcome] = {}
    running: dict[Future[Outcome], str] = {}

    def decide(item: Item) -> Outcome:
        if item.needs and item.needs not in accepted:
            if outcomes[item.needs].status != marks.PASSED:
                return _held_up(items[item.needs], outcomes[item.needs])
        return _run(item, work)

    threads = ThreadPoolExecutor(ITEMS_AT_ONCE)
    try:
        while order.is_active():
            running |= {threads.submit(decide, items[id]): id for id in order.get_ready()}
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item_id = running.pop(future)
                outcomes[item_id] = future.result()
                order.done(item_id)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C is prompt
    return outcomes


def _held_up(needed: Item, outcome: Outcome) -> Outcome:
    """An item is blocked only by the student's own failure. Any other doubt is passed on."""
    if outcome.status not in (marks.FAILED, marks.BLOCKED):
        return Outcome(outcome.status, outcome.happened, outcome.advice)
    return Outcome(
        marks.BLOCKED,
        f"It needs {needed.id} first: {needed.expected}.",
        f"Run: cilab check {needed.id.partition('.')[0]}",
    )


def _run(item: Item, work: Work) -> Outcome:
    try:
        return item.decide(work)
    except CannotDrill as error:
        return Outcome(
            marks.NOT_RUN,
            f"The workflow could not be run here: {str(error).removesuffix('.')}.",
            "Change that part. If you leave it, a person must read the workflow.",
        )
    except MissingProgram as error:
        return Outcome(marks.GRADER_ERROR, str(error), SETUP_ADVICE)
    except GraderError as error:
        return Outcome(marks.GRADER_ERROR, str(error), NOT_THE_STUDENTS_FAULT)
    except LabError as error:
        return Outcome(marks.FAILED, str(error))
    except Exception as error:
        happened = f"The grader crashed ({describe(error)})."
        return Outcome(marks.GRADER_ERROR, happened, NOT_THE_STUDENTS_FAULT)


def marked_item(item: Item, exercise: int, outcome: Outcome, variant: Variant) -> MarkedItem:
    advice = outcome.advice
    if outcome.status == marks.FAILED:
        advice = advice or item.advice
    happened = one_line(outcome.happened, MAX_HAPPENED)
    return MarkedItem(
        id=item.id,
        exercise=exercise,
        points=item.points,
        expected=item.expected,
        marked_by=item.marked_by,
        question=item.question,
        lie=item.lie_about and variant.lie_about(item.lie_about).id,
        outcome=msgspec.structs.replace(outcome, happened=happened, advice=advice),
    )
