import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import Canvas
from tests.browser.conftest import log_in
from tests.flows import flow, llm, loop, output, step, switch, text
from tests.product import PASSWORD, eventually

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
TWO_STEPS = ("start>each", "each.body>ask", "ask>note", "note>each", "each.after>result")


def two_steps(**settings):
    body = llm("ask", "Say {{ loop_index }}"), text("note", "Noted")
    return flow(loop("each", 5, *body, **settings), output("{{ each }}"))


@pytest.fixture
def canvas(page):
    return Canvas(page)


@pytest.fixture
def open_flow(server, canvas):
    """Opens a new flow in the editor, and gives a function that reads its stored document."""

    def open_flow(document):
        flow_id = server.add_flow(document)
        canvas.page.goto(f"{server.url}/flows/{flow_id}")
        expect(canvas.node("start")).to_be_visible()
        return lambda: server.get(f"/api/flows/{flow_id}/").json()["document"]

    return open_flow


def node(document, node_id):
    return next(each for each in document["nodes"] if each["id"] == node_id)


def sheet(folder, *lines):
    path = folder / "tickets.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def expect_rows(page, values):
    expect(page.get_by_role("status", name="Run status")).to_contain_text("Done")
    for number, value in enumerate(values, 1):
        row = page.get_by_role("row").filter(has=page.get_by_label(f"Item {number}", exact=True))
        expect(row).to_contain_text(value)


def test_a_linked_loop_is_built_by_dragging_and_runs_on_a_sheet(page, canvas, server, model, tmp_path):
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

    expect_rows(page, ["Cards for Ada", "Fees for Bo", "Cards for Cy"])
    assert [entry["model"]["topic"] for entry in server.run(run_id)["output"]] == ["card", "fees", "card"]
    assert sorted(model.prompts) == ["Topic of: My card broke", "Topic of: New card <b>", "Topic of: Why the fee?"]


def test_a_count_loop_is_built_the_same_way(page, canvas, model):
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

    expect_rows(page, ["Low 0", "Low 10", "High 20", "High 30"])


def test_a_flow_can_be_built_and_rewired_by_keyboard(page, canvas):
    canvas.new_flow()
    for words in ("loop", "model", "text", "output"):
        page.keyboard.press("/")
        page.keyboard.type(words)
        page.keyboard.press("Enter")
    canvas.expect_wires("start>loop", "loop.body>model", "model>text", "text>loop", "loop.after>output")

    canvas.node("text").press("Enter")
    canvas.panel.get_by_text("Place and wires").press("Enter")
    canvas.field("Inside").select_option(label="No loop")
    canvas.expect_wires("start>loop", "loop.body>model", "model>loop", "loop.after>text", "text>output")


def test_a_wire_in_a_body_is_deleted_and_drawn_again_and_the_loop_is_mended_around_it(canvas, open_flow):
    open_flow(two_steps())
    canvas.delete_wire("ask", "note")
    canvas.expect_wires("start>each", "each.body>ask", "ask>each", "each.body>note", "note>each", "each.after>result")
    canvas.draw_wire("ask", "note")
    canvas.expect_wires(*TWO_STEPS)


@pytest.mark.parametrize(("target", "reason"), [("ask", "make a cycle"), ("result", "cross the border of a loop")])
def test_an_illegal_wire_is_refused_with_the_reason_while_it_is_dragged(page, canvas, open_flow, target, reason):
    open_flow(two_steps())
    canvas.draw_wire("note", target, release=False)
    expect(page.get_by_role("main").get_by_text(reason)).to_be_visible()
    page.mouse.up()
    expect(page.get_by_role("alert")).to_contain_text(reason)
    canvas.expect_wires(*TWO_STEPS)


def test_a_step_moves_out_of_a_loop_and_into_it_and_each_move_is_one_undo(page, canvas, open_flow):
    stored = open_flow(two_steps())
    outside = ("start>each", "each.body>ask", "ask>each", "each.after>note", "note>result")
    canvas.move("note", canvas.on_wire("each", "result", "after"))
    canvas.expect_wires(*outside)
    canvas.expect_saved()
    assert "parent" not in node(stored(), "note")

    canvas.move("note", canvas.on_wire("each", "ask", "body"))
    canvas.expect_wires("start>each", "each.body>note", "note>ask", "ask>each", "each.after>result")
    page.keyboard.press("ControlOrMeta+z")
    canvas.expect_wires(*outside)
    page.keyboard.press("ControlOrMeta+z")
    canvas.expect_wires(*TWO_STEPS)


def test_a_step_moves_into_a_nested_loop_and_a_resized_loop_covers_nothing(canvas, open_flow):
    stored = open_flow(two_steps())
    canvas.drop("Loop", canvas.right_of("note"))
    canvas.move("note", canvas.middle("loop"))
    inner = ("ask>loop", "loop.body>note", "note>loop", "loop.after>each")
    canvas.expect_wires("start>each", "each.body>ask", *inner, "each.after>result")
    canvas.expect_saved()
    height = node(stored(), "each")["size"]["height"]

    canvas.resize("each", 0, 120)
    eventually(lambda: node(stored(), "each")["size"]["height"] > height + 100)
    each, result = node(stored(), "each"), node(stored(), "result")
    assert result["position"]["y"] > each["position"]["y"] + each["size"]["height"]


def test_wires_and_references_follow_a_renamed_case_and_a_renamed_step(canvas, open_flow):
    edges = ["start -> pick", "pick:a -> note", "note -> result"]
    stored = open_flow(flow(switch("pick", "a", "a", "b"), text("note", "Hi"), output("{{ note }}"), edges=edges))
    canvas.select("pick")
    canvas.fill("Cases 1", 'say "hi"')
    canvas.select("note")
    canvas.fill("Id", "greeting")
    canvas.expect_wires("start>pick", 'pick.say "hi">greeting', "greeting>result")
    canvas.expect_saved()
    assert node(stored(), "result")["config"]["value"] == "{{ greeting }}"


def test_a_problem_shows_on_its_step_and_in_the_list_and_stops_the_run(page, canvas, open_flow):
    open_flow(two_steps())
    canvas.select("note")
    canvas.fill("Text", "{{ asc }}")
    expect(canvas.node("note").get_by_role("img", name="1 problem")).to_be_visible()
    canvas.select("start")

    page.get_by_role("button", name="Run all").click()
    expect(page.get_by_role("dialog")).to_contain_text("nothing upstream provides")
    expect(page.get_by_role("dialog").get_by_role("button", name="Start", exact=True)).to_be_disabled()
    page.get_by_role("button", name="Cancel").click()

    page.get_by_role("button", name="1 problem").click()
    page.get_by_role("list", name="Problems").get_by_role("button", name="Note").click()
    expect(canvas.panel).to_contain_text("nothing upstream provides")
    canvas.fill("Text", "{{ ask }}")
    expect(page.get_by_role("button", name="No problems")).to_be_visible()


def test_half_typed_json_is_kept_and_flagged_until_it_is_finished(page, canvas, open_flow):
    stored = open_flow(two_steps())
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


def test_running_asks_for_what_is_missing_and_flags_a_list_longer_than_the_guard(page, canvas, open_flow, tmp_path):
    body = text("say", "{{ greeting }} {{ item.name }}")
    open_flow(flow(loop("each", "{{ rows }}", body, max_iterations=1), inputs={"greeting": "text", "rows": "list"}))
    page.get_by_role("button", name="Run all").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("greeting").fill("Hello")
    dialog.locator("input[type=file]").set_input_files(sheet(tmp_path, "name,age", "Ada,1,2,3"))
    expect(dialog.get_by_role("alert")).to_contain_text(re.compile("row|line", re.IGNORECASE))
    dialog.locator("input[type=file]").set_input_files(sheet(tmp_path, "name", "Ada", "Bo"))
    dialog.get_by_role("button", name="Allow 2").click()
    dialog.get_by_role("button", name="Start", exact=True).click()
    expect_rows(page, ["Hello Ada", "Hello Bo"])


def test_running_all_reuses_the_calls_of_a_trial(page, canvas, open_flow, server, model):
    open_flow(two_steps())
    server.settled(canvas.run("Try 3 items"))
    assert len(model.prompts) == 3
    page.get_by_role("link", name="Build").click()
    assert server.settled(canvas.run())["status"] == "succeeded"
    assert model.prompts == [f"Say {index}" for index in range(5)]


def test_an_unknown_kind_survives_a_save_and_an_export(page, canvas, open_flow):
    fax = step("fax", "send", number=[1, {"b": 2}])
    stored = open_flow(flow(fax))
    page.get_by_label("Flow name").fill("Faxes")
    canvas.expect_saved()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as JSON").click()
    assert json.loads(download.value.path().read_text()) == stored()
    assert node(stored(), "send").items() >= fax.items()


def test_leaving_the_editor_saves_and_publishing_saves_first(page, open_flow):
    stored = open_flow(two_steps())
    page.get_by_label("Flow name").fill("Published")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published as version 1")).to_be_visible()
    assert stored()["name"] == "Published"

    page.get_by_label("Flow name").fill("Left at once")
    page.get_by_role("link", name="Runs").click()
    eventually(lambda: stored()["name"] == "Left at once")


@pytest.mark.parametrize(
    ("choice", "kept", "copied"), [("Keep mine", "Mine", "Theirs"), ("Use the other version", "Theirs", "Mine")]
)
def test_a_conflict_with_another_tab_loses_neither_side(page, canvas, open_flow, server, choice, kept, copied):
    stored = open_flow(two_steps())
    other = Canvas(page.context.new_page())
    other.page.goto(page.url)
    for tab, words in ((other, "Theirs"), (canvas, "Mine")):
        tab.select("note")
        tab.fill("Text", words)
        other.expect_saved()
    expect(canvas.save_state).to_have_text("Not saved")

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(canvas.node("note")).to_contain_text("Mine")
    page.get_by_role("button", name=choice).click()
    copy = page.get_by_role("link", name=re.compile(r"version\)$")).get_attribute("href")

    canvas.expect_saved()
    expect(canvas.node("note")).to_contain_text(kept)
    assert node(stored(), "note")["config"]["text"] == kept
    assert node(server.get(f"/api{copy}/").json()["document"], "note")["config"]["text"] == copied


def test_edits_made_while_the_server_is_unreachable_survive_a_reload_and_are_saved(page, canvas, open_flow):
    stored = open_flow(two_steps())
    page.route("**/api/flows/*/", lambda route: route.abort() if route.request.method == "PUT" else route.fallback())
    canvas.select("note")
    canvas.fill("Text", "Typed offline")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(canvas.node("note")).to_contain_text("Typed offline")
    expect(canvas.save_state).to_have_text("Not saved")
    page.unroute_all()
    canvas.expect_saved()
    assert node(stored(), "note")["config"]["text"] == "Typed offline"


def test_a_save_whose_answer_was_lost_is_no_conflict(page, canvas, open_flow):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    stored = open_flow(two_steps())
    page.route("**/api/flows/*/", lose_the_answer, times=1)
    page.get_by_label("Flow name").fill("First")
    expect(canvas.save_state).to_have_text("Not saved")
    page.get_by_label("Flow name").fill("Second")
    canvas.expect_saved()
    assert stored()["name"] == "Second"


def test_edits_wait_for_a_lapsed_login(page, canvas, open_flow, server):
    stored = open_flow(two_steps())
    page.context.clear_cookies()
    page.get_by_label("Flow name").fill("Kept")
    expect(page.get_by_role("alert")).to_contain_text("logged out")
    log_in(page, server.url)
    canvas.expect_saved()
    assert stored()["name"] == "Kept"


def test_a_viewer_can_look_but_not_edit(page, canvas, open_flow, server, product):
    stored = open_flow(two_steps())
    before = stored()
    add_viewer = f"""
user = User.objects.create_user("viewer", password={PASSWORD!r})
Membership.objects.update_or_create(user=user, workspace=Flow.objects.get().workspace, defaults={{"role": "viewer"}})
"""
    assert product.command("shell", "-c", add_viewer).returncode == 0
    log_in(page, server.url, "viewer")
    page.reload()

    expect(canvas.save_state).to_have_text("View only")
    canvas.select("each")
    expect(canvas.field("Times")).to_be_disabled()
    page.keyboard.press("Delete")
    canvas.move("note", canvas.middle("result"))
    canvas.expect_wires(*TWO_STEPS)
    expect(page.get_by_role("button", name=re.compile("Run all|Publish|Tidy|Model"))).to_have_count(0)
    assert stored() == before
