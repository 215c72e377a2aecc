"""instructor/class.yml, run by act against a loopback GitHub."""

import json
import os
import re
import shutil
from pathlib import Path

from cilab import files
from instructor.demo import commit_lab, enrol, write_roster
from instructor.made_up_github import TOKEN

from ..classes import sheet, type_in
from .conftest import REPO, shell
from .test_class import DEADLINE, RUNS, answered

# Stand-ins for GitHub's actions. Each job has a folder of its own, so only these carry files over.
ACTIONS = {
    "checkout": 'cp -r "$HERE/course/." .',
    "setup-python": "true",
    "upload-artifact": """
        mkdir "$HERE/artifacts/${{ inputs.name }}"
        cp -r ${{ inputs.path }}/. "$HERE/artifacts/${{ inputs.name }}"
        rm -rf "$HERE/artifacts/${{ inputs.name }}/.cilab"  # hidden files are left out
    """,
    "download-artifact": """
        mkdir -p ${{ inputs.path }}
        for one in "$HERE"/artifacts/${{ inputs.name || inputs.pattern }}; do
          cp -r "$one/." ${{ inputs.path }}
        done
    """,
}


def run_workflow(github, **inputs):
    """Returns the lines of marks.csv, from the artifact that the last job leaves."""
    here, workflow = Path.cwd(), REPO / "instructor/class.yml"
    shutil.rmtree("artifacts", ignore_errors=True)
    Path("artifacts").mkdir()
    # Everything is installed here already, so nothing is downloaded.
    cilab = f'[ "$1" = setup ] || exec {shutil.which("cilab")} "$@"'
    for name, script in {"pip": "", "sudo": "", "cilab": cilab}.items():
        files.write(here / "bin" / name, f"#!/bin/sh\n{script}\n")
        (here / "bin" / name).chmod(0o755)
    swaps = ""
    for name, ref in set(re.findall(r"uses: actions/([\w-]+)@(\w+)", workflow.read_text())):
        step = {"shell": "bash", "run": ACTIONS[name]}
        given = {key: {"default": ""} for key in ("name", "path", "pattern")}
        action = {"name": name, "inputs": given, "runs": {"using": "composite", "steps": [step]}}
        files.write(here / name / "action.yml", json.dumps(action))
        swaps += f" --local-repository actions/{name}@{ref}={here / name}"
    Path("event.json").write_text(json.dumps({"repository": {"private": True}, "inputs": inputs}))
    variables = {
        "PATH": f"{here / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(here),
        "ACT_DISABLE_VERSION_CHECK": "1",
    }
    shell(
        f"act workflow_dispatch -W {workflow} -e event.json -P ubuntu-24.04=-self-hosted {swaps} "
        "--no-skip-checkout --action-offline-mode --no-cache-server --container-daemon-socket - "
        f"-s CLASS_TOKEN={TOKEN} -s GITHUB_TOKEN= --env HERE={here} "
        f"--env GITHUB_API_URL={github.url} --env GITHUB_SERVER_URL={github.url}",
        env=variables,
    )
    return sheet("marks.csv", "artifacts/class")


def test_the_matrix_marks_a_class_and_a_later_run_builds_on_it(github, tmp_path):
    repos = [
        enrol(github, tmp_path / name, answered(name=f"course/{name}"), with_runs=name == "one")
        for name in ("one", "two")
    ]
    commit_lab(tmp_path, {".gitignore": "*"})  # act wants to be in a repo
    write_roster(tmp_path / "course", [repo.name for repo in repos])
    one, two = run_workflow(github, deadline=DEADLINE, regrade=False)
    assert (one["score"], two["score"]) == (str(RUNS), "0")

    shutil.copytree("artifacts/class", "course/class")
    type_in("one/2.answer", "1", folder="course/class")
    repos[0].pushed(commit_lab(repos[0].folder, answered("Late.")), "2027-02-02T00:00:00Z")
    repos[1].attempts = repos[0].attempts
    again, two = run_workflow(github, deadline="", regrade=False)
    assert (again["commit"], again["score"], two["score"]) == (
        one["commit"],
        str(RUNS + 1),
        str(RUNS),
    )
    assert [path.parent.name for path in Path("artifacts").glob("graded-*/*")] == ["graded-2"]
