"""A list that a service gives a page at a time."""

import json
from urllib.parse import parse_qs, parse_qsl, urlsplit

import pytest

from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.secrets import Secret
from runtime.web.links import next_link_in
from tests.flows import flow
from tests.runtime.web_runs import call, http
from tests.web_service import Answer, redirect

ITEMS, NEXT = "{{ page.body.items }}", "{{ page.body.next }}"
KEY, READ = Secret("KEY", "tangerine/4f9c+2e71"), "{{ secrets.KEY }}"
CURSOR = "a+b/c=&d"


def page(*items, **more):
    return Answer({"items": list(items), **more})


def linking(header, *items):
    return Answer(list(items), headers={"Link": header})


def paths(service):
    return [request.path for request in service.requests]


async def paged(url, **settings):
    return await call(url, **{"page_items": ITEMS, "next_page": NEXT} | settings)


@pytest.mark.parametrize("last", [{"next": None}, {"next": False}, {"next": ""}, {"next": 0}, {}])
async def test_the_services_links_are_followed_as_they_are_written_and_past_an_empty_page(service, last):
    links = ["?after=a%2Fb", "more/2", "../all?a=1&b=2&a=3", f"{service.url}/end"]
    service.script(
        page(1, next=links[0]), page(1, next=links[1]), page(next=links[2]), page(2, next=links[3]), page(3, **last)
    )
    record = await paged(f"{service.url}/v1/list?a=0", query={"size": 2})
    assert (record.output["body"], list(record.output)) == ([1, 1, 2, 3], ["status", "headers", "body"])
    assert paths(service) == [
        "/v1/list?a=0&size=2",
        "/v1/list?after=a%2Fb",
        "/v1/more/2",
        "/v1/all?a=1&b=2&a=3",
        "/end",
    ]


async def test_a_link_is_relative_to_the_address_that_answered(service):
    service.script(redirect("/v2/list"), linking("<rest>; rel=next", 1), linking("</v2/list>; rel=first", 2))
    assert (await call(service.url, page_items="{{ page.body }}")).output["body"] == [1, 2]
    assert paths(service)[-1] == "/v2/rest"


@pytest.mark.parametrize(
    "header, link",
    [
        ('</1>; rel="prev", </a,b;c?d=%2F>; rel="next", </9>; rel="last"', "/a,b;c?d=%2F"),
        ('</2>;title="a, <b>; rel=prev";crossorigin;REL="last Next"', "/2"),
        ('</1>; title="a; rel=next", </2> ; rel = next', "/2"),
        ('</1>; rel="next"; anchor="#notes", </2>; rel="next-archive", </3>; rel=prev; rel=next', None),
        ("", None),
    ],
)
def test_a_link_header_gives_its_next_link(header, link):
    assert next_link_in(header) == link


@pytest.mark.parametrize(
    "settings",
    [
        {"next_page": NEXT, "page_parameter": "cursor"},
        {"next_page": "?cursor={{ page.body.next }}"},
        {"next_page": "{{ page.url }}&cursor={{ page.body.next }}"},
        {"next_page": "{{ value }}/list?q=x&cursor={{ page.body.next }}"},
        {"next_page": "{{ '?cursor=' ~ page.body.next | urlencode if page.body.next }}"},
        {"next_page": "{{ '?cursor=' ~ page.body.next | default('') | urlencode }}"},
    ],
)
async def test_a_cursor_goes_out_once_and_encoded_beside_the_steps_own_parameters(service, settings):
    service.script(page(1, next=CURSOR), page(next="e"), page(2, next=None))
    record = await paged(f"{service.url}/list?q=x", value=service.url, query={"size": 2}, **settings)
    assert record.output["body"] == [1, 2]
    sent = [parse_qs(urlsplit(path).query) for path in paths(service)[1:]]
    assert sent == [{"q": ["x"], "size": ["2"], "cursor": [cursor]} for cursor in (CURSOR, "e")]


@pytest.mark.parametrize(
    "settings, requests",
    [
        ({"next_page": "{{ page.number + 1 }}", "page_parameter": "page"}, 3),
        ({"next_page": "?page={{ page.body.at + 1 }}"}, 3),
        ({"next_page": "?page={{ page.seen + 1 }}"}, 3),
        ({"next_page": "?page={{ (page.body.items | last) + 1 }}"}, 3),
        ({"next_page": "/list?page={{ page.number + 1 if page.number < page.body.pages }}"}, 2),
        ({"next_page": "{{ page.body.at < 2 and '?page=' ~ (page.body.at + 1) }}"}, 2),
    ],
)
async def test_page_numbers_end_at_an_empty_page_or_where_the_flow_says(service, settings, requests):
    service.script(page(1, at=1, pages=2), page(2, at=2, pages=2), page(at=3))
    assert (await paged(f"{service.url}/list", query={"page": 1, "q": "x"}, **settings)).output["body"] == [1, 2]
    assert paths(service) == [f"/list?page={number + 1}&q=x" for number in range(requests)]


@pytest.mark.parametrize(
    "parameter, path, second",
    [
        ("after", "/?n=1", {"variables": {"q": "x"}, "after": [7, "b"]}),
        ("variables.after", "/?n=1", {"variables": {"q": "x", "after": [7, "b"]}}),
        ("n", "/?n=%5B7%2C%20%22b%22%5D", {"variables": {"q": "x"}}),
    ],
)
async def test_a_post_sends_its_body_for_each_page_under_a_key_of_its_own(service, parameter, path, second):
    service.script(page(1, next=[7, "b"]), page(2))
    record = await paged(f"{service.url}/?n=1", json={"variables": {"q": "x"}}, page_parameter=parameter)
    first, then = service.requests
    assert (record.output["body"], then.method, then.path, json.loads(then.body)) == ([1, 2], "POST", path, second)
    assert first.headers["Idempotency-Key"] != then.headers["Idempotency-Key"]


async def test_a_counted_link_keeps_the_steps_query_in_a_path_and_after_a_redirect_to_another_host(service, other):
    service.script(page(1, page=1), page(), redirect(f"{other.url}/list?q=x"))
    other.script(page(2, page=1), page())
    for link, body in ("/list/{{ page.number + 1 }}", [1]), ("?p={{ page.number + 1 }}", [2]):
        assert (await paged(service.url, query={"q": "x"}, next_page=link)).output["body"] == body
    assert (paths(service)[1], paths(other)[1]) == ("/list/2?q=x", "/list?q=x&p=2")


async def test_a_page_of_which_nothing_is_kept_is_no_empty_page(service):
    service.script(page(1, 20), page(2, 3), page(4), page(30), page())
    record = await paged(
        service.url, page_items="{{ page.body.items | select('>', 9) | list }}", next_page="?at={{ page.seen }}"
    )
    assert (record.output["body"], paths(service)[1:]) == ([20, 30], ["/?at=2", "/?at=4", "/?at=5", "/?at=6"])


async def test_a_post_that_was_redirected_to_its_result_is_not_sent_again_for_the_next_page(service):
    service.script(redirect("/result", 303), page(1, next="?page=2"), page(2))
    assert (await paged(service.url, json={"q": "x"})).output["body"] == [1, 2]
    assert [request.method for request in service.requests] == ["POST", "GET", "GET"]


COUNTED, MISSING_PAGE = {"next_page": "?p={{ page.number + 1 }}", "query": {"p": 1}}, Answer(status=404)


@pytest.mark.parametrize(
    "answers, settings, said",
    [
        ([page(1, next="/b"), page(2, next="/")], {}, "Page 2: It leads back to page 1"),
        ([page(1), page(2), page(2)], COUNTED, "Page 3: It has the same entries as page 2"),
        ([page(1), page(2)], COUNTED | {"max_pages": 2}, "past the limit of 2 pages"),
        ([page(1), MISSING_PAGE], COUNTED, 'make "next_page" (Next page) give null'),
        ([page(1, next=2)], {}, "gives the number 2. For a cursor or a page number, name the service's parameter"),
        ([page(1, next="c2"), MISSING_PAGE], {}, '"c2" was followed as a link. For a cursor'),
        ([page(1, next="c2")], {"method": "DELETE"}, "may be no link"),
        ([page(1, next=0), page(1, next=0)], {"page_parameter": "offset"}, "same entries as page 1"),
        ([page(1, next=True)], {}, "gives true"),
        ([page(1, next="http://a.test/2")], {"page_parameter": "cursor"}, "To follow it as a link"),
        ([page(1, next="mailto:a@a.test")], {}, "no http or https URL"),
        ([page(1, nxt="/b")], {}, "has no page.body.next. The page has page.body.nxt."),
        ([page(1, meta={"cursor": "b"})], {"next_page": "?c={{ page.body.cursor }}"}, "has page.body.meta.cursor"),
        ([page(1, total=2)], {}, "The list goes on, since page.body.total is"),
        ([page(1)], {"next_page": "{{ page.json.next }}"}, "A page has status"),
        ([page(1, meta={"nextCursor": "b"})], {"next_page": None}, "page.body.meta.nextCursor is"),
        (
            [Answer({"items": 2, "data": {"rows": []}, "a-b": []})],
            {},
            '{{ page.body.data.rows }} and {{ page.body["a-b"] }}',
        ),
        ([page(1, next="/b"), Answer({"error": "busy"})], {}, 'Page 2: "page_items"'),
        ([page(1, next="/b")], {"page_items": None}, "a list at {{ page.body.items }}"),
    ],
)
async def test_a_list_is_never_cut_or_doubled_in_silence(service, answers, settings, said):
    service.script(*answers)
    assert said in (await paged(service.url, **settings)).error
    assert len(service.requests) == len(answers)


@pytest.mark.parametrize(
    "more, said",
    [
        ({"offset": "itr7/rec2"}, "offset"),
        ({"paging": {"next": {"after": "2"}}}, "paging.next"),
        ({"next_page": {"offset": "e", "uri": "/b"}}, "next_page"),
        ({"_links": {"next": {"href": "/b"}}}, "_links.next"),
        ({"nextRecordsUrl": "/b"}, "nextRecordsUrl"),
        ({"@odata.nextLink": "/b"}, "nextLink"),
        ({"done": False}, "done"),
        ({"done": True, "next": "/b"}, "next"),
        ({"isLast": False}, "isLast"),
        ({"data": {"repo": {"pageInfo": {"hasNextPage": True}}}}, "hasNextPage"),
        ({"page": 1, "total_pages": 3}, "total_pages"),
        ({"startAt": 0, "total": 3}, "total"),
        ({"count": 2, "meta": {"total_count": "3"}}, "total_count"),
        ({"count": 3}, "count"),
        ({"total": {"value": 50, "relation": "eq"}}, "total.value"),
    ],
)
async def test_a_page_that_says_there_is_more_is_not_taken_for_the_whole_list(service, more, said):
    service.script(page(1, 2, **more))
    error = (await paged(service.url, next_page=None)).error
    assert "would be cut short" in error and said in error


@pytest.mark.parametrize(
    ("entries", "rest", "goes_on"),
    [
        (2, {"weiter": "/?seite=2"}, True),
        (20, {"scroll_id": "b7"}, True),
        (2, {"pagination": {"per_page": 2, "more_available": True}}, True),
        (20, {"LastEvaluatedKey": {"id": "b"}}, True),
        (7, {"scroll_id": "b7"}, False),
        (20, {"scroll_id": "b7", "total": 20}, False),
        (20, {"cursor": None, "ok": True, "nextSyncToken": "b", "next_invoice": "May", "quota_remaining": 9}, False),
        (20, {"self": "/?v=2", "diese": "/?seite=1&limit=50", "help": "/docs?page=2"}, False),
    ],
)
async def test_a_page_may_say_that_there_is_more_by_a_name_of_its_own(service, entries, rest, goes_on):
    service.script(page(*range(entries), **rest))
    assert ("would be cut short" in ((await paged(service.url, next_page=None)).error or "")) == goes_on


async def test_a_flag_counts_for_more_than_a_next_page_that_is_blank_or_absent(service):
    service.script(page(1, next="/b"), page(2, has_more=True, next=None))
    assert "has_more is true, so the list would be cut short" in (await paged(service.url)).error
    service.script(page(1, has_next_page=False))
    assert (await paged(service.url, next_page="{{ page.body.next_page }}")).output["body"] == [1]
    service.script(page(1, next_page=-1, _links={"next": {"href": None, "method": "GET"}}))
    assert (await paged(service.url, next_page=None)).output["body"] == [1]


async def test_a_header_can_say_that_there_is_more(service):
    service.script(Answer({"items": [1]}, headers={"X-Total-Count": 2}))
    assert "x-total-count" in (await paged(service.url, next_page=None)).error


@pytest.mark.parametrize(
    "rest",
    [
        {"offset": 0, "total_pages": 1, "next": None},
        {"offset": "0", "next": {}, "_links": {"next": {"href": None}, "self": {"href": "/"}}},
        {"count": 100, "total": 2, "_shards": {"total": 5}},
        {"offset": 5, "total": 7},
        {"page": 3, "total_pages": 3},
        {"meta": {"has_more": False}, "links": {"next": "/b"}},
        {"nextSyncToken": "b", "next_invoice": "May", "owner": {"done": False, "count": 9}},
    ],
)
async def test_a_whole_list_on_one_page_raises_no_alarm(service, rest):
    service.script(page(1, 2, **rest))
    record = await paged(service.url, next_page=None, page_items="{{ page.body.items | select('>', 1) | list }}")
    assert record.output["body"] == [2]


@pytest.mark.parametrize(
    "path, rest",
    [
        ("offset", {}),
        ("paging.next.after", {"total": 1}),
        ("next_page.uri", {"next_page": None, "url": "/"}),
        ("nextPageToken", {"nextSyncToken": "b", "prevPageToken": "a"}),
    ],
)
async def test_a_list_of_one_page_may_lack_the_field_that_leads_on(service, path, rest):
    service.script(page(1, **rest))
    assert (await paged(service.url, next_page=f"?c={{{{ page.body.{path} }}}}")).output["body"] == [1]


@pytest.mark.parametrize(
    "link, rest",
    [
        ("?at={{ page.seen if not page.body.isLast }}&n={{ page.body.maxResults }}&q={{ page.body.q }}", "isLast"),
        ("?at={{ page.seen if not page.body.end }}&n={{ page.body.maxResults }}", "end"),
        ("?at={{ page.seen if not page.body.end }}&f={{ page.body.filter }}", "end"),
    ],
)
async def test_a_link_ends_with_its_cursor_whatever_else_it_repeats(service, link, rest):
    service.script(*(page(n, maxResults=1, q="x", filter="", count=1, **{rest: n == 2}) for n in (1, 2)))
    assert (await paged(service.url, next_page=link)).output["body"] == [1, 2]


def numbered(first, says_number=False):
    """A service with three pages."""

    def answer(request):
        asked = json.loads(request.body or "{}") | dict(parse_qsl(urlsplit(request.path).query))
        number = int(asked.get("page", first))
        return page(*"abc"[number - first :][:1], **({"page": number} if says_number else {}))

    return answer


@pytest.mark.parametrize(
    "way", [{"next_page": "{{ page.number + 1 }}", "page_parameter": "page"}, {"next_page": "?page={{1+page.number}}"}]
)
@pytest.mark.parametrize(
    "answer, settings, is_whole, requests",
    [
        (numbered(0), {}, False, 2),
        (numbered(0), {"query": {"page": 0}}, False, 2),
        (numbered(0, says_number=True), {}, False, 1),
        (numbered(0), {"method": "POST"}, False, 1),
        (numbered(1), {}, True, 5),
        (numbered(1), {"query": {"page": 1}}, True, 4),
        (numbered(1, says_number=True), {"method": "POST"}, True, 4),
    ],
)
async def test_counting_from_1_skips_no_page_of_a_service_that_counts_from_0(
    service, way, answer, settings, is_whole, requests
):
    service.answer = answer
    record = await paged(service.url, **way, **settings)
    assert record.output["body"] == list("abc") if is_whole else "write page.number in place of" in record.error
    assert len(service.requests) == requests


async def test_the_advice_on_page_numbers_works(service):
    for first, number, settings in (0, "page.number", {}), (1, "page.number + 1", {"json": {"page": "1"}}):
        service.answer = numbered(first)
        record = await paged(service.url, next_page=f"{{{{ {number} }}}}", page_parameter="page", **settings)
        assert record.output["body"] == list("abc")


async def test_a_service_may_have_no_address_for_page_1(service):
    service.script(page(1), MISSING_PAGE, page(2), page())
    assert (await paged(service.url, next_page="/{{ page.number + 1 }}")).output["body"] == [1, 2]


async def test_a_list_may_end_at_the_limit_or_on_an_empty_page_that_leads_to_itself(service):
    service.script(page(1, next="/b"), page(next="/b"))
    assert (await paged(service.url, max_pages=2)).output["body"] == [1]


async def test_a_list_that_is_too_large_to_hold_is_refused(service, monkeypatch):
    monkeypatch.setattr("runtime.web.rows.LARGEST_LIST_MB", 1)
    service.answer = lambda request: page(request.path + "x" * 400_000)
    assert "larger than 1 MB" in (await paged(service.url, **COUNTED)).error
    assert len(service.requests) == 3


async def test_each_page_has_the_steps_retries_and_waits_as_it_is_asked(service):
    down, busy = Answer(status=503, headers={"Retry-After": 0}), Answer(status=429, headers={"Retry-After": 0})
    service.script(down, page(1, next="/b"), busy, down, page(2, next="/c"), down, down)
    assert "Page 3: The service answered 503" in (await paged(service.url, max_retries=1)).error
    assert paths(service) == ["/", "/", "/b", "/b", "/b", "/c", "/c"]


async def test_a_next_link_is_held_to_the_rule_on_private_addresses(service, other, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", f"127.0.0.1:{service.server_port}")
    service.script(page(1, next=other.url))
    assert "private address" in (await paged(service.url)).error and not other.requests


async def test_a_key_goes_with_every_page_of_its_service_and_to_no_other(service, other):
    key = "key=tangerine%2F4f9c%2B2e71"
    service.script(page(1, next=f"?{key}&p=2"), page(KEY.value, next="?p=3"), page(3, next=f"{other.url}/?{key}&p=4"))
    other.script(page(4))
    headers = {"X-Key": READ, "X-Typed": "plum", "Accept": "application/json"}
    url = service.url.replace("//", "//ada:pass@") + f"/{READ}/list"
    record = await paged(url, secrets=[KEY], query={"key": READ, "size": 1}, headers=headers)
    assert record.output["body"] == [1, "~secret.KEY~", 3, 4] and "tangerine" not in repr(record)
    queries = f"{key}&size=1", f"{key}&p=2", f"p=3&{key}"
    assert paths(service) == [f"/{key[4:]}/list?{query}" for query in queries]
    assert all(each.headers["X-Key"] == KEY.value and each.headers["Authorization"] for each in service.requests)
    [sent] = other.requests
    assert (sent.path, sent.headers["Accept"]) == ("/?p=4", "application/json")
    assert not {"X-Key", "X-Typed", "Authorization"} & set(sent.headers)


async def test_a_secret_body_or_another_steps_secret_is_not_sent_where_a_link_says(service, other):
    service.script(page(1, next=other.url), page(1, next="/b?key=~secret.KEY~"))
    assert "take a secret there" in (await paged(service.url, secrets=[KEY], json={"key": READ})).error
    assert "is masked and cannot be sent" in (await paged(service.url, secrets=[KEY])).error
    assert (len(service.requests), other.requests) == (2, [])


async def test_an_address_that_is_a_secret_can_be_paged(service):
    base = Secret("KEY", f"{service.url}/accounts/tangerine")
    service.script(page(1, next="?p=2"), page(2, next="/accounts/tangerine/list?p=3"), page(3))
    assert (await paged(f"{READ}/list", secrets=[base])).output["body"] == [1, 2, 3]
    assert paths(service)[1:] == ["/accounts/tangerine/list?p=2", "/accounts/tangerine/list?p=3"]


@pytest.mark.parametrize(
    "settings, said",
    [
        ({"page_items": "items"}, "is an expression on the page"),
        ({"page_items": ITEMS, "page_parameter": "page"}, 'needs "next_page"'),
        ({"page_items": ITEMS, "read_as": "file"}, "pages are not followed"),
        ({"read_as": "rows", "reading": {"shet": "Two", "skip": "{{ 1 }}"}}, 'Did you mean "sheet"?'),
    ],
)
def test_settings_that_cannot_give_a_list_are_refused_before_a_run(settings, said):
    [problem] = validate(flow(http("https://example.com", **settings)), catalogue())
    assert said in problem.message
