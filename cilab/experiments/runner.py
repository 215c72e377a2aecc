"""Runs an experiment's missing trials on a few long-lived threads, watched for time-outs."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cilab.errors import LabError, StopRun, describe
from cilab.escaping import masked, one_line
from cilab.experiments import store
from cilab.experiments.cases import Case, cases_digest, digest
from cilab.experiments.files_read import FilesRead, digest_of
from cilab.experiments.guard import guarded, interrupt
from cilab.experiments.keys import watch_keys
from cilab.experiments.results import Results
from cilab.experiments.store import Plan, Trial
from cilab.experiments.suite import Suite
from cilab.experiments.targets import Target, relative_to
from cilab.models import context

if TYPE_CHECKING:
    from cilab.models.settings import Settings

MAX_TRIALS, MAX_REPEATS = 1_000_000, 100_000
MAX_OUTPUT_CHARACTERS = 2_000_000
OFFLINE_TIMEOUT, LIVE_JOBS = 60, 4
_WATCH_SECONDS = 0.05
_FINISHING_SECONDS = 5  # for trials in flight when a run stops: they may have been paid for
_MUST_NOT_CHANGE = {
    "cases_digest": "cases",
    "custom_checks": "custom checks",
    "target": "target",
    "prompt": "prompt",
    "target_code": "target's code",
    "seed": "seed",
    "live_model": "model",
    "live_server": "model's server",
}


class Setup(msgspec.Struct, kw_only=True):
    """How trials are run."""

    seed: int
    repeats: int = 1
    live: bool = False
    jobs: int | None = None
    timeout: float | None = None

    def hosted(self) -> "Settings | None":
        """A live run's settings. A missing key is reported here, before anything is stored."""
        if not self.live:
            return None
        from cilab.models import hosted_model, settings

        hosted_model()
        return settings.from_environment()


class Runner:
    """An experiment, with the suite and target that can add trials to it."""

    def __init__(
        self, suite: Suite, target: Target, setup: Setup, name: str, *, resume: bool = False
    ) -> None:
        if setup.repeats > MAX_REPEATS or setup.repeats * len(suite.cases) > MAX_TRIALS:
            raise LabError(
                f"The limit is {MAX_TRIALS:,} trials and {MAX_REPEATS:,} repeats. Use fewer --repeats."
            )
        self.suite, self.target, self.setup = suite, target, setup
        hosted = setup.hosted()
        # A live trial has time for an answer and for its judge, each with its own deadline.
        self.timeout = setup.timeout or (2 * hosted.timeout + 5 if hosted else OFFLINE_TIMEOUT)
        plan = Plan(
            created=time.time(),
            cases_file=relative_to(suite.path, suite.root),
            cases_digest=cases_digest(suite.cases),
            case_count=len(suite.cases),
            custom_checks=suite.code_digests(),
            target=target.name,
            target_code=target.file_digest(),
            prompt=target.prompt,
            prompt_overridden=target.overridden,
            seed=setup.seed,
            repeats=setup.repeats,
            live_model=hosted.model if hosted else "",
            live_server=digest((hosted.provider, hosted.base_url)) if hosted else "",
        )
        if resume:
            self.experiment = store.load(suite.root, name)
            self.experiment.claim()
            _require_same(self.experiment, plan, suite.root)
            self.experiment.cases = suite.cases
        else:
            self.experiment = store.create(suite.root, name, plan, suite.cases)
            self.experiment.claim()
        self.results = Results(self.experiment)
        self._files_read = FilesRead([suite.root, target.path.resolve().parent])
        self._keys = watch_keys()

    def finish(self, on_progress: Callable[[int, int], None] | None = None) -> Results:
        """Run every trial that the plan has and the log lacks."""
        context.set_live(self.setup.live)
        total = self.experiment.plan.trial_count
        jobs = min(self.setup.jobs or (LIVE_JOBS if self.setup.live else 1), total)
        with self.experiment.appending() as append, guarded(), self.target.calling() as target:

            def record(trial: Trial) -> None:
                if self._files_read.has_news():
                    self._note_files_read()
                append(trial)
                self.results.add(trial)

            def attempt(case: Case, call: context.Call) -> Trial:
                return self._attempt(target, case, call)

            pool = _Pool(self._missing(), attempt, record, self.setup.seed, self.timeout, jobs)
            pool.run(lambda: on_progress and on_progress(self.results.finished, total))
        return self.results

    def _note_files_read(self) -> None:
        root, news = self.suite.root, self._files_read.news()
        self.experiment.note_files_read([(relative_to(path, root), one) for path, one in news])

    def _missing(self) -> Iterator[tuple[Case, int]]:
        is_new = not self.results.finished
        for repeat in range(1, self.experiment.plan.repeats + 1):
            for case in self.suite.cases:
                if is_new or not self.results.cases[case.id].done >> repeat & 1:
                    yield case, repeat

    def _attempt(self, target: Callable[[str], object], case: Case, call: context.Call) -> Trial:
        trial = Trial(case.id, call.repeat)
        try:
            try:
                output = target(case.input)
            finally:
                trial.seconds = call.seconds_so_far()
            trial.output = _storable(output)
            trial.failures = self.suite.failures(case, trial.output, self.target.prompt)
        except (StopRun, KeyboardInterrupt):
            raise
        except BaseException as error:
            trial.error = one_line(describe(error), 500) or type(error).__name__
        if stop := context.stop_for(call):  # the target caught it, so its output is no evidence
            raise stop
        if self._keys:
            trial.output = masked(trial.output, self._keys)
        trial.model = call.model
        trial.tokens_in, trial.tokens_out = call.tokens_in, call.tokens_out
        return trial


def _storable(output: object) -> str:
    if not isinstance(output, str):
        raise LabError(f"the target returned {type(output).__name__}, not text")
    if len(output) > MAX_OUTPUT_CHARACTERS:
        raise LabError(f"the output is over the limit of {MAX_OUTPUT_CHARACTERS:,} characters")
    if type(output) is str and output.isascii():
        return output
    return output.encode(errors="replace").decode()  # JSON cannot hold half a surrogate pair


def _require_same(experiment: store.Experiment, now: Plan, root: Path) -> None:
    """Refuse to add trials of one thing to an experiment on another."""
    if next(experiment.trials(), None) is None:  # as when LLM_MODEL was mistyped
        experiment.revise(live_model=now.live_model, live_server=now.live_server)
    stored = experiment.plan
    stored.live_server = stored.live_server or now.live_server  # release 0.1.0 did not record it
    changes = [
        f"its {what} and today's differ"
        for field, what in _MUST_NOT_CHANGE.items()
        if getattr(stored, field) != getattr(now, field)
    ]
    changes += [
        f"{name} has changed since it was read"
        for name, then in experiment.files_read().items()
        if digest_of(root / name) != then
    ]
    if changes:
        raise LabError(
            f'Cannot resume "{experiment.name}": {changes[0]}. '
            "Undo the change, or start a new experiment."
        )


class _Pool:
    """A thread that hangs is written off and replaced, so one bad trial costs only itself."""

    def __init__(
        self,
        pending: Iterator[tuple[Case, int]],
        attempt: Callable[[Case, context.Call], Trial],
        record: Callable[[Trial], None],
        seed: int,
        timeout: float,
        jobs: int,
    ) -> None:
        self._pending, self._attempt, self._record = pending, attempt, record
        self._seed, self._timeout, self._jobs = seed, timeout, jobs
        self._lock = threading.Lock()
        self._over = threading.Event()
        self._failure: BaseException | None = None
        self._give_up_at = math.inf
        self._workers: dict[threading.Thread, context.Call | None] = {}

    def run(self, on_tick: Callable[[], object]) -> None:
        try:
            with self._lock:
                for _ in range(self._jobs):
                    self._hire()
            while not self._over.wait(_WATCH_SECONDS) and time.monotonic() < self._give_up_at:
                with self._lock:  # also keeps quick trials from starving this thread as it draws
                    self._write_off_the_late()
                    on_tick()
        finally:
            with self._lock:
                self._workers.clear()
                context.set_only_call(None)
        if self._failure:
            raise self._failure

    def _hire(self) -> None:
        worker = threading.Thread(target=self._work, daemon=True)
        self._workers[worker] = None
        worker.start()

    def _work(self) -> None:
        me, trial = threading.current_thread(), None
        try:
            while True:
                with self._lock:
                    if me not in self._workers:
                        return
                    if trial:
                        self._record(trial)
                    task = None if self._failure else next(self._pending, None)
                    if task is None:
                        self._dismiss(me)
                        return
                    case, repeat = task
                    call = context.Call(self._seed, case.id, repeat, time.perf_counter())
                    self._workers[me] = call
                    if self._jobs == 1:
                        context.set_only_call(call)
                context.current.set(call)
                trial = self._attempt(case, call)
        except BaseException as error:
            with self._lock:
                if me in self._workers:
                    self._failure = self._failure or error
                    self._give_up_at = min(self._give_up_at, time.monotonic() + _FINISHING_SECONDS)
                    self._dismiss(me)

    def _dismiss(self, worker: threading.Thread) -> None:
        del self._workers[worker]
        if not self._workers:
            self._over.set()

    def _write_off_the_late(self) -> None:
        for worker, call in list(self._workers.items()):
            if call and call.seconds_so_far() > self._timeout:
                del self._workers[worker]
                error = f"timed out after {self._timeout:g} s (--timeout)"
                self._record(Trial(call.case_id, call.repeat, error=error, seconds=self._timeout))
                interrupt(worker)
                self._hire()
