"""What the panel shows is what runs: typed values, conditions and names."""

import json
import re

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import node
from tests.browser.controls import button, fill, opened
from tests.flows import assign, branch, each, flow, llm, loop, output, subflow, text

ANSWER = {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}


def test_a_counter_is_built_from_a_typed_zero_and_until_stops_it(page, canvas, server):
    counting = loop("each", 9, assign("add", n="{{ n + 1 }}"), concurrency=8)
    stored = canvas.open(server, flow(assign("begin", n=""), counting, output("{{ n }}")))
    canvas.select("begin")
    fill(canvas.panel.locator(".cm-content"), "0")
    expect(canvas.panel).to_contain_text("This is a number.")
    canvas.select("each")
    canvas.panel.get_by_text("More settings").click()
    canvas.set_condition("n", "is", "3")
    expect(canvas.field("Items at once")).to_have_value("1")
    expect(button(page, "No problems")).to_be_visible()
    canvas.expect_saved()
    assert node(stored(), "begin")["config"]["values"] == {"n": 0}
    assert server.settled(canvas.run())["output"] == 3


def test_renames_rewrite_their_readers_and_a_wrap_leaves_the_item_alone(page, canvas, server, model):
    model.answer = lambda prompt: json.dumps({"subject": prompt.upper()})
    body = (
        llm("ask", "{{ item }}", schema=ANSWER),
        assign("keep", last="{{ ask.topic }}"),
        text("say", "{{ item }} {{ last }}"),
    )
    stored = canvas.open(server, flow(loop("each", ["a"], *body, collect="last"), output("{{ each }}")))
    canvas.select("say")
    page.keyboard.press("Control+g")
    expect(canvas.node("loop")).to_be_visible()
    canvas.choose_count(1)
    canvas.panel.get_by_text("Linked", exact=True).click()
    canvas.expect_saved()
    assert node(stored(), "loop")["config"]["loop_var"] == "item_2"
    canvas.choose_count(1)

    canvas.select("each")
    canvas.panel.get_by_text("More settings").click()
    canvas.fill("Name of the element", "last")
    expect(canvas.panel).to_contain_text("Something else in this flow is called “last”.")
    canvas.fill("Name of the element", "row")
    canvas.select("keep")
    canvas.panel.get_by_label(re.compile("^Name of .* 1$")).fill("latest")
    canvas.select("ask")
    canvas.panel.get_by_role("button", name=re.compile("^topic")).click()
    canvas.fill("Name of field 1", "subject")
    expect(canvas.node("say")).to_contain_text("latest")
    assert server.settled(canvas.run())["output"] == [[{"say": "a A"}]]


def test_the_model_list_has_each_model_of_the_server_once(page, canvas, server, model):
    connection = {"name": "Team", "base_url": model.url, "default_model": "test-model"}
    server.post("/api/connections/", json=connection).raise_for_status()
    stored = canvas.open(server, flow(llm("ask", "?")), "?step=ask")
    models = canvas.field("Model")
    listed = ["Default connection · test-model", "Default connection · other-model", "Team · test-model"]
    expect(models.locator("option")).to_have_text(listed)
    models.select_option(label="Team · test-model")
    models.select_option(label="Team · other-model")
    canvas.expect_saved()
    assert node(stored(), "ask")["config"] == {"prompt": "?", "connection": "Team", "model": "other-model"}
    models.select_option(index=0)
    canvas.expect_saved()
    assert node(stored(), "ask")["config"] == {"prompt": "?"}


def test_the_panel_fits_a_phone(page, canvas, server):
    page.set_viewport_size({"width": 390, "height": 800})
    canvas.open(server, flow(llm("ask", "?")), "?step=ask")
    for control in canvas.panel, button(canvas.panel, "Close settings"), canvas.field("Model"):
        expect(control).to_be_in_viewport(ratio=1)
    assert_accessible(page)
    button(canvas.panel, "Close settings").click()
    expect(canvas.node("ask")).to_be_in_viewport()


def test_on_a_phone_the_actions_share_a_row_and_the_trial_covers_no_setting(page, canvas, server):
    page.set_viewport_size({"width": 375, "height": 600})
    canvas.open(server, flow(loop("each", ["a"], text("say", "{{ item }}"))), "?step=say")
    last = canvas.panel.get_by_text("Place and wires")
    expect(last).to_be_visible()
    assert last.bounding_box()["y"] < button(canvas.panel, "Trial").bounding_box()["y"]
    assert len({button(page, name).bounding_box()["y"] for name in ("Publish", "Try 3 items", "Run all")}) == 1


def test_a_renamed_flow_keeps_its_callers_and_publishing_asks_before_it_breaks_them(page, canvas, server):
    canvas.open(server, flow(output("{{ city }}"), inputs={"city": "text"}, name="Weather"))
    child = page.url
    button(page, "Publish").click()
    expect(button(page, "Published")).to_be_visible()
    parent = server.add_flow(flow(subflow("call", "Weather", city="Oslo"), name="Trip"))
    page.get_by_label("Flow name").fill("Forecast")
    canvas.expect_saved()
    page.goto(f"{server.url}/flows/{parent}?step=call")
    expect(canvas.panel).to_contain_text("It was called “Weather”.")
    assert server.settled(canvas.run())["output"] == "Oslo"

    page.goto(f"{child}?step=start")
    canvas.fill("Name of input 1", "town")
    button(page, "Publish").click()
    dialog = opened(page)
    expect(dialog).to_contain_text('A step of "Trip" gives the input "city", which the flow would no longer take.')
    assert_accessible(page)
    button(dialog, "Publish anyway").click()
    expect(page.get_by_text("Published as version 2")).to_be_visible()


def test_a_column_that_the_file_lacks_is_a_problem_as_soon_as_it_is_attached(page, canvas, server, tmp_path):
    document = each(text("say", "{{ item.city }}"))
    node(document, "start")["config"]["inputs"]["rows"]["type"] = "list"
    canvas.open(server, document)
    (table := tmp_path / "leads.csv").write_text("Name,Town\nAda,Oslo\n")
    canvas.attach(table)
    canvas.select("say")
    expect(canvas.panel).to_contain_text('leads.csv has no column "city". There are only "Name", "Town".')


def test_a_half_typed_value_is_saved_as_shown_and_never_runs_as_its_beginning(page, canvas, server):
    document = flow(branch("large", "{{ amount > 5 }}"), inputs={"amount": {"type": "number", "default": 500}})
    stored = canvas.open(server, document, "?step=large")
    runs = f"/api/flows/{canvas.flow_id()}/runs/"
    value = canvas.panel.get_by_label(re.compile(": value$"))
    value.clear()
    value.press_sequentially("1,")
    canvas.expect_saved()
    refused = server.post(runs, json={})
    assert refused.status_code == 400 and 'cannot take "1,"' in refused.json()["error"]

    page.evaluate("localStorage.clear()")
    page.reload()
    expect(value).to_have_value("1,")
    expect(button(canvas.panel, "Discard what I typed")).to_have_count(1)
    value.press("End")
    value.press_sequentially("000")
    canvas.expect_saved()
    expect(button(page, "No problems")).to_be_visible()
    assert node(stored(), "large")["config"]["if"] == '{{ amount > "1,000" | float }}'
    assert server.post(runs, json={}).is_success
    page.reload()
    expect(value).to_have_value("1,000")

    fill(value, "many")
    button(canvas.panel, "Discard what I typed").click()
    expect(value).to_have_value("1,000")
    canvas.expect_saved()
    assert "unfinished" not in node(stored(), "large")


def test_a_loops_key_is_offered_only_its_row_and_follows_a_rename(page, canvas, server):
    inputs = {"rows": {"type": "list", "default": [{"order": 7, "day": "Monday"}]}}
    stored = canvas.open(server, flow(loop("each", "{{ rows }}", text("say", "hi")), inputs=inputs))
    canvas.select("each")
    canvas.panel.get_by_text("More settings").click()
    canvas.field("Identify rows by").press_sequentially("{{ ")
    expect(page.get_by_role("option").filter(has_text="order")).to_be_visible()
    expect(page.get_by_role("option").filter(has_text=re.compile("say|loop_index|rows"))).to_have_count(0)
    canvas.fill("Identify rows by", "{{ item.order }}")
    canvas.fill("Name of the element", "row")
    expect(canvas.field("Identify rows by")).to_contain_text("row")
    canvas.expect_saved()
    assert node(stored(), "each")["config"]["key"] == "{{ row.order }}"
    expect(button(page, "No problems")).to_be_visible()
