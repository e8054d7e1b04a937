"""Setting an HTTP step up to follow pages, from its tried reply."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas
from tests.browser.controls import button
from tests.flows import flow, loop, text
from tests.runtime.web_runs import http
from tests.web_service import Answer, WebService


@pytest.fixture
def product(product):
    product.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
    return product


def companies(request):
    """Each page is too large for the trial to show."""
    is_first = "cursor=b%2B2" not in request.path
    rows = [{"name": name, "about": "x" * 30_000} for name in (["Ash", "Birch"] if is_first else ["Cedar"])]
    return Answer({"tags": ["a", "b", "c"], "data": rows, "meta": {"next_cursor": "b+2"} if is_first else {}})


def test_pages_are_followed_with_nothing_typed(page, server):
    with WebService() as service:
        service.answer = companies
        canvas, each = Canvas(page), loop("each", "{{ get.body }}", text("say", ""))
        canvas.open(server, flow(http(service.url, "get"), each))
        canvas.select("get")
        expect(canvas.field("Next page")).to_have_count(0)
        button(canvas.panel, "Try this step").click()
        expect(canvas.panel.get_by_text("There may be more pages.")).to_be_in_viewport()
        button(canvas.panel, "Follow pages").click()
        expect(canvas.field("List in each page")).to_have_value("{{ page.body.data }}")
        expect(canvas.field("Send it as")).to_have_value("cursor")
        assert_accessible(page)

        canvas.field("Next page").select_option(label="Page numbers, from 1")
        button(canvas.panel, "Try this step").click()
        expect(canvas.panel).to_contain_text("It has the same entries as page 1")
        canvas.field("Next page").select_option(label="meta.next_cursor · b+2")
        button(canvas.panel, "Try this step").click()
        expect(canvas.panel.get_by_role("region", name="Result")).not_to_contain_text("same entries")
        canvas.select("say")
        canvas.insert("item.name")
        button(page, "Run all").click()
        run = server.settled(canvas.started_run())
        assert run["output"] == ["Ash", "Birch", "Cedar"]

        page.goto(f"{server.url}/flows/{run['flow']}")
        canvas.select("get")
        expect(canvas.field("Next page").locator("option:checked")).to_have_text("meta.next_cursor · b+2")
        button(canvas.panel, "Stop following pages").click()
        expect(canvas.field("Send it as")).to_have_count(0)


def test_a_reply_without_a_way_on_is_paged_by_number_and_its_readers_follow(page, server):
    pages = {"/": ["Ash", "Birch"], "/?page=1": ["Ash", "Birch"], "/?page=2": ["Cedar"]}
    with WebService() as service:
        service.answer = lambda request: Answer({"data": [{"name": name} for name in pages.get(request.path, [])]})
        canvas = Canvas(page)
        canvas.open(server, flow(http(f"{service.url}/", "get"), inputs={"rows": {"type": "list"}}))
        canvas.select("get")
        button(canvas.panel, "Try this step").click()
        expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text("Birch")
        page.get_by_label("Add a step", exact=True).fill("unique")
        page.keyboard.press("Enter")
        expect(canvas.field("List")).to_have_value("get.body.data · 2 items")

        canvas.select("get")
        button(canvas.panel, "Follow pages").click()
        canvas.field("List in each page").select_option(label="data · 2 items")
        expect(canvas.field("Next page")).to_be_in_viewport(ratio=1)
        expect(canvas.field("Next page").locator("option:checked")).to_have_text("Page numbers, from 1")
        canvas.field("Next page").select_option(label="The Link header")
        expect(canvas.panel.get_by_text("only this page will be read")).to_be_in_viewport()
        canvas.field("Next page").select_option(label="Page numbers, from 1")
        assert [row["name"] for row in server.settled(canvas.run())["output"]] == ["Ash", "Birch", "Cedar"]
