import json
from datetime import date
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas
from tests.browser.controls import button, choose_file, downloaded, drag_files, opened
from tests.flows import flow, loop, text
from tests.sample_files import pdf, sheets_of, workbook

REPORT = "Biura;Polska\nname;city;note\nOla;Łódź;<b>late</b>\nJan;Kraków;\nTotal;2;\n".encode("cp1250")


def confirm(page, label):
    page.get_by_role("dialog").get_by_role("button", name=label, exact=True).click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_file_that_is_misread_is_set_right_in_its_preview_and_later_without_another_upload(page, server):
    canvas, dialog = Canvas(page), page.get_by_role("dialog")
    canvas.open(server, flow(loop("each", "", text("say", "{{ item.city }}"))))
    canvas.select("start")
    choose_file(page, button(page, "Attach a file"), {"name": "offices.csv", "mimeType": "text/csv", "buffer": REPORT})
    expect(dialog).to_contain_text("Row 2 has 3 cells")
    expect(dialog.get_by_role("button", name="Attach", exact=True)).to_be_disabled()
    expect(dialog.get_by_label("Separator")).to_have_value(";")
    assert_accessible(page)

    dialog.get_by_label("Skip first rows").fill("1")
    expect(dialog).to_contain_text("read as Windows-1252")
    dialog.get_by_label("Encoding").select_option("cp1250")
    expect(dialog.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(["1", "Ola", "Łódź", "<b>late</b>"])
    confirm(page, "Attach")
    expect(canvas.panel).to_contain_text("3 rows · 3 columns")

    canvas.fill("Name of input 1", "places")
    page.keyboard.press("Tab")
    canvas.panel.get_by_role("button", name="Change how it is read").click()
    opened(page).get_by_label("Skip last rows").fill("1")
    expect(dialog).to_contain_text('Skipped 1 row at the end: "Total 2"')
    confirm(page, "Apply")
    expect(canvas.panel).to_contain_text("2 rows · 3 columns")
    assert_accessible(page)
    canvas.expect_saved()
    run = server.post(f"/api/flows/{canvas.flow_id()}/runs/", json={}).json()["id"]
    assert server.settled(run)["output"] == ["Łódź", "Kraków"]


def attach_dialog(page, server, name, content):
    canvas = Canvas(page)
    canvas.open(server, flow(loop("each", "", text("say", "{{ item }}"))))
    canvas.select("start")
    choose_file(page, button(page, "Attach a file"), {"name": name, "mimeType": "text/plain", "buffer": content})
    return canvas, opened(page)


def test_what_was_left_out_is_taken_back_and_the_notation_chosen_in_the_preview(page, server):
    statement = b"Account:;Everyday\n\nDate;Text;Amount\n05/06/2025;Rent;1.250\n06/06/2025;Car;2.000\nTotal;;3.250\n"
    canvas, dialog = attach_dialog(page, server, "bank.csv", statement)
    expect(dialog).to_contain_text("2 rows · 3 columns")
    expect(dialog).to_contain_text("“1.250” can be read two ways")
    assert_accessible(page)
    dialog.get_by_label("Decimal sign", exact=True).select_option("comma")
    expect(dialog).to_contain_text("“1.250” is 1250.")
    dialog.get_by_label("Dates", exact=True).select_option("day_first")
    expect(dialog).to_contain_text("“05/06/2025” is 5 June 2025.")
    dialog.get_by_role("listitem").filter(has_text="adds up").get_by_role("button", name="Keep it").click()
    expect(dialog).to_contain_text("3 rows · 3 columns")
    confirm(page, "Attach")
    expect(canvas.panel).to_contain_text("Decimal comma · Day first")
    (attached,) = server.get(f"/api/flows/{canvas.flow_id()}/").json()["attachments"]
    assert (attached["rows"], attached["notation"]) == (3, {"decimal": "comma", "dates": "day_first"})


def test_one_of_a_json_objects_lists_is_picked_in_the_preview(page, server):
    canvas, dialog = attach_dialog(page, server, "shop.json", b'{"staff": [{"a": 1}], "orders": [{"n": 1}, {"n": 2}]}')
    expect(dialog).to_contain_text("several lists")
    dialog.get_by_label("List", exact=True).select_option("orders")
    expect(dialog).to_contain_text("2 rows · 1 column")
    expect(dialog.get_by_label("Decimal sign", exact=True)).to_be_hidden()
    confirm(page, "Attach")
    expect(canvas.panel).to_contain_text("2 rows · 1 column")


def test_cells_are_pasted_and_documents_dropped_anywhere_in_the_editor(page, server):
    canvas, dialog = Canvas(page), page.get_by_role("dialog")
    stored = canvas.open(server, flow())
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(cells) => navigator.clipboard.writeText(cells)", 'name\tsaid\nAda\t"Yes," she said\n')
    page.keyboard.press("ControlOrMeta+v")
    expect(dialog.get_by_role("cell", name='"Yes," she said')).to_be_visible()
    expect(dialog.get_by_role("button", name="Attach", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    expect(dialog).to_be_hidden()

    canvas.select("start")
    canvas.panel.get_by_role("button", name="Paste cells").click()
    expect(dialog.get_by_label("Cells", exact=True)).to_be_focused()
    page.keyboard.press("ControlOrMeta+v")
    confirm(page, "Replace")

    documents = {"a.md": b"# Minutes\n\nAll agreed.", "b.pdf": pdf("An invoice")}
    drag_files(page, documents, "dragover")
    expect(page.get_by_text("Drop to attach to this flow")).to_be_visible()
    drag_files(page, documents, "drop")
    expect(dialog.get_by_role("checkbox", name="Use b.pdf")).to_be_visible()
    target = dialog.get_by_label("The input that takes it")
    expect(target.locator("option:checked")).to_have_text("As a new input")
    target.select_option(label="As the input rows")
    expect(dialog).to_contain_text("has columns that this lacks: said")
    assert_accessible(page)
    target.select_option(label="As a new input")
    confirm(page, "Attach")
    canvas.expect_saved()
    assert list(stored()["nodes"][0]["config"]["inputs"]) == ["rows", "documents"]


def test_a_sheet_is_chosen_from_a_workbook_and_comes_back_with_its_results(page, server):
    def add_orders(book, _):
        sheet, day = book.add_worksheet("Orders"), book.add_format({"num_format": "d mmm yyyy"})
        sheet.write_row(0, 0, ["id", "parts", "due"])
        for row, parts in enumerate([2, 0, 4], 1):
            sheet.write_row(row, 0, [f"00{row}", parts])
            sheet.write(row, 2, date(2024, 2, row), day)

    canvas, dialog = Canvas(page), page.get_by_role("dialog")
    share = text("share", "{{ 8 // (item.parts | int) }}", output_file="{{ item.id }}.txt")
    canvas.open(server, flow(loop("each", "{{ rows }}", share, on_error="continue"), inputs={"rows": "list"}))
    drag_files(page, {"orders.xlsx": workbook(["Read me"], change=add_orders)}, "drop")
    expect(dialog).to_contain_text("it has no rows")
    dialog.get_by_label("Sheet", exact=True).select_option("Orders")
    expect(dialog.get_by_role("cell", name="2024-02-03")).to_be_visible()
    assert_accessible(page)
    confirm(page, "Attach")

    run = server.post(f"/api/flows/{canvas.flow_id()}/runs/", json={}).json()["id"]
    server.settled(run)
    page.goto(f"{server.url}/runs/{run}?state=failed")
    rows = sheets_of(downloaded(page, page.get_by_role("link", name="Download XLSX")).read_bytes())["Results"]
    assert [row[:5] for row in rows[1:3]] == [
        ["001", 2, date(2024, 2, 1), "4", "succeeded"],
        ["002", 0, date(2024, 2, 2), "", "failed"],
    ]

    page.get_by_role("button", name="More downloads").click()
    shown = page.get_by_role("group", name="Rows as shown in the table")
    expect(shown).to_contain_text("(1)")
    expect(page.get_by_role("menuitem", name="2 files as a zip")).to_be_visible()
    assert_accessible(page)
    lines = downloaded(page, shown.get_by_role("menuitem", name="JSON Lines")).read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["002"]
    page.goto(f"{server.url}/runs/{run}?tab=output")
    assert downloaded(page, page.get_by_role("link", name="003.txt")).read_text() == "2"
    assert_accessible(page)
    archive = ZipFile(downloaded(page, page.get_by_role("link", name="Download as a zip")))
    assert archive.namelist() == ["001.txt", "003.txt"]
