"""Runs gitleaks on chunks of text, and believes it only if it finds the keys that we planted."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from random import Random
from string import ascii_letters, digits
from typing import NamedTuple

import msgspec

from cilab import programs
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.secret_scan.chunks import Chunk, chunks_of
from cilab.secret_scan.history import Text
from cilab.secret_scan.rules import GEMINI_RULE, RULES_FILE, Rule, configurations

CHUNKS_AT_ONCE = 5000  # at most 450 MB on disk
_LEAKS_FOUND = 3  # gitleaks' own code, 1, also means that it failed
# gitleaks skips a file whose first bytes are those of a PDF, a program or an archive.
_FIRST_LINE = b"~" * 300


class Match(NamedTuple):
    commit: str
    file: str
    line: int
    rule: str


class _Reported(msgspec.Struct, rename="pascal"):
    file: str
    start_line: int
    rule: str = msgspec.field(name="RuleID")


def made_up_key(seed: int | None = None) -> str:
    """Shaped like a Gemini key. Assembled here, so that no such string is in this repo."""
    return "AQ" + "." + "".join(Random(seed).sample(ascii_letters + digits, 50))


def search(texts: Iterable[Text], extra_rules: list[Rule]) -> set[Match]:
    """Where any rule matches in the texts."""
    extra = {f"extra-{number}-{rule.id}": rule for number, rule in enumerate(extra_rules)}
    chunks = (chunk for text in texts for chunk in chunks_of(text))
    matches = set()
    for first in chunks:
        batch = chain([first], islice(chunks, CHUNKS_AT_ONCE - 1))
        for match in _search_batch(batch, configurations(extra)):
            rule = extra.get(match.rule)
            if rule is None:
                matches.add(match)
            elif _applies_to(rule, match.file):
                matches.add(match._replace(rule=rule.id, line=match.line if rule.regex else 0))
    return matches


def _applies_to(rule: Rule, file: str) -> bool:
    import regex  # unlike re, it reads all of the syntax of gitleaks' patterns

    try:
        return regex.search(rule.path, file) is not None
    except regex.error as error:
        raise LabError(f'{RULES_FILE}: the path of "{rule.id}" is no pattern ({error}).') from None


def _search_batch(batch: Iterable[tuple[Chunk, bytes]], rule_sets: list[str]) -> Iterator[Match]:
    """Each chunk ends in a planted key, and one more file has a key for the standard rules."""
    planted, chunks = made_up_key(0), {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "text").mkdir()
        (folder / "text/planted").write_text("ghp" + "_" + planted[3:39])
        for number, (chunk, content) in enumerate(batch):
            name = f"{number}{chunk.ending}"
            chunks[name] = chunk
            lines = [_FIRST_LINE, content, b"~ " + planted.encode()]
            (folder / "text" / name).write_bytes(b"\n".join(lines) + b"\n")
        reports = [report for rules in rule_sets for report in _run_gitleaks(folder, rules)]

    unread = {"planted", *chunks}
    for report in reports:
        name, index = Path(report.file).name, report.start_line - 2  # after our first line
        if name == "planted":
            unread.discard(name)
        elif index < len(chunks[name].numbers):
            chunk = chunks[name]
            line = chunk.numbers[max(index, 0)] if report.start_line else 0  # 0: the whole file
            yield Match(chunk.commit, chunk.file, line, report.rule)
        elif report.rule == GEMINI_RULE:
            unread.discard(name)
    if unread:
        raise LabError(
            "gitleaks missed a planted key, so its scan shows nothing. "
            "Remove it, and run: cilab setup gitleaks"
        )


def _run_gitleaks(folder: Path, rules: str) -> list[_Reported]:
    (folder / "rules.toml").write_text(rules, encoding="utf-8")
    done = subprocess.run(
        [str(programs.require("gitleaks")), "dir", "text", "--config=rules.toml"]
        + ["--ignore-gitleaks-allow", "--redact", "--no-banner", "--no-color"]
        + [f"--exit-code={_LEAKS_FOUND}", "--report-format=json", "--report-path=-"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=folder,
    )
    log = os.fsdecode(done.stderr)
    # Some versions log a failure, and then exit 0.
    if done.returncode not in (0, _LEAKS_FOUND) or re.search(r"\b(ERR|FTL)\b", log):
        raise LabError(f"gitleaks could not scan: {one_line(log, 400)}")
    return msgspec.json.decode(done.stdout, type=list[_Reported]) if done.returncode else []
