"""A loopback server with the parts of GitHub's REST API that `cilab class` reads.

Paths, field names, paging and errors follow GitHub's published description of the API.
"""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "a-token-for-the-made-up-class"

Json = dict[str, Any]


@dataclass
class Repo:
    name: str
    folder: Path
    size: int = 300
    attempts: list[Json] = field(default_factory=list)
    activity: list[Json] = field(default_factory=list)

    def pushed(self, commit: str, at: str, branch: str = "main") -> None:
        self.activity.insert(
            0,
            {
                "id": len(self.activity),
                "ref": f"refs/heads/{branch}",
                "after": commit,
                "timestamp": at,
                "activity_type": "push",
            },
        )

    def ran(
        self, workflow: str, conclusion: str | None, at: str, *, again: bool = False, **fields: Any
    ) -> None:
        """Add a run, or with `again` a re-run of the latest."""
        run_id = self.attempts[-1]["id"] if again else len(self.attempts) + 1
        earlier = [attempt for attempt in self.attempts if attempt["id"] == run_id]
        is_review = workflow == "review"
        self.attempts.append(
            {
                "id": run_id,
                "run_attempt": len(earlier) + 1,
                "path": f".github/workflows/{workflow}.yml",
                "event": "pull_request" if is_review else "push",
                "head_branch": "practice/bad-name" if is_review else "main",
                "head_sha": self.activity[0]["after"] if self.activity else "",
                "status": "completed" if conclusion else "queued",
                "conclusion": conclusion,
                "created_at": earlier[0]["created_at"] if earlier else at,
                "run_started_at": at,
                "html_url": f"https://github.example/{self.name}/actions/runs/{run_id}",
                "actor": {"login": self.name.partition("/")[2]},
                "repository": {"full_name": self.name},
                "head_repository": {"full_name": self.name},
                "pull_requests": [],
                "steps": [{"name": "Review" if is_review else "Test", "conclusion": conclusion}],
                **fields,
            }
        )


class MadeUpGitHub(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repos: dict[str, Repo] = {}
        self.paths: list[str] = []  # of every request
        self.charged = 0  # requests that count against the rate limit: all but those answered 304
        self.counting = threading.Lock()
        # Refusals to give before answering properly: a pattern of paths, a status, headers.
        self.refusals: list[tuple[str, int, dict[str, str]]] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def variables(self) -> dict[str, str]:
        return {"GITHUB_API_URL": self.url, "GITHUB_SERVER_URL": self.url, "GH_TOKEN": TOKEN}


class _Handler(BaseHTTPRequestHandler):
    server: MadeUpGitHub

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        self.server.paths.append(address.path)
        for refusal in self.server.refusals:
            if re.search(refusal[0], address.path):
                self.server.refusals.remove(refusal)
                return self._send(refusal[1], {"message": "Refused"}, refusal[2])
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self._send(401, {"message": "Bad credentials"})
        _, _, owner, name, *rest = address.path.split("/")
        repo = self.server.repos.get(f"{owner}/{name}")
        if repo is None:
            return self._send(404, {"message": "Not Found"})
        query = dict(parse_qsl(address.query))
        attempts = [attempt for attempt in repo.attempts if rest[2:3] == [str(attempt["id"])]]
        match rest:
            case []:
                details = {"full_name": repo.name, "default_branch": "main", "size": repo.size}
                self._send(
                    200,
                    details
                    | {
                        "clone_url": repo.folder.as_uri(),
                        "html_url": f"https://github.example/{repo.name}",
                    },
                )
            case ["activity"]:
                ref = query.get("ref", "").removeprefix("refs/heads/")
                chosen = [
                    one for one in repo.activity if not ref or one["ref"] == f"refs/heads/{ref}"
                ]
                self._page(None, chosen, query)
            case ["actions", "runs"]:
                latest = {attempt["id"]: attempt for attempt in repo.attempts}
                self._page("workflow_runs", list(latest.values())[::-1], query)
            case ["actions", "runs", _, "attempts", number]:
                self._send(200, attempts[int(number) - 1])
            case ["actions", "runs", _, "jobs"]:
                chosen = attempts if query.get("filter") == "all" else attempts[-1:]
                self._page(
                    "jobs",
                    [
                        {key: one[key] for key in ("run_attempt", "conclusion", "steps")}
                        for one in chosen
                    ],
                    query,
                )
            case _:
                self._send(404, {"message": "Not Found"})

    def _page(self, key: str | None, items: list[Json], query: dict[str, str]) -> None:
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        following = f"{self.server.url}{urlsplit(self.path).path}?{urlencode(query | {'page': str(page + 1)})}"
        shown = items[(page - 1) * size : page * size]
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        self._send(200, {"total_count": len(items), key: shown} if key else shown, link)

    def _send(self, status: int, body: object, headers: dict[str, str] | None = None) -> None:
        """Answers 304, with no body, when the request already holds this answer's ETag."""
        content, headers = json.dumps(body).encode(), dict(headers or {})
        if status == 200:
            headers["ETag"] = f'W/"{hashlib.sha256(content).hexdigest()}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                status, content = 304, b""
        if status != 304:
            with self.server.counting:
                self.server.charged += 1
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
