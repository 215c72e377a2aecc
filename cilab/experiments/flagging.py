"""Turns an output that a person calls bad into a new case."""

import codecs
import heapq
from pathlib import Path
from random import Random

from cilab import files
from cilab.checks.rules import JUDGE
from cilab.checks.values import LIST_JOINER
from cilab.errors import LabError
from cilab.experiments.audit import without_judge
from cilab.experiments.case_files import Record, with_record_added
from cilab.experiments.cases import Case, digest, parse_case, parse_cases
from cilab.experiments.store import Experiment, Trial
from cilab.experiments.suite import MAX_FILE_BYTES, Suite, input_reader

CUMULATIVE = {"mentions", "avoids"}  # more phrases add to the old ones


def sample(experiment: Experiment, size: int, seed: int | None) -> list[Trial]:
    """Distinct outputs at random. Those that passed come first: only a person can fault them."""
    salt = str(Random(seed).random())

    def place(trial: Trial) -> tuple[bool, str]:
        """The same for equal outputs, so that each is drawn once."""
        return not trial.passed, digest((salt, trial.case, trial.output))

    chosen: dict[tuple[bool, str], Trial] = {}
    for trial in experiment.trials():
        if not trial.error:
            chosen.setdefault(place(trial), trial)
        if len(chosen) > 2 * size + 1000:
            chosen = {key: chosen[key] for key in heapq.nsmallest(size, chosen)}
    return [chosen[key] for key in heapq.nsmallest(size, chosen)]


def new_record(suite: Suite, case: Case, trial: Trial, wanted: Record, prompt: str) -> Record:
    """The old case with the wanted checks added. It must reject the flagged output."""
    source = {"input_file": case.input_file} if case.input_file else {"input": case.input}
    record = source | case.checks | wanted
    for key in CUMULATIVE & wanted.keys() & case.checks.keys():
        record[key] = case.checks[key] + wanted[key].split(LIST_JOINER)
    new = parse_case(record, 0, input_reader(suite.path, suite.root), suite.custom)
    (offline,) = without_judge([new])
    if JUDGE not in wanted and not suite.failures(offline, trial.output, prompt):
        raise LabError("These checks still accept that output. Add one that it fails.")
    if not new.example and case.example and not suite.failures(offline, case.example, prompt):
        new.example = case.example
    return source | new.checks | ({"example": new.example} if new.example else {})


def add_case(suite: Suite, origin: str, record: Record) -> str:
    """Append to the cases file as it is now, and return the new id."""
    path: Path = suite.path
    read_input = input_reader(path, suite.root)
    with files.locked(suite.root, "cases"):
        text = files.read_text(path, MAX_FILE_BYTES)
        taken = {case.id for case in parse_cases(str(path), text, read_input, suite.custom)}
        ids = (f"{origin[:150]}-flagged-{number}" for number in range(1, len(taken) + 2))
        case_id = next(candidate for candidate in ids if candidate not in taken)
        updated = with_record_added(str(path), text, {"id": case_id} | record)
        parse_cases(str(path), updated, read_input, suite.custom)
        # Without its byte-order mark, Excel would misread the accents in the file.
        saved = files.read_bytes(path, MAX_FILE_BYTES)
        if saved.startswith(codecs.BOM_UTF8):
            updated = f"\ufeff{updated}"
        if b"\r\n" in saved:
            updated = updated.replace("\n", "\r\n")
        files.write(path, updated)
    return case_id
