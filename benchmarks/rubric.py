"""What the rubric gives, and how steadily: python -m benchmarks.rubric [--variants N] [--repeats N]"""

import argparse
import subprocess
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.timing import CILAB, row
from cilab.exercises import load_rubric
from cilab.grading.evidence import Evidence
from cilab.grading.marks import MACHINE, PASSED, Mark, total
from cilab.grading.scheduler import grade
from cilab.grading.submission import Submission
from instructor.answers import Lab, solution, started, write_lab
from instructor.shortcuts import with_a_friends_files, with_everything_pasted


def marked(lab: Lab, cache: Path) -> Mark:
    work = Submission(files={name: text.encode() for name, text in lab.items()})
    return grade(work, load_rubric(), Evidence, cache=cache)


def share(mark: Mark) -> float:
    return mark.score() / total([item for item in mark.items_of() if item.marked_by == MACHINE])


def measure_shares(variants: int, cache: Path) -> None:
    names = [f"course/lab-{number}" for number in range(variants)]
    shares: dict[str, list[float]] = {}
    for name, friend in pairwise([*names, "course/friend"]):
        solved = marked(solution(name=name), cache)
        for item in solved.items_of():
            if item.marked_by == MACHINE and item.status != PASSED:
                print(f"{name}, {item.id}: {item.outcome.happened}", flush=True)
        results = {
            "A fresh variant": [marked(started(name), cache)],
            "The handout, pasted": [
                marked(one, cache) for one in with_everything_pasted(started(name))
            ],
            "A friend's files": [
                marked(with_a_friends_files(started(name), solution(name=friend)), cache)
            ],
            "The solution": [solved],
        }
        for label, marks in results.items():
            shares.setdefault(label, []).append(max(map(share, marks)))
    for label, found in shares.items():
        row(label, f"{min(found):.0%} to {max(found):.0%}", f"{len(found)} variants")


def measure_steadiness(repeats: int, folder: Path) -> None:
    """Each is a new process with nothing cached, and the whole report must be the same."""
    write_lab(folder, solution())
    reports = Counter(
        subprocess.run([CILAB, "grade"], cwd=folder, capture_output=True, text=True).stdout
        for _ in range(repeats)
    )
    for report, count in reports.most_common():
        row(f"{count} of {repeats} runs", report.splitlines()[-2] if len(reports) == 1 else report)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure_shares(options.variants, Path(scratch, "drills"))
        measure_steadiness(options.repeats, Path(scratch, "solved"))
