"""The part of GitHub's API that a review needs: one pull request, and its comments."""

import json
import os
import re
from typing import Any

from cilab.drills.names import BLANK_COMMENT, COMMENT, PULL_REQUEST, REPOSITORY, TOKEN
from cilab.drills.runner import downloads, job

BOT = {"login": "github-actions[bot]", "type": "Bot"}
HOW_TO_COMMENT = "Post the review with `gh pr comment`, or `review_diff.py --comment`"


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def call(method: str, path: str, token: str, sent: dict[str, Any] | None = None) -> Any:
    """Returns the answer to a request, or raises a Refusal."""
    path, sent = path.partition("?")[0].rstrip("/"), sent or {}
    if path == "/repos/gitleaks/gitleaks/releases/latest":
        return _newest_gitleaks()
    if token != TOKEN:
        raise Refusal(401, "Bad credentials: pass ${{ github.token }} to this step")
    if path == "/user":
        raise Refusal(403, "Resource not accessible by integration")

    route = re.fullmatch(rf"/repos/{REPOSITORY}/(issues|pulls)/(.*)", path)
    match [method, route[1], *route[2].split("/")] if route else []:
        case ["GET", "issues", number, "comments"]:
            _require_access(number, "read")
            return comments()
        case ["POST", "issues", number, "comments"]:
            _require_access(number, "write")
            return _save(max((one["id"] for one in comments()), default=0) + 1, _text_of(sent))
        case ["PATCH" | "DELETE", "issues", "comments", comment_id]:
            _require_access(str(PULL_REQUEST), "write")
            if comment_id not in [str(one["id"]) for one in comments()]:
                raise Refusal(404, "Not Found")
            return _save(int(comment_id), _text_of(sent) if method == "PATCH" else None)
        case ["POST", "pulls", number, "reviews"]:
            _require_access(number, "write")
            return _review(sent)
        case ["GET", "pulls", number]:
            _require_access(number, "read")
            return pull_request()
    job.note_unavailable(f"GitHub's {method} {path}", HOW_TO_COMMENT)
    raise Refusal(404, "Not Found")


def comments() -> list[dict[str, Any]]:
    return list(json.loads(job.read("comments.json") or "[]"))


def pull_request() -> dict[str, Any]:
    """Returns the pull request that started the run, which is empty if a push did."""
    return dict(json.loads(job.read("event.json")).get("pull_request", {}))


def diff() -> str:
    import subprocess

    command = ["git", "--git-dir", job.path("origin.git"), "diff", os.environ["DRILL_PUSHED"]]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _require_access(number: str, level: str) -> None:
    if number != str(pull_request().get("number")):
        if number.isdecimal() and pull_request():
            raise Refusal(404, f"Not Found: {number} is not the number of this pull request")
        raise Refusal(404, "Not Found: the number of the pull request is missing")
    if job.may("pull-requests", level):
        return
    needed = f"`pull-requests: {level}` under `permissions:`"
    if job.may("issues", level):
        job.note_unavailable("a ruling on `issues` rights in a pull request", f"Put {needed}")
    raise Refusal(403, f"Resource not accessible by integration: the job needs {needed}")


def _text_of(sent: dict[str, Any]) -> str:
    text = sent.get("body")
    if not isinstance(text, str) or not text.strip():
        job.note(BLANK_COMMENT)
        raise Refusal(422, "Body cannot be blank")
    job.note(COMMENT, text)
    return text


def _save(comment_id: int, text: str | None) -> dict[str, Any]:
    """Writes a comment, or deletes it if there is no text."""
    address = f"https://github.com/{REPOSITORY}/pull/{PULL_REQUEST}#issuecomment-{comment_id}"
    comment = {"id": comment_id, "body": text, "user": BOT, "html_url": address}
    kept = [one for one in comments() if one["id"] != comment_id]
    if text:
        kept.append(comment)
    job.write(job.path("comments.json"), json.dumps(kept))
    return comment


def _review(sent: dict[str, Any]) -> dict[str, Any]:
    if sent.get("event") == "APPROVE":
        raise Refusal(422, "GitHub Actions is not permitted to approve pull requests")
    if sent.get("event") not in ("COMMENT", "REQUEST_CHANGES"):
        return {"id": 1, "state": "PENDING"}  # a draft, which nobody sees
    return {"id": 1, "body": _text_of(sent)}


def _newest_gitleaks() -> dict[str, Any]:
    tag, name = f"v{downloads.NEWEST}", downloads.archive_name(downloads.NEWEST)
    asset = {"name": name, "browser_download_url": f"{downloads.RELEASES}/download/{tag}/{name}"}
    return {"tag_name": tag, "name": tag, "assets": [asset]}
