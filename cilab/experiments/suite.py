"""A cases file together with its custom checks: everything needed to score an output."""

import os.path
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from cilab import files, lab
from cilab.checks.rules import JUDGE, NON_EMPTY, RULES, Answer, built_in_failures
from cilab.errors import LabError
from cilab.experiments.cases import FIELDS, Case, parse_cases
from cilab.experiments.user_code import public_functions, run_check

MAX_FILE_BYTES = 50 * files.MB
CHECKS_FILE, METRICS_FILE = "my_checks.py", "my_metrics.py"


class Suite(msgspec.Struct):
    path: Path
    root: Path
    cases: list[Case]
    custom: dict[str, Callable[[str, Any], object]]

    def failures(self, case: Case, output: str, prompt: str) -> dict[str, str]:
        """Each check that the output fails, with its reason. Raises if a check cannot run."""
        failures = built_in_failures(Answer(output, case.input, case.checks), prompt)
        if NON_EMPTY in failures:
            return failures
        for name in self.custom:
            if name in case.checks:
                if reason := run_check(name, self.custom[name], output, case.checks[name]):
                    failures[name] = reason
        if JUDGE in case.checks and not failures:
            from cilab.models.judge import judge

            if reason := judge(case.checks[JUDGE], case.input, output):
                failures[JUDGE] = reason
        return failures

    def code_digests(self, names: Iterable[str] | None = None) -> dict[str, str]:
        """Of the named custom checks, or else of each that a case uses."""
        if names is None:
            names = (name for name in self.custom if any(name in c.checks for c in self.cases))
        known = sorted(name for name in names if name in self.custom)
        if not known:
            return {}
        from cilab.experiments.fingerprints import file_digests

        return file_digests(companion(self.path, self.root, CHECKS_FILE), self.root, known)

    def with_cases(self, cases: list[Case]) -> "Suite":
        return msgspec.structs.replace(self, cases=cases)


def project_root() -> Path:
    return lab.find_lab() or Path.cwd().resolve()


def companion(cases_path: Path, root: Path, name: str) -> Path:
    """A file of checks or metrics: the one beside the cases, or else the lab's."""
    beside = cases_path.parent / name
    return beside if beside.is_file() else root / "evals" / name


def stored_digests(
    stored: dict[str, str], cases_file: str, root: Path, name: str
) -> dict[str, str]:
    """Digests that were stored for the functions in a companion file, by today's method."""
    if not stored:
        return stored
    from cilab.experiments.old_fingerprints import migrated

    return migrated(stored, companion(root / cases_file, root, name), root)


def load_suite(path: Path | None, root: Path) -> Suite:
    if path is None:
        path = root / lab.CASES
        if not lab.is_lab(root) and not path.exists():
            raise LabError("This folder is not in a lab. Name a cases file, and a --target.")
    elif not path.exists() and (root / path).exists():
        path = root / path
    text = files.read_text(path, MAX_FILE_BYTES)
    custom = load_checks(companion(path, root, CHECKS_FILE))
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return Suite(
        path.absolute(),
        root,
        parse_cases(str(shown), text, input_reader(path, root), custom),
        custom,
    )


def load_checks(path: Path) -> dict[str, Callable[[str, Any], object]]:
    """The custom checks in a file, by name. The runner and the grader both find them this way."""
    custom = public_functions(path)
    if taken := sorted(custom.keys() & {*RULES, *FIELDS, JUDGE}):
        raise LabError(f'{path}: "{taken[0]}" is a built-in key. Rename your function.')
    return custom


def input_reader(cases_path: Path, root: Path) -> Callable[[str], str]:
    folders = [lab.find_lab(cases_path.parent) or cases_path.parent, root]

    @cache
    def read_input(name: str) -> str:
        found = (folder / name for folder in folders if os.path.exists(folder / name))
        return files.read_text(next(found, folders[0] / name))

    return read_input
