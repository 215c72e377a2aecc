"""Keeps one comment of ours on a pull request."""

import os

import msgspec

from cilab.errors import LabError
from cilab.github import GitHub, GitHubError, repo_in

MARKER = "<!-- cilab-review -->"
MAX_COMMENT = 65_536
ACTIONS_LOGIN = "github-actions[bot]"
_CUT = "\n\n**This review was cut to fit a comment. The whole of it is in the job's log.**"


class _User(msgspec.Struct):
    login: str


class _Comment(msgspec.Struct):
    id: int
    body: str | None = None
    user: _User | None = None


def post_comment(pull_request: int, markdown: str) -> None:
    repo = repo_in(os.environ.get("GITHUB_REPOSITORY", "").strip())
    github = GitHub()
    if not (repo and github.token):
        raise LabError(
            "--comment needs GITHUB_TOKEN, and GITHUB_REPOSITORY as owner/name. Set both."
        )
    body = {"body": _fitted(f"{MARKER}\n{markdown}")}
    comments = f"/repos/{repo}/issues/{pull_request}/comments"
    marked = [
        comment
        for page in github.pages(comments, list[_Comment])
        for comment in page
        if (comment.body or "").startswith(MARKER)
    ]
    # Anyone can paste the marker, so the author must be us too.
    us = _own_login(github) if marked else None
    ours = [comment for comment in marked if comment.user and comment.user.login == us]
    for comment in ours:
        github.send("PATCH", f"/repos/{repo}/issues/comments/{comment.id}", body)
    if not ours:
        github.send("POST", comments, body)


def _own_login(github: GitHub) -> str:
    try:
        return github.get("/user", _User).login
    except GitHubError as error:
        if error.status in (403, 404):  # a workflow's token belongs to no user
            return ACTIONS_LOGIN
        raise


def _fitted(body: str) -> str:
    # Bytes are never fewer than characters, however GitHub counts them.
    data = body.encode()
    if len(data) <= MAX_COMMENT:
        return body
    # Cut between findings: half of one could leave its quote outside its code marks.
    return data[: data.rindex(b"\n- ", 0, MAX_COMMENT - len(_CUT))].decode() + _CUT
