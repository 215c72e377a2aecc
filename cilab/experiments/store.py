"""Experiments on disk: a plan, a copy of the cases, and one line for each finished trial."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec

from cilab import files
from cilab.errors import LabError, did_you_mean
from cilab.experiments.cases import Case
from cilab.experiments.files_read import WRITTEN
from cilab.experiments.suite import CHECKS_FILE, stored_digests
from cilab.experiments.targets import canonical_name

FORMAT = 1
_PLAN, _CASES, _TRIALS = "experiment.json", "cases.json", "trials.jsonl"
_FILES_READ, _LOCK = "files_read.jsonl", "lock"
_REMEDY = "Run the experiment again under another name."


class Plan(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    created: float
    cases_file: str
    cases_digest: str
    custom_checks: dict[str, str] = {}  # a digest of each one's code
    case_count: int
    target: str
    target_code: str = ""  # a digest of its file
    prompt: str
    prompt_overridden: bool = False
    seed: int
    repeats: Annotated[int, msgspec.Meta(ge=1)]
    live_model: str = ""  # empty for an offline run
    live_server: str = ""  # a digest of its address

    @property
    def trial_count(self) -> int:
        return self.case_count * self.repeats

    @property
    def when(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.created))


class Trial(msgspec.Struct, omit_defaults=True, gc=False):
    case: str
    repeat: int
    output: str = ""
    failures: dict[str, str] = {}
    error: str = ""
    seconds: float = 0.0
    model: str = ""
    tokens_in: int = 0
    tokens_out: int = 0

    @property
    def passed(self) -> bool:
        return not (self.error or self.failures)

    @property
    def outcome(self) -> str:
        if self.error:
            return "error"
        return "fail" if self.failures else "pass"

    @property
    def reason(self) -> str:
        return self.error or "; ".join(self.failures.values())


class Experiment:
    has_outputs = True

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder, self.plan, self.name = folder, plan, folder.name

    @cached_property
    def cases(self) -> list[Case]:
        path = self.folder / _CASES
        try:
            return msgspec.json.decode(files.read_bytes(path, 2000 * files.MB), type=list[Case])
        except msgspec.DecodeError as error:
            raise LabError(f"{path} is damaged: {error}. {_REMEDY}") from None

    def trials(self) -> Iterator[Trial]:
        """Each finished trial once. A line torn by a kill or a full disk is a trial still to run."""
        decode = msgspec.json.Decoder(Trial).decode
        seen: dict[str, int] = {}  # a bit for each repeat
        if not (self.folder / _TRIALS).exists():
            return
        with open(self.folder / _TRIALS, "rb") as log:
            for line in log:
                try:
                    trial = decode(line)
                except ValueError:
                    continue
                done = seen.get(trial.case, 0)
                if 0 < trial.repeat <= self.plan.repeats and not done >> trial.repeat & 1:
                    seen[trial.case] = done | 1 << trial.repeat
                    yield trial

    @contextmanager
    def appending(self) -> Iterator[Callable[[Trial], None]]:
        """One unbuffered write for each trial: it survives a kill, with no fsync to wait for."""
        path = self.folder / _TRIALS
        encode = msgspec.json.Encoder().encode
        with open(path, "ab", buffering=0) as log:

            def append(trial: Trial) -> None:
                line = encode(trial) + b"\n"
                try:
                    while line:
                        line = line[log.write(line) :]
                except OSError as error:
                    raise LabError(f"Cannot write {path}: {error.strerror}.") from None

            if log.tell():
                log.write(b"\n")  # ends a torn line, if there is one
            yield append

    def claim(self) -> None:
        """Keep any other process from adding trials, for as long as this one lives."""
        self._lock = open(self.folder / _LOCK, "wb")
        try:
            files.lock_open_file(self._lock)
        except OSError:
            raise LabError(f'Another command is running "{self.name}". Let it finish.') from None

    def files_read(self) -> dict[str, str]:
        """The digest of each file that the target imported or read, and did not write."""
        path, digests, written = self.folder / _FILES_READ, {}, set()
        for line in path.read_bytes().splitlines() if path.exists() else []:
            with suppress(ValueError):  # a torn line, whose trial was not saved either
                name, digest = msgspec.json.decode(line, type=tuple[str, str])
                digests[name] = digest
                if digest == WRITTEN:
                    written.add(name)
        return {name: digest for name, digest in digests.items() if name not in written}

    def note_files_read(self, digests: list[tuple[str, str]]) -> None:
        if digests:
            with open(self.folder / _FILES_READ, "ab") as log:
                log.write(b"\n" + msgspec.json.Encoder().encode_lines(digests))

    def revise(self, **changes: object) -> None:
        self.plan = msgspec.structs.replace(self.plan, **changes)
        files.write_json(self.folder / _PLAN, self.plan, durable=False)


def _experiments_folder(root: Path) -> Path:
    return root / files.STATE_FOLDER / "experiments"


def new_name(kind: str) -> str:
    return f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def create(root: Path, name: str, plan: Plan, cases: list[Case]) -> Experiment:
    if not re.fullmatch(r"\w[\w. -]{0,99}", name):
        raise LabError(f'"{name}" cannot name an experiment. Use letters, digits, - and _.')
    files.state_folder(root)
    # Built aside and renamed, so that an experiment is whole or absent, and only one run gets a name.
    draft = _experiments_folder(root) / f".{os.urandom(4).hex()}"
    files.write(draft / _CASES, msgspec.json.encode(cases), durable=False)
    files.write_json(draft / _PLAN, plan, durable=False)
    try:
        folder = draft.rename(_experiments_folder(root) / name)
    except OSError:
        import shutil

        shutil.rmtree(draft)
        raise LabError(
            f'An experiment is already called "{name}". Choose another --name, or add --resume.'
        ) from None
    experiment = Experiment(folder, plan)
    experiment.cases = cases
    return experiment


def names(root: Path) -> list[str]:
    """Oldest first."""
    stored = (
        path for path in _experiments_folder(root).glob(f"*/{_CASES}") if path.parent.name[0] != "."
    )
    return [path.parent.name for path in sorted(stored, key=lambda p: (p.stat().st_mtime_ns, p))]


def load(root: Path, name: str | None) -> Experiment:
    """The named experiment, or the latest."""
    if name is None or not (_experiments_folder(root) / name / _PLAN).is_file():
        known = names(root)
        if not known:
            raise LabError("No experiment is stored here yet. Run cilab eval first.")
        if name is not None:
            raise LabError(f'No experiment is called "{name}". {did_you_mean(name, known[-20:])}')
        name = known[-1]
    path = _experiments_folder(root) / name / _PLAN
    plan = files.parse_stored(files.read_text(path, 10 * files.MB), path, Plan, FORMAT, _REMEDY)
    plan.target = canonical_name(plan.target, root)
    plan.custom_checks = stored_digests(plan.custom_checks, plan.cases_file, root, CHECKS_FILE)
    return Experiment(path.parent, plan)


def readable(root: Path) -> Iterator[Experiment]:
    """Newest first. One that is damaged says so when it is asked for by name."""
    for name in reversed(names(root)):
        try:
            yield load(root, name)
        except LabError:
            continue
