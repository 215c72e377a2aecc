"""A class on plain data: work goes straight into the archive, and a stand-in grader marks it."""

import csv
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cilab import lab
from cilab.cohort import decisions, person_marks
from cilab.cohort.changes import record_changes
from cilab.cohort.marking import Marker
from cilab.cohort.records import Collected, Push, Records
from cilab.cohort.register import read_register, save_register, updated
from cilab.cohort.results import load_rows
from cilab.cohort.roster import by_archive, hashed_name
from cilab.course.variants import variant_of
from cilab.exercises import rubric_for
from cilab.grading.evidence import Run
from cilab.grading.marks import BLOCKED, FAILED, PASSED, WAITING, Mark, MarkedItem, Outcome
from cilab.grading.submission import Submission

OUT = Path("out")
DUE = datetime(2027, 3, 1, 17, tzinfo=UTC)
POINTS = {"1.drill": 40, "1.runs": 10, "2.lint": 20, "2.answer": 10, "3.comment": 20}
EVERYTHING = "1.drill 2.lint 3.comment"  # 80 points


class Grader:
    """Passes the items that the work lists. As in the real rubric, 2.lint needs 1.drill."""

    def __init__(self):
        self.calls = 0
        self.forced = {}  # a status by item, as a changed or a failing toolkit would give

    def __call__(self, work, rubric, evidence, *, accepted, **_):
        self.calls += 1
        listed, answer = work.text("passes").split(), work.text(lab.FINDINGS)
        statuses = {id: PASSED if id in listed else FAILED for id in POINTS}
        statuses["1.runs"] = PASSED if evidence().runs else FAILED
        statuses["2.answer"] = WAITING if answer else FAILED
        if "1.drill" not in [*listed, *accepted]:
            statuses["2.lint"] = BLOCKED
        items = {
            id: MarkedItem(
                id=id,
                exercise=int(id[0]),
                points=POINTS[id],
                expected=id,
                marked_by={"1.runs": "runs", "2.answer": "person"}.get(id, "machine"),
                question="Why?" if id == "2.answer" else "",
                outcome=Outcome(status, "It went so.", answer=answer if id == "2.answer" else ""),
            )
            for id, status in (statuses | self.forced).items()
        }
        return Mark(
            items=items, titles=dict.fromkeys([1, 2, 3], "T"), grader="g", commit=work.commit
        )


def _saved(repo):
    return Records(OUT).collected(hashed_name(repo)) or Collected(repo=repo)


def push(repo, passes=EVERYTHING, answer="", *, minutes_late=-60, branch="", variant=None, **files):
    saved = _saved(repo)
    commit = f"commit-{len(saved.works) + 1}"
    record = variant_of("2027", repo if variant is None else variant).files()[lab.VARIANT]
    texts = {"passes": passes, lab.FINDINGS: answer, lab.VARIANT: record, **files}
    saved.works.append(Submission(files={k: v.encode() for k, v in texts.items()}, commit=commit))
    saved.pushes.append(Push(DUE + timedelta(minutes=minutes_late), commit, branch))
    saved.head = saved.head if branch else commit
    Records(OUT).save(hashed_name(repo), saved)


def add_run(repo, minutes_late=-30):
    saved, started = _saved(repo), DUE + timedelta(minutes=minutes_late)
    about = dict.fromkeys(["workflow", "event", "branch", "conclusion", "url"], "")
    saved.evidence.runs.append(Run(id=minutes_late, attempt=1, started=started, own=True, **about))
    Records(OUT).save(hashed_name(repo), saved)


def write_course(*lines):
    Path("instructor").mkdir(exist_ok=True)
    Path("instructor/course.toml").write_text("\n".join(lines))


def mark(roster=None, *, regrade=False, **flags):
    """The steps of cilab class --offline, without its pages. Returns the rows and the changes."""
    if roster or not Path("roster.csv").exists():
        Path("roster.csv").write_text(roster or "student,repo\nann,c/ann\n", encoding="utf-8")
    register = updated(read_register(OUT), Path("roster.csv"), None, flags)
    decided = decisions.read_decisions(person_marks.typed_lines(OUT), register)
    save_register(OUT, register)
    marker = Marker(OUT, rubric_for(register.course), register.settings, regrade=regrade)
    for members in by_archive(register.students).values():
        marker.mark(members[0], [decided[one.id] for one in members])
    rows = load_rows(OUT)
    person_marks.refresh(OUT, rows)
    return rows, record_changes(OUT, rows)


def only_row(*roster, **options):
    (row,), _ = mark(*roster, **options)
    return row


def sheet(name="person-marks.csv", folder=OUT):
    with open(Path(folder, name), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def type_in(key, points, comment="", folder=OUT):
    """Edit the marks sheet as a person would: on the key's line, or on a new one."""
    lines = sheet(folder=folder)
    if not any(line["key"] == key for line in lines):
        lines.append({"key": key})
    next(line for line in lines if line["key"] == key).update(points=points, comment=comment)
    with open(Path(folder, "person-marks.csv"), "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({name: 0 for line in lines for name in line}))
        writer.writeheader()
        writer.writerows(lines)
