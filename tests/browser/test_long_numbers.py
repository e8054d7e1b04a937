"""A whole number that JavaScript would round comes through the browser exactly."""

import json

from playwright.sync_api import expect

from tests.browser.canvas import node
from tests.browser.controls import button, choose_from, drop_on_home, fill, opened
from tests.flows import assign, flow, output, step
from tests.product import eventually

LONG = 1234567890123456789
VALUES = {"ids": [LONG, str(LONG)], "debt": -LONG}


def test_a_stored_one_outlives_the_backup_a_save_a_copy_an_export_and_an_import(page, canvas, server):
    stored = canvas.open(server, flow(assign("keep", **VALUES)))
    page.route("**/api/flows/*/", lambda route: route.continue_() if route.request.method == "GET" else route.abort())
    page.get_by_label("Flow name").fill("Renamed")
    expect(page.get_by_role("status", name="Save state")).to_have_text("Not saved")
    page.once("dialog", lambda leaving: leaving.accept())
    page.reload()
    page.unroute("**/api/flows/*/")
    eventually(lambda: stored()["name"] == "Renamed")
    assert node(stored(), "keep")["config"]["values"] == VALUES

    canvas.select("keep")
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+v")
    copy = eventually(lambda: stored()["nodes"][2:])[0]
    assert list(copy["config"]["values"].values()) == list(VALUES.values())

    with page.expect_download() as download:
        choose_from(page, "Flow menu", "Export as JSON")
    exported = download.value.path().read_text()
    assert json.loads(exported) == stored()
    page.goto(server.url)
    drop_on_home(page, {"flow.json": exported.replace("Renamed", "Imported")})
    expect(page.get_by_label("Flow name")).to_have_value("Imported")
    imported = server.get(f"/api/flows/{canvas.flow_id()}/").json()["document"]
    assert node(imported, "keep")["config"]["values"] == VALUES


def test_one_typed_as_json_is_saved_and_comes_back_with_its_version(page, canvas, server):
    stored = canvas.open(server, flow(step("http", "send", url="https://example.com/", method="POST", json={"id": 1})))
    canvas.select("send")
    body = canvas.panel.get_by_label("as JSON").first
    fill(body, str(LONG))
    body.blur()
    canvas.expect_saved()
    expect(body).to_have_value(str(LONG))
    assert node(stored(), "send")["config"]["json"] == {"id": LONG}

    server.post(f"/api/flows/{canvas.flow_id()}/publish/").raise_for_status()
    fill(body, str(LONG + 1))
    eventually(lambda: node(stored(), "send")["config"]["json"] == {"id": LONG + 1})
    choose_from(page, "Flow menu", "Versions")
    button(opened(page), "Restore").click()
    eventually(lambda: node(stored(), "send")["config"]["json"] == {"id": LONG})


def test_one_typed_as_an_input_reaches_the_run(page, canvas, server):
    canvas.open(server, flow(output("{{ [a, b, c] }}"), inputs={"a": "number", "b": "any", "c": "object"}))
    button(page, "Run all").click()
    for name, typed in {"a": LONG, "b": LONG, "c": {"id": LONG}}.items():
        opened(page).get_by_label(name, exact=True).fill(json.dumps(typed))
    button(opened(page), "Start").click()
    assert server.settled(canvas.started_run())["output"] == [LONG, LONG, {"id": LONG}]


def test_the_preview_of_a_json_file_shows_one(page, server):
    page.goto(server.url)
    drop_on_home(page, {"rows.json": json.dumps([{"id": LONG, "more": [LONG]}])})
    expect(opened(page).get_by_role("cell")).to_have_text(["1", str(LONG), f"[{LONG}]"])
