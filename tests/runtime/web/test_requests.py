"""What an HTTP step sends."""

import json

import pytest

from graph.templates import FillError, compile_text, compile_url
from graph.validator import validate
from runtime.catalogue import catalogue
from tests.flows import each, flow, loop
from tests.runtime.web_runs import call, http, run_with
from tests.web_service import Answer

AWKWARD = 'a/b?c="d"&e=#f é%41+@:\\'
ENCODED = "a%2Fb%3Fc%3D%22d%22%26e%3D%23f%20%C3%A9%2541%2B%40%3A%5C"


async def test_a_value_stays_whole_in_the_path_the_query_and_the_json(service):
    query = {"q": "{{ value }}", "tags": [1, True], "absent": None}
    await call(service.url + "/x y/{{ value }}?in={{ value }}", AWKWARD, query=query, json={"say": "<{{ value }}>"})
    [sent] = service.requests
    assert sent.path == f"/x%20y/{ENCODED}?in={ENCODED}&q={ENCODED}&tags=1&tags=true"
    assert (sent.method, sent.headers["Content-Type"]) == ("POST", "application/json")
    assert json.loads(sent.body) == {"say": f"<{AWKWARD}>"}


async def test_a_value_at_the_very_start_is_an_address(service):
    await call(" {{ value }}&then={{ 'a&b' }}", service.url + "/a%2Fb?page=2")
    assert service.requests[0].path == "/a%2Fb?page=2&then=a%26b"


@pytest.mark.parametrize("path, value", [("/{{ value }}/x", ".."), ("/{{ value }}", "."), ("/.{{ value }}?a", ".")])
async def test_a_value_cannot_climb_the_path(service, path, value):
    assert "another address" in (await call(service.url + "/users" + path, value)).error
    assert service.requests == []


@pytest.mark.parametrize("path", ["/users/{{ value }}", "/users/{{ value }}?a", "/{{ value }}/orders"])
@pytest.mark.parametrize("value", ["", " ", None])
def test_an_empty_value_does_not_ask_for_the_whole_collection(path, value):
    with pytest.raises(FillError, match="is empty"):
        compile_url("https://a.test" + path).fill({"value": value}.get)
    assert compile_url("https://a.test/x/?q={{ value }}").fill({"value": value}.get).startswith("https://a.test/x/?q=")


async def test_dots_that_lead_nowhere_else_are_sent(service):
    await call(service.url + "/{{ value }}x/{{ value ~ '/' }}?up=/{{ value }}", "..")
    assert service.requests[0].path == "/..x/..%2F?up=/.."


@pytest.mark.parametrize(
    "template, value, sent",
    [
        ("/find?q={{ value | urlencode }}", AWKWARD, f"/find?q={ENCODED}"),
        ("/find/{{ value | urlencode }}/x", AWKWARD, f"/find/{ENCODED}/x"),
        ("/find?{{ value | urlencode }}", {"q": "a b&c", "n": "5%"}, "/find?q=a+b%26c&n=5%25"),
        ("/find{{ '?' ~ (value | urlencode) if value else '' }}", {"q": "é"}, "/find?q=%C3%A9"),
        ("/find?q={{ value | map('urlencode') | join('+') }}", ["a b", "c&d"], "/find?q=a%20b+c%26d"),
        ("/find?q={{ (value | urlencode) ~ value }}", "&a=%", "/find?q=%26a%3D%25%26a%3D%25"),
        ("/find?q={{ value }}", "a%20b", "/find?q=a%2520b"),
        ("{{ value }}", "/a b/c%20d/C#/5%", "/a%20b/c%20d/C%23/5%25"),
        ("{{ value }}&n=1", "/items?page=2&q=a+b", "/items?page=2&q=a+b&n=1"),
        ("{{ value }}", "/wiki/Why?", "/wiki/Why%3F"),
        ("{{ value }}/edit", "/a/b?c=1", "/a/b%3Fc=1/edit"),
        ("{{ value }}.json", "/r/a", "/r/a.json"),
        ("{{ value }}", "//other.test/@a", "//other.test/@a"),
        ("{{ value }}/a", "", "/a"),
        ("/{{ value }}?n=1", "docs/a b?c=%41", "/docs/a%20b%3Fc%3D%2541?n=1"),
        ("/{{ value }}", "/docs/a", "/docs/a"),
        ("/{{ value }}/edit", "a/b", "/a%2Fb/edit"),
    ],
)
def test_a_value_is_encoded_once_and_only_a_path_after_the_host_keeps_its_slashes(template, value, sent):
    for start in ("https://a.test", "https://me:pw@a.test:8080", "http://[::1]"):
        scope = {"value": value, "start": start}.get
        assert compile_url(start + template).fill(scope) == start + sent
        assert compile_url("{{ start }}" + template).fill(scope) == start + sent


@pytest.mark.parametrize(
    "template, value, url",
    [
        ("{{ 'https://a.test/v1' }}{{ value }}", "/a/b", "https://a.test/v1/a/b"),
        ("{{ 'https://a.test/?q=' }}{{ value }}", "/a&b", "https://a.test/?q=%2Fa%26b"),
        ("https://{{ value }}/x", "b.test", "https://b.test/x"),
        ("https://eu.a{{ value }}.test", "/", "https://eu.a%2F.test"),
        ("http://node{{ value }}/x", 2, "http://node2/x"),
        ("http://a.test:{{ value }}", 81, "http://a.test:81"),
    ],
)
def test_a_value_stays_in_the_part_where_it_is_placed(template, value, url):
    assert compile_url(template).fill({"value": value}.get) == url


@pytest.mark.parametrize("start", ["https://a.test", "http://localhost", "{{ 'http://10.0.0.1:80' }}"])
@pytest.mark.parametrize("value", [".b.test/", "@b.test", ":81", "a/b", "/a/../b", "/%2e%2E/b", "/a/..", "/..;/b"])
def test_a_path_after_the_host_can_neither_change_it_nor_climb(start, value):
    with pytest.raises(FillError, match="another address" if value[0] == "/" else "part of the host"):
        compile_url(start + "{{ value }}").fill({"value": value}.get)


async def test_a_whole_path_is_sent_with_its_slashes_and_cannot_climb(service):
    await call(service.url + "/{{ value }}", "a/b", query={"q": ["{{ 'c &%41' | urlencode }}"], "r": "%41"})
    assert "another address" in (await call(service.url + "/{{ value }}", "a/../b")).error
    assert [sent.path for sent in service.requests] == ["/a/b?q=c%20%26%2541&r=%2541"]


TYPED = '{"name": "{{ value }}"}'
AS_JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    "settings, severity",
    [
        *(({"json": text}, "error") for text in (TYPED, ' [{"a": 1}]', "{name: {{ value }} }", "[{{ value }}]")),
        ({"text": TYPED}, "warning"),
        ({"text": TYPED, "headers": AS_JSON}, "warning"),
        ({"text": '{"name": {{ value | tojson }} }'}, "warning"),
        ({"text": '{"name": {{ value | tojson }} }', "headers": AS_JSON}, None),
        ({"text": TYPED, "headers": {"Content-Type": "text/plain"}}, None),
        *(({"json": value}, None) for value in ("{{ value }}", "[urgent] {{ value }}", {"inner": TYPED})),
    ],
)
def test_json_that_is_typed_as_text_is_flagged(settings, severity):
    problems = validate(flow(http("https://a.test", **settings), inputs={"value": "any"}), catalogue())
    assert [problem.severity for problem in problems] == ([severity] if severity else [])


@pytest.mark.parametrize(
    "settings, value, complaint",
    [
        ({"json": "{{ value | tojson }}"}, {"a": 1}, "from_json"),
        ({"json": "{{ value }}"}, "```json\n[1]\n```", "from_json"),
        *(({"text": TYPED}, value, "would change the JSON") for value in ('a", "admin": "1', "C:\\new", "a\nb")),
        ({"text": '{"n": {{ value }} }', "headers": AS_JSON}, "1,200", "not valid JSON"),
    ],
)
async def test_json_that_would_arrive_as_something_else_is_not_sent(service, settings, value, complaint):
    assert complaint in (await call(service.url, value, **settings)).error and service.requests == []


@pytest.mark.parametrize(
    "text, value, headers, content_type",
    [
        (TYPED, "Zoë", {}, "application/json"),
        ('{"a\\"": {{ value | tojson }} }', 'say "hi"', {}, "application/json"),
        ('{"a": 1}\n{"a": {{ value }} }\n', 2, AS_JSON, "application/json"),
        (TYPED, '"', {"Content-Type": "text/plain"}, "text/plain"),
        ("{ user { name } }", None, {}, "text/plain; charset=utf-8"),
    ],
)
async def test_a_text_body_that_is_json_is_sent_as_json(service, text, value, headers, content_type):
    await call(service.url, value, text=text, headers=headers)
    [sent] = service.requests
    assert sent.headers.get_all("Content-Type") == [content_type]
    assert sent.body.decode() == compile_text(text).fill({"value": value}.get)


async def test_a_value_in_the_host_cannot_end_it(service):
    record = await call("http://{{ value }}.invalid/", f"127.0.0.1:{service.server_port}/")
    assert "no valid host" in record.error and service.requests == []


@pytest.mark.parametrize(
    "settings, value, complaint",
    [
        ({"headers": {"X-Note": "{{ value }}"}}, "a\r\nX-Admin: yes", "line break"),
        ({"headers": "{{ value }}"}, {"X-A: b\r\nX-C": "d"}, "not a header's name"),
        ({"headers": "{{ value }}"}, {"content-length": 0}, "set by the step"),
        ({"query": "{{ value }}"}, "{{ text }}", "not an object"),
        ({"query": {"q": "{{ value }}"}}, "\ud800", "broken Unicode"),
        ({"method": "{{ value }}"}, "GET /admin", "The methods are"),
    ],
)
async def test_data_that_a_request_cannot_hold_fails_before_anything_is_sent(service, settings, value, complaint):
    record = await call(service.url, value, max_retries=2, **settings)
    assert complaint in record.error and len(record.attempts) == 1 and service.requests == []


@pytest.mark.parametrize("value", [None, "", False, "nul \0 and half \ud800", {"b": None, "a": []}])
async def test_any_json_value_can_be_the_body(service, value):
    await call(service.url, value, method="put", json="{{ value }}")
    assert (service.requests[0].method, json.loads(service.requests[0].body)) == ("PUT", value)


async def test_a_steps_own_headers_win(service):
    await call(service.url, text="a,é", headers={"content-type": "text/csv", "idempotency-key": 7})
    [sent] = service.requests
    assert (sent.headers.get_all("Content-Type"), sent.headers.get_all("Idempotency-Key")) == (["text/csv"], ["7"])
    assert sent.body == "a,é".encode()


async def test_the_idempotency_key_differs_for_each_run_step_and_item_and_for_nothing_else(service):
    inner = loop("inner", 2, http(service.url, "first"), http(service.url, "second"), concurrency=2)

    async def keys(run_id):
        service.requests.clear()
        assert (await run_with(each(inner, concurrency=2), {"rows": ["a", "a"]}, run_id=run_id)).status == "succeeded"
        return {request.headers["Idempotency-Key"] for request in service.requests}

    first = await keys("one")
    assert len(first) == 8 and first == await keys("one") and first.isdisjoint(await keys("two"))


async def test_no_cookie_passes_from_one_item_to_the_next(service, named_service):
    service.answer = lambda request: Answer(headers={"Set-Cookie": "session=1"})
    await run_with(each(http(named_service)), {"rows": [1, 2]})
    assert [request.headers["Cookie"] for request in service.requests] == [None, None]


@pytest.mark.parametrize(
    "url, settings, complaint",
    [
        ("", {}, "is empty"),
        ("example.com/{{ 1 }}", {}, "does not start with"),
        ("ftp://example.com", {}, "does not start with"),
        ("https://example.com:port", {}, "no valid host"),
        ("https://example.com", {"method": "FETCH"}, "The methods are"),
        ("https://example.com", {"json": {}, "text": "a"}, "Remove one"),
        ("https://example.com", {"headers": {"Two words": "a"}}, "not a header's name"),
        ("https://example.com", {"query": "a=b"}, "names and values"),
    ],
)
def test_a_request_that_could_never_be_sent_is_reported_before_any_run(url, settings, complaint):
    [problem] = validate(flow(http(url, **settings)), catalogue())
    assert problem.code == "bad_config" and complaint in problem.message
