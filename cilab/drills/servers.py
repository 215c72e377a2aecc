"""The model and GitHub, as one loopback server for the length of a drill."""

import json
import socket
import threading
from pathlib import Path
from random import Random
from typing import Any

from cilab.drills.protocol import COMMENT, MODEL_CALL, MODEL_FINDING, UNAVAILABLE, Request

GOOD_KEY = "a-key-for-the-drill"


class _EvenLuck(Random):
    """Shows only the faults that a prompt makes likelier than not, so a drill never flakes."""

    def random(self) -> float:
        return 0.5


def serve_model_and_github(request: Request, trace: Path) -> str:
    listener = socket.create_server(("127.0.0.1", 0))

    def accept() -> None:
        while True:
            caller = listener.accept()
            threading.Thread(target=_handle, args=(request, trace, *caller), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def _handle(request: Request, trace: Path, connection: socket.socket, address: Any) -> None:
    from http.server import BaseHTTPRequestHandler  # slow to import, and most drills never call

    def note(kind: str, detail: str) -> None:
        with open(trace, "a", encoding="utf-8") as lines:
            lines.write(f"{kind}\t\t{' '.join(detail.split())}\n")

    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            body: object
            if self.path == "/model/chat/completions":
                note(MODEL_CALL, "")
                status, body = _model(request.fault, self.headers.get("Authorization", ""), sent)
            elif not (self.path.startswith("/github/") and "/comments" in self.path):
                note(UNAVAILABLE, f"the internet ({self.path})")
                status, body = 403, {"message": "A drill has no internet."}
            elif self.command == "GET":
                status, body = 200, []
            elif request.can_comment:
                note(COMMENT, str(sent.get("body")))
                status, body = 201, {"id": 1}
            else:
                status, body = 403, {"message": "Resource not accessible by integration"}
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            if status == 500:
                self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PATCH = do_CONNECT = respond

    with connection:
        Handler(connection, address, None)  # type: ignore[arg-type]


def _model(fault: str, authorisation: str, sent: Any) -> tuple[int, object]:
    if authorisation != f"Bearer {GOOD_KEY}":
        return 400, [{"error": {"code": 400, "message": "API key not valid."}}]
    if fault == "http-error":
        return 500, [{"error": {"code": 500, "message": "Internal error."}}]
    prompt, text = sent["messages"][0]["content"], sent["messages"][-1]["content"]
    if fault == "empty-answer":
        content = ""
    elif '"findings"' in prompt:
        finding = {
            "file": "hello_app/planted.py",
            "line": 1,
            "quote": "def double(number):",
            "problem": MODEL_FINDING,
        }
        content = json.dumps({"findings": [finding]})
    else:
        from cilab.models.stand_in import write_summary

        content = write_summary(prompt, text, _EvenLuck())
    return 200, {
        "model": "drill",
        "choices": [{"finish_reason": "stop", "message": {"content": content}}],
    }
