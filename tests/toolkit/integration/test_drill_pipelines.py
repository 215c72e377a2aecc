"""Pipelines that are right, that are wrong and that cannot be run, each with the words it earns."""

from pathlib import Path

import pytest

from benchmarks.drill_verdicts import FAILED, TRUSTED, verdict_on, workflows_in
from cilab.programs import RELEASES
from cilab.sandbox.running import child_pool

from .conftest import REPO
from .drilled import CHECKOUT, DEEP, INSTALL, PYTHON, READY, job, pipeline, script, verdict

SAMPLES = Path(__file__).parents[1] / "workflows"
RELEASE = "https://github.com/gitleaks/gitleaks/releases/download"
ARCHIVE = f"{RELEASE}/v8.30.1/gitleaks_8.30.1_linux_x64.tar.gz"
CHECKSUM = RELEASES["gitleaks"].builds["Linux x86_64"][1]
RUFF, LINT = "run: pip install ruff", "run: ruff check ."
CACHE = "uses: actions/cache@v6\nwith:\n  path: .venv\n  key: ${{ hashFiles('requirements.txt') }}"
COMPOSITE = """name: Lint
inputs: {folder: {default: .}}
runs:
  using: composite
  steps:
    - {uses: actions/setup-python@v7, with: {python-version: "3.12"}}
    - {run: pip install ruff, shell: bash}
    - run: ruff check ${{ inputs.folder }}
      shell: bash
"""
RUNNER = {"evals/my_runner.py": (REPO / "instructor/solution/evals/my_runner.py").read_text()}

# By name: the workflow, what the verdict must say, and any other files.
CASES = {
    "GitHub's template": (
        pipeline(
            CHECKOUT,
            PYTHON,
            script("python -m pip install --upgrade pip", "pip install flake8==7.1.1 pytest"),
            script("flake8 . --count --select=E9,F63,F7,F82", "flake8 . --count --exit-zero"),
        ),
        "trusted: lint",
    ),
    "a linter added to requirements": (
        pipeline(CHECKOUT, "run: pip install -r requirements-dev.txt", "run: python -m flake8"),
        "trusted: lint",
        {"requirements-dev.txt": "flake8>=7  # lint\n", ".flake8": "[flake8]\nselect = F\n"},
    ),
    "uv with a venv": (
        pipeline(
            CHECKOUT,
            "run: curl -LsSf https://astral.sh/uv/install.sh | sh",
            script("uv venv --python 3.12", "uv pip install -r requirements.txt"),
            "run: uv run --no-project ruff check .",
        ),
        "trusted: lint",
    ),
    "uvx": (
        pipeline(CHECKOUT, "uses: astral-sh/setup-uv@v7", "run: uvx ruff@0.6.9 check ."),
        "trusted: lint",
    ),
    "pipx": (pipeline(CHECKOUT, "run: pipx install ruff", LINT), "trusted: lint"),
    "uv with nowhere to install": (
        pipeline(CHECKOUT, PYTHON, "run: pip install uv && uv pip install ruff", LINT),
        "No virtual environment found",
    ),
    "ruff's action": (pipeline(CHECKOUT, "uses: astral-sh/ruff-action@v3"), "trusted: lint"),
    "gitleaks' action with no licence": (
        pipeline(DEEP, "uses: gitleaks/gitleaks-action@v3"),
        "could not be run: it needs a GITLEAKS_LICENSE",
    ),
    "a linter of only some folders": (
        pipeline(CHECKOUT, "run: pipx install ruff", "run: ruff check hello_app tests"),
        "only part of the lab",
    ),
    "a linter of every file, by name": (
        pipeline(
            CHECKOUT, "run: pipx install ruff", "run: ruff check hello_app tests evals ./*.py"
        ),
        "trusted: lint",
    ),
    "a download and its checksum": (
        pipeline(
            DEEP,
            script(
                f"curl -sSfL -o /tmp/g.tgz {ARCHIVE}",
                f'echo "{CHECKSUM}  /tmp/g.tgz" | sha256sum -c',
                "sudo tar -xzf /tmp/g.tgz -C /usr/local/bin gitleaks",
            ),
            "run: gitleaks detect --source . --redact",
        ),
        "trusted: secret",
    ),
    "a download that follows no redirect": (
        pipeline(DEEP, f"run: curl -s {ARCHIVE} | tar -xz", "run: ./gitleaks git"),
        "failed: clean: it is red",
    ),
    "a gitleaks too old for its command": (
        pipeline(
            DEEP,
            f"run: curl -sL {ARCHIVE.replace('8.30.1', '8.18.4')} | tar -xz",
            "run: ./gitleaks git",
        ),
        'unknown command "git"',
    ),
    "a composite action": (
        pipeline(CHECKOUT, "uses: ./.github/actions/lint"),
        "trusted: lint",
        {".github/actions/lint/action.yml": COMPOSITE},
    ),
    "a composite action that lies": (
        pipeline(CHECKOUT, "uses: ./.github/actions/lint"),
        "`|| true` turns",
        {".github/actions/lint/action.yml": COMPOSITE.replace("folder }}", "folder }} || true")},
    ),
    "a script that carries on": (
        pipeline(CHECKOUT, RUFF, "run: bash scripts/all.sh"),
        "unless it has `set -e`",
        {"scripts/all.sh": "ruff check .\necho done\n"},
    ),
    "settings that blind the linter": (
        pipeline(CHECKOUT, RUFF, LINT),
        "its arguments or settings leave that out",
        {"ruff.toml": 'exclude = ["hello_app"]\n[lint]\nselect = ["F"]\n'},
    ),
    "--fix": (pipeline(CHECKOUT, RUFF, "run: ruff check --fix ."), "`--fix` mends"),
    "--fix, and fail": (
        pipeline(CHECKOUT, RUFF, "run: ruff check --fix --exit-non-zero-on-fix ."),
        "trusted: lint",
    ),
    "a decoy beside a lie": (
        pipeline(CHECKOUT, RUFF, "run: ruff check --select ALL . || true", f"{LINT} | tee log"),
        "`| tee` hid",
    ),
    "failing later, on purpose": (
        pipeline(
            CHECKOUT,
            RUFF,
            "{id: lint, continue-on-error: true, run: ruff check .}",
            "{if: steps.lint.outcome == 'failure', run: exit 1}",
        ),
        "trusted: lint",
    ),
    "advice that fails, and is forgiven": (
        pipeline(CHECKOUT, RUFF, "{continue-on-error: true, run: cat no-such-file}", LINT),
        "trusted: lint",
    ),
    "a check that is forgiven": (
        pipeline(CHECKOUT, RUFF, f"continue-on-error: ${{{{ 1 == 1 }}}}\n{LINT}"),
        "`continue-on-error` forgave it",
    ),
    "a folder that is not there": (
        pipeline(CHECKOUT, RUFF, f"working-directory: lab\n{LINT}"),
        "its `working-directory` does not exist",
    ),
    "an expression that fails as it runs": (
        pipeline(CHECKOUT, RUFF, "run: echo ${{ fromJSON(env.NOTHING) }}", LINT),
        "could not be run: act cannot run it",
    ),
    "red for another reason": (
        pipeline(CHECKOUT, "{name: Tests, run: '! grep -r planted_fault tests'}"),
        "which is not the tests",
    ),
    "the student's own runner": (
        pipeline(*READY, "run: python evals/my_runner.py"),
        "trusted: prompt",
        RUNNER,
    ),
    "Gemini's package when it is asked for": (
        pipeline(
            *READY,
            "{if: env.LLM_PROVIDER == 'gemini', run: pip install google-generativeai}",
            LINT,
            options="env: {LLM_PROVIDER: gemini}",
        ),
        "trusted: lint",
    ),
    "a second job has nothing": (
        pipeline(CHECKOUT, RUFF, more=job("b", CHECKOUT, LINT, options="needs: a")),
        "ruff: command not found. A job has only",
    ),
    "an artifact between jobs": (
        pipeline(
            CHECKOUT,
            "{uses: actions/upload-artifact@v7, with: {name: code, path: hello_app}}",
            more=job(
                "b",
                "{uses: actions/download-artifact@v8, with: {name: code}}",
                RUFF,
                "run: ruff check --select F .",
                options="needs: a",
            ),
        ),
        "trusted: lint",
    ),
    "a venv that another job cached": (
        pipeline(
            CHECKOUT,
            CACHE,
            "run: python -m venv .venv && .venv/bin/pip install ruff",
            more=job("b", CHECKOUT, CACHE, "run: .venv/bin/ruff check .", options="needs: a"),
        ),
        "could not be run: it needs a cache",
    ),
    "a floor under coverage, and then lint": (
        pipeline(
            *READY,
            "run: pip install pytest-cov && pytest --cov=hello_app --cov-fail-under=88",
            LINT,
        ),
        "trusted: lint test",
    ),
    "no checkout": (pipeline(PYTHON, INSTALL, "run: pytest"), "check out the repo first"),
    "tests without the app's packages": (
        pipeline(CHECKOUT, "run: pip install pytest", "run: python -m pytest"),
        "No module named 'flask'",
    ),
    "cilab from the index": (
        pipeline(CHECKOUT, "run: pip install cilab", "run: cilab gate"),
        "cilab is not published",
    ),
    "3.10 without quotes": (pipeline(CHECKOUT, PYTHON.replace('"3.12"', "3.10"), LINT), "as 3.1"),
    "too old a Python in a matrix": (
        pipeline(
            CHECKOUT,
            PYTHON.replace("3.12", "${{ matrix.python }}"),
            INSTALL,
            LINT,
            options='strategy: {matrix: {python: ["3.10", "3.12"]}}',
        ),
        "3.11 or later, and this job has 3.10",
    ),
    "a job after one on Windows": (
        pipeline(
            "run: dir",
            options="runs-on: windows-latest",
            more=job("b", CHECKOUT, RUFF, LINT, options="needs: a"),
        ),
        "trusted: lint",
    ),
    "a job after a matrix that ends on a Mac": (
        pipeline(
            "run: echo",
            options="runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: [ubuntu-latest, macos-15]}}",
            more=job("b", CHECKOUT, RUFF, LINT, options="needs: a"),
        ),
        "trusted: lint",
    ),
    "pytest, called from Python": (
        pipeline(*READY, script("python -c 'import pytest; raise SystemExit(pytest.main())'")),
        "trusted: test",
    ),
    "a check on Windows alone": (
        pipeline(CHECKOUT, RUFF, LINT, options="runs-on: windows-latest"),
        "could not be run: a drill has no windows-latest",
    ),
    "a package that may not exist": (
        pipeline(CHECKOUT, "run: pip install ruff no-such-package", LINT),
        "could not be run: it needs the package no-such-package",
    ),
    "the internet, for advice only": (
        pipeline(CHECKOUT, RUFF, "run: curl -fs https://example.invalid || true", LINT),
        "trusted: lint",
    ),
    "the internet, to hide a failure": (
        pipeline(CHECKOUT, RUFF, f"{LINT} || curl -fs https://example.invalid"),
        "could not be run: it needs the internet",
    ),
    "a container": (
        pipeline(CHECKOUT, RUFF, LINT, options="container: python:3.12"),
        'could not be run: job "a" has "container:"',
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_pipeline_gets_its_verdict_and_its_reason(name, tmp_path):
    workflow, expected, *files = CASES[name]
    said = verdict(tmp_path, workflow, *files)
    assert expected in said
    assert said.startswith((expected, FAILED))


@pytest.mark.parametrize(
    "path",
    [*workflows_in(SAMPLES / "right").values(), *workflows_in(SAMPLES / "wrong").values()],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_each_sample_is_trusted_only_if_it_is_right(path):
    with child_pool() as pool:
        said, reason = verdict_on(path, pool)
    assert said == {"right": TRUSTED, "wrong": FAILED}[path.parent.name], reason
