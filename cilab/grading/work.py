"""What an item is given: one submission beside the starter, with the slow things done only once."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from cilab import lab
from cilab.course.starter import starter_files
from cilab.course.variants import Variant
from cilab.errors import GraderError, LabError
from cilab.grading.evidence import Evidence
from cilab.grading.findings import Findings
from cilab.grading.items import Rubric
from cilab.grading.submission import Submission
from cilab.prompts import prompt_in, with_prompt
from cilab.sandbox import running as sandbox

Value = TypeVar("Value")


class Work:
    def __init__(
        self,
        submission: Submission,
        rubric: Rubric,
        evidence: Callable[[], Evidence],
        pool: ThreadPoolExecutor,
        cache: Path | None,
    ) -> None:
        self.submission, self.pool, self.cache = submission, pool, cache
        self.variant: Variant = submission.variant(rubric.course)
        self.starter = starter_files(submission.prefix)
        self.starter_prompt = prompt_in(self.starter[lab.SUMMARISER])
        self._rubric, self._evidence = rubric, evidence
        self._results: dict[Hashable, Future[Any]] = {}
        self._lock = threading.Lock()

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What `make` returns. The first item to ask does the work, and the others wait for it."""
        with self._lock:
            is_first = key not in self._results
            future: Future[Value] = self._results.setdefault(key, Future())
        if is_first:
            try:
                future.set_result(make())
            except BaseException as error:
                future.set_exception(error)
        return future.result()

    def text(self, name: str) -> str:
        """The student's file, or the starter's if they have none."""
        if not self.submission.has(name) and name in self.starter:
            return self.starter[name]
        return self.submission.text(name)

    def evidence(self) -> Evidence:
        return self.once("evidence", self._evidence)

    def prompt(self) -> str:
        return prompt_in(self.submission.text(lab.SUMMARISER))

    def prompt_or_starters(self) -> str:
        """For items that a slip in summarise.py should not cost."""
        try:
            return self.prompt()
        except LabError:
            return self.starter_prompt

    def findings(self) -> Findings:
        return self.once(
            "findings", lambda: Findings(self.submission.text(lab.FINDINGS), self._rubric)
        )

    def lab_files(self) -> dict[str, bytes]:
        """The starter's code with the student's files on top, and only the student's tests."""
        laid = {
            name: text.encode()
            for name, text in self.starter.items()
            if not name.startswith(("docs/", "tests/test_"))
        }
        laid |= self.submission.lab_work()
        # Of summarise.py only the prompt is the student's.
        prompt = self.prompt_or_starters()
        laid[lab.SUMMARISER] = with_prompt(self.starter[lab.SUMMARISER], prompt).encode()
        return laid

    def run_child(
        self, module: str, request: object, shape: type[Value], seconds: float, running: str
    ) -> Value:
        """Runs a module of cilab.grading.children in the sandbox. `running` names the student's code."""
        child = f"cilab.grading.children.{module}"
        try:
            return self.pool.submit(sandbox.run_child, child, request, shape, seconds).result()
        except GraderError:
            raise
        except LabError as error:
            raise LabError(f"{running} did not finish: {error}.") from None
