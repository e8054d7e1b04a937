"""The Columns menu, beside an open editor and for a viewer."""

import json

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas
from tests.browser.controls import button, downloaded, opened
from tests.browser.run_page import row
from tests.flows import each, flow, llm, output, step, text
from tests.model_server import Reply
from tests.product import PASSWORD, eventually
from tests.sample_files import sheets_of

ROWS = [{"id": 1, "name": "Ada", "city": "Oslo"}, {"id": 2, "name": "Bo", "city": "Rome"}]


def expect_columns(page, *names):
    expect(page.get_by_role("columnheader")).to_have_text(["#", "State", *names, "Time"])


def open_menu(page):
    page.get_by_role("button", name="Columns").click()
    return opened(page)


def workbook_header(page):
    return sheets_of(downloaded(page, page.get_by_role("link", name="Download XLSX")).read_bytes())["Results"][0]


def test_columns_are_arranged_beside_an_open_editor_and_a_viewer_has_their_own(page, server, model, stranger):
    model.answer = lambda prompt: Reply(400, "No.") if prompt == "Bo" else "fine"
    document = each(llm("ask", "{{ item.name }}", fallback="unknown"), text("say", "{{ ask }}!"))
    run = server.settled(server.begin(document, {"rows": ROWS}))
    editor = page.context.new_page()
    editor.goto(f"{server.url}/flows/{run['flow']}")
    canvas = Canvas(editor)
    canvas.select("say")

    page.goto(f"{server.url}/runs/{run['id']}")
    mark = row(page, "2").get_by_role("img", name="Step “ask” failed, and used its fallback")
    expect(row(page, "2").get_by_role("cell", name="unknown").first.get_by_role("img")).to_be_visible()
    menu = open_menu(page)
    menu.get_by_label("Show id").uncheck()
    menu.get_by_label("Show ask").uncheck()
    menu.get_by_label("Show status").uncheck()
    expect(mark).to_be_visible()
    button(menu, "Move say").press("Home")
    page.keyboard.press("ArrowDown")
    button(menu, "Move city").drag_to(button(menu, "Move id"))
    expect_columns(page, "city", "say", "name")
    menu.get_by_label("Name of say").fill("City")
    page.keyboard.press("Enter")
    expect(menu.get_by_role("alert")).to_have_text("Another column is called “City”.")
    assert_accessible(page)
    menu.get_by_label("Name of say").fill("=SUM(1)")
    page.get_by_role("heading", level=1).click()
    expect_columns(page, "city", "=SUM(1)", "name")
    assert workbook_header(page) == ["city", "=SUM(1)", "name", "status", "error"]
    button(page, "More downloads").click()
    opened(page, "menu").get_by_role("menuitemradio", name="All, by their usual names").click()
    everything = downloaded(page, page.get_by_role("menuitem", name="CSV for programs")).read_text()
    assert everything.startswith("id,name,city,ask,say,status,error")
    eventually(lambda: server.get(f"/api/runs/{run['id']}/columns/").json()["names"])

    canvas.fill("Id", "reply")
    canvas.field("Id").press("Enter")
    expect(canvas.node("reply")).to_be_visible()
    button(editor, "Flow menu").click()
    exported = json.loads(downloaded(editor, editor.get_by_role("menuitem", name="Export as JSON")).read_text())
    assert exported["columns"]["each"]["names"] == {"step.reply": "=SUM(1)"}
    canvas.expect_saved()

    page.goto(f"{server.url}/admin/workspaces/invitation/add/")
    page.get_by_label("For:").fill("A viewer")
    page.get_by_label("Workspace:").select_option(index=1)
    page.get_by_label("Role:").select_option("viewer")
    button(page, "Save").click()
    viewer = stranger()
    viewer.goto(page.get_by_role("textbox", name="Invitation for").input_value())
    viewer.get_by_label("Username").fill("viewer")
    viewer.get_by_label("Password", exact=True).fill(PASSWORD)
    button(viewer, "Create account").click()
    expect(viewer.get_by_label("Account menu")).to_be_visible()
    viewer.goto(f"{server.url}/runs/{run['id']}")
    open_menu(viewer).get_by_label("Show city").uncheck()
    viewer.reload()
    expect_columns(viewer, "=SUM(1)", "name")
    assert workbook_header(viewer) == ["=SUM(1)", "name", "status", "error"]

    page.goto(f"{server.url}/runs/{run['id']}")
    expect_columns(page, "city", "=SUM(1)", "name")
    button(open_menu(page), "Reset").click()
    expect_columns(page, "id", "name", "city", "ask", "say")
    eventually(lambda: "columns" not in server.get(f"/api/flows/{run['flow']}/").json()["document"])


def test_a_sorted_result_starts_from_its_loops_columns_and_a_flow_without_a_loop_has_its_own(page, server, model):
    def visit(document):
        run = server.settled(server.begin(document, {"rows": ROWS}))
        page.goto(f"{server.url}/runs/{run['id']}?tab=output")
        return run

    def workbook():
        return sheets_of(downloaded(page, page.get_by_role("link", name="Download as XLSX")).read_bytes())["Results"]

    model.answer = lambda prompt: Reply(400, "No.") if prompt == "Bo" else "fine"
    order = step("sort", "order", items="{{ each }}", by="{{ item.id }}", descending=True)
    document = each(llm("ask", "{{ item.name }}"), collect="row", on_error="continue", then=[order])
    visit(document | {"columns": {"each": {"names": {"step.ask": "Answer"}, "shown": {"item.id": False}}}})
    headers = page.get_by_role("columnheader")
    expect(headers).to_have_text(["#", "State", "name", "city", "Answer"])
    expect(page.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(["Failed", "Bo", "Rome", ""])
    menu = open_menu(page)
    button(menu, "Move ask").press("Home")
    menu.get_by_label("Show city").uncheck()
    expect(headers).to_have_text(["#", "State", "Answer", "name"])
    assert_accessible(page)
    page.keyboard.press("Escape")
    assert [row[:3] for row in workbook()] == [
        ["Answer", "name", "status"],
        ["", "Bo", "failed"],
        ["fine", "Ada", "succeeded"],
    ]

    run = visit(flow(step("dedupe", "once", items="{{ rows }}"), output("{{ once }}"), inputs={"rows": "list"}))
    open_menu(page).get_by_label("Name of city").fill("Town")
    page.get_by_role("heading", level=1).click()
    expect(headers).to_have_text(["#", "id", "name", "Town"])
    assert workbook()[0] == ["id", "name", "Town"]
    eventually(lambda: "once" in server.get(f"/api/flows/{run['flow']}/").json()["document"].get("columns", {}))
