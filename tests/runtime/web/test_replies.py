"""What an HTTP step makes of a reply, or of none."""

import gzip
import random
import threading
import time
from hashlib import sha256

import pytest

from runtime.context import Attempt
from runtime.control import Control
from runtime.network.pacer import Pacer
from runtime.web.bodies import text_of
from tests.flows import each, flow
from tests.product import PATIENCE
from tests.runtime.web_runs import call, http, run_with
from tests.web_service import Answer, redirect

BUSY = Answer({"error": "slow down"}, 429, {"Retry-After": "0.001"})
LARGEST = 20 * 2**20


@pytest.mark.parametrize(
    "body, content_type, expected",
    [
        (b'\xef\xbb\xbf{"b": 1, "a": null}', "application/problem+json", {"b": 1, "a": None}),
        (b"[1]", "text/plain", [1]),
        (b"123", "text/plain", "123"),
        (b"", "application/json", ""),
        (b'{"n": NaN}', "application/json", '{"n": NaN}'),
        (b"[1e999]", "application/json", "[1e999]"),
        (b"[" * 5000, "application/json", "[" * 5000),
        (b"caf\xe9", "text/html; charset=latin-1", "café"),
    ],
    ids=range(8),
)
async def test_the_body_is_parsed_if_it_is_json_and_is_otherwise_text(service, body, content_type, expected):
    service.script(Answer(body, 201, {"Content-Type": content_type, "X-Name": "é", "x-name": "2", "X-None": ""}))
    output = (await call(service.url)).output
    assert (output["status"], output["body"], output["headers"]["x-name"]) == (201, expected, "é, 2")
    assert output["headers"]["x-none"] == ""


QUOTING = '{"page": "<meta charset=gbk>", "city": "Zürich"}'
TABLE = "name;city\nJürgen Müller;Köln\nRenée Größe;Zürich\n"


@pytest.mark.parametrize(
    "text, encoding, content_type",
    [
        ('<meta charset="gbk"><p>价格表</p>', "gbk", "text/html"),
        ('<meta charset="gbk"><p>价格表</p>', "gbk", "application/octet-stream"),
        ('<meta charset="gbk"><p>é</p>', "utf-8", "text/html; charset=utf-8"),
        ("“Café” 5 €", "cp1252", "text/html; charset=iso-8859-1"),
        ('<?xml version="1.0" encoding="ISO-8859-2"?><n>Łódź</n>', "iso8859-2", "application/xml"),
        (TABLE, "utf-16", "text/csv; charset=utf-8"),
        (TABLE, "utf-16-le", "text/csv; charset=utf-16"),
        (TABLE, "cp1252", "application/vnd.ms-excel"),
        (TABLE, "utf-8", "application/octet-stream"),
        (TABLE + "\0" + TABLE, "utf-8", "application/octet-stream"),
        (TABLE, "utf-8", "text/csv; charset=zip"),
        (QUOTING, "utf-8", "text/csv"),
        ("<svg>é</svg>", "utf-8", "image/svg+xml"),
        ("\x1b[31mred\x1b[0m\x1ea\x1fb\0", "utf-8", "text/plain"),
        ("", "utf-8", "application/pdf"),
    ],
    ids=range(15),
)
async def test_text_is_read_as_a_browser_reads_it_whatever_its_type(service, text, encoding, content_type):
    service.script(Answer(text.encode(encoding), headers={"Content-Type": content_type}))
    assert (await call(service.url)).output["body"] == text


WESTERN = ["£5", "café", "25°C ±1 µm", "½ for ¥100", "Kettle,£5\n" * 500, '{"page": "<meta charset=gbk>", "n": "£5"}']
OTHERS = {"cp1251": "Цена товара сегодня высокая", "cp932": "本日の価格表をご覧ください", "gbk": "价格表在这里请看"}


@pytest.mark.parametrize("content_type", ["", "text/html", "text/csv; charset=unknown"])
def test_undeclared_text_is_windows_1252_unless_its_bytes_are_enough_to_show_another_encoding(content_type):
    western = WESTERN[:-1] if "html" in content_type else WESTERN
    assert [text_of(text.encode("cp1252"), content_type) for text in western] == western
    assert {name: text_of(text.encode(name), content_type) for name, text in OTHERS.items()} == OTHERS
    assert {text_of("£5".encode(name), content_type) for name in ("utf-8", "utf-8-sig", "utf-16")} == {"£5"}


async def test_a_meta_tag_that_json_quotes_does_not_set_its_encoding(service):
    service.script(Answer(QUOTING.encode(), headers={"Content-Type": "application/json"}))
    assert (await call(service.url)).output["body"]["city"] == "Zürich"


NOISE = random.Random(1).randbytes(600)
FILES = [b"%PDF-1.4\n1 0 obj\n<<>>", b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff\xe0", b"PK\x03\x04", gzip.compress(b"a")]
FILES += [NOISE, b"\0\1\2\xff", b"a" * 100_000 + NOISE * 4]


@pytest.mark.parametrize("content_type", ["", "text/html; charset=utf-8", "application/json", "image/png"])
async def test_a_binary_body_is_a_file_whatever_its_type(service, content_type):
    for body in FILES:
        service.script(Answer(body, headers={"Content-Type": content_type}))
        record = await call(service.url, max_retries=1)
        file = record.output["body"]
        assert (file["$file"], file["size"]) == (sha256(body).hexdigest(), len(body))
        assert not file["type"].startswith(("text/", "application/json"))


@pytest.mark.parametrize(
    "body, content_type, status, complaint",
    [
        (b"\x81\xa1a\xa1b", "application/msgpack", 400, "It sent binary data."),
        ("Цена".encode("cp1251"), "text/plain; charset=utf-8", 200, "cannot be read as utf-8"),
        (b"\xff\xfe" + NOISE, "application/json", 200, "set Read as to File"),
        (b"text", "text/plain; charset=iso-2022-kr", 200, "cannot be read as"),
        (FILES[1], "image/png", 404, "404 Not Found. It sent an image."),
    ],
)
async def test_an_error_says_what_the_body_is_without_quoting_it(service, body, content_type, status, complaint):
    service.script(Answer(body, status, {"Content-Type": content_type}))
    assert complaint in (await call(service.url)).error


@pytest.mark.parametrize("size, packed", [(LARGEST, True), (LARGEST + 1, True), (LARGEST + 1, False)])
async def test_a_text_may_have_20_mb_once_unpacked_and_no_more(service, size, packed):
    body = b"a" * size
    service.script(Answer(gzip.compress(body, 1), headers={"Content-Encoding": "gzip"}) if packed else Answer(body))
    record = await call(service.url, max_retries=1)
    assert len(record.output["body"]) == size if size == LARGEST else "20 MB" in record.error
    assert len(service.requests) == 1


@pytest.mark.parametrize("status, requests", [(304, 1), (400, 1), (403, 1), (404, 1), (408, 3), (500, 3), (503, 3)])
async def test_only_a_failure_that_can_change_is_retried(service, status, requests):
    service.answer = lambda request: Answer(b"" if status == 304 else {"error": "no"}, status)
    record = await call(service.url, max_retries=2)
    assert str(status) in record.error and len(service.requests) == requests
    assert len({request.headers["Idempotency-Key"] for request in service.requests}) == 1


async def test_a_broken_connection_is_retried(service):
    service.script(None, Answer(b"half", headers={"Content-Length": 9, "Connection": "close"}))
    record = await call(service.url, method="POST", max_retries=2)
    assert record.status == "succeeded"
    assert ["no complete HTTP answer" in str(attempt.error) for attempt in record.attempts] == [True, True, False]


async def test_a_service_that_cannot_be_reached_fails_its_item_and_pauses_nothing(service, other):
    other.answer = lambda request: None
    rows = [other.url, "not an address", service.url]
    outcome = await run_with(each(http("{{ item }}"), on_error="continue"), {"rows": rows})
    assert (outcome.status, [reply and reply["status"] for reply in outcome.output]) == ("partial", [None, None, 200])


async def test_a_service_that_does_not_answer_runs_into_the_timeout(service):
    released = threading.Event()
    service.answer = lambda request: released.wait(PATIENCE) and None
    assert "no result within" in (await call(service.url, method="POST", timeout=0.05)).error
    released.set()


async def test_a_guardrail_with_retries_polls_until_the_reply_is_good(service):
    service.script(Answer({"done": False}), Answer({"done": True}))
    record = await call(service.url, guardrail="{{ output.body.done }}", max_retries=1)
    assert record.output["body"] == {"done": True}


async def test_waiting_out_a_429_uses_no_attempt_and_repeats_no_request_that_had_its_effect(service):
    service.script(redirect("/result", 303), BUSY, BUSY)
    record = await call(service.url, json={})
    assert (record.status, len(record.attempts)) == ("succeeded", 1)
    assert [request.method for request in service.requests] == ["POST", "GET", "GET", "GET"]


@pytest.fixture
def waits(monkeypatch):
    """The waits that steps ask for. Each passes at once, and moves the pacer's clock."""
    waits = []

    async def wait(attempt, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Attempt, "wait", wait)
    monkeypatch.setattr("runtime.web.call.Pacer", lambda: Pacer(lambda: time.monotonic() + sum(waits)))
    return waits


@pytest.mark.parametrize("seconds", [0, 30])
async def test_a_403_with_retry_after_waits_and_uses_no_attempt(service, waits, seconds):
    service.script(Answer(BUSY.body, 403, {"Retry-After": seconds}))
    record = await call(service.url, json={})
    assert (record.status, len(record.attempts), len(service.requests)) == ("succeeded", 1, 2)
    assert len(waits) == 1 and waits[0] > seconds / 2


@pytest.mark.parametrize("status", [429, 403])
async def test_a_rate_limit_fails_only_after_ten_minutes_of_waiting_as_told(service, waits, status):
    service.answer = lambda request: Answer(BUSY.body, status, {"Retry-After": "130"})
    record = await call(service.url, max_retries=3)
    assert "ten minutes" in record.error and "slow down" in record.error and str(status) in record.error
    assert len(service.requests) == 6 and len(waits) == 5


async def test_a_retry_waits_as_long_as_a_failing_service_asks(service, waits):
    service.answer = lambda request: Answer(b"", 503, {"Retry-After": "40"})
    assert "503" in (await call(service.url, max_retries=1)).error
    assert waits.count(40) == 1


async def test_a_pause_ends_the_wait_for_a_429_and_fails_nothing(service, monkeypatch):
    control, refused = Control(), Pacer.refused
    monkeypatch.setattr(Pacer, "refused", lambda *arguments: (refused(*arguments), control.halt("Paused.")))
    service.script(Answer(b"", 429, {"Retry-After": "500"}))
    assert (await run_with(flow(http(service.url)), control=control)).status == "paused"
    assert len(service.requests) == 1


@pytest.mark.parametrize("status, method, body", [(303, "GET", b""), (307, "POST", b"hello")])
async def test_a_redirect_is_followed_as_a_browser_would(service, other, status, method, body):
    service.script(redirect(other.url + "/a/b", status))
    other.script(redirect("../c d", 308))
    assert (await call(service.url, text="hello")).output["body"]["path"] == "/c%20d"
    assert (other.requests[-1].method, other.requests[-1].body) == (method, body)


@pytest.mark.parametrize("status", [301, 302])
async def test_a_post_that_a_redirect_would_turn_into_a_get_fails_and_names_the_address(service, status):
    path = "/moved" * 20
    service.script(redirect(path, status))
    assert service.url + path in (await call(service.url, json={}, max_retries=1)).error
    assert len(service.requests) == 1


@pytest.mark.parametrize("method", ["PUT", "DELETE", "GET"])
async def test_other_methods_follow_a_301_with_their_body(service, method):
    service.script(redirect("/moved", 301))
    await call(service.url, method=method, text="hello")
    assert [(sent.method, sent.body) for sent in service.requests] == [(method, b"hello")] * 2


@pytest.mark.parametrize("location, complaint", [("/again", "more than 10"), ("mailto:a@b.test", "no http or https")])
async def test_a_redirect_that_leads_nowhere_fails(service, location, complaint):
    service.answer = lambda request: redirect(location)
    assert complaint in (await call(service.url)).error


@pytest.mark.parametrize(("method", "status", "sent"), [("GET", "succeeded", 2), ("POST", "failed", 1)])
async def test_after_a_hang_up_only_a_request_that_is_safe_to_repeat_is_sent_again(service, method, status, sent):
    service.script(None)
    assert (await call(service.url, method=method)).status == status
    assert len(service.requests) == sent
