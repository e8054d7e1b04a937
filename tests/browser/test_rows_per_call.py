"""Several rows to a call are tried as a variant, and a row then says that it shared its call."""

from playwright.sync_api import expect

from tests.browser.controls import button, opened
from tests.browser.run_page import drawer
from tests.flows import each, flow, llm, loop
from tests.packed_replies import names, together


def test_a_variant_counts_the_answers_that_agree_and_the_drawer_names_the_shared_call(page, server, model):
    model.answer = together(change=lambda entries, rows: [{**entries[0], "answer": "swayed"}, *entries[1:]])
    body = loop("each", "{{ rows }}", llm("say", "Echo {{ item.name }}"), concurrency=2)
    flow_id = server.add_flow(flow(body, inputs={"rows": "list"}))
    sheet = "\n".join(["name,label", *(f"{name},re: {name}" for name in names(8))])
    server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"file": ("a.csv", sheet)}).raise_for_status()
    server.put(f"/api/flows/{flow_id}/sample/", json={"kind": "first", "size": 6}).raise_for_status()
    page.goto(f"{server.url}/flows/{flow_id}")
    page.get_by_role("button", name="Try 6 items").click()
    panel = page.get_by_role("complementary", name="Trial table")
    panel.get_by_text("Variants", exact=True).click()
    panel.get_by_role("button", name="Add a variant").click()
    dialog = opened(page)
    dialog.get_by_label("Rows per call").fill("3")
    dialog.get_by_role("button", name="Add", exact=True).last.click()
    panel.get_by_role("button", name="Try variants").click()
    heading = panel.get_by_role("columnheader").filter(has_text="3 rows per call")
    expect(heading).to_contain_text("+0 \N{MINUS SIGN}2")
    expect(heading).to_contain_text("4 of 6 agree with A")

    run_id = server.begin(each(llm("say", "Echo {{ item }}", rows_per_call=3), concurrency=2), {"rows": names(3)})
    server.settled(run_id)
    page.goto(f"{server.url}/runs/{run_id}")
    button(page, "Item 2").click()
    expect(drawer(page, 2)).to_contain_text("Shared one call with 2 other rows")
