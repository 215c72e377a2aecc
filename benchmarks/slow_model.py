"""A loopback chat server that takes a fixed time over each answer."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


def serve(answer: str, seconds: float) -> dict[str, str]:
    """Starts it, and returns the variables that point a client at it."""
    body = json.dumps(
        {"choices": [{"finish_reason": "stop", "message": {"content": answer}}]}
    ).encode()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(seconds)
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

        def log_message(self, format: str, *args: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"LLM_BASE_URL": f"http://127.0.0.1:{server.server_port}", "LLM_API_KEY": "none"}
