"""Writes the reference solution for a lab's own variant into it: python -m instructor.solve DIR"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from random import Random

from cilab import cli, files, lab
from cilab.course.articles import Article
from cilab.course.relocation import relocated
from cilab.course.starter import CHECKOUT, starter_files
from cilab.course.starting import keep_the_starter
from cilab.course.variants import Variant, recorded_variant
from cilab.errors import LabError
from cilab.grading.findings import PLACEHOLDER
from cilab.grading.testing import SUMMARY_TESTS
from cilab.models.stand_in import write_summary
from cilab.prompts import prompt_in, with_prompt

SOLUTION = Path(__file__).resolve().parent / "solution"
PROMPT = files.read_text(SOLUTION / "prompt.txt").strip()

EXACT_TEST = """

@pytest.mark.xfail(strict=False, reason="see DIY 4 in findings.md")
def test_exact():
    assert summarise(ARTICLE) == {summary}
"""
ANSWERS = {
    4: "There are many good summaries, and the test accepts one. It should check what all of them "
    "share: the figure, its direction and a length limit.",
    6: "Most failures were a missing figure, a wrong direction or rambling, so I asked for the "
    "figure, the direction and a word limit. No case got worse. The rise is far larger than its "
    "interval, over 100 repeats of each case.",
}


def solve(place: lab.Place, prompt: str = PROMPT) -> None:
    """Does each exercise, with the commands that a student would run."""

    def read(name: str) -> str:
        return files.read_text(place.path_of(name))

    variant = recorded_variant(read(lab.VARIANT))
    if place.home == CHECKOUT:
        keep_the_starter()
    starter = starter_files()
    own = {name: read(name) for name in (lab.CASES, "samples/article_1.txt")}
    for name, text in relocated(
        written_by_hand(starter | own, variant, prompt), place.prefix
    ).items():
        files.write(place.path_of(name), text, durable=False)

    seed, before = str(variant.seed), prompt_in(starter[lab.SUMMARISER])
    compared = _cilab(place.home, "compare", "--seed", seed, "--before-prompt", before)
    _cilab(place.home, "gate", "--update", "--allow-lower", "--seed", seed)
    findings = _answered(read(lab.FINDINGS), variant, compared.splitlines()[-1])
    files.write(place.path_of(lab.FINDINGS), findings, durable=False)


def written_by_hand(starter: dict[str, str], variant: Variant, prompt: str) -> dict[str, str]:
    """The files of the solution that no command makes."""
    given = [case for case in json.loads(starter[lab.CASES]) if not case["id"].startswith("mine-")]
    summary = write_summary(
        prompt_in(starter[lab.SUMMARISER]), starter["samples/article_1.txt"], Random(variant.seed)
    )
    tests = starter[SUMMARY_TESTS].replace("from summarise", "import pytest\n\nfrom summarise")
    return {
        lab.MY_CI: files.read_text(SOLUTION / lab.MY_CI),
        lab.LYING_CI: variant.lying_ci.text(repaired=variant.lying_ci.lies),
        lab.LYING_REVIEW: variant.lying_review.text(repaired=variant.lying_review.lies),
        SUMMARY_TESTS: tests + EXACT_TEST.format(summary=json.dumps(summary, ensure_ascii=False)),
        lab.MY_RUNNER: files.read_text(SOLUTION / lab.MY_RUNNER),
        lab.MY_CHECKS: f"{starter[lab.MY_CHECKS]}\n\n{files.read_text(SOLUTION / lab.MY_CHECKS)}",
        lab.CASES: files.as_json([*given, *map(case_for, variant.articles)]).decode(),
        lab.SUMMARISER: with_prompt(starter[lab.SUMMARISER], prompt),
    }


def case_for(article: Article) -> dict[str, object]:
    checks_by_fault: dict[str, dict[str, object]] = {
        "invented": {"no_invented_figures": True},
        "cause": {"mentions": [article.topic.cause_word]},
        "cut-off": {"finished": True},
        "direction": {"direction": article.topic.direction},
    }
    case = {"id": f"mine-{article.letter}", "input_file": article.path, "figure": article.figure}
    return case | checks_by_fault[article.fault]


def _answered(findings: str, variant: Variant, comparison: str) -> str:
    causes = " ".join(lie.cause for lie in variant.lying_ci.lies)
    key = "Only a leaked key cannot be undone: it stays in the history, so it must be replaced."
    answers = ANSWERS | {2: f"{causes} {key}"}
    opening, *sections = re.split(r"(?m)^(?=## DIY \d)", findings)
    for section in sections:
        number = int(section.split()[2].rstrip(":"))
        section = section.replace(PLACEHOLDER, answers.get(number, PLACEHOLDER), 1)
        section = section.replace(PLACEHOLDER, "The course's own guide has the answer to this.")
        opening += re.sub(r"(?m)^(?:\(Paste the last line.*|Before .*\])$", comparison, section)
    return opening


def _cilab(home: Path, *arguments: str) -> str:
    command = [sys.executable, "-P", "-m", "cilab", *arguments]
    done = subprocess.run(command, cwd=home, capture_output=True, text=True)
    if done.returncode:
        raise LabError(f"cilab {arguments[0]} failed in {home}:\n{done.stdout}{done.stderr}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    place = lab.locate(parser.parse_args().folder)
    solve(place)
    print(f"Wrote the solution into {place.home}.")


if __name__ == "__main__":
    sys.exit(cli.exit_code_of(main))
