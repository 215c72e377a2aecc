"""Measures every prompt on the one common set, and keeps the counts in the class's folder."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from cilab import files
from cilab.exercises.diy6_prompt import on_unseen_articles
from cilab.experiments.results import Counts
from cilab.models.stand_in import Instructions, read_instructions
from cilab.release import grader_version

FILE = "prompts.json"


class Measured(msgspec.Struct):
    cases: list[Counts]
    asked: Instructions


class _Kept(msgspec.Struct):
    grader: str = ""  # another may have other cases, checks or another stand-in
    by_digest: dict[str, Measured] = {}


def measure(prompts: Iterable[str], folder: Path) -> dict[str, Measured]:
    """By prompt. Each takes about 40 ms, so only those that are new are run."""
    path = files.state_folder(folder) / FILE
    kept = _read(path)
    digests = {prompt: hashlib.sha256(prompt.encode()).hexdigest() for prompt in prompts}
    new = {
        digest: Measured(on_unseen_articles(prompt), read_instructions(prompt))
        for prompt, digest in digests.items()
        if digest not in kept
    }
    if new:
        kept |= new
        files.write(path, msgspec.json.encode(_Kept(grader_version(), kept)), durable=False)
    return {prompt: kept[digest] for prompt, digest in digests.items()}


def _read(path: Path) -> dict[str, Measured]:
    try:
        kept = msgspec.json.decode(path.read_bytes(), type=_Kept)
    except (OSError, ValueError):
        return {}  # all of it can be measured again
    return kept.by_digest if kept.grader == grader_version() else {}
