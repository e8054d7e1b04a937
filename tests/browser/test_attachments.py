"""Showing a model the documents, with nothing typed but the question."""

import io
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button
from tests.flows import each, llm
from tests.model_server import Reply
from tests.sample_files import pdf


@pytest.fixture
def product(product):
    """A studio of its own, since a studio remembers for some minutes what a server said of its models."""
    product.env["LOOPSTUDIO_MODEL"] = "small-model"
    return product


def test_a_file_is_picked_and_the_size_of_each_items_request_is_shown(page, canvas, server, model):
    model.models = Reply(body={"data": [{"id": "small-model", "max_model_len": 4096}]})
    zipped = io.BytesIO()
    with ZipFile(zipped, "w") as archive:
        for name, pages in ("a.pdf", 1), ("b.pdf", 2), ("c.pdf", 51):
            archive.writestr(name, pdf(*["Total 5"] * pages))
    flow_id = server.add_flow(each(llm("ask", "The total?")))
    page.goto(f"{server.url}/flows/{flow_id}?step=ask")
    expect(canvas.panel).to_contain_text("About 3 tokens")
    expect(canvas.panel).not_to_contain_text("Attachments")

    server.put(
        f"/api/flows/{flow_id}/attachments/rows/", files={"file": ("a.zip", zipped.getvalue())}
    ).raise_for_status()
    page.reload()
    canvas.panel.get_by_role("combobox", name="Attachments").click()
    page.get_by_role("option", name="item.file · a.pdf").click()
    expect(canvas.panel).to_contain_text("About 3,400 tokens for item 1, with 1 picture")
    expect(button(canvas.panel, "Insert item.file")).to_have_count(0)
    button(canvas.panel, "Try this step").click()
    expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text("re: The total?")
    assert [part["type"] for part in model.requests[0]["messages"][0]["content"]] == ["image_url", "text"]
    expect(canvas.panel.get_by_role("region", name="Preview")).to_have_text("Attachmentsa.pdf")

    button(canvas.panel, "Next item").click()
    expect(canvas.panel).to_contain_text("That is more than the model's context of 4,096. Attach fewer pages")
    assert_accessible(page)
    button(canvas.panel, "Next item").click()
    expect(canvas.panel).to_contain_text('"c.pdf" has 51 pages')
    button(canvas.panel, "Attach nothing").click()
    expect(canvas.panel).to_contain_text("About 3 tokens for item 3")
