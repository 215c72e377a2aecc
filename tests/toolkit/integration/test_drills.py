from pathlib import Path

import pytest

from cilab.lab import LYING_CI, LYING_REVIEW
from cilab.sandbox import running as sandbox

from .conftest import publish, shell

START = """on: push
jobs:
  a:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
"""


def drill(cilab, steps, *options):
    Path("w.yml").write_text(START + "".join(f"      - {step}\n" for step in steps))
    return cilab("drill", "w.yml", *options)


@pytest.mark.parametrize(
    "name, steps",
    [
        ("ci.yml", {"secret": "Secrets", "lint": "Lint", "test": "Tests", "prompt": "Evals"}),
        (
            "review.yml",
            dict.fromkeys(["no-key", "bad-key", "http-error", "empty-answer"], "Review"),
        ),
        ("live-evals.yml", dict.fromkeys(["secret", "lint", "test", "prompt"], "Pipeline")),
    ],
)
def test_a_starter_workflow_is_green_when_clean_and_red_under_each_fault(lab, cilab, name, steps):
    done = cilab("drill", f".github/workflows/{name}")
    clean, *faults = done.data["scenarios"]
    assert (done.code, clean["observed"]) == (0, "green")
    assert {one["name"]: one["step"] for one in faults if one["observed"] == "red"} == steps


@pytest.mark.parametrize(
    "path, lies",
    [
        (LYING_CI, ["shallow", "--exit-zero", "continue-on-error"]),
        (LYING_REVIEW, ["pushed a commit", "skipped it", "`| tee` hid"]),
    ],
)
def test_each_lie_is_explained(lab, cilab, path, lies):
    done = cilab("drill", path)
    assert done.code == 1 and all(lie in done.out for lie in lies)
    assert {one["observed"] for one in done.data["scenarios"]} == {"green"}


@pytest.mark.parametrize(
    "steps, code, said",
    [
        (["run: pip install pytest", "run: python -m pytest"], 1, "red with nothing wrong"),
        (["run: pip install pytest flask -e .", "run: pytest"], 0, "tells the truth"),
        (["run: pip install ruff", "run: python -m ruff check"], 0, "tells the truth"),
        (["run: gitleaks git"], 1, "command not found"),
        (["{name: Tests, run: '! grep -r planted_fault tests'}"], 1, "which is not the tests"),
        (["{run: pytest, shel: bash}"], 2, "Line: 7"),
        (["run: docker run x pytest"], 2, "docker"),
        (
            ["{uses: actions/setup-python@v7, with: {python-version: 3.10}}", "run: pytest"],
            1,
            "as 3.1",
        ),
        (
            [
                "{uses: actions/setup-python@v7, with: {python-version: 3.9}}",
                "run: pip install .",
                "run: pytest",
            ],
            1,
            "3.11 or later",
        ),
        (["run: echo hello"], 2, "--fault"),
    ],
    ids=range(10),
)
def test_a_job_has_only_what_it_installs_and_must_fail_for_the_right_reason(
    lab, cilab, steps, code, said
):
    done = drill(cilab, steps)
    assert done.code == code and said in done.out + done.err


@pytest.mark.parametrize("isolated", [True, False])
def test_a_drill_touches_no_file_key_or_remote_of_the_students(lab, cilab, monkeypatch, isolated):
    monkeypatch.setattr(sandbox, "isolation_works", lambda: isolated)
    monkeypatch.setenv("LLM_API_KEY", "the-real-one")
    publish(lab)
    steps = [
        "run: pip install -r requirements.txt",
        "run: '! env | grep the-real-one'",
        "run: pytest",
    ]
    assert (
        drill(cilab, [*steps, "run: rm summarise.py && git push origin HEAD:refs/heads/stray"]).code
        == 0
    )
    assert shell("git status --porcelain").stdout == "?? w.yml\n"
    assert "stray" not in shell("git ls-remote origin").stdout
