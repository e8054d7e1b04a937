import json
import re

from playwright.sync_api import expect

from tests.browser.canvas import node, two_steps
from tests.browser.controls import fill, opened
from tests.browser.run_page import expect_status, row
from tests.flows import branch, flow, llm, loop, step, text

BRANCHING_LOOP = (
    "start>loop",
    "loop.body>model",
    "model>branch",
    "branch.true>text",
    "branch.false>text_2",
    "text>loop",
    "text_2>loop",
    "loop.after>output",
)


def sheet(folder, *lines):
    path = folder / "tickets.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def expect_results(page, values):
    expect_status(page, "Done")
    for number, value in enumerate(values, 1):
        expect(row(page, number)).to_contain_text(value)


def test_a_linked_loop_is_built_by_dragging_and_runs_on_a_sheet(page, canvas, server, model, tmp_path, home):
    model.answer = lambda prompt: json.dumps({"topic": "card" if "card" in prompt else "fees"})
    canvas.new_flow()
    canvas.attach(sheet(tmp_path, "Message,First Name", "My card broke,Ada", "Why the fee?,Bo", "New card <b>,Cy"))
    expect(canvas.panel).to_contain_text("3 rows · 2 columns")
    expect(canvas.panel.get_by_role("cell", name="New card <b>")).to_be_visible()
    canvas.drop_branching_loop()
    canvas.expect_wires(*BRANCHING_LOOP)

    canvas.select("model")
    canvas.fill("Prompt", "Topic of: ")
    canvas.insert("item.Message")
    canvas.add_answer_fields({"topic": ["card", "fees"]})
    canvas.select("branch")
    canvas.set_condition("model.topic", "is", "card")
    for arm, words in (("text", "Cards for "), ("text_2", "Fees for ")):
        canvas.select(arm)
        canvas.fill("Text", words)
        canvas.insert('item["First Name"]')
    canvas.select("loop")
    expect(canvas.field("List")).to_have_value("rows · 3 items")
    canvas.fill("Most iterations", "2")
    canvas.panel.get_by_role("button", name="Allow 3").click()
    expect(page.get_by_role("button", name="No problems")).to_be_visible()
    run_id = canvas.run()

    expect_results(page, ["Cards for Ada", "Fees for Bo", "Cards for Cy"])
    assert [entry["model"]["topic"] for entry in server.run(run_id)["output"]] == ["card", "fees", "card"]
    assert sorted(model.prompts) == ["Topic of: My card broke", "Topic of: New card <b>", "Topic of: Why the fee?"]


def test_a_count_loop_is_built_the_same_way(page, canvas, model, home):
    model.answer = lambda prompt: json.dumps({"score": int(prompt.split()[-1]) * 10})
    canvas.new_flow()
    canvas.drop_branching_loop()
    canvas.select("loop")
    canvas.choose_count(4)
    expect(canvas.node("loop")).to_contain_text("4 times")

    canvas.select("model")
    canvas.fill("Prompt", "Score pass ")
    canvas.insert("loop_index")
    canvas.add_answer_fields({"score": "Whole number"})
    canvas.select("branch")
    canvas.set_condition("model.score", "is more than", "15")
    for arm, words in (("text", "High "), ("text_2", "Low ")):
        canvas.select(arm)
        canvas.fill("Text", words)
        canvas.insert("model.score")
    canvas.run()

    expect_results(page, ["Low 0", "Low 10", "High 20", "High 30"])


def test_half_typed_json_is_kept_and_flagged_until_it_is_finished(page, canvas, server):
    stored = canvas.open(server, two_steps())
    canvas.select("ask")
    canvas.panel.get_by_role("button", name="Use JSON Schema").click()
    canvas.fill("Answer fields as JSON", '{"type": "arr')
    page.reload()
    expect(canvas.node("ask").get_by_role("img", name="1 problem")).to_be_visible()
    canvas.select("ask")
    expect(canvas.field("Answer fields as JSON")).to_have_value('{"type": "arr')

    canvas.fill("Answer fields as JSON", '{"type": "array"}')
    canvas.expect_saved()
    assert node(stored(), "ask")["config"]["schema"] == {"type": "array"}


def test_running_asks_for_what_is_missing_and_flags_a_list_longer_than_the_guard(page, canvas, server, tmp_path):
    body = text("say", "{{ greeting }} {{ item.name }}")
    canvas.open(
        server, flow(loop("each", "{{ rows }}", body, max_iterations=1), inputs={"greeting": "text", "rows": "list"})
    )
    page.get_by_role("button", name="Run all").click()
    dialog, preview = (page.get_by_role("dialog", name=name) for name in ("Run all", "Attach"))
    opened(page).get_by_label("greeting").fill("Hello")
    dialog.locator("input[type=file]").set_input_files(sheet(tmp_path, "name,age", "Ada,1,2,3"))
    expect(preview.get_by_role("alert")).to_contain_text(re.compile("row|line", re.IGNORECASE))
    preview.get_by_role("button", name="Cancel").click()
    dialog.locator("input[type=file]").set_input_files(sheet(tmp_path, "name", "Ada", "Bo"))
    preview.get_by_role("button", name="Attach", exact=True).click()
    dialog.get_by_role("button", name="Allow 2").click()
    dialog.get_by_role("button", name="Start", exact=True).click()
    expect_results(page, ["Hello Ada", "Hello Bo"])


def test_the_picker_never_hides_a_list_or_its_fields_because_of_their_type(page, canvas, server, model):
    model.answer = lambda prompt: json.dumps({"order": {"lines": [{"sku": "A1", "sizes": [1]}, {"sku": "B2"}]}})
    line = {"type": "object", "properties": {"sku": {"type": "string"}, "sizes": {"type": "array"}}}
    order = {"type": "object", "properties": {"lines": {"type": "array", "items": line}}}
    read = llm("read", "An order", schema={"type": "object", "properties": {"order": order}})
    inputs = {"shop": {"type": "object", "default": {"staff": {"names": ["Ada", "Bo", "Cy"]}}}}
    canvas.open(server, flow(read, loop("each", "", text("say", "")), inputs=inputs))
    canvas.select("each")
    canvas.field("List").click()
    expect(page.get_by_role("option")).to_have_text(["read.order.lines · a list", "shop.staff.names · 3 items"])
    page.get_by_role("option").first.click()

    canvas.select("say")
    expect(canvas.panel.get_by_role("button", name="Insert item.sizes")).to_be_visible()
    canvas.insert("item.sku")
    canvas.panel.get_by_role("button", name="Try this step").click()
    expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text("A1")
    canvas.select("each")
    expect(canvas.field("List")).to_have_value("read.order.lines · 2 items")


def test_a_field_is_dragged_into_text_a_number_a_row_and_a_condition(page, canvas, server):
    body = step("http", "call", url="https://example.com/"), branch("big", "")
    edges = ["each:body -> call", "call -> big", "big:true -> each", "big:false -> each"]
    inputs = {"rows": {"type": "list", "default": [{"Order total": "12"}]}, "most": {"type": "number", "default": 1}}
    stored = canvas.open(server, flow(loop("each", "{{ rows }}", *body, edges=edges), inputs=inputs))

    def drag(step, name, target):
        canvas.select(step)
        trial = canvas.panel.get_by_role("region", name="Trial")
        # The trial grows upwards as its preview comes, and takes the names with it. A loop has none.
        if step != "each":
            expect(trial.get_by_role("region", name="Preview").or_(trial.get_by_text("of 1")).first).to_be_visible()
        if not trial.get_by_role("term").filter(has_text=name).count():
            trial.get_by_text("Input", exact=True).click()
        trial.get_by_role("term").filter(has_text=name).drag_to(target)

    drag("call", "Order total", canvas.field("URL"))
    drag("call", "Order total", canvas.panel.get_by_role("button", name="Add a parameter"))
    drag("each", "most", canvas.field("Only the first"))
    drag("big", "Order total", canvas.panel.get_by_label(re.compile(": field$")).first)
    canvas.panel.get_by_label(re.compile(": operator$")).select_option(label="is more than")
    fill(canvas.panel.get_by_label(re.compile(": value$")).first, "9")
    expect(canvas.panel.get_by_role("region", name="Preview")).to_contain_text("true")
    canvas.expect_saved()
    total = 'item["Order total"]'
    assert node(stored(), "call")["config"] == {
        "url": f"https://example.com/{{{{ {total} }}}}",
        "query": {"Order_total": f"{{{{ {total} }}}}"},
    }
    assert node(stored(), "each")["config"]["limit"] == "{{ most }}"
    assert node(stored(), "big")["config"]["if"] == f"{{{{ {total} > 9 }}}}"
