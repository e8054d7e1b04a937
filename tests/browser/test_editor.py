import re
import threading

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import TWO_STEPS, node, two_steps
from tests.browser.conftest import log_in
from tests.browser.controls import button, opened
from tests.browser.renders import Renders
from tests.flows import flow, llm, loop, output, switch, text
from tests.product import PASSWORD, PATIENCE


def test_notes_duplicates_the_minimap_and_the_shortcut_sheet(page, canvas, server):
    stored = canvas.open(server, two_steps())
    page.mouse.move(*canvas.right_of("start"))
    page.keyboard.press("n")
    page.get_by_role("textbox", name="Note").fill("Ask <b>Bo</b> first")
    page.keyboard.press("Escape")
    page.keyboard.press("ControlOrMeta+d")
    canvas.expect_saved()
    assert [note["text"] for note in stored()["notes"]] == ["Ask <b>Bo</b> first"] * 2
    page.keyboard.press("Delete")
    expect(page.get_by_text("Ask <b>Bo</b> first")).to_have_count(1)

    canvas.select("ask")
    page.keyboard.down("Shift")
    canvas.click("note")
    page.keyboard.up("Shift")
    page.get_by_role("button", name="Duplicate", exact=True).click()
    canvas.expect_wires(*(set(TWO_STEPS) - {"note>each"}), "note>ask_2", "ask_2>note_2", "note_2>each")

    page.get_by_role("button", name="Minimap").click()
    expect(page.get_by_role("img", name="Map of the flow").locator("rect")).to_have_count(8)
    button(page, "More actions").click()
    expect(page.get_by_role("option", name="Wrap in a loop")).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(opened(page, name="Shortcuts")).to_contain_text("Wrap in a loop")
    assert_accessible(page)


def test_a_drag_and_a_runs_progress_render_only_the_cards_concerned(page, canvas, server, model):
    turns = threading.Semaphore(1)
    model.answer = lambda prompt: turns.acquire(timeout=PATIENCE) and prompt
    renders = Renders(page)
    body = text("before", "Hi"), llm("ask", "Say {{ loop_index }}")
    canvas.open(server, flow(text("first", "Hi"), loop("each", 3, *body), text("last", "Bye")))
    x, y = canvas.middle("first")
    renders.start()
    canvas.drag((x, y), (x + 200, y), release=False)
    assert renders.cards() == {"first"}
    page.mouse.up()

    page.get_by_role("button", name="Try 3 items").click()
    expect(canvas.node("each")).to_contain_text("1 of 3 done")
    expect(canvas.node("first")).to_contain_text("Done")
    renders.start()
    turns.release()
    expect(canvas.node("each")).to_contain_text("2 of 3 done")
    assert {"each"} <= renders.cards() <= {"each", "before", "ask"}
    turns.release()


def test_foreign_or_huge_text_on_the_clipboard_is_refused_politely(page, canvas, server):
    canvas.open(server, two_steps())
    page.context.grant_permissions(["clipboard-write"])
    for copied, reason in ('{"nodes": 1}', "holds no steps"), ("[" * 2_000_001, "too much to paste"):
        page.evaluate("text => navigator.clipboard.writeText(text)", copied)
        page.keyboard.press("ControlOrMeta+v")
        expect(page.get_by_role("alert").filter(has_text=reason)).to_be_visible()
    canvas.expect_wires(*TWO_STEPS)


def test_a_misspelt_name_and_a_list_longer_than_the_guard_are_each_mended_in_one_click(page, canvas, server):
    rows = {"type": "list", "default": list(range(1001))}
    stored = canvas.open(server, flow(loop("each", "{{ rows }}", text("say", "{{ itme }}")), inputs={"rows": rows}))
    page.get_by_role("button", name="2 problems").click()
    page.get_by_role("button", name="Allow 1,001").click()
    page.get_by_role("button", name="Use “item”").click()
    expect(page.get_by_role("button", name="No problems")).to_be_visible()
    assert node(stored(), "each")["config"]["max_iterations"] == 1001
    assert node(stored(), "say")["config"]["text"] == "{{ item }}"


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
