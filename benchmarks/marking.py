"""Checking, grading and marking a class: python -m benchmarks.marking [CLASS SIZES]"""

import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.timing import CILAB, measure, row
from cilab.course.starter import starter_files
from cilab.lab import LYING_CI, LYING_REVIEW, MY_CI
from instructor import answers
from instructor.demo import commit_lab, enrol, write_roster
from instructor.made_up_github import MadeUpGitHub


def distinct_solution(number: int) -> answers.Lab:
    """All three workflows differ from every other student's, so no drill is ever shared."""
    lab = answers.solution(name=f"course/s{number}")
    for path in (MY_CI, LYING_CI, LYING_REVIEW):
        answers.swap(path, "-r requirements.txt", f"-r requirements.txt && echo {number}")(lab)
    return lab


def time_one_student(folder: Path) -> None:
    commit_lab(folder / "fresh", starter_files())
    commit_lab(folder / "solved", answers.solution())
    row("`cilab check`, fresh copy", f"{measure([CILAB, 'check'], folder / 'fresh').seconds:.2f} s")
    for number in range(1, 8):
        cold = measure(
            ["sh", "-c", f"rm -rf .cilab; {CILAB} check {number}"], folder / "solved", runs=3
        )
        row(f"`cilab check {number}`, nothing cached", f"{cold.seconds:.2f} s")
    row(
        "`cilab grade`, the solution",
        f"{measure([CILAB, 'grade'], folder / 'solved', runs=3).seconds:.2f} s",
    )


def time_class(folder: Path, size: int) -> None:
    github = MadeUpGitHub()
    roster = write_roster(
        folder, [enrol(github, folder / f"s{n}", distinct_solution(n)).name for n in range(size)]
    )
    peak, finished = 0, threading.Event()

    def watch_memory() -> None:
        nonlocal peak
        while not finished.wait(0.5):
            with suppress(psutil.Error):
                peak = max(
                    peak,
                    sum(
                        child.memory_info().rss
                        for child in psutil.Process().children(recursive=True)
                    ),
                )

    threading.Thread(target=watch_memory, daemon=True).start()
    command = [CILAB, "class", roster, "--out", folder / "out"]
    first = measure(command, folder, runs=1, variables=github.variables)
    finished.set()
    requests = len(github.paths) / size
    if (folder / "out/marks.csv").read_text().count(",90,100,") != size:
        raise SystemExit("Not every finished submission got its 90 points.")
    again = measure(command, folder, runs=1, variables=github.variables)
    row(
        size,
        f"{first.seconds:.0f} s",
        f"{peak / 1e6:.0f} MB",
        f"{again.seconds:.1f} s",
        f"{requests:g} requests each",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for size in map(int, sys.argv[1:]):
            time_class(Path(scratch, str(size)), size)
        if not sys.argv[1:]:
            time_one_student(Path(scratch))
