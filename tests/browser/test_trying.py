"""From an empty prompt to a full run, without leaving the editor until then."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import opened
from tests.flows import flow, llm, loop, output, step, text
from tests.model_server import Reply
from tests.product import eventually

SHEET = "\n".join(['Message,"Say ""hi"" to"', *(f"Message {number},Person {number}" for number in range(1, 13))])


@pytest.fixture
def no_model(product):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "LOOPSTUDIO_MODEL"):
        del product.env[name]


def open_sheet(page, server, *body):
    """As after a drop on Home."""
    each = loop("each", "{{ rows }}", *body, concurrency=8, on_error="continue", collect="name")
    flow_id = server.add_flow(flow(each, output("{{ each }}"), inputs={"rows": "list"}))
    server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"file": ("support.csv", SHEET)}).raise_for_status()
    page.goto(f"{server.url}/flows/{flow_id}?step={body[0]['id']}")


def region(canvas, name):
    return canvas.panel.get_by_role("region", name=name)


def test_a_prompt_is_typed_tried_and_run_without_paying_twice(no_model, page, canvas, server, model):
    model.answer = lambda prompt: Reply(400) if "Message 3 " in prompt else prompt.upper()
    held = []
    page.route(re.compile("StepSettings.*js"), lambda route: held.append(route))
    open_sheet(page, server, llm("ask", ""))
    expect(canvas.field("Prompt")).to_be_focused()
    page.keyboard.type("Sort ")
    page.keyboard.press("ArrowLeft")
    # Playwright calls a route's handler only while it is asked something.
    eventually(lambda: page.title() and held)[0].continue_()
    expect(canvas.panel.locator(".cm-content")).to_be_focused()
    page.keyboard.type(" {{ mes")
    expect(page.get_by_role("option")).to_have_text(["item.MessageMessage 1"])
    page.get_by_role("option").click()
    page.keyboard.press("End")
    canvas.insert('item["Say \\"hi\\" to"]')
    expect(region(canvas, "Preview")).to_have_text("Sort Message 1 Person 1")

    canvas.panel.get_by_role("button", name="Connect a model").click()
    dialog = opened(page)
    dialog.get_by_label("Name").fill("Team")
    dialog.get_by_label("Address").fill(model.url)
    dialog.get_by_role("button", name="Test").click()
    expect(dialog).to_contain_text("2 models")
    dialog.get_by_role("combobox", name="Default model").fill("test-model")
    dialog.get_by_role("button", name="Save").click()
    expect(canvas.field("Model").locator("option")).to_have_text(["Team · test-model (default)", "Team · other-model"])

    page.get_by_role("button", name="Try 3 items").click()
    expect(region(canvas, "Result")).to_contain_text("SORT MESSAGE 1 PERSON 1")
    expect(canvas.panel.get_by_role("status", name="Estimate")).to_have_text(
        re.compile(
            r"All 12 items: about 180 tokens and \d+ seconds?\. .* no random sample\..* not known\.These 2 results"
        )
    )
    canvas.panel.get_by_role("list", name="Items tried").get_by_role("button", name="Failed").click()
    expect(region(canvas, "Preview")).to_have_text("Sort Message 3 Person 3")
    expect(region(canvas, "Result")).to_contain_text("scripted failure")
    assert_accessible(page)

    assert server.settled(canvas.run())["status"] == "partial"
    # A refusal is not paid for, and is asked again without a stream if the page was already watching.
    answered = [prompt for prompt in model.prompts if "Message 3 " not in prompt]
    assert len(answered) == len(set(answered)) == 11
    before = len(model.prompts)
    page.go_back()
    page.get_by_role("button", name="Run all").click()
    expect(page.get_by_role("menuitem", name="Start afresh")).to_be_visible()
    page.get_by_role("menuitem", name="Only what failed or changed").click()
    server.settled(canvas.started_run())
    assert set(model.prompts[before:]) == {"Sort Message 3 Person 3"}


def test_one_item_drives_input_preview_and_result_and_an_edit_marks_the_result_stale(page, canvas, server, model):
    open_sheet(page, server, llm("ask", "{{ item.Message }}"), text("note", "Said {{ ask }}"), llm("later", ""))
    canvas.select("note")
    trial = region(canvas, "Trial")
    trial.get_by_label("Number of the item").fill("11")
    trial.get_by_role("button", name="Previous item").click()
    expect(region(canvas, "Preview")).to_contain_text("ask: not known until it is tried")
    trial.get_by_role("button", name="Try this step").click()
    expect(region(canvas, "Result")).to_contain_text("Said re: Message 10")
    expect(region(canvas, "Preview")).to_have_text("Said re: Message 10")
    trial.get_by_text("Input", exact=True).click()
    expect(trial.get_by_role("definition").filter(has_text="Person")).to_have_text("Person 10")

    canvas.fill("Text", "Wrote {{ ask }}")
    expect(region(canvas, "Result")).to_contain_text("Stale")
    expect(canvas.node("note")).to_contain_text("Stale")
    trial.get_by_role("button", name="Try this step").click()
    expect(region(canvas, "Result")).to_contain_text("Wrote re: Message 10")
    expect(page.get_by_text("Stale")).to_have_count(0)
    trial.get_by_role("button", name="Next item").click()
    expect(region(canvas, "Result")).to_have_count(0)
    assert model.prompts == ["Message 10"]


def test_a_trial_sends_a_post_only_once_the_warning_is_accepted(page, canvas, server, model):
    open_sheet(page, server, step("http", "send", url=model.url, json={"text": "{{ item.Message }}"}))
    page.get_by_role("button", name="Try 3 items").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"Send sends POST to {model.url}")
    assert_accessible(page)
    assert server.get("/api/runs/").json()["count"] == 0
    dialog.get_by_role("button", name="Send and try").click()
    # This studio may call no private address, which is how the attempt shows.
    expect(region(canvas, "Result")).to_contain_text("private")


def test_a_run_that_waits_for_a_trial_says_so_and_begins_when_that_is_cancelled(page, server, gate):
    address = f"/api/flows/{server.add_flow(flow(loop('each', 5, llm('ask', 'hold'), concurrency=5)))}"
    trial = server.post(f"{address}/trials/", json={}).json()["id"]
    gate.wait_for(3)
    page.goto(f"{server.url}/runs/{server.post(f'{address}/run-all/', json={}).json()['id']}")
    notice = page.get_by_role("link", name="the run before it")
    expect(notice).to_have_attribute("href", f"/runs/{trial}")
    assert_accessible(page)
    server.post(f"/api/runs/{trial}/cancel/").raise_for_status()
    expect(page.get_by_role("row").filter(has_text="Running")).to_have_count(5)
    expect(notice).to_have_count(0)
