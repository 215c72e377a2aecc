"""Scans the whole history of HEAD for keys, so that a pass means something.

Left to read a repo itself, gitleaks skips many paths, merges and messages, and obeys comments
that tell it to look away. So we read the history, and hand gitleaks the text.
"""

from pathlib import Path

import msgspec

from cilab import files
from cilab.secret_scan import gitleaks, history, rules
from cilab.secret_scan.gitleaks import made_up_key

__all__ = ["Leak", "made_up_key", "scan_history"]

ACCEPTED_FILE = ".gitleaksignore"


class Leak(msgspec.Struct, rename="pascal"):
    file: str
    start_line: int
    commit: str
    fingerprint: str  # as plain gitleaks writes it, so one .gitleaksignore serves both
    rule: str = msgspec.field(name="RuleID")


def scan_history(lab: Path) -> tuple[int, list[Leak]]:
    """The number of commits scanned, and the leaks in them that have not been accepted."""
    repo = history.History(lab)
    folders = {lab.resolve(), repo.root}  # the lab may be one folder of a course's repo
    extra_rules = [rule for folder in folders for rule in rules.extra_rules(folder)]
    accepted = {line for folder in folders for line in _accepted_in(folder)}
    leaks = []
    for commit, file, line, rule in sorted(gitleaks.search(repo.texts(), extra_rules)):
        in_any_commit = f"{file}:{rule}:{line}"
        fingerprint = f"{commit}:{in_any_commit}"
        if not accepted & {fingerprint, in_any_commit}:
            leaks.append(Leak(file, line, commit, fingerprint, rule))
    return len(repo.parents), leaks


def _accepted_in(folder: Path) -> list[str]:
    path = folder / ACCEPTED_FILE
    if not path.exists():
        return []
    return [line.strip() for line in files.read_text(path).split("\n")]
