"""Runs the pipeline on a trial copy, so that no student is handed a lab that starts red."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cilab import files, lab, programs
from cilab.course import manifest
from cilab.course.student_copy import with_toolkit
from cilab.course.wheel import Wheel
from cilab.errors import LabError
from cilab.experiments.suite import load_suite
from cilab.git import git
from cilab.models.stand_in import misreading

LAST_LINES = 25


def prove_green(starter: dict[str, str], wheel: Wheel) -> list[str]:
    """Returns the stages that passed: all, or all but the scan if its programs are not here."""
    stages = dict(lab.PIPELINE)
    with tempfile.TemporaryDirectory(prefix="cilab-") as scratch:
        copy, toolkit = Path(scratch, "lab"), Path(scratch, "toolkit")
        files.write_all(copy, with_toolkit(starter, wheel))
        files.write_all(toolkit, manifest.unzipped(wheel.content))
        _require_fair_cases(copy)
        if programs.find("gitleaks") and programs.find("git"):
            _commit(copy)
        else:
            del stages["secrets"]
        with ThreadPoolExecutor(len(stages)) as pool:
            runs = [pool.submit(_run, name, stages[name], copy, toolkit) for name in stages]
            for run in runs:
                run.result()
    return list(stages)


def _require_fair_cases(copy: Path) -> None:
    """A baseline would happily record that a case and its article no longer agree."""
    for case in load_suite(None, copy).cases:
        if why := misreading(case.input, case.checks):
            raise LabError(
                f"{case.id} in {lab.CASES} does not fit its article, so nothing was written. "
                f"{why.removesuffix('.')}. Change the case or the article."
            )


def _commit(copy: Path) -> None:
    author = {
        f"GIT_{who}_{what}": "cilab"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    git(copy, "init", "--quiet", "--template=")
    git(copy, "add", "--all", "--force")
    commit = git(
        copy,
        "commit-tree",
        "--no-gpg-sign",
        "-m",
        "Start",
        git(copy, "write-tree"),
        variables=author,
    )
    git(copy, "update-ref", "HEAD", commit)


def _run(stage: str, command: list[str], copy: Path, toolkit: Path) -> None:
    # The packed toolkit is the one on trial, and this job's summary page is not the trial's.
    variables = {**os.environ, "PYTHONPATH": str(toolkit), "GITHUB_STEP_SUMMARY": ""}
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=copy, env=variables, capture_output=True, text=True
    )
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).strip().splitlines()[-LAST_LINES:])
        raise LabError(
            f'The copy would start red, at "{stage}", so nothing was written. Mend this first:\n{said}'
        )
