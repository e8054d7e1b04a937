"""What an HTTP step sends."""

import json

import pytest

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


async def test_dots_that_lead_nowhere_else_are_sent(service):
    await call(service.url + "/{{ value }}x/{{ value ~ '/' }}?up=/{{ value }}", "..")
    assert service.requests[0].path == "/..x/..%2F?up=/.."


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
