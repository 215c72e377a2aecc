"""The made-up repo and event that a drill's workflow sees."""

import subprocess
from pathlib import Path

import msgspec

from cilab.drills.protocol import FEATURE_BRANCH, PULL_REQUEST, REPOSITORY, Commit, Request


class Event(msgspec.Struct):
    payload: dict[str, object]
    variables: dict[str, str]


def build_origin(origin: Path, request: Request) -> Event:
    """A bare repo with the starter as its first commit, and the rest as one push or pull request."""
    is_pull = request.event.startswith("pull_request")
    default, merge = f"refs/heads/{request.branch}", f"refs/pull/{PULL_REQUEST}/merge"
    pushed_to = f"refs/heads/{FEATURE_BRANCH}" if is_pull else default
    starter, *changes = request.commits
    stream = _commit(default, 1, [], starter)
    for mark, change in enumerate(changes, 2):
        stream += _commit(pushed_to, mark, [mark - 1], change)
    last = len(request.commits)
    if is_pull:
        stream += _commit(
            merge, last + 1, [1, last], {k: v for change in changes for k, v in change.items()}
        )
    subprocess.run(
        ["git", "init", "-q", "--bare", "--template=", "-b", request.branch, origin], check=True
    )
    subprocess.run(
        ["git", "-C", origin, "fast-import", "--quiet", "--export-marks=marks"],
        input=stream,
        check=True,
    )
    shas = dict(line.split() for line in (origin / "marks").read_text().splitlines())
    base, head = shas[":1"], shas[f":{last}"]

    repository = {"full_name": REPOSITORY, "default_branch": request.branch, "fork": False}
    payload: dict[str, object] = {"repository": repository}
    if is_pull:
        payload |= {"action": "opened", "number": PULL_REQUEST}
        payload["pull_request"] = {
            "number": PULL_REQUEST,
            "draft": False,
            "html_url": f"https://github.com/{REPOSITORY}/pull/{PULL_REQUEST}",
            "base": {"ref": request.branch, "sha": base, "repo": repository},
            "head": {"ref": FEATURE_BRANCH, "sha": head, "repo": repository},
        }
    else:
        payload |= {"ref": default, "before": base, "after": head, "deleted": False}
    variables = {
        "GITHUB_REPOSITORY": REPOSITORY,
        "GITHUB_REF": merge if is_pull else default,
        "SHA_REF": shas[f":{last + is_pull}"],  # act's name for it
        "DRILL_ORIGIN": origin.as_uri(),
        "DRILL_PUSHED": f"{base}..{head}",
    }
    return Event(payload, variables)


def refs(origin: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in (origin / "refs").rglob("*") if path.is_file()}


def _commit(ref: str, mark: int, parents: list[int], changes: Commit) -> bytes:
    """One commit in the language of git fast-import."""
    lines = [
        f"commit {ref}",
        f"mark :{mark}",
        f"committer Drill <drill@example.com> {1_700_000_000 + mark} +0000",
    ]
    lines += [
        "data 6",
        "Change",
        *(f"{word} :{parent}" for word, parent in zip(("from", "merge"), parents, strict=False)),
    ]
    for path, text in changes.items():
        mode = "100755" if text.startswith("#!") else "100644"
        lines += [f"M {mode} inline {path}", f"data {len(text.encode())}", text]
    return "\n".join([*lines, "", ""]).encode()
