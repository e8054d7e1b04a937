"""A web service on loopback. It echoes each request, unless a test scripts its answers."""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Received:
    method: str
    path: str
    headers: Message
    body: bytes

    def __str__(self):
        return f"{self.method} {self.path} {self.headers.items()} {self.body.decode(errors='replace')}"


@dataclass
class Answer:
    body: Any = b""
    """Bytes are sent as they are, and anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


def echo(request):
    return Answer(
        {"path": request.path, "headers": dict(request.headers), "body": request.body.decode(errors="replace")}
    )


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


class WebService(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128
    keeps_bodies = True

    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.requests, self.answer = [], echo
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def script(self, *answers):
        """Gives these answers in order, and then echoes again. None hangs up."""
        left = list(answers)
        self.answer = lambda request: left.pop(0) if left else echo(request)

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has timed out, or read enough, hangs up."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        left = int(self.headers.get("Content-Length", 0))
        while left and not self.server.keeps_bodies and (piece := self.rfile.read(min(left, 2**16))):
            left -= len(piece)
        sent = self.rfile.read(left)
        request = Received(self.command, self.path, self.headers, sent)
        self.server.requests.append(request)
        answer = self.server.answer(request)
        if answer is None:
            self.close_connection = True
            return
        is_json = not isinstance(answer.body, bytes)
        body = json.dumps(answer.body).encode() if is_json else answer.body
        headers = {"Content-Length": len(body)} | ({"Content-Type": "application/json"} if is_json else {})
        self.send_response(answer.status)
        for name, value in (headers | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = respond

    def log_message(self, *arguments):
        pass
