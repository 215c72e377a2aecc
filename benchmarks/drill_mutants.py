"""Drills against GitHub's own parser: python -m benchmarks.drill_mutants [COUNT [SEED]]

It spoils good workflows at random. Whatever GitHub's parser rejects, a drill must never trust.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.drill_verdicts import TRUSTED, verdict_on
from cilab import programs
from cilab.drills import CannotDrill, parse_workflow
from cilab.drills.rewriting import rewrite
from cilab.drills.validation import validate
from cilab.errors import GraderError, LabError
from cilab.sandbox.running import child_pool

REPO = Path(__file__).resolve().parents[1]
RIGHT = REPO / "tests/toolkit/workflows/right"
KEYS = (
    "name on jobs steps run uses with env if needs shell id runs-on permissions strategy matrix "
    "timeout-minutes continue-on-error working-directory defaults outputs concurrency branches "
    "paths types environment secrets fail-fast max-parallel include group run-name description"
).split()
VALUES = [
    *"null ~ true 0 -1 1.5 [] {} '' x [x] [[x]] {x:y} *x &x | > write read-all bash 2027-01-01".split(),
    *("{a: b}", "{a: [b]}", "[{a: b}]", "a: b", "a b", "!x", "!!int x", "${{ }}", "${{ x", "x }}"),
    *("${{ x }}", "${{ secrets.A }}", "${{ env.A }}", "${{ steps.a.outputs.b }}", "${{ 1 + 1 }}"),
    *("${{ matrix.a }}", "${{ runner.os }}", "${{ always() }}", "${{ hashFiles('a') }}"),
    *('${{ github.ref == "a" }}', "${{ github.ref = 'a' }}", "${{ contains('a') }}", "${{ f() }}"),
    *("secrets.A != ''", "success() and true", "${{ a }} ${{ b }}", "${{ (true }}", "job.status"),
]

Mutation = Callable[[str, Random], list[str]]  # from one line to any number


def _indent_of(line: str) -> str:
    return re.split(r"[^ -]", line, maxsplit=1)[0].replace("-", " ")


def _change_a_character(line: str, chance: Random) -> list[str]:
    at = chance.randrange(len(line) + 1)
    typed = chance.choice(["", "", *":-#'\"{}[]$|>&*!,@%\t _Aa"])
    return [line[:at] + typed + line[at + chance.randrange(2) :]]


def _add_a_key(line: str, chance: Random) -> list[str]:
    return [line, f"{_indent_of(line)}{chance.choice(KEYS)}: {chance.choice(VALUES)}"]


MUTATIONS: list[Mutation] = [
    lambda line, chance: [],
    lambda line, chance: [line, line],
    lambda line, chance: [" " * chance.choice([1, 2, 4]) + line],
    lambda line, chance: [line.removeprefix(" " * chance.choice([1, 2, 4]))],
    lambda line, chance: [line.replace("- ", chance.choice(["  ", "", "-"]), 1)],
    lambda line, chance: [re.sub(r"  (?=\w)", "- ", line, count=1)],
    lambda line, chance: [re.sub(r"[\w-]+(?=:)", chance.choice(KEYS), line, count=1)],
    lambda line, chance: [re.sub(r"[\w-]+:", lambda key: key[0].capitalize(), line, count=1)],
    lambda line, chance: [f"{line.partition(':')[0]}: {chance.choice(VALUES)}"],
    lambda line, chance: [f"{line} {chance.choice(VALUES)}"],
    _change_a_character,
    _change_a_character,
    _add_a_key,
    _add_a_key,
    _add_a_key,
]


def mutants(count: int, seed: int) -> list[str]:
    """Returns that many different workflows, each a good one with one line spoilt."""
    paths = [*RIGHT.glob("*.yml"), *REPO.glob(".github/workflows/*")]
    good = [path.read_text(encoding="utf-8").splitlines() for path in sorted(paths)]
    chance = Random(seed)
    made: dict[str, None] = {}
    while len(made) < count:
        lines = chance.choice(good)
        at = chance.randrange(len(lines))
        spoilt = [*lines[:at], *chance.choice(MUTATIONS)(lines[at], chance), *lines[at + 1 :]]
        if spoilt != lines:
            made["\n".join(spoilt) + "\n"] = None
    return list(made)


def github_errors(workflows: list[str]) -> list[str]:
    """Returns GitHub's first error for each workflow, which is empty if it has none."""
    parser = programs.require("github-parser")
    done = subprocess.run([parser], input=json.dumps(workflows).encode(), stdout=subprocess.PIPE)
    done.check_returncode()
    return list(json.loads(done.stdout))


def refusal_of(text: str) -> LabError | None:
    """Returns the error that stops a drill before it runs anything, if there is one."""
    try:
        workflow = parse_workflow(text, "w.yml")
        validate(workflow)
        rewrite(workflow, "push", {})
    except (GraderError, programs.MissingProgram):
        raise
    except LabError as error:
        return error
    return None


def is_trusted(text: str) -> bool:
    if refusal_of(text):
        return False
    with tempfile.TemporaryDirectory() as folder, child_pool() as pool:
        shutil.copytree(RIGHT, folder, dirs_exist_ok=True)  # for its Makefile and its script
        path = Path(folder, "w.yml")
        path.write_text(text, encoding="utf-8")
        return verdict_on(path, pool)[0] == TRUSTED


def main() -> None:
    count, seed = [*map(int, sys.argv[1:]), *(4000, 1)[len(sys.argv) - 1 :]]
    workflows = mutants(count, seed)
    tally: Counter[str] = Counter()
    for text, error in zip(workflows, github_errors(workflows), strict=True):
        refusal = refusal_of(text)
        if error and not refusal:
            outcome = "TRUSTED" if is_trusted(text) else "not trusted once run"
            print(f"{outcome}: {error}")
        elif isinstance(refusal, CannotDrill):
            outcome = "could not be run"
        else:
            outcome = "refused" if refusal else "goes on to be run"
        tally[f"GitHub {'rejects' if error else 'accepts'}, {outcome}"] += 1
    for outcome, times in sorted(tally.items()):
        print(f"{times:>6}  {outcome}")


if __name__ == "__main__":
    main()
