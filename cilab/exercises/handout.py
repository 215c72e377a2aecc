"""Writes the parts of the starter that follow from the rubric, so that they cannot drift from it.

In docs/lab.md, each exercise is a section headed "## DIY N". Its title is written here, and so is
all that stands between CONTENTS or MARKING and the next END.
"""

import re

from cilab import lab
from cilab.course.starter import starter_files
from cilab.course.variants import COMMON, variant_of
from cilab.errors import LabError
from cilab.grading import findings
from cilab.grading.items import Exercise, Rubric
from cilab.grading.marks import MACHINE, PERSON, RUNS

CONTENTS = "<!-- Generated, down to the next comment: the exercises and their points. -->"
END = "<!-- End of the generated part. -->"
MARKING = "<!-- Generated, down to the next comment: the points and the hints. -->"

_MARKERS = {MACHINE: "the grader", RUNS: "your runs on GitHub", PERSON: "a person"}


def handed_out(rubric: Rubric) -> dict[str, str]:
    """The starter as this course gives it to students."""
    starter = starter_files()
    return starter | generated_files(starter[lab.HANDOUT], rubric)


def generated_files(handout: str, rubric: Rubric) -> dict[str, str]:
    return {
        lab.HANDOUT: fitted_handout(handout, rubric),
        lab.FINDINGS: findings.template(rubric),
        **variant_of(rubric.course.edition, COMMON).files(),
    }


def fitted_handout(handout: str, rubric: Rubric) -> str:
    opening, *sections = re.split(r"(?m)^(?=## )", handout)
    if CONTENTS in opening:
        opening = _with_generated(opening, CONTENTS, _contents(rubric))

    fitted, missing = [opening], set(rubric.exercises)
    for section in sections:
        found = re.match(r"## DIY (\d+)\b.*", section)
        if not found:
            fitted.append(section)
        elif exercise := rubric.exercises.get(int(found[1])):
            text = _with_generated(section[found.end() :], MARKING, _marking(exercise))
            fitted.append(findings.heading(exercise) + text)
            missing.discard(exercise.number)
    if missing:
        raise LabError(f'{lab.HANDOUT} has no section "## DIY {min(missing)}". Write one.')
    return "".join(fitted)


def _with_generated(text: str, start: str, generated: str) -> str:
    """Puts `generated` between its comments, which go at the end if the text has none yet."""
    above, found, rest = text.partition(start)
    _, ended, below = rest.partition(END)
    if found and not ended:
        raise LabError(f"{lab.HANDOUT} has lost a line after a generated part. Put it back: {END}")
    below = below if found else "\n\n"
    return f"{above.rstrip()}\n\n{start}\n\n{generated}\n{END}{below}"


def _contents(rubric: Rubric) -> str:
    rows = ["| DIY | Title | Minutes | Points |", "|---|---|---|---|"]
    for one in rubric.exercises.values():
        rows.append(f"| {one.number} | {one.title} | {one.minutes} | {one.points} |")
    minutes = sum(one.minutes for one in rubric.exercises.values())
    return "\n".join([*rows, f"| | In all | {minutes} | {rubric.max_score} |", ""])


def _marking(exercise: Exercise) -> str:
    lines = ["| Item | Points | Earned when | Marked by |", "|---|---|---|---|"]
    for item in exercise.items:
        expected = f"you answer: {item.question}" if item.question else item.expected
        expected = expected.replace("|", "\\|")
        lines.append(f"| {item.id} | {item.points} | {expected} | {_MARKERS[item.marked_by]} |")
    lines.append("")
    for number, hint in enumerate(exercise.hints, 1):
        lines += [f"<details><summary>Hint {number}</summary>", "", hint, "", "</details>"]
    return "\n".join(lines).rstrip() + "\n"
