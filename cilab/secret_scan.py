"""Runs gitleaks so that a pass means something: whole history, working rules, no hidden error."""

import os
import re
import subprocess
from pathlib import Path
from random import Random
from string import ascii_letters, digits

import msgspec

from cilab import programs
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.git import git

_LEAKS_FOUND = 3  # gitleaks' own code, 1, also means that it failed
# Unless asked, git hides what merges add, files that it takes for binary, and more as configured.
_SHOW_EVERYTHING = "--diff-merges=remerge --text --no-textconv --root --no-color"


class Leak(msgspec.Struct, rename="pascal"):
    file: str
    start_line: int
    commit: str
    fingerprint: str
    rule: str = msgspec.field(name="RuleID")


def made_up_key(seed: int | None = None) -> str:
    """Shaped like a Gemini key. Assembled here, so that no such string is in this repo."""
    return "AQ" + "." + "".join(Random(seed).sample(ascii_letters + digits, 50))


def scan_history(lab: Path) -> tuple[int, list[Leak]]:
    """The number of commits scanned, and what was found in them."""
    if git(lab, "rev-parse", "--is-shallow-repository") != "false":
        raise LabError(
            "This clone is shallow, so most of its history cannot be scanned. "
            "Check out with fetch-depth: 0, or run git fetch --unshallow."
        )
    if not _gitleaks(lab, ["stdin"], f'note = "{made_up_key(0)}"\n')[1]:
        raise LabError("gitleaks missed a planted Gemini key. Restore the lab's .gitleaks.toml.")
    log, leaks = _gitleaks(lab, ["git", f"--log-opts={_SHOW_EVERYTHING} HEAD"])
    scanned = re.search(r"(\d+) commits scanned", log)
    if not scanned or not int(scanned[1]):
        raise LabError("gitleaks scanned no commits, so it has shown nothing. Commit first.")
    return int(scanned[1]), leaks


def _gitleaks(lab: Path, arguments: list[str], feed: str = "") -> tuple[str, list[Leak]]:
    done = subprocess.run(
        [str(programs.require("gitleaks")), *arguments, "--redact", "--no-banner", "--no-color"]
        + [f"--exit-code={_LEAKS_FOUND}", "--report-format=json", "--report-path=-"],
        input=feed.encode(),
        capture_output=True,
        cwd=lab,
    )
    log = os.fsdecode(done.stderr)
    # Some versions log a failure of git, and then exit 0.
    if done.returncode not in (0, _LEAKS_FOUND) or re.search(r"\b(ERR|FTL)\b", log):
        raise LabError(f"gitleaks could not scan: {one_line(log, 400)}")
    return log, msgspec.json.decode(done.stdout, type=list[Leak]) if done.returncode else []
