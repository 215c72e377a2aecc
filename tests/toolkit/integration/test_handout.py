"""Does the lab from the handout, in order, and holds each expected output to the real one."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from cilab.grading.exercises import EXERCISES, LYING_CI, LYING_REVIEW, MY_CI

from cilab.course.starter import starter_files
from cilab.prompts import prompt_in, with_prompt
from instructor.answers import solution

from ..servers import completion
from .conftest import REPO, publish, shell

HANDOUT = starter_files()["docs/lab.md"]
SOLVED = solution()


def change(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


def append(name, text):
    Path(name).write_text(Path(name).read_text() + text)


def as_solved(*names):
    for name in names:
        Path(name).write_text(SOLVED[name])


def answer():
    change("findings.md", "(Your answer.)", "My answer.")


def set_prompt(source):
    Path("summarise.py").write_text(
        with_prompt(Path("summarise.py").read_text(), prompt_in(source))
    )


def add_case(block):
    change("evals/cases.json", "}\n]", f"}},\n{block}]")
    assert len(json.loads(Path("evals/cases.json").read_text())) == 9
    shell("cilab eval")


def paste(last_output):
    line = last_output.strip().splitlines()[-1]
    heading = "Climb the ladder\n" if line.startswith("Rate") else "Prove a change helped\n"
    change("findings.md", heading, f"{heading}\n{line}\n")


# What a student does by hand before each marked block, given that block and the last output.
STEPS = {
    "write my-ci.yml": lambda block, _: Path(MY_CI).write_text(block),
    "break a test": lambda *_: change("tests/test_app.py", '"Hello, class!"', '"Goodbye, class!"'),
    "mend the test": lambda *_: change("tests/test_app.py", '"Goodbye, class!"', '"Hello, class!"'),
    "fetch everything": lambda block, _: change(
        MY_CI, "      - uses: actions/checkout@v7\n", block
    ),
    "add two checks": lambda block, _: change(
        MY_CI, "      - name: Test\n", f"{block}      - name: Test\n"
    ),
    "repair lying-ci.yml": lambda *_: (as_solved(LYING_CI), answer()),
    "repair lying-review.yml": lambda *_: as_solved(LYING_REVIEW),
    "add test_exact": lambda block, _: append("tests/test_summary.py", f"\n\n{block}"),
    "mark it xfail": lambda block, _: (
        change("tests/test_summary.py", "def test_exact", f"{block}def test_exact"),
        change("tests/test_summary.py", "from summarise", "import pytest\nfrom summarise"),
        answer(),
    ),
    "add a case": lambda block, _: add_case(block),
    "finish the cases": lambda *_: as_solved("evals/cases.json", "evals/my_checks.py"),
    "paste the last line": lambda _, output: paste(output),
    "change the prompt": lambda block, _: set_prompt(block),
    "find a better prompt": lambda *_: (set_prompt(SOLVED["summarise.py"]), answer()),
    "add the gate": lambda block, _: append(MY_CI, block),
}


def test_the_handout_can_be_followed_to_full_marks(tmp_path, monkeypatch):
    shell("cilab new copy")
    monkeypatch.chdir("copy")
    monkeypatch.setenv("CILAB_SEED", "1")
    publish(Path.cwd())
    output = ""
    for step, language, block in re.findall(
        r"(?s)(?:<!-- step: ([^\n]+) -->\n)?```(\w+)\n(.*?)```", HANDOUT
    ):
        assert step or language == "console", f"This snippet is not tested:\n{block}"
        if step:
            STEPS[step](block, output)
        for command, expected in re.findall(r"(?m)^\$ (.+)\n((?:(?!\$ ).*\n)*)", block):
            if command.startswith("gh "):
                continue  # needs GitHub itself
            if command == "git push" and "Goodbye" not in Path("tests/test_app.py").read_text():
                shell("cilab pipeline")  # no exercise may turn main red
            output = shell(command, check=not expected).stdout
            pattern = re.escape(expected.strip()).replace(r"\.\.\.", ".*")
            assert not expected or re.fullmatch(pattern, output.strip(), re.S), (
                f"$ {command}\n{output}"
            )
    assert "Mark: 78/100, and 22 points left" in output and "Before you hand in" not in output


def test_the_handout_agrees_with_the_exercises():
    rows = re.findall(r"(?m)^\| (\d) \| (.+) \| (\d+) \| (\d+) \|$", HANDOUT)
    assert [(int(n), title, int(points)) for n, title, _, points in rows] == [
        (e.number, e.title, e.points) for e in EXERCISES
    ]
    assert sum(int(minutes) for _, _, minutes, _ in rows[:6]) <= 120
    for exercise, section in zip(EXERCISES, HANDOUT.split("\n## DIY ")[1:], strict=True):
        assert section.startswith(f"{exercise.number}: {exercise.title}\n")
        assert tuple(re.findall(r"</summary>\n\n(.+)\n", section)) == exercise.hints


@pytest.mark.parametrize("page", ["cases.md", "models.md"])
def test_the_reference_pages_commands_and_snippets_run(lab, model, page):
    model.answers = [completion('{"findings": []}')]
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", starter_files()[f"docs/{page}"])
    assert blocks
    for language, block in blocks:
        if language == "sh":
            shell(f"set -e\n{block}")
        elif language == "json":
            Path("example.json").write_text(block)
            shell("cilab eval example.json")
        else:
            is_metric = "(trials)" in block
            Path("evals/my_metrics.py" if is_metric else "evals/my_checks.py").write_text(block)
            Path("example.json").write_text('[{"input": "Sales rose 5%.", "no_questions": true}]')
            assert ("mean_words" in shell("cilab eval example.json").stdout) == is_metric


def test_no_page_has_a_dead_link():
    for page in [REPO / "README.md", *REPO.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / path).exists(), f"{page.name}: {path}"
            assert (
                not anchor
                or f"# {anchor.replace('-', ' ')}\n" in (page.parent / path).read_text().lower()
            )


def test_a_closed_pipe_is_no_traceback(lab):
    with subprocess.Popen(
        [sys.executable, "evals/run_evals.py"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 2)
