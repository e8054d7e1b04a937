"""Adding steps and wires, by pointer and by keyboard."""

from playwright.sync_api import expect

from tests.browser.canvas import TWO_STEPS, two_steps
from tests.flows import flow


def test_steps_are_added_by_a_plus_by_a_dropped_wire_and_by_typing_at_the_pointer(page, canvas, server):
    canvas.open(server, flow())
    page.get_by_role("button", name="Add a step after Start").click()
    page.get_by_role("option", name="Loop").click()
    page.get_by_role("button", name="Add the first step of Loop").click()
    expect(page.get_by_role("option", name="Output")).to_have_count(0)
    canvas.choose("model")

    canvas.drag(canvas.exit("model"), canvas.right_of("model", 0.6))
    expect(page.get_by_role("dialog", name="After Model, in Loop")).to_be_visible()
    canvas.choose("text")
    page.mouse.move(*canvas.on_wire("model", "text"))
    page.get_by_role("button", name="Add a step on this wire").click()
    # The pointer still counts if the new step's names arrive after it has moved.
    held, has_moved = [], False
    page.route("**/scope/", lambda route: route.continue_() if has_moved else held.append(route))
    canvas.choose("python")

    page.mouse.move(*canvas.on_wire("start", "loop"))
    has_moved = True
    for route in held:
        route.continue_()
    canvas.panel.get_by_text("If it fails", exact=True).dispatch_event("click")
    expect(canvas.panel.get_by_role("radio", name="Fail the item")).to_be_enabled()
    page.keyboard.press("/")
    canvas.choose("set")
    canvas.drop("Checkpoint", canvas.on_wire("python", "text"))
    body = ("loop.body>model", "model>python", "python>checkpoint", "checkpoint>text", "text>loop")
    canvas.expect_wires("start>set_variable", "set_variable>loop", *body)


def test_an_illegal_wire_is_refused_with_the_reason_while_it_is_dragged(page, canvas, server):
    canvas.open(server, two_steps())
    for target, reason in ("ask", "make a cycle"), ("result", "cross the border of a loop"):
        canvas.draw_wire("note", target, release=False)
        expect(page.get_by_role("main").get_by_text(reason)).to_be_visible()
        page.mouse.up()
        expect(page.get_by_role("alert").filter(has_text=reason)).to_be_visible()
    canvas.expect_wires(*TWO_STEPS)


def test_a_flow_is_built_rewired_and_wrapped_by_keyboard_alone(page, canvas, server):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    canvas.open(server, flow())
    for words in "loop", "model", "text", "output":
        press("/")
        canvas.choose(words)
    canvas.expect_wires("start>loop", "loop.body>model", "model>text", "text>loop", "loop.after>output")

    press("ArrowUp", "ArrowRight", "ArrowRight")
    expect(canvas.node("text")).to_be_focused()
    press("m")
    canvas.choose("out of")
    canvas.expect_wires("start>loop", "loop.body>model", "model>loop", "loop.after>text", "text>output")
    press("m")
    canvas.choose("into")
    press("ArrowLeft", "Shift+ArrowRight", "ControlOrMeta+g")
    inner = ("loop.body>loop_2", "loop_2.body>model", "model>text", "text>loop_2", "loop_2.after>loop")
    canvas.expect_wires("start>loop", *inner, "loop.after>output")

    press("Escape", "ArrowDown", "w")
    canvas.choose("output")
    expect(canvas.wire("start", "output")).to_be_attached()
    canvas.wire("start", "output").focus()
    press("Enter", "Delete")
    canvas.expect_wires("start>loop", *inner, "loop.after>output")

    canvas.node("model").focus()
    press("Enter", "Enter")
    expect(canvas.panel.locator(":focus")).to_have_count(1)
