"""Builds a made-up class, marks it for real, and opens its dashboard: python -m instructor.demo"""

import argparse
import os
import sys
import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path
from random import Random

from cilab import cli, files
from cilab.course.starter import starter_files
from cilab.git import git
from cilab.lab import SUMMARISER
from instructor import answers
from instructor.made_up_github import MadeUpGitHub, Repo
from instructor.solve import PROMPT

# With a fixed date the same files make the same commit, so a second run finds no new work.
_SIGNATURE = {"NAME": "Student", "EMAIL": "student@example.com", "DATE": "2027-02-01T09:59:00Z"}
PROMPTS = (
    PROMPT,
    "Summarise this article in two sentences.",
    "Sum this up for a busy reader, and never leave out the main number.",
    "Give the gist in under 25 words.",
    "In 15 words at most, say what changed and by how much.",
)
_AUTHOR = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in _SIGNATURE.items()
}


def commit_lab(folder: Path, lab: answers.Lab) -> str:
    answers.write_lab(folder, lab)
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    commit = ("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "-m", "Work")
    git(folder, *commit, variables=_AUTHOR)
    return git(folder, "rev-parse", "HEAD")


def enrol(github: MadeUpGitHub, folder: Path, lab: answers.Lab, *, with_runs: bool = True) -> Repo:
    repo = github.repos[f"course/{folder.name}"] = Repo(f"course/{folder.name}", folder)
    repo.pushed(commit_lab(folder, lab), "2027-02-01T10:00:00Z")
    if with_runs:
        repo.ran("my-ci", "failure", "2027-02-01T10:01:00Z")
        repo.ran("my-ci", "success", "2027-02-01T10:09:00Z")
        repo.ran("review", "failure", "2027-02-01T10:40:00Z")
        repo.ran("review", "success", "2027-02-01T10:45:00Z", again=True)
    return repo


def write_roster(folder: Path, repos: list[str]) -> Path:
    files.write(
        folder / "roster.csv",
        "student,repo\n" + "".join(f"{repo.partition('/')[2]},{repo}\n" for repo in repos),
    )
    return folder / "roster.csv"


def made_up_class(github: MadeUpGitHub, folder: Path, size: int) -> Path:
    """One finished, one who invented their rates, one with no repo, and the rest with a slip or two."""
    names = [f"student-{number:03}" for number in range(1, size + 1)]
    for index, name in enumerate(names):
        if index == 2:
            continue  # has no repo
        chance = Random(name)
        prompt = chance.choice(PROMPTS) if index > 2 else PROMPT
        lab = answers.solution(name=f"course/{name}", prompt=prompt)
        if index == 1:
            answers.WRONG["invented rates"][0](lab)
        if index > 2:
            _add_slips(lab, chance)
        enrol(github, folder / "repos" / name, lab, with_runs=index < 2 or chance.random() < 0.85)
    return write_roster(folder, [f"course/{name}" for name in names])


def _add_slips(lab: answers.Lab, chance: Random) -> None:
    for slip in chance.sample(sorted(answers.WRONG), chance.choice([0, 1, 1, 2])):
        with suppress(ValueError):  # an earlier slip took away the text that this one edits
            answers.WRONG[slip][0](lab)
    if chance.random() < 0.1:
        lab[SUMMARISER] = starter_files()[SUMMARISER]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=8)
    parser.add_argument("--out", type=Path, help="default: .cilab/demo")
    options = parser.parse_args()
    out = options.out or files.state_folder(Path()) / "demo"
    github = MadeUpGitHub()
    os.environ.update(github.variables)
    with tempfile.TemporaryDirectory() as scratch:
        roster = made_up_class(github, Path(scratch), options.students)
        # The real course's deadline and folder are not this class's.
        settings = ["--deadline", "none", "--folder", "."]
        # All of this work is our own, so it may run without a sandbox.
        code = cli.main(
            ["class", str(roster), "--out", str(out), *settings, "--disposable-machine"]
        )
    if code == cli.GOOD:
        webbrowser.open((out.resolve() / "index.html").as_uri())
    return code


if __name__ == "__main__":
    sys.exit(cli.exit_code_of(main))
