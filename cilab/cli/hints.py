"""Gives hints one at a time, and remembers how many have been asked for."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from cilab import files


def next_hints(home: Path, subject: str, hints: Sequence[str]) -> list[str]:
    """Those that have been seen on this subject, and one more."""
    path = files.state_folder(home) / "hints.json"
    seen: dict[str, int] = {}
    with suppress(OSError, ValueError):
        seen = msgspec.json.decode(path.read_bytes(), type=dict[str, int])
    seen[subject] = min(seen.get(subject, 0) + 1, len(hints))
    files.write_json(path, seen, durable=False)
    shown = enumerate(hints[: seen[subject]], 1)
    return [f"{subject}, hint {number} of {len(hints)}: {hint}" for number, hint in shown]
