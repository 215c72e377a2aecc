"""Loopback stand-ins for a model's server and for GitHub's comments."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        self.sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append((self.path, dict(self.headers), self.sent))
        self.server.ports.add(self.client_address[1])
        if answer := self.server.answer(self):
            status, body, *headers = answer
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {
                "Content-Length": len(data),
                **(headers[0] if headers else {}),
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.ports = [], set()
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # clients hang up on purpose


def completion(text, finish="stop", **message):
    choice = {"finish_reason": finish, "message": {"content": text, **message}}
    return 200, {
        "model": "served-1",
        "choices": [choice],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3},
    }


def generated(text, finish="STOP"):
    candidate = {"finishReason": finish, "content": {"role": "model", "parts": [{"text": text}]}}
    return 200, {
        "modelVersion": "served-1",
        "candidates": [candidate],
        "usageMetadata": {"promptTokenCount": 7, "totalTokenCount": 10},
    }


def refusal(status, message="No.", *details):
    return status, {"error": {"code": status, "message": message, "details": list(details)}}


def in_a_list(answer):
    return answer[0], [answer[1]]


def quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    return refusal(
        429,
        "Quota exceeded.",
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0s"},
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
    )


def hang_up_mid_body(request):
    request.send_response(200)
    request.send_header("Content-Length", "500")
    request.end_headers()
    request.wfile.write(b'{"choices": [')
    request.close_connection = True


class FakeModel(Loopback):
    """Gives its answers in turn, and then the last one for ever. An answer may be a function."""

    key = "a-key-for-" + "tests"

    def __init__(self):
        super().__init__()
        self.answers = [completion("good")]

    def answer(self, request):
        answer = self.answers.pop(0) if self.answers[1:] else self.answers[0]
        return answer(request) if callable(answer) else answer


class FakeComments(Loopback):
    BOT = "github-actions[bot]"

    def __init__(self):
        super().__init__()
        self.comments, self.refuse_writes = [], False

    def add(self, login, body):
        self.comments.append({"id": len(self.comments), "user": {"login": login}, "body": body})

    def answer(self, request):
        address = urlsplit(request.path)
        if address.path == "/user" or (request.command != "GET" and self.refuse_writes):
            return 403, {"message": "Resource not accessible by integration"}
        if request.command == "GET":
            page = int(parse_qs(address.query).get("page", [1])[0])
            more = {"Link": f'<{self.url}{address.path}?page={page + 1}>; rel="next"'}
            return (
                200,
                self.comments[(page - 1) * 100 : page * 100],
                more if self.comments[page * 100 :] else {},
            )
        if len(request.sent["body"]) > 65_536:
            return 422, {"message": "Body is too long"}
        if request.command == "POST":
            self.add(self.BOT, request.sent["body"])
            return 201, {}
        self.comments[int(address.path.rpartition("/")[2])]["body"] = request.sent["body"]
        return 200, {}
