"""A class's folder made from plain data, so that its pages can be tried at any size.

Nobody is marked: each outcome is made up. The prompts are real, and are really measured.
"""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import msgspec

from cilab import files, lab
from cilab.cohort.records import Collected, Graded, Marking, Push, Records
from cilab.cohort.register import save_register, updated
from cilab.cohort.roster import by_archive
from cilab.cohort.versions import runs_digest, work_digest
from cilab.course.starter import starter_files
from cilab.course.variants import variant_of
from cilab.exercises import load_rubric, rubric_for
from cilab.grading.evidence import MY_CI, Evidence, Run
from cilab.grading.items import Item, Rubric
from cilab.grading.marks import FAILED, PASSED, WAITING, Mark, Outcome, Rates
from cilab.grading.scheduler import marked_item
from cilab.grading.submission import Submission
from cilab.prompts import with_prompt
from cilab.tables import spreadsheet

PUSHED = datetime(2027, 2, 1, 10, tzinfo=UTC)
COMMIT = "0" * 40

_INSTRUCTIONS = [
    ["", "Give the key figure.", "Always include the exact number."],
    ["", "Say whether it went up or down.", "State the direction of the change."],
    ["", "", "Write two sentences."],
]
_SENTENCES = [
    "The scan saw only the last commit, so a deleted key got through.",
    "A key stays in the history, and has to be replaced.",
    "Many summaries are good, and the test accepts only one.",
    "I aimed at the missing figure, which was the commonest failure.",
    "One case got worse, because the limit cut its cause off.",
    "With 100 repeats the interval did not include zero.",
    "The step was forgiven, so the job stayed green.",
    "A test should check the figure and the length instead.",
]


class MadeUp(msgspec.Struct, kw_only=True):
    name: str
    id: str
    repo: str
    prompt: str
    answers: Mapping[str, str] = {}  # by item id
    failed: Collection[str] = ()
    own: Rates | None = None


def made_up_students(size: int) -> list[MadeUp]:
    """No two have the same prompt, and about one answer in ten is a common one."""
    chance, students = Random(size), []
    items = load_rubric().items.values()

    def answer() -> str:
        if chance.random() < 0.1:
            return "I do not know."
        return " ".join(chance.sample(_SENTENCES, 5))

    for number in range(1, size + 1):
        asked = " ".join(filter(None, map(chance.choice, _INSTRUCTIONS)))
        limit = chance.choice([8, 15, 20, 25, 30, 60])
        before = chance.uniform(0.45, 0.65)
        students.append(
            MadeUp(
                name=f"student-{number:03}",
                id=f"s{27000 + number}",
                repo=f"course/lab-{number:03}",
                prompt=f"Summarise this article. {asked} Use at most {limit} words. (Draft {number})",
                answers={item.id: answer() for item in items if item.question},
                failed=[item.id for item in items if chance.random() < 0.15],
                own=Rates(before, before + chance.uniform(-0.05, 0.33)),
            )
        )
    return students


def store_class(folder: Path, students: list[MadeUp], course_file: Path | None = None) -> Path:
    """Writes what cilab class would have stored, and no report. Returns the roster."""
    roster = folder / "roster.csv"
    lines = [(one.id, one.name, one.repo) for one in students]
    files.write(roster, spreadsheet([("id", "student", "repo"), *lines]))
    register = updated(None, roster, course_file, {})
    save_register(folder, register)
    rubric, records = rubric_for(register.course), Records(folder)
    by_id = {one.id: one for one in students}
    for archive, members in by_archive(register.students).items():
        student = by_id[members[0].id]
        saved = _collected(student)
        marking = Marking(
            work=work_digest(saved.works[0]),
            runs=runs_digest(saved.evidence),
            variant=student.repo,
            mark=_mark(student, rubric),
        )
        records.save(archive, saved)
        records.save(archive, Graded(markings=[marking]))
    return roster


def _collected(student: MadeUp) -> Collected:
    starter, url = starter_files(), f"https://github.example/{student.repo}"
    work = Submission(files={name: text.encode() for name, text in starter.items()}, commit=COMMIT)
    work.files = work.lab_work()
    work.files[lab.SUMMARISER] = with_prompt(starter[lab.SUMMARISER], student.prompt).encode()
    runs = [
        Run(
            id=number,
            attempt=1,
            workflow=MY_CI,
            event="push",
            branch="main",
            conclusion=conclusion,
            started=PUSHED + timedelta(minutes=number),
            url=f"{url}/actions/runs/{number}",
            own=True,
        )
        for number, conclusion in enumerate(["failure", "success"] * 5)
    ]
    return Collected(
        repo=student.repo,
        url=url,
        head=COMMIT,
        works=[work],
        pushes=[Push(PUSHED, COMMIT)],
        evidence=Evidence(runs),
    )


def _mark(student: MadeUp, rubric: Rubric) -> Mark:
    variant = variant_of(rubric.course.edition, student.repo)
    items = {
        item.id: marked_item(item, number, _outcome(student, item), variant)
        for number, exercise in rubric.exercises.items()
        for item in exercise.items
    }
    titles = {number: exercise.title for number, exercise in rubric.exercises.items()}
    return Mark(items=items, titles=titles, grader="made-up", commit=COMMIT)


def _outcome(student: MadeUp, item: Item) -> Outcome:
    if answer := student.answers.get(item.id):
        return Outcome(WAITING, answer=answer)
    status = FAILED if item.question or item.id in student.failed else PASSED
    rates = student.own if item.id == "6.record" else None
    return Outcome(status, claimed=rates, measured=rates)
