import json
import re

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, downloaded, opened
from tests.browser.run_page import drawer, expect_rows, expect_status, row, table
from tests.flows import each, flow, llm, loop, text


def test_items_are_searched_sorted_and_opened_by_keyboard_and_the_address_keeps_it_all(server, page):
    people = [("Zoë", "10"), ("Ádám", "9"), ("zoe", "0"), ("ZOË B.", "1,200"), ("Bo", "2")]
    share = text("share", "{{ 100 // (item.amount | replace(',', '') | int) }} each")
    run_id = server.begin(each(share, on_error="continue"), {"rows": [{"name": a, "amount": b} for a, b in people]})
    page.goto(f"{server.url}/runs/{run_id}")
    expect_status(page, "Partly done")
    expect(row(page, 3)).to_contain_text("Cannot divide by zero")

    button(page, "amount").click()
    expect_rows(page, "3", "5", "2", "1", "4")
    page.keyboard.press("Enter")
    expect(page.get_by_role("columnheader", name="amount")).to_have_attribute("aria-sort", "descending")
    page.keyboard.press("/")
    page.keyboard.type("zoË")
    expect_rows(page, "4", "1")
    expect(page.get_by_role("status", name="Matches")).to_have_text("2 matches")

    table(page).press("ArrowDown")
    expect(drawer(page, 4)).to_contain_text("0 each")
    page.keyboard.press("ArrowDown")
    expect(drawer(page, 1)).to_contain_text("10 each")
    page.reload()
    expect(drawer(page, 1)).to_contain_text("10 each")
    expect_rows(page, "4", "1")
    assert_accessible(page)
    button(page, "Close item").click()
    expect(table(page)).to_be_focused()

    page.get_by_role("searchbox").fill("nobody")
    button(page, "Show all items").click()
    expect(page.get_by_role("searchbox")).to_have_value("")
    row(page, 3).click()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy a link to this item").click()
    expect(button(page, "Copied")).to_be_visible()
    page.goto(page.evaluate("() => navigator.clipboard.readText()"))
    drawer(page, 3).get_by_role("link", name="Edit this step").click()
    expect(page).to_have_url(re.compile(f"/flows/{server.run(run_id)['flow']}"))


def test_each_of_a_million_rows_can_be_reached_and_the_wheel_skips_none(server, page):
    count = loop("each", 1_000_000, text("share", "{{ 1 / (2 - loop_index) }}"), max_iterations=1_000_000)
    address = f"{server.url}/runs/{server.settled(server.begin(flow(count)))['id']}"
    page.goto(address)
    expect(row(page, 3)).to_contain_text("Failed")
    table(page).press("End")
    expect(row(page, "1,000,000")).to_be_in_viewport(ratio=0.9)

    page.goto(f"{address}?item=654321")
    chosen = row(page, "654,321")
    # These take their room from the table, which then moves.
    expect(page.get_by_role("img", name="Map of")).to_be_visible()
    expect(page.get_by_role("region", name="Failures by cause")).to_contain_text("divide by zero")
    expect(chosen).to_be_in_viewport(ratio=0.9)
    before = chosen.bounding_box()["y"]
    chosen.hover()
    page.mouse.wheel(0, 72)
    page.wait_for_function(
        "(y) => document.querySelector('tr[aria-current]').getBoundingClientRect().y === y", arg=before - 72
    )
    table(page).press("Home")
    expect(drawer(page, 1)).to_be_visible()
    expect(row(page, 1)).to_be_in_viewport()


def test_a_large_output_outside_the_loops_is_shown_when_asked_for(server, page):
    run = server.settled(server.begin(flow(text("essay", "{{ 'word ' * 8000 }}"), llm("ask", "hello"))))
    page.goto(f"{server.url}/runs/{run['id']}")
    essay = page.get_by_role("article", name="essay")
    button(essay, "Show its large output").click()
    expect(essay).to_contain_text("Show all 40,000 characters")
    saved = downloaded(page, essay.get_by_role("link", name="Download it as JSON"))
    assert json.loads(saved.read_text()) == "word " * 8000


def test_an_edit_leaves_other_cells_exact_and_its_row_is_marked(server, page):
    rows = [{"id": 1234567890123456789, "name": "Ada", "more": [1.0]}]
    run_id = server.begin(each(text("say", "{{ item.id }} {{ item.name }}")), {"rows": rows})
    page.goto(f"{server.url}/runs/{run_id}?item=1")
    expect(drawer(page, 1).get_by_role("region", name="Input")).to_contain_text("1234567890123456789")
    button(page, "Edit cells").click()
    expect(opened(page).get_by_label("id")).to_have_value("1234567890123456789")
    opened(page).get_by_label("name").fill("Bo")
    button(page, "Save for the retry").click()
    expect(row(page, 1).get_by_role("img", name="Edited for the next retry")).to_be_visible()

    retry = server.post(f"/api/runs/{run_id}/retry/", json={}).json()["id"]
    assert server.settled(retry)["output"] == ["1234567890123456789 Bo"]
    page.goto(f"{server.url}/runs/{retry}?item=1")
    expect(row(page, 1).get_by_role("img", name="Edited by hand")).to_be_visible()
    expect(drawer(page, 1)).to_contain_text("Edited by hand before this run: name")


def test_a_wide_table_says_what_it_leaves_out_and_finds_it_by_name(server, page):
    run_id = server.begin(each(text("say", "hello")), {"rows": [{f"c{n}": f"v{n}" for n in range(230)}]})
    page.goto(f"{server.url}/runs/{run_id}")
    expect(page.get_by_text("30 more columns are not shown")).to_be_visible()
    expect(row(page, 1)).to_contain_text("hello")
    assert_accessible(page)
    page.get_by_role("searchbox", name="Find columns").fill("c229")
    expect(row(page, 1)).to_contain_text("v229")
    expect(page.get_by_text("not shown")).to_be_hidden()


def test_the_page_opens_past_a_loop_of_pages_and_its_status_is_true_and_whole_on_a_phone(server, page):
    pages = loop("pages", 2, text("page", "{{ loop_index }}"))
    run_id = server.begin(
        flow(pages, loop("rows", "{{ pages + pages }}", text("bad", "{{ 1 // 0 }}"), on_error="continue"))
    )
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{server.url}/runs/{run_id}")
    expect_status(page, "All failed")
    expect_rows(page, "1", "2", "3", "4")
    label = page.get_by_role("status", name="Run status").get_by_text("All failed")
    assert label.evaluate("label => label.scrollWidth <= label.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_label("Loop", exact=True).select_option("pages")
    expect_rows(page, "1", "2")
