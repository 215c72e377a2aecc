"""Every command on a small and a large input: python -m benchmarks.commands"""

import json
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks import slow_model
from benchmarks.timing import CILAB, measure, row
from cilab.checks.rules import RULES, Answer, built_in_failures
from cilab.course.starter import starter_files
from instructor.demo import commit_lab

SUBJECTS = ["Ticket sales", "Water use", "Average rent", "The number of visitors", "Export orders"]
CAUSES = ["a wet summer", "new opening hours", "a strike at the port", "cheaper fuel"]
AWKWARD = {
    "prose": "Sales rose 12% to $4m, while costs fell. ",
    "figures": "12% ",
    "digits": "1",
    "number words": "one hundred and ",
    "near echoes": "summarise this for a ",
    "full stops": "a. ",
    "spaces": " " * 99 + "x",
}


def write_cases(path: Path, size: int) -> None:
    chance, lines = Random(size), []
    for _ in range(size):
        figure, cause = f"{chance.randint(2, 900) / 10}%", chance.choice(CAUSES)
        verb, way = chance.choice([("rose", "up"), ("fell", "down")])
        text = f"{chance.choice(SUBJECTS)} {verb} {figure} because of {cause}."
        lines.append(
            json.dumps(
                {
                    "input": text,
                    "figure": figure,
                    "direction": way,
                    "max_words": 25,
                    "example": text,
                }
            )
        )
    path.write_text("\n".join(lines))


def write_diff(path: Path, lines: int) -> None:
    body = "".join(f"+value_{n} = compute({n}, total)\n" for n in range(100))
    path.write_text(
        "".join(
            f"--- a/f{n}.py\n+++ b/f{n}.py\n@@ -0,0 +1,100 @@\n{body}" for n in range(lines // 100)
        )
    )


def time_commands(lab: Path) -> None:
    commit_lab(lab, starter_files())
    for size in (8, 80, 800, 10_000, 100_000):
        write_cases(lab / f"{size}.jsonl", size)
    for size in (500, 5000, 25_000):
        write_diff(lab / f"{size}.diff", size)
    (lab / "long.txt").write_text("Sales rose 12% because of the weather. " * 25_000)
    model = slow_model.serve('{"findings": []}', 0)

    def timed(command: str) -> str:
        program = [sys.executable] if ".py" in command else [CILAB]
        cost = measure(
            [*program, *command.split()],
            lab,
            runs=3,
            variables=model if "review" in command else None,
            feed="q\n",
        )
        return f"`{command}` | {cost}"

    for commands in (
        ("summarise.py samples/article_3.txt", "summarise.py long.txt"),
        ("evals/run_evals.py", "evals/run_evals.py --repeats 12500"),
        ("eval 10000.jsonl", "eval 100000.jsonl"),
        ("flag", "experiments"),
        ("eval --html r.html --junit r.xml", "eval 10000.jsonl --html r.html --junit r.xml"),
        ("compare", "compare --cases 80.jsonl"),
        ("gate", "gate --update --cases 80.jsonl --baseline b.json"),
        ("audit", "audit 800.jsonl"),
        ("review_diff.py 500.diff", "review_diff.py 5000.diff", "review_diff.py 25000.diff"),
        ("secrets", "pipeline", "setup gitleaks", "drill ci.yml"),
    ):
        for command in commands:
            row(timed(command))
    row("`new`", measure([CILAB, "new", "copy"], lab, runs=1))


def time_checks() -> None:
    """Every check at once, on outputs built to be awkward. Linear growth is ten times."""
    given = {
        "figure": "12%",
        "direction": "up",
        "mentions": "ales",
        "avoids": "1",
        "max_words": 9,
        "sentences": 1,
        "matches": r"\.$",
        "no_invented_figures": True,
    }
    checks = {key: RULES[key].clean(value) for key, value in given.items()}
    for name, piece in AWKWARD.items():
        seconds = []
        for size in (100_000, 1_000_000):
            started = time.perf_counter()
            built_in_failures(
                Answer(piece * (size // len(piece)), "12% $4m", checks),
                "Summarise this article for a busy reader.",
            )
            seconds.append(f"{time.perf_counter() - started:.2f} s")
        row(name, *seconds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(Path(scratch))
    time_checks()
