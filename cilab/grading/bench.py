"""One submission laid over the starter, with the slow things that several items share."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from cilab import lab
from cilab.errors import LabError
from cilab.grading.evidence import Evidence
from cilab.grading.findings import Findings
from cilab.grading.marks import Rates
from cilab.grading.starter import starter_files
from cilab.grading.submission import Submission
from cilab.prompts import prompt_in, with_prompt

Value = TypeVar("Value")


class Bench:
    def __init__(
        self,
        work: Submission,
        evidence: Callable[[], Evidence],
        pool: ThreadPoolExecutor,
        cache: Path | None,
    ) -> None:
        self.work, self.pool, self.cache = work, pool, cache
        self.starter = starter_files(work.prefix)
        self.starter_prompt = prompt_in(self.starter[lab.SUMMARISER])
        self.answers: dict[str, str] = {}
        self.claimed: Rates | None = None
        self.measured: Rates | None = None
        self._evidence = evidence
        self._shared: dict[Hashable, Future[Any]] = {}
        self._lock = threading.Lock()

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Items run side by side. The first to ask does the work, and the others wait for it."""
        with self._lock:
            is_first = key not in self._shared
            future: Future[Value] = self._shared.setdefault(key, Future())
        if is_first:
            try:
                future.set_result(make())
            except BaseException as error:
                future.set_exception(error)
        return future.result()

    def text(self, name: str) -> str:
        """The student's file, or the starter's if they have none."""
        if name not in self.work.files and name not in self.work.unread and name in self.starter:
            return self.starter[name]
        return self.work.text(name)

    def evidence(self) -> Evidence:
        return self.once("evidence", self._evidence)

    def prompt(self) -> str:
        return prompt_in(self.work.text(lab.SUMMARISER))

    def findings(self) -> Findings:
        return self.once(
            "findings", lambda: Findings(self.work.text(lab.FINDINGS), self.starter[lab.FINDINGS])
        )

    def lab_files(self) -> dict[str, bytes]:
        """The starter's code with the student's files on top, and only the student's tests."""
        laid = {
            name: text.encode()
            for name, text in self.starter.items()
            if not name.startswith(("docs/", "tests/test_"))
        }
        try:
            prompt = self.prompt()
        except LabError:
            prompt = self.starter_prompt
        return (
            laid
            | self.work.lab_work()
            | {lab.SUMMARISER: with_prompt(self.starter[lab.SUMMARISER], prompt).encode()}
        )
