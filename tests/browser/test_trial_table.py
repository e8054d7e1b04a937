"""From a trial's wrong rows, through variants, to a full run with the better one."""

import json
import re

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import opened
from tests.flows import flow, llm, loop

TOPICS = ["card", "fee"]
SHEET = "\n".join(["label,text", *(f"{TOPICS[number % 2]},Message {number}" for number in range(70))])


def answer(prompt):
    """Every fifth row is wrong, unless it is asked to be careful."""
    number = int(prompt.split()[-1])
    return json.dumps({"topic": TOPICS[(number + (number % 5 == 0 and "areful" not in prompt)) % 2]})


def test_rows_are_corrected_and_a_variant_is_chosen_in_the_trial_table(page, canvas, server, model):
    model.answer = answer
    sort = llm("sort", "{{ item.text }}", schema={"type": "object", "properties": {"topic": {"enum": TOPICS}}})
    flow_id = server.add_flow(flow(loop("each", "{{ rows }}", sort, concurrency=8), inputs={"rows": "list"}))
    server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"file": ("a.csv", SHEET)}).raise_for_status()
    server.put(f"/api/flows/{flow_id}/sample/", json={"kind": "first", "size": 60}).raise_for_status()
    page.goto(f"{server.url}/flows/{flow_id}")
    page.get_by_role("button", name="Try 60 items").click()
    panel = page.get_by_role("complementary", name="Trial table")
    agreement, grid = panel.get_by_role("status", name="Agreement"), panel.get_by_role("grid")
    expect(agreement).to_contain_text("48 of 60")
    grid.press("End")
    expect(grid.get_by_role("row").last).to_contain_text("Message 59")

    panel.get_by_role("button", name="Wrong 12").click()
    grid.get_by_text("Message 0", exact=True).click()
    page.keyboard.press("Space")
    expect(agreement).to_contain_text("49 of 60")
    expect(grid.get_by_role("img", name="Right")).to_have_count(1)
    # With nothing to take back, the key must not reach the canvas, where it deletes the step.
    page.keyboard.press("Delete")
    page.keyboard.type("fee\n")
    expect(grid.get_by_role("row").filter(has_text="Message 5").first).to_contain_text("said card")

    panel.get_by_text("Variants", exact=True).click()
    panel.get_by_role("button", name="Add a variant").click()
    dialog = opened(page)
    dialog.get_by_label("Prompt").fill("Careful: {{ item.text }}")
    dialog.get_by_role("button", name="Add", exact=True).last.click()
    panel.get_by_role("button", name="Try variants").click()
    heading = grid.get_by_role("columnheader").filter(has_text="other prompt")
    expect(heading).to_contain_text(re.compile("\\+11 .1 a real gain"))
    expect(heading).to_contain_text("1,100 tokens")
    grid.get_by_role("row").nth(1).get_by_role("gridcell").last.click()
    page.keyboard.press("Space")
    expect(heading).to_contain_text(re.compile("\\+12 .0"))
    assert_accessible(page)

    page.reload()
    heading.get_by_role("button", name="Use this one").click()
    expect(heading).to_contain_text("In use")
    page.keyboard.press("Control+z")
    heading.get_by_role("button", name="Use this one").click()
    panel.get_by_role("button", name="Trial table").click()
    expect(grid).to_have_count(0)
    assert server.settled(canvas.run())["status"] == "succeeded"
    assert len(model.prompts) == 60 + 70
