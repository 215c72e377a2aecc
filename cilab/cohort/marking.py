"""Marks the versions of one repo's work that have no mark yet. Student code runs only from here."""

from pathlib import Path

from msgspec.structs import replace

from cilab import files
from cilab.cohort.decisions import Decided, accepted_items
from cilab.cohort.records import Graded, Marking, Records
from cilab.cohort.roster import Student
from cilab.cohort.rows import BRANCH, LATE
from cilab.cohort.versions import lab_folder, runs_digest, versions_of, work_digest
from cilab.course.settings import ClassSettings
from cilab.errors import GraderError, LabError
from cilab.grading.evidence import Evidence
from cilab.grading.items import Rubric
from cilab.grading.marks import FOR_A_PERSON, GRADER_ERROR, PASSED, RUNS, Mark
from cilab.grading.scheduler import grade
from cilab.grading.submission import Submission


class Marker:
    def __init__(
        self, folder: Path, rubric: Rubric, settings: ClassSettings, *, regrade: bool = False
    ) -> None:
        self._records, self._rubric, self._settings = Records(folder), rubric, settings
        self._regrade = regrade
        self._cache = files.state_folder(folder) / "drills"

    def mark(self, student: Student, decided: list[Decided]) -> None:
        """Bring one repo's stored marks up to date. `decided` is for each student who shares it."""
        try:
            saved = self._records.collected(student.archive)
            before = self._records.graded(student.archive)
        except LabError:
            return  # a damaged file is left for its owner, and the student's row reports it
        if saved is None:
            return
        graded = Graded(markings=list(before.markings))
        # A team is marked once, unless a person has passed an item for only one of its members.
        lists = sorted({tuple(accepted_items(one, self._rubric)) for one in decided})
        is_asked_for = any(LATE in one or BRANCH in one for one in decided)
        regraded: set[str] = set()
        has_earned = False
        for version in versions_of(saved, student.deadline, self._settings):
            work = saved.work_at(version.commit, lab_folder(self._settings))
            if work is None or (version.is_last_resort and has_earned and not is_asked_for):
                continue
            evidence = saved.evidence.before(version.runs_until)
            try:
                for items in lists:
                    mark = self._mark_once(graded, work, evidence, list(items), regraded)
                    has_earned |= version.is_by_the_rules and shows_work(mark)
            except GraderError as error:
                graded.grader_error = str(error)
            except LabError as error:
                graded.refusals[work_digest(work)] = str(error)
        if graded != before:
            self._records.save(student.archive, graded)

    def _mark_once(
        self,
        graded: Graded,
        work: Submission,
        evidence: Evidence,
        accepted: list[str],
        regraded: set[str],
    ) -> Mark:
        digest, runs = work_digest(work), runs_digest(evidence)
        is_afresh = self._regrade and digest not in regraded
        standing = [] if is_afresh else graded.markings_of(digest)
        for marking in standing:
            if (marking.runs, marking.accepted) == (runs, accepted):
                return marking.mark
        new = Marking(
            work=digest,
            runs=runs,
            accepted=accepted,
            variant=work.variant(self._rubric.course).name,
            mark=self._graded(work, evidence, accepted),
        )
        if standing:
            new.mark = only_what_changed(standing[0], new, self._rubric)
        regraded.add(digest)
        if is_afresh and graded.markings_of(digest) == [new]:
            return new.mark
        if is_afresh:
            graded.markings = [
                replace(one, replaced=True) if one.work == digest else one
                for one in graded.markings
            ]
        graded.markings.append(new)
        return new.mark

    def _graded(self, work: Submission, evidence: Evidence, accepted: list[str]) -> Mark:
        mark = grade(
            work, self._rubric, lambda: evidence, accepted=accepted, cache=self._cache, children=1
        )
        if errors := mark.having(GRADER_ERROR):
            raise GraderError(f"{errors[0].id}: {errors[0].outcome.happened}")
        return mark


def shows_work(mark: Mark) -> bool:
    """False for a copy that is as it was handed out."""
    return any(item.marked_by != RUNS for item in mark.having(PASSED, *FOR_A_PERSON))


def only_what_changed(old: Marking, new: Marking, rubric: Rubric) -> Mark:
    """The old mark of the same files, with new outcomes only where a run or a person has acted.

    Otherwise one more Actions run would let a changed toolkit alter every other item.
    """
    items = rubric.items
    changed = set()
    if old.runs != new.runs:
        changed = {item.id for item in items.values() if item.marked_by == RUNS}
    causes = changed | set(old.accepted).symmetric_difference(new.accepted)
    while causes := {item.id for item in items.values() if item.needs in causes}:
        changed |= causes
    outcomes = {
        item_id: replace(item, outcome=new.mark.items[item_id].outcome)
        for item_id, item in old.mark.items.items()
        if item_id in changed
    }
    return replace(old.mark, items=old.mark.items | outcomes)
