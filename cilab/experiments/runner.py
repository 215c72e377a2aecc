"""Runs an experiment's missing trials on a few long-lived threads, watched for time-outs."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import msgspec

from cilab.errors import LabError, StopRun, describe
from cilab.escaping import one_line, without_secrets
from cilab.experiments import store
from cilab.experiments.cases import Case, cases_digest
from cilab.experiments.results import Results
from cilab.experiments.store import Plan, Trial
from cilab.experiments.suite import Suite
from cilab.experiments.targets import Target, relative_to
from cilab.models import context

MAX_TRIALS, MAX_REPEATS = 1_000_000, 100_000
MAX_OUTPUT_CHARACTERS = 2_000_000
OFFLINE_TIMEOUT, LIVE_JOBS = 60, 4
_WATCH_SECONDS = 0.05
_MUST_NOT_CHANGE = {
    "cases_digest": "cases",
    "custom_checks": "custom checks",
    "target": "target",
    "prompt": "prompt",
    "target_code": "target's code",
    "seed": "seed",
    "live_model": "model",
}


class Setup(msgspec.Struct, kw_only=True):
    """How trials are run."""

    seed: int
    repeats: int = 1
    live: bool = False
    jobs: int | None = None
    timeout: float | None = None


class Run:
    """An experiment, with the suite and target that can add trials to it."""

    def __init__(
        self, suite: Suite, target: Target, setup: Setup, name: str, *, resume: bool = False
    ) -> None:
        if setup.repeats > MAX_REPEATS or setup.repeats * len(suite.cases) > MAX_TRIALS:
            raise LabError(
                f"The limit is {MAX_TRIALS:,} trials and {MAX_REPEATS:,} repeats. Use fewer --repeats."
            )
        self.suite, self.target, self.setup = suite, target, setup
        self.timeout, live_model = setup.timeout or OFFLINE_TIMEOUT, ""
        if setup.live:
            from cilab.models import hosted_model, settings

            hosted_model()  # a missing key is reported before anything is stored
            hosted = settings.from_environment()
            # Time for an answer and for its judge, each of which has its own deadline.
            self.timeout, live_model = setup.timeout or 2 * hosted.timeout + 5, hosted.model
        plan = Plan(
            created=time.time(),
            cases_file=relative_to(suite.path, suite.root),
            cases_digest=cases_digest(suite.cases),
            case_count=len(suite.cases),
            custom_checks=suite.code_digests(),
            target=target.name,
            target_code=target.code,
            prompt=target.prompt,
            prompt_overridden=target.overridden,
            seed=setup.seed,
            repeats=setup.repeats,
            live_model=live_model,
        )
        if resume:
            self.experiment = store.load(suite.root, name)
            if next(self.experiment.trials(), None) is None:  # as when LLM_MODEL was mistyped
                self.experiment.revise(live_model=live_model)
            _require_same(self.experiment.plan, plan, name)
            self.experiment.cases = suite.cases
        else:
            self.experiment = store.create(suite.root, name, plan, suite.cases)
        self.results = Results(self.experiment)

    def finish(self, on_progress: Callable[[int, int], None] | None = None) -> Results:
        """Run every trial that the plan has and the log lacks."""
        context.set_live(self.setup.live)
        with self.experiment.appending() as append, _exit_as_error():

            def record(trial: Trial) -> None:
                append(trial)
                self.results.add(trial)

            jobs = self.setup.jobs or (LIVE_JOBS if self.setup.live else 1)
            pool = _Pool(self._missing(), self._attempt, record, self.setup.seed, self.timeout)
            total = self.experiment.plan.trial_count
            pool.run(
                min(jobs, total), lambda: on_progress and on_progress(self.results.finished, total)
            )
        return self.results

    def _missing(self) -> Iterator[tuple[Case, int]]:
        for repeat in range(1, self.experiment.plan.repeats + 1):
            for case in self.suite.cases:
                if not self.results.cases[case.id].done >> repeat & 1:
                    yield case, repeat

    def _attempt(self, case: Case, repeat: int, call: context.Call) -> Trial:
        trial = Trial(case.id, repeat)
        started = time.perf_counter()
        try:
            try:
                output = self.target.call(case.input)
            finally:
                trial.seconds = round(time.perf_counter() - started - call.queued_seconds, 6)
            trial.output = _storable(output)
            trial.failures = self.suite.failures(case, trial.output, self.target.prompt)
        except (StopRun, KeyboardInterrupt):
            raise
        except BaseException as error:
            trial.error = one_line(describe(error), 500) or type(error).__name__
        trial.output = without_secrets(trial.output)
        trial.model, trial.tokens_in, trial.tokens_out = call.model, call.tokens_in, call.tokens_out
        return trial


def _storable(output: object) -> str:
    if not isinstance(output, str):
        raise LabError(f"the target returned {type(output).__name__}, not text")
    if len(output) > MAX_OUTPUT_CHARACTERS:
        raise LabError(f"the output is over the limit of {MAX_OUTPUT_CHARACTERS:,} characters")
    return (
        output
        if type(output) is str and output.isascii()
        else output.encode(errors="replace").decode()
    )


def _require_same(stored: Plan, now: Plan, name: str) -> None:
    for field, what in _MUST_NOT_CHANGE.items():
        if getattr(stored, field) != getattr(now, field):
            raise LabError(
                f'Cannot resume "{name}": its {what} and today\'s differ. '
                "Undo the change, or start a new experiment."
            )


@contextmanager
def _exit_as_error() -> Iterator[None]:
    """A target that called os._exit(0) would otherwise end the whole run, and end it green."""
    real_exit, process = os._exit, os.getpid()

    def exit_trial(status: int) -> NoReturn:
        if os.getpid() != process:
            real_exit(status)
        sys.exit(status)

    os._exit = exit_trial
    try:
        yield
    finally:
        os._exit = real_exit


class _Pool:
    """A thread that hangs is written off and replaced, so one bad trial costs only itself."""

    def __init__(
        self,
        pending: Iterator[tuple[Case, int]],
        attempt: Callable[[Case, int, context.Call], Trial],
        record: Callable[[Trial], None],
        seed: int,
        timeout: float,
    ) -> None:
        self._pending, self._attempt, self._record = pending, attempt, record
        self._seed, self._timeout = seed, timeout
        self._lock = threading.Lock()
        self._over = threading.Event()
        self._failure: BaseException | None = None
        self._workers: dict[threading.Thread, tuple[Case, int, context.Call, float] | None] = {}

    def run(self, jobs: int, on_tick: Callable[[], object]) -> None:
        try:
            with self._lock:
                for _ in range(jobs):
                    self._hire()
            while not self._over.wait(_WATCH_SECONDS):
                with self._lock:  # also keeps quick trials from starving this thread as it draws
                    self._write_off_the_late()
                    on_tick()
        finally:
            with self._lock:
                self._workers.clear()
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
                        del self._workers[me]
                        if not self._workers:
                            self._over.set()
                        return
                    case, repeat = task
                    call = context.Call(context.trial_seed(self._seed, case.id, repeat))
                    self._workers[me] = (case, repeat, call, time.monotonic())
                context.current.set(call)
                trial = self._attempt(case, repeat, call)
        except BaseException as error:
            if me in self._workers:
                self._failure = self._failure or error
                self._over.set()

    def _write_off_the_late(self) -> None:
        for worker, task in list(self._workers.items()):
            if task and time.monotonic() - task[3] - task[2].queued_seconds > self._timeout:
                del self._workers[worker]
                error = f"timed out after {self._timeout:g} s (--timeout)"
                self._record(Trial(task[0].id, task[1], error=error, seconds=self._timeout))
                _interrupt(worker)
                self._hire()


def _interrupt(worker: threading.Thread) -> None:
    """Ends a busy loop, which would otherwise slow every later trial."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit)
    )
