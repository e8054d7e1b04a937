"""The loop container. The first five tests are what users of other tools report going wrong."""

from playwright.sync_api import expect

from tests.browser.canvas import TWO_STEPS, Canvas, node, two_steps
from tests.flows import flow, loop, output, text
from tests.product import eventually

ECHO = flow(loop("each", 2, text("ask", "Pass {{ loop_index }}"), text("note", "{{ ask }}!"), collect="last"))
ECHO_WIRES = ("each.body>ask", "ask>note", "note>each")


def test_a_copied_loop_keeps_its_inner_wires_and_references_also_in_another_tab(page, canvas, server):
    stored = canvas.open(server, ECHO)
    canvas.select("each")
    page.keyboard.press("ControlOrMeta+c")
    page.keyboard.press("ControlOrMeta+v")
    copied = ("each.after>each_2", "each_2.body>ask_2", "ask_2>note_2", "note_2>each_2")
    canvas.expect_wires("start>each", *ECHO_WIRES, *copied)
    canvas.expect_saved()
    assert node(stored(), "note_2")["config"]["text"] == "{{ ask_2 }}!"

    other = Canvas(page.context.new_page())
    stored = other.open(server, flow())
    other.page.mouse.move(*other.below("start"))
    other.page.keyboard.press("ControlOrMeta+v")
    other.expect_wires("start>each", *ECHO_WIRES)
    other.expect_saved()
    assert server.settled(server.begin(stored()))["output"] == ["Pass 0!", "Pass 1!"]


def test_a_step_pasted_outside_its_loop_is_no_member_of_it(page, canvas, server):
    stored = canvas.open(server, flow(loop("each", 2, text("ask", "Hi"), text("note", "Once"))))
    canvas.select("note")
    page.keyboard.press("ControlOrMeta+x")
    page.mouse.move(*canvas.below("each"))
    page.keyboard.press("ControlOrMeta+v")
    canvas.expect_wires("start>each", "each.body>ask", "ask>each", "each.after>note")
    canvas.expect_saved()
    assert server.settled(server.begin(stored()))["output"] == "Once"


def test_steps_move_out_of_a_loop_and_into_it_alone_or_together_and_each_move_is_one_undo(page, canvas, server):
    stored = canvas.open(server, two_steps())
    outside = ("start>each", "each.body>ask", "ask>each", "each.after>note", "note>result")
    canvas.move("note", canvas.on_wire("each", "result", "after"))
    canvas.expect_wires(*outside)
    canvas.expect_saved()
    assert "parent" not in node(stored(), "note")

    canvas.move("note", canvas.on_wire("each", "ask", "body"))
    inside = ("start>each", "each.body>note", "note>ask", "ask>each", "each.after>result")
    canvas.expect_wires(*inside)
    canvas.select_box("note", "ask")
    expect(page.get_by_role("toolbar", name="Selection")).to_contain_text("2 selected")
    canvas.move("note", canvas.on_wire("start", "each"))
    canvas.expect_wires("start>note", "note>ask", "ask>each", "each.after>result")

    for wires in inside, outside, TWO_STEPS:
        page.keyboard.press("ControlOrMeta+z")
        canvas.expect_wires(*wires)


def test_a_wire_in_a_body_can_be_clicked_deleted_and_drawn_again(canvas, server):
    canvas.open(server, two_steps())
    canvas.delete_wire("ask", "note")
    canvas.expect_wires("start>each", "each.body>ask", "ask>each", "each.body>note", "note>each", "each.after>result")
    canvas.draw_wire("ask", "note")
    canvas.expect_wires(*TWO_STEPS)


def test_a_body_with_a_wire_missing_is_flagged_and_mended_rather_than_run_in_part(page, canvas, server):
    broken = ECHO | {"edges": [edge for edge in ECHO["edges"] if edge["from"] != "ask"]}
    stored = canvas.open(server, broken)
    expect(canvas.node("note").get_by_role("img", name="2 problems")).to_be_visible()
    assert server.post(f"/api/flows/{server.add_flow(broken)}/runs/", json={"inputs": {}}).status_code == 400

    page.get_by_role("button", name="3 problems").click()
    page.get_by_role("button", name="Wire Note after Ask").first.click()
    expect(page.get_by_role("button", name="No problems")).to_be_visible()
    assert server.settled(server.begin(stored()))["output"] == ["Pass 0!", "Pass 1!"]


def test_a_step_moves_into_a_nested_loop_and_a_resized_loop_covers_nothing(canvas, server):
    stored = canvas.open(server, two_steps())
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


def test_a_selection_is_wrapped_collapsed_and_unwrapped(page, canvas, server):
    steps = text("ask", "Hi"), text("note", "{{ ask }} {{ item }}"), output("{{ note }}")
    stored = canvas.open(server, flow(*steps, inputs={"rows": {"type": "list", "default": ["Ada", "Bo"]}}))
    canvas.select_box("ask", "note")
    page.get_by_role("button", name="Wrap in a loop").click()
    canvas.expect_wires("start>loop", "loop.body>ask", "ask>note", "note>loop", "loop.after>result")
    expect(canvas.node("loop")).to_contain_text("2 items")

    page.get_by_role("button", name="Collapse Loop").click()
    canvas.expect_wires("start>loop", "loop.after>result")
    canvas.expect_saved()
    assert [entry["note"] for entry in server.settled(server.begin(stored()))["output"]] == ["Hi Ada", "Hi Bo"]
    page.reload()
    expect(canvas.node("loop")).to_contain_text("2 steps")
    page.goto(f"{page.url}?step=note")
    expect(canvas.field("Id")).to_have_value("note")
    expect(canvas.node("note")).to_be_in_viewport()

    canvas.node("loop").get_by_text("Linked").click(button="right")
    page.get_by_role("option", name="Unwrap the loop").click()
    canvas.expect_wires("start>ask", "ask>note", "note>result")
