"""Runs each scenario of a drill once, several at a time."""

import re
import threading
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from cilab import programs
from cilab.drills import judging, names, observations, packages, shortcuts, tools, triggers
from cilab.drills.faults import (
    DRILL_FAULTS,
    OUTSIDE_THE_APP,
    harmless_change,
    lint_error_outside_the_app,
    unused_import,
)
from cilab.drills.judging import CLEAN, RED, Scenario
from cilab.drills.names import REVIEW
from cilab.drills.naming import steps_naming
from cilab.drills.protocol import Commit, Note, Observation, Request
from cilab.drills.rewriting import rewrite
from cilab.drills.supporting import files_in_use
from cilab.drills.validation import validate
from cilab.drills.workflows import Workflow
from cilab.errors import GraderError, LabError
from cilab.lab import path_in_repo

_PULL_EVENTS = ["pull_request", "pull_request_target"]


class Drill:
    """Runs a workflow over the starter's code, clean and under faults.

    A plain LabError means that the workflow is at fault, CannotDrill that it could not be run,
    MissingProgram that `cilab setup` is needed, and GraderError that the fault is ours.
    """

    def __init__(
        self,
        workflow: Workflow,
        starter: dict[str, str],
        pool: ThreadPoolExecutor,
        *,
        prefix: str = "",
        default_branch: str = "main",
        event: str | None = None,
        cache: Path | None = None,
        supporting_files: dict[str, bytes] | None = None,
        executable: Collection[str] | None = None,
    ) -> None:
        """Files are given by path in the lab. Without `executable`, each script is taken to be."""
        self.workflow, self._starter, self._prefix = workflow, starter, prefix
        self._pool, self._cache = pool, cache
        self._started: dict[str, Future[Scenario]] = {}
        self._lock = threading.Lock()

        validate(workflow)
        self._event, self._branch = self._occasion(event, default_branch)
        own_files = files_in_use(workflow.text, supporting_files or {}, starter)
        self._scripts = "\n".join(own_files.values())
        if executable is None:
            executable = [path for path, text in own_files.items() if text.startswith("#!")]
        self._executable = [path_in_repo(path, prefix) for path in own_files if path in executable]
        self._rewritten = rewrite(workflow, self._event, self._in_repo(own_files))
        for program in ("act", "git"):
            programs.require(program)

    def start(self, name: str) -> Future[Scenario]:
        """Starts the scenario CLEAN, or one of DRILL_FAULTS, unless it has been started."""
        with self._lock:
            for one in (CLEAN, name):  # clean is first in the queue, since a fault may wait for it
                if one not in self._started:
                    self._started[one] = self._pool.submit(self._run, one)
            return self._started[name]

    def faults(self) -> list[str]:
        """Starts and returns the faults of each check that the workflow runs, or claims to."""
        checks = {check for check in names.CHECKS if steps_naming(self.workflow, check)}
        for name, fault in DRILL_FAULTS.items():
            if fault.check in checks:
                self.start(name)
        checks.update(run.check for run in self.start(CLEAN).result().seen.checks)
        return [name for name, fault in DRILL_FAULTS.items() if fault.check in checks]

    def _occasion(self, required: str | None, default_branch: str) -> tuple[str, str]:
        """Returns the event and the branch to drill: the first that start the workflow."""
        declared = self.workflow.events
        if required:
            events = [required]
        elif "workflow_dispatch" in declared and (self.workflow.is_live or len(declared) == 1):
            events = ["workflow_dispatch"]
        elif steps_naming(self.workflow, REVIEW):
            events = [*_PULL_EVENTS, "push"]
        else:
            events = ["push", *_PULL_EVENTS]
        events = [event for event in events if event in declared] or events

        changed = self._changed_paths(harmless_change(self._starter.__getitem__))
        for event in events:
            for branch in (default_branch, "main"):
                if self.workflow.starts_on(event, branch, changed):
                    return event, branch
        return events[0], default_branch

    def _run(self, name: str) -> Scenario:
        plant = harmless_change if name == CLEAN else DRILL_FAULTS[name].plant
        changes = plant(self._starter.__getitem__)
        changed = self._changed_paths(changes)
        if why := triggers.why_not_started(
            self.workflow.events, self._event, self._branch, changed
        ):
            return judging.never_started(name, self._event, self._branch, why)
        if name == "secret":
            changes += [{}] * self._deepest_checkout()

        scenario = self._judge(name, changes)
        if name == "lint" and scenario.observed == RED:
            return self._harder_lint_run(scenario) or scenario
        return scenario

    def _harder_lint_run(self, caught: Scenario) -> Scenario | None:
        """Returns a run that the linter gets wrong, where the first gives cause to look for one."""
        if caught.seen.details(names.FIXED):  # so try a fault that it can mend completely
            mendable = self._judge("lint", unused_import(self._starter.__getitem__))
            if mendable.problem:
                return mendable
        if any("hello_app" in run.command for run in caught.seen.runs_of(names.LINT)):
            changes = lint_error_outside_the_app(self._starter.__getitem__)
            elsewhere = self._judge("lint", changes)
            if elsewhere.observed != RED:
                elsewhere.problem = (
                    f"the linter reads only part of the lab: an error in {OUTSIDE_THE_APP} passes"
                )
                return elsewhere
        return None

    def _deepest_checkout(self) -> int:
        """Returns the largest fetch-depth that is named, so that a key can be buried deeper."""
        text = self.workflow.text + self._scripts
        return max(map(int, re.findall(r"(?i)depth\W{1,4}(\d{1,4})\b", text)), default=0)

    def _judge(self, name: str, changes: list[Commit]) -> Scenario:
        try:
            seen = observations.observe(self._request(name, changes), self._cache)
        except GraderError:
            raise
        except LabError as error:
            raise LabError(f"The drill of {self.workflow.name} did not finish: {error}.") from None
        shortcuts.restore_names(seen, self._rewritten.real_ids)
        for runner in self._rewritten.skipped_runners:
            seen.notes.append(Note(names.SKIPPED_RUNNER, "", runner))
        return judging.judge(self.workflow, name, seen, self._clean_run, self._scripts)

    def _clean_run(self) -> Observation:
        clean = self.start(CLEAN)
        return Observation() if clean.exception() else clean.result().seen

    def _request(self, name: str, changes: list[Commit]) -> Request:
        code = {path: text for path, text in self._starter.items() if not path.startswith("docs/")}
        if wheel := packages.toolkit_wheel(self._starter):
            code[wheel] = ""
        return Request(
            workflow=self._rewritten.workflow,
            labels=self._rewritten.labels,
            event=self._event,
            branch=self._branch,
            fault=name,
            under_test=list(names.CHECKS) if name == CLEAN else [DRILL_FAULTS[name].check],
            commits=[self._in_repo(code) | self._rewritten.files, *map(self._in_repo, changes)],
            executable=self._executable,
            programs=observations.real_programs(),
            packages=packages.on_offer(self._starter),
            needs_setup=[] if tools.are_installed() else list(tools.TOOLS),
        )

    def _in_repo(self, files: dict[str, str]) -> dict[str, str]:
        return {path_in_repo(path, self._prefix): text for path, text in files.items()}

    def _changed_paths(self, changes: list[Commit]) -> list[str]:
        return [path for change in changes for path in self._in_repo(change)]
