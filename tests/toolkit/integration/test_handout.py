"""Does the lab from the handout, in order, and holds each expected output to the real one."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from cilab.course.starter import starter_files
from cilab.drills import parse_workflow
from cilab.lab import CASES, LYING_CI, LYING_REVIEW, MY_CHECKS, MY_CI, MY_RUNNER
from cilab.prompts import with_prompt
from instructor.answers import solution, write_lab

from ..servers import completion
from .conftest import REPO, publish, shell

HANDOUT = starter_files()["docs/lab.md"]
LAB, _, AT_HOME = HANDOUT.partition("\n## Take it home")


def change(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


def as_solved(*names):
    solved = solution(name=json.loads(Path("variant.json").read_text())["name"])
    for name in names:
        Path(name).write_text(solved[name])


def my_ci_without(*names):
    as_solved(MY_CI)
    for name in names:
        change(MY_CI, re.search(f" +- name: {name}\n.*\n", Path(MY_CI).read_text())[0], "")


def answer():
    change("findings.md", "(Your answer.)", "My answer.")


def add_test_exact():
    summary = shell(
        "CILAB_SEED=5 python summarise.py samples/article_1.txt 2>/dev/null"
    ).stdout.strip()
    with open("tests/test_summary.py", "a") as tests:
        tests.write(f"\n\ndef test_exact():\n    assert summarise(ARTICLE) == {summary!r}\n")


def set_prompt(prompt):
    Path("summarise.py").write_text(with_prompt(Path("summarise.py").read_text(), prompt))


# What a student does by hand before each marked block, given that block and the last output.
STEPS = {
    "read the example": lambda block, _: shell("actionlint -", input=block),
    "write my-ci.yml": lambda *_: my_ci_without(
        "Install gitleaks", "Scan for secrets", "Lint", "Gate"
    ),
    "break a test": lambda *_: change("tests/test_app.py", '"Hello, class!"', '"Goodbye, class!"'),
    "mend the test": lambda *_: change("tests/test_app.py", '"Goodbye, class!"', '"Hello, class!"'),
    "add two checks": lambda *_: my_ci_without("Gate"),
    "repair lying-ci.yml": lambda *_: (as_solved(LYING_CI), answer()),
    "repair lying-review.yml": lambda *_: as_solved(LYING_REVIEW),
    "add test_exact": lambda *_: add_test_exact(),
    "mark it xfail": lambda block, _: (
        change("tests/test_summary.py", "def test_exact", f"{block}def test_exact"),
        change("tests/test_summary.py", "from summarise", "import pytest\nfrom summarise"),
        answer(),
    ),
    "write the runner": lambda *_: (
        as_solved(MY_RUNNER),
        change(MY_RUNNER, "FLOOR = 0.7", "FLOOR = 0.0"),
    ),
    "choose the checks": lambda *_: as_solved(CASES, MY_CHECKS),
    "change the prompt": lambda *_: set_prompt("Summarise this article in two sentences."),
    "find a better prompt": lambda *_: (as_solved("summarise.py"), answer()),
    "paste the last line": lambda _, output: change(
        "findings.md", "(Paste the last line of each comparison.)", output.splitlines()[-1]
    ),
    "add the floor and the gate": lambda *_: as_solved(MY_RUNNER, MY_CI),
}


def jobs_on(event, branch, changed):
    workflows = [
        parse_workflow(path.read_text(), path.name) for path in Path(".github/workflows").iterdir()
    ]
    return sum(len(one.jobs) for one in workflows if one.starts_on(event, branch, changed))


def jobs_started_by(command):
    if command.startswith("gh pr create"):
        return jobs_on("pull_request", "main", shell("git diff --name-only main").stdout.split())
    if command.startswith("git push") and "Everything up" not in shell(f"{command} -n").stdout:
        return jobs_on(
            "push", shell("git branch --show-current").stdout.strip(), list(starter_files())
        )
    return 0


def test_the_handout_can_be_followed_to_full_marks_within_16_jobs(tmp_path, monkeypatch):
    shell("cilab new copy")
    monkeypatch.chdir("copy")
    monkeypatch.setenv("CILAB_SEED", "1")
    publish(Path.cwd())
    jobs = jobs_on("push", "main", list(starter_files()))  # as the repo is made from the template
    jobs += 1  # the optional re-run of the review
    output = ""
    for step, language, block in re.findall(
        r"(?s)(?:<!-- step: ([^\n]+) -->\n)?```(\w+)\n(.*?)```", LAB
    ):
        assert step or language == "console", f"This snippet is not tested:\n{block}"
        if step:
            STEPS[step](block, output)
        for command, expected in re.findall(r"(?m)^\$ (.+)\n((?:(?!\$ ).*\n)*)", block):
            jobs += jobs_started_by(command)
            if command.startswith("gh "):
                continue  # needs GitHub itself
            if command == "git push" and "Goodbye" not in Path("tests/test_app.py").read_text():
                shell("cilab pipeline")  # no exercise may turn main red
            seed = json.loads(Path("variant.json").read_text())["seed"]
            output = shell(command.replace("SEED", str(seed)), check=not expected).stdout
            pattern = re.escape(expected.strip()).replace(r"\.\.\.", ".*")
            assert not expected or re.fullmatch(pattern, output.strip(), re.S), (
                f"$ {command}\n{output}"
            )
    assert "Mark: 80/100, and 20 points left" in output and "Before you hand in" not in output
    assert jobs == 15  # the limit is 16, and docs/instructor.md budgets for this number


def test_the_last_page_works_in_a_project_that_has_no_cilab(tmp_path):
    snippets = dict(re.findall(r"(?s)<!-- home: (\w+) -->\n```\w+\n(.*?)```", AT_HOME))
    workflow, runner = solution()[MY_CI], solution()[MY_RUNNER]
    workflow = re.sub(
        r"(?s) +- name: Install gitleaks.*?(?= {6}- name: Lint)",
        lambda _: snippets["scan"],
        workflow,
    )
    workflow = re.sub(r"(?s) +- name: Gate.*", lambda _: snippets["evals"], workflow)
    project = {
        MY_CI: workflow,
        MY_RUNNER: runner.partition("    from summarise")[0] + snippets["runner"],
        CASES: snippets["cases"],
        **{name: solution()[name] for name in ("pyproject.toml", ".gitleaks.toml")},
        "requirements.txt": "pytest\nruff\n",
        "my_feature.py": 'PROMPT = "Shorten this."\n\n\ndef shorten(text):\n    return text[:30]\n',
        "test_it.py": 'from my_feature import shorten\n\n\ndef test_it():\n    assert shorten("a") == "a"\n',
    }
    publish(write_lab(tmp_path / "project", project))
    assert "cilab" not in workflow + project[MY_RUNNER]
    shell("actionlint && python -m venv ../env", cwd="project")

    # Each step but the download, which needs GitHub. The checksum is the one that cilab setup holds.
    assert re.search(r"SHA256: (\w+)", workflow)[1] in (REPO / "cilab/programs.py").read_text()
    commands = [step.body.get("run") for step in parse_workflow(workflow, MY_CI).steps()]
    script = "\n".join(
        ["set -e", ". ../env/bin/activate", *(one for one in commands if one and "curl" not in one)]
    )
    assert "Pass rate: 20/20" in shell(script, cwd="project").stdout
    change("project/my_feature.py", "text[:30]", "text[:9]")
    spoiled = shell(script, cwd="project", check=False)
    assert spoiled.returncode == 1 and "Pass rate: 0/20" in spoiled.stdout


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


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text().lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_no_page_has_a_dead_link():
    for page in [REPO / "README.md", *REPO.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / path).exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors_of(page.parent / path), f"{page.name}: {anchor}"


def test_a_closed_pipe_is_no_traceback(lab):
    with subprocess.Popen(
        [sys.executable, "evals/run_evals.py"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 2)
