"""Checking, grading and marking a class: python -m benchmarks.marking [CLASS SIZES] [--beside PYTHON]"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.timing import CILAB, measure, row
from cilab.course.starter import starter_files
from cilab.lab import LYING_CI, LYING_REVIEW, MY_CI
from instructor import answers
from instructor.demo import commit_lab, enrol, write_roster
from instructor.made_up_github import MadeUpGitHub

# Set this variable to make the repairs differ too, so that no drill is shared.
NOTHING_SHARED = "NOTHING_SHARED"

# Run by another release's Python, in its own checkout, since only it can solve its own lab.
_ASK_FOR_SOLUTIONS = """
import json, pathlib, sys, cilab
sys.path.insert(0, str(pathlib.Path(cilab.__file__).parents[1]))
from benchmarks.marking import distinct_solution
print(json.dumps([cilab.__version__, [distinct_solution(n) for n in range(int(sys.argv[1]))]]))
"""


def distinct_solution(number: int) -> answers.Lab:
    """A variant of its own, plainly repaired, with a my-ci.yml that is like nobody else's."""
    lab = answers.solution(name=f"course/s{number}")
    paths = [MY_CI, LYING_CI, LYING_REVIEW] if os.environ.get(NOTHING_SHARED) else [MY_CI]
    for path in paths:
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


@contextmanager
def memory_samples() -> Iterator[list[int]]:
    """The memory of all our child processes together, twice a second."""
    samples, finished = [0], threading.Event()

    def watch() -> None:
        while not finished.wait(0.5):
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                samples.append(sum(child.memory_info().rss for child in children))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        finished.set()


def time_class(folder: Path, python: Path, size: int) -> float:
    """Mark finished work with the cilab beside this Python, and return the first run's seconds."""
    folder.mkdir()
    asked = subprocess.check_output([python, "-c", _ASK_FOR_SOLUTIONS, str(size)], cwd=folder)
    release, labs = json.loads(asked)
    github = MadeUpGitHub()
    repos = [enrol(github, folder / f"s{n}", lab).name for n, lab in enumerate(labs)]
    command = [python.with_name("cilab"), "class", write_roster(folder, repos), "--out", "out"]
    with memory_samples() as memory:
        first = measure(command, folder, runs=1, variables=github.variables)
    requests = len(github.paths) / size
    with open(folder / "out/marks.csv", encoding="utf-8-sig", newline="") as marks:
        if [line["score"] for line in csv.DictReader(marks)] != ["90"] * size:
            raise SystemExit("Not every finished submission got its 90 points.")
    again = measure(command, folder, runs=3, variables=github.variables)
    row(
        release,
        size,
        f"{first.seconds:.0f} s",
        f"{first.seconds / size:.1f} s each",
        f"{max(memory) / 1e6:.0f} MB",
        f"{again.seconds:.1f} s again",
        f"{requests:g} requests each",
    )
    return first.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*")
    parser.add_argument(
        "--beside",
        type=Path,
        metavar="PYTHON",
        help="of a venv in which another release's checkout is installed with pip install -e",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not options.sizes:
            time_one_student(Path(scratch))
        for size in options.sizes:
            ours = time_class(Path(scratch, f"{size}"), Path(sys.executable), size)
            if options.beside:
                theirs = time_class(
                    Path(scratch, f"{size}-beside"), options.beside.absolute(), size
                )
                print(f"{theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
