"""Correcting results in the run's table and drawer."""

import csv
import json
import re

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, downloaded, opened
from tests.browser.run_page import drawer, expect_rows, expect_status, row, table
from tests.flows import each, llm, text
from tests.product import eventually

TOPICS = ["lost_card", "card_arrival", "exchange_rate", "top_up"]
FIELDS = {
    "topic": {"type": "string", "enum": TOPICS},
    "stars": {"type": "integer", "maximum": 5},
    "note": {"type": "string"},
}
LONG = "word " * 100


def test_answers_are_corrected_by_keyboard_faster_than_the_server_answers_and_reach_the_download(server, page, model):
    model.answer = lambda prompt: json.dumps({"topic": "lost_card", "stars": 1, "note": LONG})
    tag = llm("tag", "{{ item.text }}", schema={"type": "object", "properties": FIELDS, "required": list(FIELDS)})
    rows = [{"text": f"message {number}"} for number in range(1, 6)]
    run_id = server.settled(server.begin(each(tag, text("say", "It is {{ tag.topic }}")), {"rows": rows}))["id"]
    address = f"/api/runs/{run_id}/"

    def stored(field):
        return [item["steps"][0]["output"][field] for item in server.get(f"{address}iterations/").json()["results"]]

    def cell(number, field):
        return row(page, number).locator(f"[data-column='step.tag.{field}']")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    # Every correction takes its row out of this filter. Until all is typed, no request about a cell is answered.
    page.goto(f'{server.url}/runs/{run_id}?where={{"step.tag.topic":"lost_card"}}')
    expect_rows(page, "1", "2", "3", "4", "5")
    expect(page.get_by_role("button", name=re.compile("^Corrected"))).to_have_count(0)
    held = []
    page.route("**/corrections/cell/*", lambda route: route.continue_() if held is None else held.append(route))
    table(page).press("ArrowDown")
    page.keyboard.type("arr\nzebra\n top\n")
    routes, held = held, None
    for route in routes:
        route.continue_()
    expect(cell(4, "topic").get_by_role("img", name=re.compile("Corrected by .* was “lost_card”"))).to_be_visible()
    # A routed request waits for this thread, which `eventually` keeps asleep.
    page.unroute_all(behavior="wait")
    assert stored("topic") == ["card_arrival", "lost_card", "lost_card", "top_up", "lost_card"]
    expect(cell(3, "topic").get_by_role("img", name="Confirmed by")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("Not saved: tag.topic of item 2. None of the choices matches")
    expect(row(page, 1)).to_contain_text("Stale")
    expect_rows(page, "1", "2", "3", "4", "5")

    press("ArrowUp", "ArrowUp", "ArrowUp", "Enter")
    editor = page.get_by_role("textbox", name="Correct tag.topic of item 2")
    expect(editor).to_have_value("zebra")
    editor.fill("card")
    expect(page.get_by_role("option")).to_have_text(["card_arrival", "lost_card"])
    assert_accessible(page)
    # Someone else comes first.
    theirs = {"index": 1, "node": "tag", "field": "topic", "value": "exchange_rate"}
    server.post(f"{address}corrections/", json=theirs).raise_for_status()
    press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("has just corrected it to “exchange_rate”")
    assert stored("topic")[1] == "exchange_rate"
    button(page, "Replace with “card_arrival”").click()
    eventually(lambda: stored("topic")[1] == "card_arrival")

    # The server refuses a number, the whole of a long text is amended, and taking back can be undone.
    press("ArrowRight", "9", "Enter")
    expect(cell(3, "stars")).to_have_text("9")
    expect(page.get_by_role("alert")).to_contain_text("Not saved: tag.stars of item 3")
    press("ArrowUp", "4", "Tab", "F2", "Backspace", "Shift+Enter", "!", "Enter")
    eventually(lambda: stored("note")[2] == f"{LONG[:-1]}\n!")
    press("ArrowUp", "Delete")
    eventually(lambda: stored("note")[2] == LONG)
    press("Control+z")
    eventually(lambda: stored("note")[2] != LONG)
    assert stored("stars") == [1, 1, 4, 1, 1]
    button(page, "Refresh the rows").click()
    expect_rows(page, "3", "5")

    # What is corrected elsewhere arrives without a reload. The drawer takes it back, and ticked rows are confirmed.
    server.post(f"{address}corrections/", json=theirs | {"index": 4}).raise_for_status()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))")
    expect_rows(page, "3")
    page.get_by_role("button", name="Remove the filter").click()
    cell(5, "topic").click(position={"x": 30, "y": 18})
    correction = drawer(page, 5).get_by_role("group", name="Correction of tag.topic")
    expect(correction).to_contain_text("The step's own answerlost_card")
    button(correction, "Take back").click()
    expect(cell(5, "topic")).to_have_text("lost_card")
    button(page, "Close item").click()
    page.get_by_label("Tick item 3").click()
    page.get_by_label("Tick item 5").click(modifiers=["Shift"])
    expect(page.get_by_role("group", name="Ticked rows")).to_contain_text("3 rows ticked")
    expect(button(page, "Try these rows")).to_be_visible()
    button(page, "Confirm").click()
    expect(cell(5, "note").get_by_role("img", name="Confirmed by")).to_be_visible()
    assert stored("topic")[3] == "top_up"

    button(page, "Stale 4").click()
    expect(page).to_have_url(re.compile("only=stale"))
    press("ArrowDown")
    expect(table(page)).to_be_focused()
    button(page, "More downloads").click()
    menu = opened(page, "menu")
    expect(menu).to_contain_text("Stale cells in 4 rows")
    shown = menu.get_by_role("group", name="Rows as shown").get_by_role("menuitem", name="CSV").first
    sheet = csv.DictReader(downloaded(page, shown).read_text(encoding="utf-8-sig").splitlines(keepends=True))
    assert [each["tag.topic"] for each in sheet] == ["card_arrival", "card_arrival", "lost_card", "top_up"]

    button(page, "Work them out again").click()
    button(page.get_by_role("dialog"), "Retry").click()
    expect(row(page, 4)).to_contain_text("It is top_up")
    expect_status(page, "Done")
    expect(page.get_by_text("Stale")).to_have_count(0)
    assert len(model.prompts) == 5
    page.get_by_label("Tick item 4").click()
    button(page, "Add as examples").click()
    expect(page.get_by_text("Added 1 example to the step “tag”")).to_be_visible()

    # A download waits for a correction that is on its way.
    posts = []
    page.route("**/corrections/", lambda route: posts.append(route) if route.request.post_data else route.continue_())
    cell(5, "topic").dblclick(position={"x": 30, "y": 18})
    with page.expect_request(lambda request: request.method == "POST"):
        page.keyboard.type("exch\n")
    button(page, "More downloads").click()
    with page.expect_download() as download:
        opened(page, "menu").get_by_role("menuitem", name="CSV").first.click()
        expect(page.get_by_text("The download starts once your corrections are saved.")).to_be_visible()
        posts[0].continue_()
    assert "exchange_rate" in download.value.path().read_text(encoding="utf-8-sig")
    page.unroute_all(behavior="wait")

    # A correction whose field is gone can still be seen, and taken back.
    flow = f"/api/flows/{server.run(run_id)['flow']}/"
    draft = {"document": each(llm("tag", "{{ item.text }}")), "revision": server.get(flow).json()["revision"]}
    server.put(flow, json=draft).raise_for_status()
    page.goto(f"{server.url}/runs/{server.post(f'{address}retry/', json={'draft': True}).json()['id']}")
    expect_status(page, "Done")
    expect(row(page, 1)).to_contain_text("Flagged")
    row(page, 1).get_by_role("img", name="Open the row for tag.topic").click()
    expect(drawer(page, 1)).to_contain_text("“card_arrival” no longer fits")
    button(drawer(page, 1), "Take back").click()
    expect(row(page, 1)).to_contain_text("Done")
