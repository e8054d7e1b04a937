"""A colleague who has never seen the canvas runs a flow from its form, on a phone."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, choose_file
from tests.flows import flow, llm, loop
from tests.model_server import Reply
from tests.product import PASSWORD
from tests.sample_files import sheets_of, workbook

SAMPLE = b"review,product\nThe author's own,Teapot\n"
ROWS = [
    ["Reviews of week 12"],
    [],
    ["Order", "product", "Review text"],
    ["007", "Kettle", "Boils fast"],
    ["008", "Toaster", "hold: burns the bread"],
    ["009", "Mixer", "Arrived bad"],
]


def with_second_sheet(book, first):
    sheet = book.add_worksheet("Week 12")
    for number, row in enumerate(ROWS):
        sheet.write_row(number, 0, row)


@pytest.fixture
def published(server):
    """The addresses of a flow that has the author's sheet attached, and of an invitation to its form."""
    prompt = "{{ tone }} x{{ most }}, {{ item.product }}: {{ item.review }}"
    inputs = {"reviews": "list", "tone": "text", "most": {"type": "number", "default": 2}}
    each = loop("each", "{{ reviews }}", llm("reply", prompt), on_error="continue")
    flow_id = server.add_flow(flow(each, inputs=inputs))
    address = f"/api/flows/{flow_id}/"
    server.put(f"{address}attachments/reviews/", files={"file": ("sample.csv", SAMPLE)}).raise_for_status()
    server.post(f"{address}publish/", json={}).raise_for_status()
    settings = {"kind": "form", "title": "Reply to reviews", "description": "Drafts a reply to each."}
    form = server.post(f"{address}triggers/", json=settings).raise_for_status().json()["id"]
    invitation = {"note": "Rita", "role": "runner", "form": form}
    workspace = server.get(address).json()["workspace"]
    return address, server.post(f"/api/workspaces/{workspace}/invitations/", json=invitation).json()["url"]


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.get_by_role("main")).not_to_contain_text("The author's own")
    assert_accessible(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def test_an_invited_runner_takes_a_messy_file_from_the_form_to_its_download(visitor, server, model, gate, published):
    page, (address, invitation), refused = visitor, published, {"bad"}
    before = server.get(address).json()
    held = model.answer
    model.answer = lambda prompt: Reply(400, "Refused") if any(word in prompt for word in refused) else held(prompt)
    scripts = []
    page.on("request", lambda request: scripts.append(request.url))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(invitation)
    page.get_by_label("Username").fill("rita")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    button(page, "Create account").click()

    expect(page.get_by_role("heading", name="Reply to reviews")).to_be_visible()
    expect(page.get_by_label("Most")).to_have_value("2")
    page.get_by_label("Tone").fill("Kind")
    messy = workbook(["note"], ["See the next sheet"], change=with_second_sheet)
    choose_file(page, button(page, "Choose a file"), {"name": "week 12.xlsx", "mimeType": "", "buffer": messy})
    page.get_by_label("Sheet", exact=True).select_option("Week 12")
    columns, start = page.get_by_role("region", name="Columns"), button(page, "Start")
    expect(columns).to_contain_text("Your file has no column called “review”.")
    expect(columns).to_contain_text("Boils fast")
    expect(start).to_be_disabled()
    assert_fits_a_phone(page)
    columns.get_by_role("button", name="Yes, use it").press("Enter")
    expect(page.get_by_label("Your column for “review”")).to_have_value("Review text")
    button(columns, "Change the column for “product”").click()
    product = page.get_by_label("Your column for “product”")
    expect(product).to_be_focused()
    with page.expect_request(lambda request: request.url.endswith("/check/") and '"Order"' in request.post_data):
        product.select_option("Order")
    expect(columns).to_contain_text("007 · 008")
    product.select_option("product")
    expect(page.get_by_role("row").filter(has_text="Arrived bad").get_by_role("cell").first).to_have_text("6")

    # The first press starts the run, but its reply is lost.
    page.route("**/forms/*/runs/", lambda route: (route.fetch(), route.abort()), times=1)
    start.click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    start.dblclick()
    progress = page.get_by_role("region", name="Progress")
    expect(progress).to_contain_text("1 of 3 done")
    page.reload()
    expect(button(progress, "Cancel")).to_be_visible()
    gate.open()

    expect(progress).to_contain_text("Partly done")
    expect(page.get_by_role("list", name="What failed")).to_contain_text("Row 6")
    assert_fits_a_phone(page)
    name, content = download(page, "Download incomplete CSV")
    assert "incomplete" in name
    assert len(list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))) == 3

    refused.clear()
    button(page, "Retry what failed").click()
    name, content = download(page, "Download XLSX")
    assert "incomplete" not in name
    heading, *rows = next(iter(sheets_of(content).values()))
    assert heading[:4] == ["Order", "product", "Review text", "reply"]
    assert [row[:4] for row in rows] == [[*row, f"re: Kind x2, {row[1]}: {row[2]}"] for row in ROWS[3:]]
    assert len(model.prompts) == 4

    page.go_back()
    runs = page.get_by_role("region", name="Your runs").get_by_role("link")
    expect(runs).to_contain_text(["3 of 3 done"])
    expect(runs).to_have_count(1)
    after = server.get(address).json()
    assert (after["attachments"], after["revision"]) == (before["attachments"], before["revision"])
    assert [each["name"] for each in after["attachments"]] == ["sample.csv"]
    assert any("FormPage" in url for url in scripts)
    assert not any("Editor" in url or "Canvas" in url for url in scripts)
