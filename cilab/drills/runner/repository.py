"""The made-up repo, and the event that starts a drill's workflow."""

import os
import subprocess
from typing import Any

from cilab.drills.names import FEATURE_BRANCH, PULL_REQUEST, REPOSITORY
from cilab.drills.protocol import Commit, Request
from cilab.drills.runner import job

OWNER = REPOSITORY.partition("/")[0]
_MERGE_REF = f"refs/pull/{PULL_REQUEST}/merge"


def build(request: Request) -> tuple[dict[str, Any], dict[str, str]]:
    """Makes the origin, and returns the event's payload and the variables that describe it.

    The starter is the first commit. The rest arrive as one push, or one pull request.
    """
    base, head, merge = _build_origin(request)
    ref, sha = f"refs/heads/{request.branch}", head
    if request.event == "pull_request":
        ref, sha = _MERGE_REF, merge
    elif request.event == "pull_request_target":
        sha = base
    variables = {
        "GITHUB_REPOSITORY": REPOSITORY,
        "GITHUB_REPOSITORY_OWNER": OWNER,
        "GITHUB_REF": ref,
        "SHA_REF": sha,  # act's name for it
        "DRILL_PUSHED": f"{base}..{head}",
    }
    return _payload(request, base, head), variables


def _build_origin(request: Request) -> tuple[str, str, str]:
    """Returns the commits before and after the change, and the one that would merge them."""
    default = f"refs/heads/{request.branch}"
    is_pull = request.event.startswith("pull_request")
    changed_branch = f"refs/heads/{FEATURE_BRANCH}" if is_pull else default
    starter, *changes = request.commits
    last = len(request.commits)

    stream = _commit(default, 1, [], starter, request.executable)
    for mark, change in enumerate(changes, 2):
        stream += _commit(changed_branch, mark, [mark - 1], change, [])
    if is_pull:
        merged = {path: text for change in changes for path, text in change.items()}
        stream += _commit(_MERGE_REF, last + 1, [1, last], merged, [])
        stream += f"reset refs/pull/{PULL_REQUEST}/head\nfrom :{last}\n\n"

    for folder in ("objects", "refs"):
        os.mkdir(job.path("origin.git", folder))
    job.write(job.path("origin.git", "HEAD"), f"ref: {default}\n")
    subprocess.run(
        ["git", "-C", job.path("origin.git"), "fast-import", "--quiet", "--export-marks=marks"],
        input=stream.encode(),
        check=True,
    )
    shas = dict(line.split() for line in job.read("origin.git", "marks").splitlines())
    return shas[":1"], shas[f":{last}"], shas.get(f":{last + 1}", "")


def _commit(ref: str, mark: int, parents: list[int], files: Commit, executable: list[str]) -> str:
    """Returns one commit in the language of git fast-import."""
    lines = [f"commit {ref}", f"mark :{mark}"]
    lines += [f"committer Drill <drill@example.com> {1_700_000_000 + mark} +0000"]
    lines += ["data 6", "Change"]
    lines += [f"{word} :{parent}" for word, parent in zip(("from", "merge"), parents, strict=False)]
    for path, text in files.items():
        mode = "100755" if path in executable else "100644"
        lines += [f"M {mode} inline {path}", f"data {len(text.encode())}", text]
    return "\n".join(lines) + "\n\n"


def _payload(request: Request, base: str, head: str) -> dict[str, Any]:
    user = {"login": OWNER, "type": "User"}
    repository = {
        "name": REPOSITORY.partition("/")[2],
        "full_name": REPOSITORY,
        "owner": user,
        "default_branch": request.branch,
        "fork": False,
        "private": True,
    }
    payload = {"repository": repository, "sender": user}
    if not request.event.startswith("pull_request"):
        commit = {"id": head, "message": "Change"}
        push = {"ref": f"refs/heads/{request.branch}", "before": base, "after": head}
        return payload | push | {"deleted": False, "head_commit": commit, "commits": [commit]}
    api = f"https://api.github.com/repos/{REPOSITORY}"
    pull_request = {
        "number": PULL_REQUEST,
        "title": "Change",
        "state": "open",
        "draft": False,
        "user": user,
        "labels": [],
        "url": f"{api}/pulls/{PULL_REQUEST}",
        "comments_url": f"{api}/issues/{PULL_REQUEST}/comments",
        "html_url": f"https://github.com/{REPOSITORY}/pull/{PULL_REQUEST}",
        "diff_url": f"https://github.com/{REPOSITORY}/pull/{PULL_REQUEST}.diff",
        "base": {"ref": request.branch, "sha": base, "repo": repository},
        "head": {"ref": FEATURE_BRANCH, "sha": head, "repo": repository},
    }
    return payload | {"action": "opened", "number": PULL_REQUEST, "pull_request": pull_request}
