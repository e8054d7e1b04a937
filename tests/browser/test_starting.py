"""What is on screen is what runs, once, and nothing large or outward starts unasked."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, choose_file, choose_from, drag_files, drop_on_home, opened
from tests.browser.run_page import expect_status
from tests.flows import flow, llm, loop, step
from tests.model_server import Reply


def sheet(rows, word="row"):
    return "\n".join(["name,city", *(f"{word} {number},Oslo" for number in range(rows))])


def attach(server, flow_id, text, name="people.csv"):
    server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"file": (name, text)}).raise_for_status()


def open_sheet(page, server, rows, body=None):
    each = loop("each", "{{ rows }}", body or llm("ask", "{{ item.name }}"), on_error="continue")
    flow_id = server.add_flow(flow(each, inputs={"rows": "list"}))
    attach(server, flow_id, sheet(rows))
    page.goto(f"{server.url}/flows/{flow_id}?step=start")
    return flow_id


def files_of(server, flow_id):
    return {each["input"]: each["name"] for each in server.get(f"/api/flows/{flow_id}/").json()["attachments"]}


def test_a_large_run_is_estimated_and_capped_and_its_retry_and_resuming_show_the_cap(page, canvas, server, model):
    model.answer = lambda prompt: Reply(400) if prompt == "row 3" else prompt
    open_sheet(page, server, 120)
    button(page, "Run all").click()
    expect(opened(page)).to_contain_text("120 calls will be made. There is no earlier call")
    button(page, "Try 3 items first").click()
    expect(canvas.panel.get_by_role("status", name="Estimate")).to_contain_text("These 3 results will be reused")
    button(page, "Run all").click()
    dialog = opened(page)
    expect(dialog).to_contain_text("117 calls will be made. Going by earlier calls, that is about 1,800 tokens")
    dialog.get_by_label("Token cap").fill("30")
    assert_accessible(page)
    button(dialog, "Start").dblclick()
    expect_status(page, "Paused")
    assert len(model.prompts) == 6

    button(page, "Retry it, and run the rest…").click()
    expect(opened(page).get_by_label("Token cap")).to_have_value("30")
    button(dialog, "Not now").click()
    button(page, "Resume").click()
    expect(opened(page)).to_contain_text("Up to 114 calls")
    expect(button(dialog, "Resume")).to_be_disabled()
    dialog.get_by_label("Token cap").fill("")
    button(dialog, "Resume").click()
    expect(button(page, "Retry it: 1 call")).to_be_visible()
    assert len(model.prompts) == 120


def test_a_small_run_can_be_capped_too(page, server, model):
    open_sheet(page, server, 4)
    choose_from(page, "More ways to run", "Run with a cap")
    opened(page).get_by_label("Token cap").fill("10")
    page.keyboard.press("Enter")
    expect_status(page, "Paused")
    assert model.prompts == ["row 0"]


def test_a_large_trial_asks_first_and_takes_the_cap_as_it_was_typed(page, canvas, server, model):
    canvas.open(server, flow(loop("outer", 10, loop("inner", 60, llm("ask", "{{ loop_index }}")))))
    button(page, "Try 3 items").click()
    dialog = opened(page)
    expect(dialog).to_contain_text("180 calls will be made")
    button(dialog, "Cancel").click()
    button(page, "Run all").click()
    expect(opened(page)).to_contain_text("600 calls will be made")
    dialog.get_by_label("Cost cap").press_sequentially("1,000")
    expect(dialog).to_contain_text("Write 1000 or 1, without a comma.")
    button(dialog, "Start").click()
    button(dialog, "Try 3 items first").click()
    dialog.get_by_label("Cost cap").fill("")
    dialog.get_by_label("Token cap").press_sequentially("0.03k")
    button(dialog, "Try 3 items first").click()
    expect(dialog).to_contain_text("180 calls will be made")
    assert server.get("/api/runs/").json()["count"] == 0
    button(dialog, "Start").click()
    expect(canvas.panel.get_by_role("status", name="Estimate")).to_contain_text("its cap is 30")
    assert len(model.prompts) == 2
    page.reload()
    button(page, "Run all").click()
    expect(opened(page).get_by_label("Token cap")).to_have_value("30")


def test_resuming_with_an_edit_asks_and_offers_the_retry_that_takes_it(page, server, model):
    model.answer = lambda prompt: Reply(401)
    document = flow(loop("each", "{{ rows }}", llm("ask", "{{ item.name }}")), inputs={"rows": "list"})
    run = server.settled(server.begin(document, {"rows": [{"name": "Ada"}, {"name": "Bo"}]}))
    model.answer = lambda prompt: prompt
    page.goto(f"{server.url}/runs/{run['id']}?item=2")
    button(page, "Edit cells").click()
    opened(page).get_by_label("name").fill("Cy")
    page.mouse.click(5, 400)
    button(page, "Save for the retry").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    button(page, "Resume").click()
    expect(button(opened(page), "Resume without the edits")).to_be_visible()
    assert_accessible(page)
    button(page, "Retry with the edits…").click()
    button(opened(page, name="Retry what failed or changed"), "Retry").click()
    expect_status(page, "Done")
    assert model.prompts[-2:] == ["Ada", "Cy"] and "Bo" not in model.prompts


def test_leave_to_send_requests_lapses_when_the_file_is_replaced_elsewhere(page, canvas, server, model):
    flow_id = open_sheet(page, server, 2, step("http", "send", url=model.url, json={"to": "{{ item.name }}"}))
    button(page, "Run all").click()
    dialog = opened(page)
    expect(dialog).to_contain_text(f"sends POST to {model.url}")
    attach(server, flow_id, sheet(5), "more.csv")
    button(dialog, "Send and run").click()
    expect(dialog).to_contain_text("was changed elsewhere")
    expect(canvas.panel).to_contain_text("more.csv")
    button(dialog, "Start").click()
    expect(dialog).to_contain_text("5 calls will be made")
    assert server.get("/api/runs/").json()["count"] == 0
    button(dialog, "Send and run").click()
    assert server.settled(canvas.started_run())["loops"]["each"]["total"] == 5


@pytest.mark.parametrize("action", ["Publish", "Try 3 items"])
def test_a_draft_that_was_changed_elsewhere_is_shown_and_not_acted_on(page, canvas, server, action):
    flow_id = open_sheet(page, server, 4)
    expect(canvas.panel).to_contain_text("people.csv")
    canvas.expect_saved()
    attach(server, flow_id, sheet(5), "more.csv")
    button(page, action).click()
    expect(page.get_by_text("so nothing was done")).to_be_visible()
    expect(canvas.panel).to_contain_text("more.csv")
    assert server.get(f"/api/flows/{flow_id}/versions/?trials=true").json()["count"] == 0


def test_undo_takes_back_each_change_of_a_file_and_a_removed_file_stays_removed(page, canvas, server):
    def rename(name):
        canvas.fill("Name of input 1", name)
        page.keyboard.press("Tab")

    def expect_files(**files):
        canvas.expect_saved()
        assert files_of(server, flow_id) == files

    flow_id = open_sheet(page, server, 4)
    rename("people")
    newer = {"name": "newer.csv", "mimeType": "text/csv", "buffer": sheet(2).encode()}
    choose_file(page, button(page, "Replace the file"), newer)
    button(opened(page), "Replace").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect_files(rows="newer.csv", people="newer.csv")
    button(page, "Remove the file").click()
    rename("rows")
    expect(button(page, "Attach a file")).to_be_visible()
    expect_files()

    for _ in range(2):
        button(page, "Undo").click()
    expect(canvas.panel).to_contain_text("newer.csv")
    expect(canvas.field("Name of input 1")).to_have_value("people")
    button(page, "Undo").click()
    expect(canvas.panel).to_contain_text("people.csv")
    expect_files(rows="people.csv", people="people.csv")


def test_a_dropped_file_replaces_only_one_with_its_columns_and_then_no_reuse_is_promised(page, canvas, server):
    open_sheet(page, server, 4)
    button(page, "Try 3 items").click()
    estimate, dialog = canvas.panel.get_by_role("status", name="Estimate"), page.get_by_role("dialog")
    expect(estimate).to_contain_text("These 3 results will be reused")
    drag_files(page, {"prices.csv": b"name,price\nTea,2\n"}, "drop")
    button(dialog, "Attach").click()
    expect(dialog).to_be_hidden()
    drag_files(page, {"newer.csv": sheet(5, "new").encode()}, "drop")
    expect(dialog).to_contain_text("Replace people.csv")
    button(dialog, "Replace").click()
    expect(estimate).to_have_text(re.compile("^All 5 items.*That was with other rows"))
    assert files_of(server, canvas.flow_id()) == {"rows": "newer.csv", "prices": "prices.csv"}


@pytest.mark.parametrize("action", ["Create flow", "New flow"])
def test_a_double_click_makes_one_flow(home, page, server, action):
    if action == "Create flow":
        drop_on_home(page, {"people.csv": sheet(2)})
    expect(button(page, action)).to_be_enabled()
    button(page, action).evaluate("(button) => { button.click(); button.click(); }")
    expect(button(page, "Run all")).to_be_enabled()
    assert server.get("/api/flows/").json()["count"] == 1
