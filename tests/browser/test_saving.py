import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import Canvas, node, two_steps
from tests.browser.conftest import log_in
from tests.flows import flow, step
from tests.product import eventually


@pytest.fixture
def canvas(page):
    return Canvas(page)


def test_an_unknown_kind_survives_a_save_and_an_export(page, canvas, server):
    fax = step("fax", "send", number=[1, {"b": 2}])
    stored = canvas.open(server, flow(fax))
    page.get_by_label("Flow name").fill("Faxes")
    canvas.expect_saved()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as JSON").click()
    assert json.loads(download.value.path().read_text()) == stored()
    assert node(stored(), "send").items() >= fax.items()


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
    page.route("**/api/flows/*/", lose_the_answer, times=1)
    page.get_by_label("Flow name").fill("First")
    expect(canvas.save_state).to_have_text("Not saved")
    page.get_by_label("Flow name").fill("Second")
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
