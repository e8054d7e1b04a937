"""A chat-completions server on loopback, for tests to script and to inspect."""

import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from tests.streamed_replies import events

USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}

RateLimit = Callable[[float], float]
"""Given the time, admits a request and gives 0, or gives the seconds until it would."""


@dataclass(frozen=True)
class Reply:
    """`text` is the answer, or with an error status the error's message. `body` replaces the whole body."""

    status: int = 200
    text: str | None = ""
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)
    finish_reason: str | None = "stop"
    code: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    usage: Mapping[str, Any] | None = field(default_factory=USAGE.copy)
    hang_up: bool = False
    """Closes the socket without a word."""
    cut_at: int | None = None
    """Closes the socket after that many bytes of the body."""
    between: Callable[[], object] = lambda: None
    """Called between the words of a stream."""
    stream_ends: list[Any] | None = None
    """Events that take the place of a stream's proper end."""

    def encode(self, model: str) -> bytes:
        if isinstance(self.body, str):
            return self.body.encode()
        if self.body is not None:
            return json.dumps(self.body).encode()
        if self.status != 200:
            return json.dumps({"error": {"message": self.text or "scripted failure", "code": self.code}}).encode()
        message = {"role": "assistant", "content": self.text, "refusal": self.refusal}
        if self.reasoning:
            message["reasoning_content"] = self.reasoning
        choices = [{"index": 0, "message": message, "finish_reason": self.finish_reason}]
        return json.dumps(
            {"object": "chat.completion", "model": model, "choices": choices, "usage": self.usage}
        ).encode()


@dataclass
class TokenBucket:
    per_minute: int
    burst: int
    _full_at: float = 0.0

    def __call__(self, now: float) -> float:
        interval = 60 / self.per_minute
        full_at = max(self._full_at, now) + interval
        if (wait := full_at - now - self.burst * interval) > 1e-6:
            return wait
        self._full_at = full_at
        return 0


@dataclass
class SlidingWindow:
    requests: int
    seconds: float = 60
    _admitted: deque[float] = field(default_factory=deque)

    def __call__(self, now: float) -> float:
        if len(self._admitted) == self.requests:
            if (wait := self._admitted[0] + self.seconds - now) > 0:
                return wait
            self._admitted.popleft()
        self._admitted.append(now)
        return 0


@dataclass
class FixedWindow:
    """The first window begins with the first request."""

    requests: int
    seconds: float = 60
    _began: float | None = None
    _used: int = 0

    def __call__(self, now: float) -> float:
        if self._began is None:
            self._began = now
        if passed := (now - self._began + 1e-9) // self.seconds:
            self._began, self._used = self._began + passed * self.seconds, 0
        if self._used == self.requests:
            return self._began + self.seconds - now
        self._used += 1
        return 0


def prompt_of(request: dict[str, Any]) -> str:
    prompt = next(message["content"] for message in reversed(request["messages"]) if message["role"] == "user")
    return prompt if isinstance(prompt, str) else "".join(part["text"] for part in prompt if part["type"] == "text")


class ModelServer:
    """Use it as a context manager. `answer` is called with the prompt, on that request's own thread."""

    def __init__(
        self, *, limit: RateLimit | None = None, retry_after: bool = True, key: str | None = None, port: int = 0
    ) -> None:
        self.answer: Callable[[str], str | Reply] = lambda prompt: f"re: {prompt}"
        self.screen: Callable[[str, dict[str, str], dict[str, Any]], Reply | None] = lambda *request: None
        """Sees each request's path, headers and body first, and may reply in place of all the rest."""
        self.models: list[str] | Reply = ["test-model", "other-model"]
        self.limit, self.retry_after = limit, retry_after
        self.key = key
        """If set, a request with any other key gets 401."""
        self.prompts: list[str] = []
        self.requests: list[dict[str, Any]] = []
        """The bodies of the chat requests that the key and the limit let through."""
        self.headers: list[dict[str, str]] = []
        """Those of every request, with names in lower case."""
        self.peak = self.refusals = self._in_flight = 0
        self._lock = threading.Lock()
        self._listener = _Listener(("127.0.0.1", port), _Exchange)
        self._listener.owner = self
        self.port = self._listener.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()

    def respond(self, path: str, headers: dict[str, str], request: dict[str, Any]) -> Reply:
        self.headers.append(headers)
        if reply := self.screen(path, headers, request):
            return reply
        if self.key is not None and headers.get("authorization") != f"Bearer {self.key}":
            return Reply(401, f"Incorrect key: {headers.get('authorization')}", code="invalid_api_key")
        if path == "/v1/models":
            models = self.models
            return models if isinstance(models, Reply) else Reply(body={"data": [{"id": name} for name in models]})
        return self._chat(request) if path == "/v1/chat/completions" else self.other_route(path, request)

    def other_route(self, path: str, request: dict[str, Any]) -> Reply:
        return Reply(404, "No such path")

    def _chat(self, request: dict[str, Any]) -> Reply:
        prompt = prompt_of(request)
        with self._lock:
            if self.limit and (wait := self.limit(time.monotonic())):
                self.refusals += 1
                hint = {"Retry-After": str(math.ceil(wait))} if self.retry_after else {}
                return Reply(429, "Rate limit reached", headers=hint, code="rate_limit_exceeded")
            self.requests.append(request)
            self.prompts.append(prompt)
            self._in_flight += 1
            self.peak = max(self.peak, self._in_flight)
        try:
            answer = self.answer(prompt)
        finally:
            with self._lock:
                self._in_flight -= 1
        return answer if isinstance(answer, Reply) else Reply(text=answer)


def _form(content_type: str, body: bytes) -> dict[str, Any]:
    """Each field as text, and a file's name as `filename`."""
    fields = {}
    for part in message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body).walk():
        if isinstance(content := part.get_payload(decode=True), bytes):
            fields[str(part.get_param("name", header="content-disposition"))] = content.decode()
            fields |= {"filename": name} if (name := part.get_filename()) else {}
    return fields


class _Listener(ThreadingHTTPServer):
    request_queue_size = 2048
    owner: ModelServer


class _Exchange(BaseHTTPRequestHandler):
    server: _Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A client that timed out or was cancelled is gone by the time that its answer is ready.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self._serve({"method": self.command} if self.command == "DELETE" else {})

    do_DELETE = do_GET

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) == length:
            is_form = self.headers.get_content_type() == "multipart/form-data"
            self._serve(_form(self.headers["Content-Type"], body) if is_form else json.loads(body or "{}"))

    def _serve(self, request: dict[str, Any]) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.owner.respond(self.path, headers, request)
        if reply.hang_up:
            self.close_connection = True
            return
        if request.get("stream") and reply.status == 200 and reply.body is None:
            return self._stream(reply, request)
        body = reply.encode(request.get("model", ""))
        self.send_response(reply.status)
        kind = "text/html" if body.startswith(b"<") else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": str(len(body)), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: reply.cut_at])
        self.close_connection |= reply.cut_at is not None

    def _stream(self, reply: Reply, request: dict[str, Any]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events(reply, request):
            self.wfile.write(f"{len(event):x}\r\n{event}\r\n".encode())
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass
