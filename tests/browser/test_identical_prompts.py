from playwright.sync_api import expect

from tests.browser.controls import button, drop_on_home
from tests.browser.run_page import drawer, expect_status


def test_a_dropped_sheet_asks_each_prompt_once_and_its_run_says_so(page, canvas, model, home):
    drop_on_home(page, {"cities.csv": "\n".join(["id,city", *(f"{n},{('Oslo', 'Lima')[n % 2]}" for n in range(12))])})
    button(page, "Create flow").click()
    expect(canvas.field("Prompt")).to_be_focused()
    canvas.insert("item.city")
    button(page, "Try 3 items").click()
    expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text("re: ")
    canvas.run()
    expect_status(page, "Done")
    said = "Reuse saved 2 calls, 30 tokens. Asking identical prompts once saved 10 calls, 150 tokens."
    expect(page.get_by_text(said)).to_be_visible()
    assert sorted(model.prompts) == ["Lima", "Oslo"]
    button(page, "Item 12").click()
    expect(drawer(page, 12)).to_contain_text("It shared one call with the rows that have the same prompt.")
