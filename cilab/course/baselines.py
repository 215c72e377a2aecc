"""Keeps the starter's baseline true when an instructor changes its articles, cases or prompt."""

import subprocess
import sys
import tempfile
from pathlib import Path

from cilab import files, lab
from cilab.errors import LabError
from cilab.experiments.baseline import parse_baseline
from cilab.experiments.cases import digest, parse_cases
from cilab.prompts import prompt_in


def with_current_baseline(starter: dict[str, str]) -> dict[str, str]:
    """The same files, with the baseline measured again if it no longer describes them."""
    if _is_current(starter):
        return starter
    with tempfile.TemporaryDirectory(prefix="cilab-") as scratch:
        files.write_all(Path(scratch), starter)
        command = [sys.executable, "-P", "-m", "cilab", "gate", "--update", "--allow-lower"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            said = (done.stderr or done.stdout).strip().replace(f"{scratch}/", "")
            raise LabError(f"The starter's baseline could not be made again. {said}")
        return starter | {lab.BASELINE: files.read_text(Path(scratch, lab.BASELINE))}


def _is_current(starter: dict[str, str]) -> bool:
    try:
        baseline = parse_baseline(starter[lab.BASELINE], lab.BASELINE)
        cases = parse_cases(lab.CASES, starter[lab.CASES], starter.__getitem__)
    except (LabError, KeyError):
        return False  # the gate will either cope, as with a custom check, or say what is wrong
    then = [(case.id, case.input_digest, case.checks) for case in baseline.cases]
    now = [(case.id, digest(case.input), case.checks) for case in cases]
    return then == now and baseline.prompt == prompt_in(starter[lab.SUMMARISER])
