"""Writes this checkout's generated files again, for the stock course: python -m instructor.refresh

cilab new does the same for each copy, so only those who read the lab here need this.
"""

import sys

from cilab import cli, files, lab
from cilab.course.settings import Course
from cilab.course.starter import CHECKOUT, starter_files
from cilab.exercises import rubric_for
from cilab.exercises.handout import generated_files


def main() -> None:
    handout = files.read_text(CHECKOUT / lab.HANDOUT)
    files.write_all(CHECKOUT, generated_files(handout, rubric_for(Course())))
    files.write(CHECKOUT / lab.BASELINE, starter_files()[lab.BASELINE])


if __name__ == "__main__":
    sys.exit(cli.exit_code_of(main))
