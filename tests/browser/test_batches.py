from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas
from tests.browser.controls import button, choose_file, choose_from, opened
from tests.browser.run_page import expect_rows, expect_status, row
from tests.flows import branch, flow, llm, step

SHEET = b"First Name,Years,note\nAda,36,first\nBo,old,second\nCy,41,third\nDi,29,fourth\n"


def test_a_flow_for_one_item_runs_for_each_row_and_its_retry_asks_before_it_posts(product, server, page, model):
    steps = (
        llm("bio", "Bio of {{ first_name }}, {{ age + 1 }} next year"),
        branch("ancient", "{{ bio == 'never' }}"),
        step("http", "notify", url=model.url, json={"bio": "{{ bio }}"}),
    )
    edges = ["start -> bio", "bio -> ancient", "ancient:true -> notify"]
    Canvas(page).open(server, flow(*steps, edges=edges, inputs={"first_name": "text", "age": "number"}))
    dialog = page.get_by_role("dialog")
    choose_from(page, "More ways to run", "Run for each row")
    choose_file(page, button(page, "Choose a file"), product.file(SHEET, ".csv"))
    button(page, "Use these rows").click()
    expect(button(page, "Choose another")).to_be_visible()
    page.mouse.click(5, 400)
    expect(dialog.get_by_label("Column for first_name")).to_have_value("First Name")
    expect(button(page, "Run 4 rows")).to_be_disabled()
    dialog.get_by_label("Column for age").select_option("Years")
    expect(dialog).to_contain_text("Carried along to the results: note")
    expect(dialog).to_contain_text("Notify sends POST")
    assert_accessible(page)

    button(page, "Try 3 rows").click()
    expect_status(page, "Partly done")
    expect_rows(page, "1", "2", "3")
    expect(row(page, 1)).to_contain_text("Ada36firstre: Bio of Ada, 37 next year")
    expect(row(page, 2)).to_contain_text('should be a number, but is the text "old"')
    button(page, "Item 2").click()
    expect(page.get_by_role("complementary")).to_contain_text('should be a number, but is the text "old"')
    button(page, "Edit cells").click()
    opened(page).get_by_label("Years").fill("70")
    button(page, "Save for the retry").click()

    button(page, "Retry now").click()
    expect(dialog.get_by_role("row", name="Bio")).to_have_text("Bio22")
    expect(dialog).to_contain_text(f"Notify sends POST to {model.url}")
    expect(dialog.get_by_role("button", name="Run the rest")).to_be_disabled()
    assert_accessible(page)
    dialog.get_by_label("Send these requests").check()
    dialog.get_by_role("button", name="Run the rest").click()
    expect_rows(page, "1", "2", "3", "4")
    expect_status(page, "Done")
    assert sorted(model.prompts[2:]) == ["Bio of Bo, 71 next year", "Bio of Di, 30 next year"]
