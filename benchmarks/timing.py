"""Times whole processes, as a user would feel them."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

CILAB = str(Path(sys.executable).with_name("cilab"))

# A child starts with its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=open(sys.argv[1], "w"))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(
    command: Sequence[object],
    folder: Path,
    *,
    runs: int = 5,
    variables: Mapping[str, str] | None = None,
    feed: str = "",
) -> Cost:
    """The median of several runs. A command that could not run is an error, never a fast time."""
    costs = []
    for _ in range(runs):
        with tempfile.NamedTemporaryFile("r") as figures:
            done = subprocess.run(
                [sys.executable, "-S", "-c", _MEASURE, figures.name, *map(str, command)],
                cwd=folder,
                env={**os.environ, **(variables or {})},
                input=feed,
                capture_output=True,
                text=True,
            )
            seconds, megabytes, code = map(float, figures.read().split())
        if code not in (0, 1) or "Traceback" in done.stderr:
            raise SystemExit(f"{command} failed: {done.stderr}")
        costs.append(Cost(seconds, megabytes, done.stdout))
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        max(cost.megabytes for cost in costs),
        costs[-1].output,
    )


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
