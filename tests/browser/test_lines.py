"""From naming a Table field to a workbook with a row for each line, with no expression typed."""

import json
from datetime import date

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, downloaded, drag_files
from tests.flows import each, llm
from tests.sample_files import sheets_of

ANSWERS = {
    "A-1": {"on": "2025-01-31", "lines": [{"part": "Hinge", "account": "Tools"}, {"part": "Tea", "account": None}]},
    "B-2": {"on": None, "lines": []},
    "C-3": {"on": "2025-02-28", "lines": [{"part": "Biscuits", "account": "food"}]},
}


def test_a_table_field_with_choices_from_a_second_file_becomes_a_row_for_each_line(page, canvas, server, model):
    model.answer = lambda prompt: json.dumps(ANSWERS[prompt])
    document = each(llm("read", "{{ item.invoice }}"))
    document["nodes"][0]["config"]["inputs"]["rows"]["type"] = "list"
    flow_id = server.add_flow(document)
    sheet = "\n".join(["invoice,shop", *(f"{name},Smith" for name in ANSWERS)])
    server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"file": ("invoices.csv", sheet)}).raise_for_status()
    page.goto(f"{server.url}/flows/{flow_id}")
    canvas.select("read")
    drag_files(page, {"accounts.csv": b"Code,Name\n1,Tools\n2, Food\n3,\n4,Tools\n"}, "dragover", "drop")
    button(page.get_by_role("dialog"), "Attach").click()
    expect(page.get_by_role("dialog")).to_be_hidden()

    canvas.add_answer_fields({"on": "Date", "lines": "Table"})
    for number, name in enumerate(["part", "account"], 1):
        button(canvas.panel, "Add a column").click()
        canvas.fill(f"Name of column {number}", name)
    canvas.field("Type of column 2").select_option(label="One of…")
    canvas.field("Where the values of column 2 come from").select_option(label="Values from accounts: Name")
    expect(canvas.panel).to_contain_text("One of 2: Tools, Food")
    assert_accessible(page)
    server.settled(canvas.run())

    page.get_by_label("One row for each").select_option(label="read.lines")
    expect(page.get_by_role("status", name="Matches")).to_have_text("4 rows")
    page.reload()
    page.get_by_role("cell", name="Hinge").click()
    expect(page.get_by_role("complementary", name="Item 1")).to_be_visible()
    button(page, "Next item").click()
    expect(page.get_by_role("complementary", name="Item 2")).to_be_visible()
    workbook = downloaded(page, page.get_by_role("link", name="Download XLSX")).read_bytes()
    assert [[row[0], *row[2:5]] for row in sheets_of(workbook)["Results"]] == [
        ["invoice", "read.on", "read.lines.part", "read.lines.account"],
        ["A-1", date(2025, 1, 31), "Hinge", "Tools"],
        ["A-1", date(2025, 1, 31), "Tea", ""],
        ["B-2", "", "", ""],
        ["C-3", date(2025, 2, 28), "Biscuits", "Food"],
    ]
