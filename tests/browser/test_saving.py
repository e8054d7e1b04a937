import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas, node, two_steps
from tests.browser.conftest import log_in
from tests.browser.controls import choose_from
from tests.flows import flow, step
from tests.product import eventually


def test_an_unknown_kind_survives_a_save_and_an_export_and_only_refuses_to_run(page, canvas, server):
    fax = step("fax", "send", number=[1, {"b": 2}])
    stored = canvas.open(server, flow(fax))
    page.get_by_label("Flow name").fill("Faxes")
    canvas.expect_saved()
    with page.expect_download() as download:
        choose_from(page, "Flow menu", "Export as JSON")
    assert json.loads(download.value.path().read_text()) == stored()
    assert node(stored(), "send").items() >= fax.items()
    refused = server.post(f"/api/flows/{canvas.flow_id()}/runs/", json={})
    assert refused.status_code == 400 and "fax" in refused.json()["error"]


def test_a_version_shows_what_it_changed_and_restoring_one_loses_nothing(page, canvas, server):
    stored = canvas.open(server, two_steps())
    canvas.select("note")
    for number, words in enumerate(("First", "Second"), 1):
        canvas.fill("Text", words)
        page.get_by_role("button", name="Publish", exact=True).click()
        expect(page.get_by_text(f"Published as version {number}")).to_be_visible()
        expect(page.get_by_role("button", name="Published")).to_be_visible()
    canvas.fill("Text", "Third")

    choose_from(page, "Flow menu", "Versions")
    dialog = page.get_by_role("dialog", name="Versions")
    expect(dialog.locator("del, ins")).to_have_text(["First", "Second"])
    assert_accessible(page)
    dialog.get_by_role("button", name="Version 1").click()
    dialog.get_by_text("What restoring changes").click()
    expect(dialog.locator("del, ins")).to_have_text(["Third", "First"])
    dialog.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("The draft that it replaced is version 3")).to_be_visible()
    eventually(lambda: node(stored(), "note")["config"]["text"] == "First")
    page.get_by_role("button", name="Undo").click()
    eventually(lambda: node(stored(), "note")["config"]["text"] == "Third")


def test_a_tab_catches_up_when_it_is_returned_to_and_keeps_its_edits_if_the_flow_is_deleted(page, canvas, server):
    stored = canvas.open(server, two_steps())
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("Flow name").fill("Renamed")
    eventually(lambda: stored()["name"] == "Renamed")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_label("Flow name")).to_have_value("Renamed")

    choose_from(other, "Flow menu", "Delete")
    expect(other.get_by_text("Deleted “Renamed”")).to_be_visible()
    page.get_by_label("Flow name").fill("Edited since")
    expect(page.get_by_role("alert").filter(has_text="has been deleted")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Restore it").click()
    canvas.expect_saved()
    assert stored()["name"] == "Edited since"

    choose_from(page, "Flow menu", "Duplicate")
    expect(page.get_by_label("Flow name")).to_have_value("Edited since (copy)")


def test_edits_outlive_a_killed_studio_and_the_tab_they_were_made_in(product, visitor):
    with product.serving() as server:
        log_in(visitor, server.url)
        Canvas(visitor).open(server, two_steps())
    visitor.get_by_label("Flow name").fill("Typed meanwhile")
    expect(visitor.get_by_role("alert")).to_contain_text("Your edits are kept in this browser")
    page = visitor.context.new_page()
    visitor.close()

    with product.serving(server.base_url.port) as server:
        page.goto(server.url)
        page.get_by_role("row", name="Open it to save your edits").get_by_role("link").click()
        eventually(lambda: server.get("/api/flows/").json()["results"][0]["name"] == "Typed meanwhile")


def test_leaving_the_editor_saves_and_publishing_saves_first(page, canvas, server):
    stored = canvas.open(server, two_steps())
    page.get_by_label("Flow name").fill("Published")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published as version 1")).to_be_visible()
    assert stored()["name"] == "Published"

    page.get_by_label("Flow name").fill("Left at once")
    page.get_by_role("link", name="Runs").click()
    eventually(lambda: stored()["name"] == "Left at once")


@pytest.mark.parametrize(
    ("choice", "kept", "copied"), [("Keep mine", "Mine", "Theirs"), ("Use the other version", "Theirs", "Mine")]
)
def test_a_conflict_with_another_tab_loses_neither_side(page, canvas, server, choice, kept, copied):
    stored = canvas.open(server, two_steps())
    other = Canvas(page.context.new_page())
    other.page.goto(page.url)
    for tab, words in ((other, "Theirs"), (canvas, "Mine")):
        tab.select("note")
        tab.fill("Text", words)
        other.expect_saved()
    expect(canvas.save_state).to_have_text("Not saved")

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(canvas.node("note")).to_contain_text("Mine")
    page.get_by_role("button", name=choice).click()
    copy = page.get_by_role("link", name=re.compile(r"version\)$")).get_attribute("href")

    canvas.expect_saved()
    expect(canvas.node("note")).to_contain_text(kept)
    assert node(stored(), "note")["config"]["text"] == kept
    assert node(server.get(f"/api{copy}/").json()["document"], "note")["config"]["text"] == copied


def test_edits_made_while_the_server_is_unreachable_survive_a_reload_and_are_saved(page, canvas, server):
    stored = canvas.open(server, two_steps())
    page.route("**/api/flows/*/", lambda route: route.abort() if route.request.method == "PUT" else route.fallback())
    canvas.select("note")
    canvas.fill("Text", "Typed offline")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(canvas.node("note")).to_contain_text("Typed offline")
    expect(canvas.save_state).to_have_text("Not saved")
    page.unroute_all()
    canvas.expect_saved()
    assert node(stored(), "note")["config"]["text"] == "Typed offline"


def test_a_save_whose_answer_was_lost_is_no_conflict(page, canvas, server):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    stored = canvas.open(server, two_steps())
    page.route("**/api/flows/*/", lose_the_answer)
    page.get_by_label("Flow name").fill("First")
    expect(canvas.save_state).to_have_text("Not saved")
    page.get_by_label("Flow name").fill("Second")
    page.unroute_all(behavior="wait")
    canvas.expect_saved()
    assert stored()["name"] == "Second"


def test_edits_wait_for_a_lapsed_login(page, canvas, server):
    stored = canvas.open(server, two_steps())
    page.context.clear_cookies()
    page.get_by_label("Flow name").fill("Kept")
    expect(page.get_by_role("alert")).to_contain_text("logged out")
    log_in(page, server.url)
    canvas.expect_saved()
    assert stored()["name"] == "Kept"
