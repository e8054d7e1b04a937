"""Whatever a model server or a web service sends, the step ends with a result or a sentence."""

import json
import socket
import threading
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.activity import Activity
from runtime.secrets import Secret
from tests.flows import flow, llm
from tests.fuzz import awkward
from tests.fuzz.effort import cases
from tests.fuzz.outcomes import assert_explained
from tests.runtime import web_runs
from tests.runtime.model_runs import models_at, run_with

USAGE = {"prompt_tokens": 3, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 1}}
WHOLE = {"choices": [{"message": {"content": "a", "refusal": None}, "finish_reason": "stop"}], "usage": USAGE}
ERROR = {"error": {"message": "no", "code": 500, "type": "server_error"}}
CHUNKS = [
    {"choices": [{"delta": {"content": [{"text": "a"}]}, "finish_reason": None}]},
    {"choices": [{"delta": {"refusal": None}, "finish_reason": "stop"}]},
    {"choices": [], "usage": USAGE},
]
# Without 429 and 402, which are waited out, and without Location, so that nothing generated is ever an address.
STATUSES = [200, 200, 200, 200, 100, 101, 204, 302, 304, 400, 401, 404, 408, 500, 599, 999]
HEADERS = {
    "Content-Type": [
        *("application/json", "text/event-stream", "text/event-streams", "text/html", "", "é", "a; charset"),
        *(f"text/plain; charset={name}" for name in ("utf-16", "idna", "hex", "undefined", "unicode_escape", "é")),
    ],
    "Content-Encoding": ["gzip", "deflate", "br", "zstd", "identity", "gzip, gzip", "é"],
    "Transfer-Encoding": ["chunked", "é"],
    "Set-Cookie": ["a=b", "=", "a=b; Max-Age=" + "9" * 400, "a=b; Expires=0", "é=é; Domain=é", "$a=b", "a=b; Port=x"],
    "Date": ["Mon, 99 Jan 99999 00:00:00 +9999", "é"],
    "X-Other": ["", "é", "x" * 9000],
}


class RawServer:
    """Answers each request with `reply`, whatever bytes that holds, and hangs up."""

    def __init__(self, listener):
        self.url, self.reply = f"http://127.0.0.1:{listener.getsockname()[1]}", b""
        threading.Thread(target=self._serve, args=(listener,), daemon=True).start()

    def _serve(self, listener):
        with suppress(OSError):
            while True:
                self._answer(listener.accept()[0])

    def _answer(self, peer):
        with peer, suppress(OSError):
            peer.recv(2**16)
            peer.sendall(self.reply)
            peer.shutdown(socket.SHUT_WR)
            while peer.recv(2**16):
                pass


@pytest.fixture
def raw():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield RawServer(listener)


def as_events(chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in (chunks if isinstance(chunks, list) else [chunks]))


@st.composite
def replies(draw):
    is_stream = draw(st.booleans())
    content = draw(awkward.changed(st.sampled_from([CHUNKS] if is_stream else [WHOLE, WHOLE, ERROR])))
    body = (as_events(content) if is_stream else json.dumps(content)).encode()
    headers = {"Content-Type": "text/event-stream" if is_stream else "application/json", "Connection": "close"}
    for name in draw(st.lists(st.sampled_from(sorted(HEADERS)), max_size=2)):
        headers[name] = draw(st.sampled_from(HEADERS[name]))
    status = f"HTTP/1.1 {draw(st.sampled_from(STATUSES))} {draw(st.sampled_from(['OK', '', 'Très bien']))}"
    head = "\r\n".join([status, *(f"{name}: {value}" for name, value in headers.items()), "", ""])
    return head.encode(draw(st.sampled_from(["utf-8", "latin-1"]))) + body


any_reply = replies() | awkward.damaged(replies(), st.sampled_from([b"", b"\0", b"\xff", b"\r\n", b"\n\n", b":"]))


def test_any_reply_of_a_model_server_is_explained(raw, finish):
    @cases(200)
    @given(any_reply, st.booleans())
    def explained(reply, is_watched):
        raw.reply, activity = reply, Activity()
        activity.watch([()] if is_watched else None)
        # A model of its own, since what a server has shown of its streams is remembered by model.
        document = flow(llm("ask", "hello", max_retries=0, model=f"gpt-4o-{hash(reply)}"))
        outcome = finish(run_with(models_at(raw), document, activity=activity))
        assert_explained(outcome.steps)
        assert outcome.status != "paused" or outcome.reason
        ends.add(outcome.status)

    ends = set()
    explained()
    assert ends == {"succeeded", "failed", "paused"}


def test_any_reply_of_a_web_service_is_explained(raw, finish, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", raw.url.removeprefix("http://"))

    @cases(150)
    @given(any_reply, awkward.stored)
    def explained(reply, value):
        raw.reply = reply
        parts = {"query": {"a": "{{ value }}"}, "headers": {"a": "{{ secrets.A }}"}, "json": "{{ value }}"}
        step = finish(web_runs.call(raw.url + "/{{ value }}", value, [Secret("A", "completion")], **parts))
        assert_explained([step])
        assert "completion" not in json.dumps([step.output, step.error])
        ends.add(step.status)

    ends = set()
    explained()
    assert ends == {"succeeded", "failed"}
