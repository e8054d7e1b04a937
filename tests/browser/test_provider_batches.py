import re

import pytest
from playwright.sync_api import expect

from tests.batch_server import BatchServer
from tests.browser.axe import assert_accessible
from tests.browser.controls import button
from tests.browser.run_page import drawer, expect_status, expect_summary, row
from tests.flows import each, llm
from tests.product import eventually

LATER = each(llm("ask", "{{ item }}", tier="batch", connection="priced"), concurrency=8)


@pytest.fixture
def provider(server):
    """An answer costs $0.15 at full price."""
    with BatchServer() as provider:
        provider.slow_cancel = True
        prices = {"input_price": 10_000, "output_price": 10_000}
        connection = {"name": "priced", "base_url": provider.url, "default_model": "test-model", **prices}
        server.post("/api/connections/", json=connection).raise_for_status()
        yield provider


def test_a_run_at_its_provider_shows_progress_and_can_be_finished_now_or_cancelled(page, server, provider):
    notice = page.get_by_role("region", name="At the provider")

    def watch(rows):
        run = server.settled(server.begin(LATER, {"rows": rows}))
        page.goto(f"{server.url}/runs/{run['id']}")
        expect(notice).to_contain_text(f"0 of {len(rows)} requests finished")
        return run

    run = watch(list("abcd"))
    provider.advance(3)
    reserved = run["provider"]["reserved"]
    expect(notice).to_contain_text(
        re.compile(rf"3 of 4 .* Submitted .* Due by \w+ \d.* About \${reserved:.2f} reserved")
    )
    expect_status(page, "At provider")
    expect(page.get_by_text("At provider 4")).to_be_visible()
    expect(row(page, 4)).to_contain_text("At provider")
    button(page, "Item 4").click()
    expect(drawer(page, 4).get_by_role("article")).to_contain_text("At provider")
    expect(page.get_by_role("link", name=re.compile("Answer"))).to_have_count(0)
    assert_accessible(page)
    page.goto(f"{server.url}/runs/{run['id']}?tab=canvas")
    expect(page.get_by_role("img", name="4 at provider")).to_have_count(2)
    page.goto(f"{server.url}/flows/{run['flow']}/runs")
    expect(page.get_by_role("row").last).to_contain_text("At provider")
    admin = page.request.get(f"{server.url}/admin/runs/run/{run['id']}/change/").text()
    assert f"{provider.open[0].id}: 3 of 4 requests finished" in admin
    page.goto(f"{server.url}/runs/{run['id']}")

    button(page, "Finish now at full price").click()
    dialog = page.get_by_role("dialog", name="Finish now at full price?")
    expect(dialog).to_contain_text(f"the rest (1 request) now costs about ${reserved / 4:.2f} more")
    assert provider.open[0].status == "in_progress"
    button(dialog, "Finish now").click()
    expect(notice).to_contain_text("Finishing at full price.")
    eventually(lambda: provider.open[0].status == "cancelling")
    provider.finish()
    expect_status(page, "Done")
    for number, letter in enumerate("abcd", 1):
        expect(row(page, number)).to_contain_text(f"re: {letter}")
    expect_summary(page, "$0.38 spent")
    expect(notice).to_have_count(0)
    assert (provider.billed, provider.prompts) == (list("abc"), ["d"])

    watch(list("xyz"))
    provider.advance(2)
    button(page, "Cancel").click()
    button(page, "Cancel the run").click()
    expect(notice).to_contain_text("The provider still has this run's batch.")
    eventually(lambda: provider.open[0].status == "cancelling")
    provider.finish()
    expect(row(page, 2)).to_contain_text("re: y")
    expect(row(page, 3)).to_contain_text("Not run")
    expect_summary(page, "$0.15 spent")
    expect_status(page, "Cancelled")
