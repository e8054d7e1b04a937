"""What a recorded run keeps of a list that it fetches."""

import pytest

from tests.flows import flow, step
from tests.runtime.web.test_paging import ITEMS, NEXT, page, paths
from tests.runtime.web_runs import http
from tests.web_service import Answer, WebService

BODY = step("output", "out", value="{{ call.body }}")


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    with WebService() as service:
        yield service


@pytest.mark.parametrize("fault", [Answer(status=500), Answer({"error": "busy"})])
def test_a_retry_goes_on_from_the_page_that_failed_and_a_new_run_reads_anew(commands, service, fault):
    service.script(page(1, next="/b"), page(2, next="/c"), fault, page(3), page(4, next=None))
    document = flow(http(service.url, page_items=ITEMS, next_page=NEXT), BODY)
    assert commands.retry(commands.run(document))["output"] == [1, 2, 3]
    assert commands.run(document, {}, "--reuse")["output"] == [4]
    assert paths(service) == ["/", "/b", "/c", "/c", "/"]


def test_mending_a_step_sends_none_of_its_posts_again(commands, service):
    def asking(**settings):
        return flow(http(service.url, method="POST", **settings), BODY)

    service.script(page(1, next="/b"), page(2), Answer({"a": [1], "b": [2]}))
    run = commands.run(asking(page_items="{{ page.body.rows }}", next_page=NEXT))
    run = commands.retry(run, asking(page_items=ITEMS, next_page=NEXT, max_pages=1))
    assert commands.retry(run, asking(page_items=ITEMS, next_page=NEXT))["output"] == [1, 2]
    run = commands.run(asking(read_as="rows"))
    assert commands.retry(run, asking(read_as="rows", reading={"list": "b"}))["output"] == [2]
    assert paths(service) == ["/", "/b", "/"]
