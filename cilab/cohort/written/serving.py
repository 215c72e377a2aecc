"""Serves an app to this machine's browser alone, at an address that cannot be guessed."""

import hmac
import secrets
import socket
import threading
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

from cilab.errors import LabError

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, our own posts would have no Origin
    "X-Content-Type-Options": "nosniff",
}


class Private:
    """Lets through only the requests of our own page, one at a time.

    The token is in the path. A cookie would also go to every other port of this machine.
    """

    def __init__(self, app: WSGIApplication, port: int) -> None:
        self.token = secrets.token_urlsafe(18)
        self.busy = threading.Lock()
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        self._app = DispatcherMiddleware(Response(status=404), {f"/{self.token}": app})

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if refusal := self._refusal(Request(environ)):
            response = Response(refusal, 403, mimetype="text/plain")
        else:
            with self.busy:
                response = Response.from_app(self._app, environ, buffered=True)
        response.headers.update(_HEADERS)
        return response(environ, start_response)

    def _refusal(self, request: Request) -> str:
        host = request.headers.get("Host")
        if host not in self._hosts:  # another site's name, pointed at this machine
            return f"This page answers only at {self._hosts[0]}."
        if request.origin not in (None, f"http://{host}"):
            return "This page takes no request from another site."
        given = request.path.split("/")[1]
        if not hmac.compare_digest(given.encode(), self.token.encode()):
            return "Open the whole address that cilab mark printed. It is new at each start."
        return ""


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Says nothing, since every address holds the token."""


class Server:
    def __init__(self, app: WSGIApplication, port: int) -> None:
        """Port 0 means any that is free."""
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError:
            raise LabError(f"Port {port} cannot be used. Name another, or leave it out.") from None
        with listener:
            port = listener.getsockname()[1]
            self._private = Private(app, port)
            self._server = make_server(
                LOOPBACK,
                port,
                self._private,
                threaded=True,
                request_handler=_Quiet,
                fd=listener.fileno(),
            )
        self.address = f"http://{LOOPBACK}:{port}/{self._private.token}/"

    def serve_until_interrupted(self) -> None:
        """Returns after Ctrl-C, once a mark that is being saved has been. It then takes no more."""
        self._server.serve_forever()
        self._private.busy.acquire()
