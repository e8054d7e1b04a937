"""Choosing the rows that Try goes through."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import opened
from tests.flows import flow, llm, loop, output

KINDS = ["card"] * 20 + ["loan"] * 15 + ["fraud"] * 5
SHEET = "\n".join(["text,kind", *(f"Message {number},{kind}" for number, kind in enumerate(KINDS, 1))])


def test_a_sample_is_chosen_stepped_through_and_narrowed_to_its_wrong_rows(page, canvas, server, model):
    model.answer = lambda prompt: "card"
    each = loop("each", "{{ rows }}", llm("ask", "{{ item.text }}"), concurrency=8, collect="row")
    flow_id = server.add_flow(flow(each, output("{{ each }}"), inputs={"rows": "list"}))
    server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"file": ("support.csv", SHEET)}).raise_for_status()
    page.goto(f"{server.url}/flows/{flow_id}?step=ask")

    def choose(kind):
        page.get_by_role("button", name="Choose the sample").click()
        page.get_by_role("menuitem", name=kind).click()
        return opened(page)

    dialog = choose("Rows for each value")
    expect(dialog.get_by_role("status")).to_have_text("6 of 40 items: 2 at random for each of 3 values.")
    assert_accessible(page)
    dialog.get_by_label("Column").select_option("text")
    expect(dialog).to_contain_text("40 different values in 40 rows")
    dialog.get_by_label("Column").select_option("kind")
    dialog.get_by_role("button", name="Try 6 items").click()
    expect(canvas.panel.get_by_role("status", name="Estimate")).to_contain_text("These 6 results will be reused")
    numbers = sorted(int(prompt.split()[1]) for prompt in model.prompts)
    preview = canvas.panel.get_by_role("region", name="Preview")
    expect(preview).to_have_text(f"Message {numbers[0]}")
    canvas.panel.get_by_role("button", name="Next item").click()
    expect(preview).to_have_text(f"Message {numbers[1]}")

    choose("The rows that were wrong").get_by_role("button", name="Try 4 items").click()
    expect(canvas.panel.get_by_role("status", name="Estimate")).to_contain_text("4 wrong items, which is no random")
    expect(preview).to_have_text(f"Message {numbers[2]}")
    page.reload()
    expect(page.get_by_role("button", name="Try 4 items")).to_be_visible()
    assert len(model.prompts) == 6
