"""Files that an HTTP step fetches and sends on, and pages that it reads as words."""

import gzip
import io
import json
import random
import tracemalloc
from email import message_from_bytes, policy
from hashlib import sha256
from urllib.parse import parse_qsl

import pytest
from pypdf import PdfReader
from pypdfium2 import PdfDocument

from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.secrets import Secret
from tests.flows import each, flow
from tests.runtime.web_runs import call, http, run_with
from tests.sample_files import drawn_pdf, pdf, word, workbook
from tests.web_service import Answer, redirect

PDF = pdf("Total 12.50", "Page two")
SCAN = drawn_pdf("20 20 360 260 re f")
NOISE = random.Random(1).randbytes(300_000)
KEY = Secret("KEY", "tangerine/4f9c&2e71")
HTML = {"Content-Type": "text/html"}
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def letter_and_scan():
    document, file = PdfDocument(pdf("Letter")), io.BytesIO()
    document.import_pages(PdfDocument(SCAN))
    document.save(file)
    return file.getvalue()


def named(disposition):
    return {"Content-Disposition": f"attachment; {disposition}"}


async def send_on(service, *answers, fetched=None, path="/", **settings):
    """Fetches a file, and gives the record of a step that sends it."""
    service.script(fetched or Answer(NOISE, headers=named('filename="a.png"')), *answers)
    steps = http(service.url, "get"), http(service.url + path, **settings)
    return (await run_with(flow(*steps), secrets=[KEY])).steps[-1]


def parts_of(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    return [
        (part.get_param("name", header="content-disposition"), part.get_filename(), part.get_payload(decode=True))
        for part in message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts()
    ]


async def test_a_file_has_a_plain_name_and_the_type_of_its_bytes(service):
    cases = [
        ("/a/M%C3%A4rz.pdf?token=1", PDF, {"Content-Type": "text/html"}, "März.pdf", "application/pdf"),
        ("/get/17", PDF, {}, "17.pdf", "application/pdf"),
        ("/", word("x"), {"Content-Type": "application/zip"}, "file.docx", WORD),
        ("/a.pdf", workbook(["a"]), {}, "a.pdf.xlsx", WORD.replace("wordprocessingml.document", "spreadsheetml.sheet")),
        ("/x", PDF, named('filename="../../etc/a.pdf"'), "a.pdf", "application/pdf"),
        ("/x", PDF, named("filename*=UTF-8''..%5C%E2%82%AC%0A.pdf; filename=e.pdf"), "€.pdf", "application/pdf"),
        ("/song.mp3", NOISE, {"Content-Type": "binary/octet-stream"}, "song.mp3", "audio/mpeg"),
        ("/x", NOISE, named('filename=".."'), "x", "application/octet-stream"),
        (f"/{KEY.value}", PDF, {}, "file.pdf", "application/pdf"),
        ("/x", PDF, named(f'filename="{KEY.value}.pdf"'), "x.pdf", "application/pdf"),
    ]
    for path, body, headers, name, type in cases:
        service.script(Answer(body, headers=headers))
        found = (await call(service.url + path, secrets=[KEY])).output["body"]
        assert found == {"$file": sha256(body).hexdigest(), "name": name, "type": type, "size": len(body)}


async def test_text_is_kept_as_it_came_when_it_is_read_as_a_file(service):
    service.script(Answer(body := "name\nZoë".encode("cp1252"), headers={"Content-Type": "text/csv"}))
    found = (await call(f"{service.url}/people", read_as="file")).output["body"]
    assert (found["$file"], found["name"], found["type"]) == (sha256(body).hexdigest(), "people.csv", "text/csv")


@pytest.mark.parametrize("encoding", ["ascii", "utf-16-be"])
async def test_a_file_that_holds_a_secret_is_not_kept(service, encoding):
    service.script(Answer(b"%PDF-1.4".ljust(2**18 - 5) + KEY.value.encode(encoding)))
    assert (await call(service.url, secrets=[KEY])).cause == "the reply is a file that holds a secret"


async def test_a_file_past_the_limit_is_refused_by_its_header_or_as_it_unpacks(service, monkeypatch):
    monkeypatch.setattr("runtime.web.downloads.LARGEST_FILE_MB", 1)
    packed = Answer(gzip.compress(bytes(2**20 + 1)), headers={"Content-Encoding": "gzip"})
    service.script(packed, Answer(b"", headers={"Content-Length": 2**40}))
    assert [(await call(service.url)).cause for _ in range(2)] == ["the reply is larger than 1 MB"] * 2


async def test_files_are_fetched_and_sent_on_without_being_held(service, other):
    large = b"%PDF-1.4" + bytes(21 * 2**20)
    service.answer = lambda request: Answer(large)
    other.keeps_bodies = False
    await call(other.url)
    body = http(service.url, "get"), http(other.url, form={"doc": "{{ get.body }}"})
    tracemalloc.start()
    try:
        outcome = await run_with(each(*body, concurrency=4), {"rows": [1, 2, 3, 4]})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert outcome.status == "succeeded" and peak < len(large)
    assert all(int(request.headers["Content-Length"]) > len(large) for request in other.requests[1:])


async def test_a_file_is_the_whole_body_after_a_hang_up_a_wait_a_redirect_and_a_retry(service):
    troubles = None, Answer(status=429, headers={"Retry-After": "0.001"}), redirect("/b", 307), Answer(status=500)
    record = await send_on(service, *troubles, Answer({}), method="PUT", max_retries=1, file="{{ get.body }}")
    assert [(each.headers["Content-Type"], each.body) for each in service.requests[1:]] == [("image/png", NOISE)] * 5
    assert record.status == "succeeded" and len(repr(record)) < 2000


async def test_a_form_holds_fields_and_files_and_is_the_same_at_each_attempt(service):
    fetched = Answer(PDF, headers=named("filename*=UTF-8''%C3%A9%22.pdf"))
    form = {"docs": "{{ [get.body, get.body] }}", 'a"\r\nb': "é", "none": None, "about": {"n": 1}}
    copied = {"content-type": "multipart/form-data"}
    await send_on(service, Answer(status=503), fetched=fetched, form=form, headers=copied, max_retries=1)
    _, first, second = service.requests
    assert (first.method, first.body) == ("POST", second.body)
    assert parts_of(first) == [
        *[("docs", "é%22.pdf", PDF)] * 2,
        ("a%22%0D%0Ab", None, "é".encode()),
        ("about", None, b'{"n": 1}'),
    ]
    assert first.body.count(b"Content-Type: application/pdf") == 2


async def test_a_file_value_cannot_add_a_header_and_one_page_is_sent_alone(service):
    forged = {"$file": "{{ get.body['$file'] }}", "name": "up/a\r\nX: 1.pdf", "type": "a/b\r\nX: 1", "page": 2}
    await send_on(service, fetched=Answer(PDF), form={"doc": forged})
    [(_, name, content)] = parts_of(service.requests[1])
    assert name == "a%0D%0AX: 1.pdf" and b"\nX: 1" not in service.requests[1].body
    assert [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages] == ["Page two"]


async def test_a_form_without_a_file_is_percent_encoded_and_its_secret_follows_no_redirect(service, other):
    service.script(redirect(other.url, 307))
    record = await call(service.url, form={"key": "{{ secrets.KEY }}", "n": [1, 2]}, secrets=[KEY])
    [sent] = service.requests
    assert sent.headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert parse_qsl(sent.body.decode()) == [("key", KEY.value), ("n", "1"), ("n", "2")]
    assert not other.requests and record.settings["form"]["key"] == "~secret.KEY~"


async def test_a_file_where_only_text_can_go_fails_and_sends_nothing(service):
    for settings in (
        {"json": {"all": "{{ [get] }}"}},
        {"json": {"note": "see {{ get.body }}"}},
        {"text": "{{ get.body }}"},
        {"query": {"doc": "{{ get.body }}"}},
        {"headers": {"X-Doc": "{{ get.body | tojson }}"}},
        {"path": "/{{ get.body }}"},
        {"path": "/?{{ get.body | urlencode }}"},
        {"form": {"doc": "{{ get }}"}},
    ):
        assert (await send_on(service, **settings)).cause == "a file is where only text can be sent", settings
    assert "A file was expected" in (await send_on(service, file="{{ get.body.name }}")).error
    assert {request.path + request.method for request in service.requests} == {"/GET"}
    assert (await send_on(service, json={"name": "{{ get.body.name }}"})).status == "succeeded"
    assert (await send_on(service, json={"text": "Its words", "file": "{{ get.body }}"})).status == "succeeded"


async def test_a_service_that_knows_a_files_hash_cannot_have_it_sent(service, other):
    forged = json.dumps({"doc": {"$file": sha256(PDF).hexdigest(), "name": "a.pdf"}})
    for written in forged, forged.replace("$", "\\u0024"):
        service.script(Answer(PDF))
        other.script(Answer(written.encode()))
        steps = http(service.url, "get"), http(other.url, "ask"), http(other.url, file="{{ ask.body.doc }}")
        assert (await run_with(flow(*steps))).steps[-1].cause == "not a file"
    assert [request.method for request in other.requests] == ["GET", "GET"]


def test_a_body_that_cannot_be_meant_is_refused_before_a_run():
    for settings, said in [
        ({"file": "scans/a.pdf"}, "not a name or a path"),
        ({"form": {}, "text": ""}, "Remove one"),
        ({"form": {}, "method": "GET"}, "choose POST"),
    ]:
        [problem] = validate(flow(http("https://example.com", **settings)), catalogue())
        assert said in problem.message


SHOP = """<!doctype html><html><head><title>Kettle</title><style>.a{color:red}</style><script>track()</script></head>
<nav><a href="/c/1?from=menu">Kitchen</a><a href="/c/2">Garden</a></nav><a href="/"><img src="logo.png" alt="Logo"></a>
<header><h1><a href="#top">Kettle</a></h1></header><svg><path d="M0 0"/></svg><iframe src="/ad"></iframe>
<form><p>Price: <span class="whole">19</span><span class="cents">99</span></p></form>
<table><tr><th>Size<th>In stock<tr><td>1.7 l<td><img src="tick.png" alt="Yes"></table>
<p><a href="manual.pdf">Manual</a></p><div hidden>Sold out</div>"""


async def test_a_page_is_its_words_its_tables_and_the_links_in_its_text(service):
    service.script(redirect("/p/1"), Answer(SHOP.encode(), headers=HTML))
    assert (await call(service.url, read_as="page")).output["body"].split("\n\n") == [
        "Kitchen Garden",
        "# Kettle",
        "Price: 19 99",
        "| Size | In stock |\n| --- | --- |\n| 1.7 l | Yes |",
        f"[Manual]({service.url}/p/manual.pdf)",
    ]


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_a_document_is_its_text_and_json_stays(service, method):
    mail = b"Subject: Hi\r\nContent-Transfer-Encoding: base64\r\n\r\nSGVsbG8="
    for answer, words in [
        (Answer(PDF, headers=HTML), "Total 12.50\n\nPage two"),
        (Answer(letter_and_scan()), "Letter\n\n[Page 2 is a picture, whose words are not in its text.]"),
        (Answer(word("Deliver by Friday")), "Deliver by Friday"),
        (Answer(mail, headers={"Content-Type": "message/rfc822"}), "Subject: Hi\n\nHello"),
        (Answer(b"a <b> c", headers={"Content-Type": "text/plain"}), "a <b> c"),
        (Answer(b"<html><p>Unlabelled"), "Unlabelled"),
        (Answer({"a": "<b>"}), {"a": "<b>"}),
    ]:
        service.script(answer)
        record = await call(service.url, method=method, read_as="page", guardrail="{{ output.body.size is undefined }}")
        assert record.output["body"] == words


async def test_a_reply_without_words_fails_once_and_says_what_to_do(service):
    cases = [
        (Answer(SCAN), "is a scan"),
        (Answer(b"<noscript>Enable it</noscript><div id=root></div><script src=a></script>", headers=HTML), "scripts"),
        (Answer(b"<div>Loading...</div><script src=a></script>", headers=HTML), "scripts"),
        (Answer(b"<p>Start" + b"<div>" * 3000 + b"End", headers=HTML), "nested too deeply"),
        (Answer(b"%PDF-1.4 torn"), "damaged"),
        (Answer(b"{\\rtf1 Hello}"), "cannot be read"),
        (Answer(b""), "no words"),
    ]
    for answer, said in cases:
        service.script(answer)
        assert said in (await call(service.url, read_as="page", max_retries=2)).error
    assert len(service.requests) == len(cases)


async def test_a_secret_is_masked_in_a_pages_words_and_links_and_in_a_document(service):
    page = b"<p>&#116;angerine&#x2F;4f9c&amp;2e71 tanger<span>ine/4f9c&amp;2e71</span> <a href=next>on</a>"
    service.script(Answer(page, headers=HTML), Answer(pdf(f"Key {KEY.value}")))
    url = service.url + "/{{ secrets.KEY }}/"
    words = [(await call(url, read_as="page", secrets=[KEY])).output["body"] for _ in range(2)]
    assert words == [f"~secret.KEY~ ~secret.KEY~ [on]({service.url}/~secret.KEY~/next)", "Key ~secret.KEY~"]
