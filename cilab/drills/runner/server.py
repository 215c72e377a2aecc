"""Answers a job's requests to the model, GitHub and the package index, and refuses the rest."""

import json
import os
import re
import socket
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote

from cilab.drills.names import CRASH, NEEDS_SETUP
from cilab.drills.runner import downloads, github, installing, job, model, pointers


def handle(connection: socket.socket, fault: str, good_key: str) -> None:
    """Answers the one request on a connection."""
    with connection:
        try:
            _Handler(connection, fault, good_key)
        except OSError:
            pass  # the client has gone
        except Exception as error:
            job.note(CRASH, f"the server: {error!r}")


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, connection: socket.socket, fault: str, good_key: str) -> None:
        self._fault, self._good_key = fault, good_key
        super().__init__(connection, ("", 0), None)  # type: ignore[arg-type]

    def respond(self) -> None:
        match self.path.split("/")[1:]:
            case ["model", "chat", "completions"]:
                self._model()
            case ["github", *_]:
                self._github(self.path.removeprefix("/github"))
            case ["packages", name, *file]:
                self._package(name, unquote("".join(file)))
            case ["web", "gitleaks", "gitleaks", "releases", *rest]:
                self._release(rest)
            case ["astral", "uv", *_, "install.sh"]:
                self._send(200, b"drill install-uv\n")
            case _:
                self._refuse()

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = respond

    def _model(self) -> None:
        sent = self._sent()
        if not sent.get("messages"):
            self._send(400, {"error": {"message": "There are no messages."}})
        else:
            self._send(*model.answer(self._fault, self._token() == self._good_key, sent))

    def _github(self, path: str) -> None:
        try:
            answer = github.call(self.command, path, self._token(), self._sent())
        except github.Refusal as refusal:
            self._send(refusal.status, {"message": str(refusal)})
            return
        if self.headers.get("Accept", "").endswith("diff"):
            self._send(200, github.diff().encode())
        else:
            self._send(201 if self.command == "POST" else 200, answer)

    def _package(self, key: str, file: str) -> None:
        """Serves a package's page of links, or one of its wheels."""
        packages, needs_setup = pointers.load_catalogue()
        if key in needs_setup:
            job.note(NEEDS_SETUP, key)
        elif key not in packages:
            job.note_unavailable(f"the package {key}", installing.OTHER_PACKAGES)
        if key not in packages or key == "cilab":  # which is not published
            self._send(404, b"")
            return
        wheels = {pointers.wheel_name(packages[key], one): one for one in packages[key]["versions"]}
        if file in wheels:
            self._send(200, pointers.wheel(packages[key], wheels[file]))
        else:
            links = "".join(f'<a href="{name}">{name}</a>' for name in wheels)
            self._send(200, f"<!DOCTYPE html>{links}".encode(), {"Content-Type": "text/html"})

    def _release(self, parts: list[str]) -> None:
        """As on GitHub, a download is a redirect, so a client that follows none gets nothing."""
        releases = f"{os.environ['DRILL_SERVER']}/web/gitleaks/gitleaks/releases"
        match parts:
            case ["latest", "download", name]:
                self._send(302, b"", {"Location": f"{releases}/file/{downloads.NEWEST}/{name}"})
            case ["download", tag, name] if tag.startswith("v"):
                self._send(302, b"", {"Location": f"{releases}/file/{tag[1:]}/{name}"})
            case ["file", version, name] if content := downloads.release_file(version, name):
                self._send(200, content)
            case ["file" | "download", *_]:
                self._send(404, b"Not Found")
            case _:
                self._refuse()

    def _refuse(self) -> None:
        where = re.sub(r"^/web", "github.com", self.path).removesuffix(":443")
        job.note_unavailable(f"the internet ({where})", "Install with pip and `cilab setup`")
        self._send(403, {"message": "A drill has no internet."})

    def _token(self) -> str:
        return self.headers.get("Authorization", "").rpartition(" ")[2]

    def _sent(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0)))))
        except (ValueError, TypeError):
            return {}

    def _send(self, status: int, body: object, headers: dict[str, str] | None = None) -> None:
        headers = {"Retry-After": "0"} | (headers or {})
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            headers["Content-Type"] = "application/json"
        if status != 500:  # for which it saves the client's pauses
            del headers["Retry-After"]
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
