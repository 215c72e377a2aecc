"""Runs each scenario of a drill once, several at a time."""

import hashlib
import re
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from cilab import files, programs
from cilab.drills import judging, protocol, rewriting
from cilab.drills.faults import DRILL_FAULTS, harmless_change
from cilab.drills.judging import CLEAN, Scenario
from cilab.drills.protocol import Observation, Request
from cilab.drills.supporting import files_in_use
from cilab.drills.workflows import Workflow
from cilab.errors import GraderError, LabError
from cilab.escaping import one_line
from cilab.lab import path_in_repo
from cilab.release import grader_version
from cilab.sandbox import bubblewrap
from cilab.sandbox import running as sandbox

SECONDS = 40
_EVENTS = ("push", "pull_request", "pull_request_target", "workflow_dispatch")


class Drill:
    """It runs over the starter's code, so a slip elsewhere cannot cost a workflow its marks."""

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
    ) -> None:
        self.workflow, self._pool, self._prefix, self._cache = workflow, pool, prefix, cache
        self._starter = starter | files_in_use(workflow.text, supporting_files or {}, starter)
        self._rewritten = rewriting.rewritten(workflow)
        for program in (
            "act",
            "git",
            *["gitleaks"] * bool(judging.steps_naming(workflow, protocol.SECRETS)),
        ):
            programs.require(program)
        self._event, self._branch = self._occasion(event, default_branch)
        self._started: dict[str, Future[Scenario]] = {}
        self._lock = threading.Lock()

    def start(self, name: str) -> Future[Scenario]:
        with self._lock:
            if name not in self._started:
                self._started[name] = self._pool.submit(self._run, name)
            return self._started[name]

    def _occasion(self, required: str | None, default_branch: str) -> tuple[str, str]:
        """The first event that starts the workflow. Starting it by hand counts only on its own."""
        order = [required] if required else list(_EVENTS)
        if not required and judging.steps_naming(self.workflow, protocol.REVIEW):
            order = [*_EVENTS[1:3], "push"]
        elif not required and self.workflow.events.keys() & _EVENTS[:3]:
            order.remove("workflow_dispatch")
        if (
            "workflow_dispatch" in self.workflow.events
            and not required
            and "--live" in self.workflow.text
        ):
            order = ["workflow_dispatch"]
        changed = self._changed(self._commits(CLEAN))
        occasions = [(event, branch) for event in order for branch in (default_branch, "main")]
        return next(
            (one for one in occasions if self.workflow.starts_on(*one, changed)), occasions[0]
        )

    def _commits(self, name: str) -> list[protocol.Commit]:
        starter = self._starter
        plant = harmless_change if name == CLEAN else DRILL_FAULTS[name].plant
        code: protocol.Commit = {
            path: text for path, text in starter.items() if not path.startswith("docs/")
        }
        # No fetch-depth but 0 is the whole history, so the key goes deeper than any that is named.
        depths = (
            re.findall(r"fetch-depth\W{1,4}(\d{1,3})\b", self.workflow.text)
            if name == "secret"
            else []
        )
        padding: list[protocol.Commit] = [{}] * max(map(int, depths), default=0)
        return [
            {path_in_repo(path, self._prefix): text for path, text in commit.items()}
            for commit in (code, *plant(starter.__getitem__), *padding)
        ]

    @staticmethod
    def _changed(commits: list[protocol.Commit]) -> list[str]:
        return [path for commit in commits[1:] for path in commit]

    def _run(self, name: str) -> Scenario:
        commits = self._commits(name)
        if not self.workflow.starts_on(self._event, self._branch, self._changed(commits)):
            return judging.never_started(name, self._event, self._branch)
        request = Request(
            workflow=self._rewritten,
            original=self.workflow.text,
            labels=rewriting.runner_labels(self.workflow),
            event=self._event,
            branch=self._branch,
            fault=name,
            can_comment=rewriting.can_comment(self.workflow),
            commits=commits,
            programs=_real_programs(),
            libraries=bubblewrap.library_folders(),
        )
        seen = self._observe(request)
        if seen.invalid:
            raise LabError(
                f"{self.workflow.name} is not a valid workflow: {one_line(seen.invalid, 300)}"
            )
        return judging.judge(self.workflow, name, seen)

    def _observe(self, request: Request) -> Observation:
        """What a drill sees depends only on its request, so that is the key to the cache."""
        essence = (grader_version(), msgspec.structs.replace(request, original=""))
        kept = (
            self._cache and self._cache / hashlib.sha256(msgspec.json.encode(essence)).hexdigest()
        )
        with suppress(OSError, ValueError):
            if kept:
                return msgspec.json.decode(kept.read_bytes(), type=Observation)
        try:
            seen = sandbox.run_child(
                "cilab.drills.workflow_run",
                request,
                Observation,
                SECONDS,
                request.programs.values(),
            )
        except GraderError:
            raise
        except LabError as error:
            raise LabError(f"The drill of {self.workflow.name} did not finish: {error}.") from None
        if kept and not seen.invalid:
            with suppress(LabError):  # a full disk costs only the saving
                files.write(kept, msgspec.json.encode(seen), durable=False)
        return seen


def _real_programs() -> dict[str, str]:
    found = {name: programs.find(name) for name in ("act", "gitleaks", "git")}
    with suppress(ImportError, FileNotFoundError):
        from ruff import find_ruff_bin  # type: ignore[import-untyped]

        found["ruff"] = Path(find_ruff_bin())
    return {name: str(path.resolve()) for name, path in found.items() if path}
