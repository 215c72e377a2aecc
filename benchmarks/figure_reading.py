"""Accuracy of the figure and direction checks: python -m benchmarks.figure_reading SENTENCES.jsonl

Each line has `text`, a `figure` and `direction` that are true of it, and an `absent_figure`.
"""

import json
import sys

from cilab.checks.movement import OPPOSITE
from cilab.checks.rules import Answer, built_in_failures
from cilab.files import read_text


def accepts(text: str, **checks: str) -> bool:
    return not built_in_failures(Answer(text, "", checks), "")


if __name__ == "__main__":
    decisions = []
    for one in map(json.loads, read_text(sys.argv[1]).splitlines()):
        decisions += [
            accepts(one["text"], figure=one["figure"], direction=one["direction"]),
            not accepts(one["text"], figure=one["figure"], direction=OPPOSITE[one["direction"]]),
            not accepts(one["text"], figure=one["absent_figure"]),
        ]
    right, made = sum(decisions), len(decisions)
    print(f"{right} of {made} decisions are right ({right / made:.1%})")
