"""The CPU time of a class's drills, on Linux: python -m benchmarks.drill_speed [STUDENTS]

Each student has a my-ci.yml unlike any other, and the plain repair of their own variant's lies.
"""

import ctypes
import os
import resource
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from cilab import lab
from cilab.course.starter import starter_files
from cilab.drills import Drill, parse_workflow
from cilab.sandbox.running import child_pool
from instructor import answers

_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER. Without it, time spent inside bubblewrap is lost.


def cpu_seconds() -> float:
    with suppress(ChildProcessError):
        while True:
            os.wait()
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return sum(sum(resource.getrusage(one)[:2]) for one in whose)


def drill_student(number: int, cache: Path | None) -> float:
    """Returns the CPU time that one student's three drills take."""
    work = answers.solution(name=f"course/s{number}")
    answers.swap(lab.MY_CI, "-r requirements.txt", f"-r requirements.txt && echo {number}")(work)
    before = cpu_seconds()
    with child_pool(1) as pool:
        for path in (lab.MY_CI, lab.LYING_CI, lab.LYING_REVIEW):
            drill = Drill(parse_workflow(work[path], path), starter_files(), pool, cache=cache)
            if any(drill.start(fault).result().problem for fault in drill.faults()):
                raise SystemExit(f"The solution's {path} was not trusted.")
    return cpu_seconds() - before


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 30
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    print(f"Nothing shared: {min(drill_student(number, None) for number in range(3)):.1f} s each")
    with tempfile.TemporaryDirectory() as cache:
        times = [drill_student(number, Path(cache)) for number in range(students)]
    print(f"A class of {students}: {sum(times) / students:.1f} s each")
    print(f"Its last five: {sum(times[-5:]) / 5:.1f} s each")


if __name__ == "__main__":
    main()
