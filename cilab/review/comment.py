"""Keeps one comment of ours on a pull request."""

import os

import msgspec

from cilab.errors import LabError
from cilab.github import GitHub, GitHubError, repo_in
from cilab.review.markdown import HEADING

MARKER = "<!-- cilab-review -->"
MAX_COMMENT = 65_536
_CAN_PUSH = ("OWNER", "MEMBER", "COLLABORATOR")
_CUT = "\n\n**This review was cut to fit a comment. The whole of it is in the job's log.**"


class _User(msgspec.Struct):
    login: str


class _Comment(msgspec.Struct):
    id: int
    body: str | None = None
    user: _User | None = None
    author_association: str = ""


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
    us = _own_login(github) if marked else None
    replaced = [
        _replace(github, f"/repos/{repo}/issues/comments/{comment.id}", body)
        for comment in marked
        if _is_ours(comment, us)
    ]
    if not (replaced and replaced[-1]):  # the last word must be today's
        github.send("POST", comments, body)


def _is_ours(comment: _Comment, us: str | None) -> bool:
    """Whether a review posted it, with this token or another. A stranger can paste the marker."""
    author = comment.user.login if comment.user else ""
    if author == us or author.endswith("[bot]"):
        return True
    is_a_review = (comment.body or "").removeprefix(MARKER).lstrip().startswith(HEADING)
    return is_a_review and comment.author_association in _CAN_PUSH


def _replace(github: GitHub, address: str, body: dict[str, str]) -> bool:
    """False if this token may not edit that comment, or it has gone."""
    try:
        github.send("PATCH", address, body)
    except GitHubError as error:
        if error.status in (403, 404):
            return False
        raise
    return True


def _own_login(github: GitHub) -> str | None:
    try:
        return github.get("/user", _User).login
    except GitHubError as error:
        if error.status in (403, 404):  # a workflow's or an app's token belongs to no user
            return None
        raise


def _fitted(body: str) -> str:
    # Bytes are never fewer than characters, however GitHub counts them.
    data = body.encode()
    if len(data) <= MAX_COMMENT:
        return body
    # Cut between findings: half of one could leave its quote outside its code marks.
    return data[: data.rindex(b"\n- ", 0, MAX_COMMENT - len(_CUT))].decode() + _CUT
