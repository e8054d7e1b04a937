import re

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import TWO_STEPS, Canvas, node, two_steps
from tests.browser.conftest import log_in
from tests.flows import flow, output, switch, text
from tests.product import PASSWORD, eventually


@pytest.fixture
def canvas(page):
    return Canvas(page)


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


def test_a_wire_in_a_body_is_deleted_and_drawn_again_and_the_loop_is_mended_around_it(canvas, server):
    canvas.open(server, two_steps())
    canvas.delete_wire("ask", "note")
    canvas.expect_wires("start>each", "each.body>ask", "ask>each", "each.body>note", "note>each", "each.after>result")
    canvas.draw_wire("ask", "note")
    canvas.expect_wires(*TWO_STEPS)


@pytest.mark.parametrize(("target", "reason"), [("ask", "make a cycle"), ("result", "cross the border of a loop")])
def test_an_illegal_wire_is_refused_with_the_reason_while_it_is_dragged(page, canvas, server, target, reason):
    canvas.open(server, two_steps())
    canvas.draw_wire("note", target, release=False)
    expect(page.get_by_role("main").get_by_text(reason)).to_be_visible()
    page.mouse.up()
    expect(page.get_by_role("alert")).to_contain_text(reason)
    canvas.expect_wires(*TWO_STEPS)


def test_a_step_moves_out_of_a_loop_and_into_it_and_each_move_is_one_undo(page, canvas, server):
    stored = canvas.open(server, two_steps())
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


def test_wires_and_references_follow_a_renamed_case_and_a_renamed_step(canvas, server):
    edges = ["start -> pick", "pick:a -> note", "note -> result"]
    stored = canvas.open(
        server, flow(switch("pick", "a", "a", "b"), text("note", "Hi"), output("{{ note }}"), edges=edges)
    )
    canvas.select("pick")
    canvas.fill("Cases 1", 'say "hi"')
    canvas.select("note")
    canvas.fill("Id", "greeting")
    canvas.expect_wires("start>pick", 'pick.say "hi">greeting', "greeting>result")
    canvas.expect_saved()
    assert node(stored(), "result")["config"]["value"] == "{{ greeting }}"


def test_a_problem_shows_on_its_step_and_in_the_list_and_stops_the_run(page, canvas, server):
    canvas.open(server, two_steps())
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


def test_a_viewer_can_look_but_not_edit(page, canvas, server, product):
    stored = canvas.open(server, two_steps())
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
