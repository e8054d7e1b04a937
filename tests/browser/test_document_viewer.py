"""A document stands beside its result: in the drawer, the trial and the inbox."""

import json

import pytest
from playwright.sync_api import expect

from graph.files import file_value
from studio.storage.blobs import digest_of
from tests.browser.axe import assert_accessible
from tests.browser.conftest import log_in
from tests.browser.controls import button, opened
from tests.browser.run_page import drawer
from tests.browser.test_inbox import ADD_REVIEWER
from tests.flows import ask, each, llm
from tests.product import eventually
from tests.sample_files import pdf

FILES = {
    "invoice.pdf": ("application/pdf", pdf("one", "two", "three")),
    "locked.pdf": ("application/pdf", pdf("one", password="secret")),
    "order.html": ("text/html", b"<table><tr><th>Part<tr><td>&lt;img src=x&gt;</table>"),
    "torn.png": ("image/png", b"\x89PNG torn"),
}
INVOICE, LOCKED, ORDER, TORN = (
    file_value(digest_of(content), name, type, len(content)) for name, (type, content) in FILES.items()
)
STORE = f"""
from studio.storage.blobs import save_blob
for _, content in {list(FILES.values())!r}:
    save_blob(Workspace.default().pk, content)
"""


@pytest.fixture
def run(server, product, model):
    assert product.command("shell", "--command", ADD_REVIEWER + STORE).returncode == 0
    model.answer = lambda prompt: json.dumps({"lines": [{"part": prompt, "count": 12}]})
    rows = [{"name": "A", "file": INVOICE}, {"name": "B", "files": [LOCKED, ORDER, TORN]}]
    body = llm("read", "Hinge {{ item.name }}", schema={"type": "object"}), ask("gate", "Right?", options=["yes"])
    address = f"/api/flows/{server.add_flow(each(*body))}/"
    server.put(f"{address}attachments/rows/", files={"file": ("rows.json", json.dumps(rows))}).raise_for_status()
    run_id = server.post(f"{address}runs/", json={}).json()["id"]
    return eventually(lambda: (run := server.run(run_id))["asks"] and run)


def expect_drawn(place, number):
    picture = place.get_by_alt_text(f"Page {number} of invoice.pdf")
    expect(picture).to_have_js_property("naturalHeight", 1600)
    return picture


def test_a_value_is_checked_against_its_document_in_the_drawer_and_the_trial(page, server, run):
    page.goto(f"{server.url}/runs/{run['id']}")
    button(page, "Item 1").click()
    expect(drawer(page, 1).get_by_role("cell")).to_have_text(["Hinge A", "12"])
    expect_drawn(page, 1)
    page.keyboard.press("n")
    width = expect_drawn(page, 2).bounding_box()["width"]
    page.keyboard.press("+")
    expect(page.get_by_alt_text("Page 2")).to_have_js_property("naturalHeight", 3200)
    assert 500 < width < page.get_by_alt_text("Page 2").bounding_box()["width"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the file").click()
    assert download.value.path().read_bytes() == FILES[download.value.suggested_filename][1]
    assert_accessible(page)

    page.keyboard.press("ArrowDown")
    document = drawer(page, 2).get_by_role("region", name="Document")
    expect(document).to_contain_text("protected by a password")
    drawer(page, 2).get_by_role("button", name="order.html").click()
    expect(document.locator("th, td")).to_have_text(["Part", "<img src=x>"])
    page.get_by_role("combobox", name="File").select_option(label="torn.png")
    expect(document).to_contain_text("It is damaged")

    page.goto(f"{server.url}/flows/{run['flow']}?step=read")
    page.get_by_role("button", name="invoice.pdf").click()
    dialog = opened(page)
    expect_drawn(dialog, 1)
    expect(dialog.get_by_role("cell")).to_have_text(["Hinge A", "12"])
    dialog.get_by_role("button", name="Next item").click()
    expect(dialog).to_contain_text("protected by a password")
    dialog.get_by_role("button", name="Try this step").click()
    expect(dialog.get_by_role("cell")).to_have_text(["Hinge B", "12"])


def test_a_reviewer_reads_the_document_on_a_phone_and_finds_it_again_after_answering(visitor, server, run):
    page = visitor
    page.set_viewport_size({"width": 375, "height": 700})
    log_in(page, server.url, "rita")
    page.goto(server.url)
    button(page, "Next page").click()
    box = expect_drawn(page, 2).bounding_box()
    assert box["width"] > 280 and box["x"] + box["width"] <= 375
    expect(page.get_by_role("cell")).to_have_text(["Hinge A", "12"])
    assert_accessible(page)

    server.post(f"/api/asks/{run['asks'][0]['id']}/answer/", json={"answer": "yes"}).raise_for_status()
    page.get_by_text("Answered", exact=True).click()
    page.get_by_role("button", name="invoice.pdf").click()
    expect_drawn(opened(page), 1)
