from playwright.sync_api import expect

from tests.browser.controls import button
from tests.studio.test_scoring import ROWS, answers, sorting


def test_a_run_is_named_and_scored_and_its_rows_are_added_as_examples_and_removed(server, page, model, canvas):
    answers(model, right=range(9))
    examples = [{"input": {"text": f"message {n}"}, "answer": {"topic": "card"}} for n in (0, 9)]
    run = server.settled(server.begin(sorting(examples=examples), {"rows": ROWS}))
    page.goto(f"{server.url}/runs/{run['id']}?tab=insight")
    expect(page.get_by_role("region", name="Agreement with label")).to_contain_text("8 of 10 items agree")
    button(page, "Name the run").click()
    page.get_by_label("Name of the run").fill("<b>Taught</b>")
    page.keyboard.press("Enter")
    expect(button(page, "Rename the run")).to_be_focused()

    page.get_by_role("link", name="fee answered as loan").click()
    page.get_by_label("Tick item 11").click()
    button(page, "Add as examples").click()
    expect(page.get_by_text("Added 1 example to the step “sort”, which now has 3.")).to_be_visible()

    page.get_by_role("link", name="Runs", exact=True).click()
    listed = page.get_by_role("row", name="Run 1 · <b>Taught</b>")
    expect(listed).to_contain_text("test-model80.0% ± 31.0without 2 examples")

    page.get_by_role("link", name="Build").click()
    canvas.select("sort")
    canvas.panel.get_by_text("Examples (3)").click()
    button(page, "Remove example 1").click()
    expect(page.get_by_role("list", name="Examples")).to_have_text("1message 9→ card2message 10→ fee")
    button(page, "Remove all").click()
    expect(canvas.panel.get_by_text("Examples (")).to_have_count(0)
