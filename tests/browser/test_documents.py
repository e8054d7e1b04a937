"""Documents in, a table out: from a dropped zip or folder to a workbook, with no expression typed."""

import base64
import io
import json
from datetime import date

from PIL import Image, ImageChops, ImageStat
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, choose_file, downloaded, drag_files, opened
from tests.invoices import Invoice, mixed
from tests.model_server import Reply
from tests.sample_files import pdf, sheets_of, zipped

INVOICES = [Invoice.numbered(number) for number in range(1, 8)]


def shown_in(part):
    """The invoice that a part of a message shows. A picture must be upright to look like it."""
    if part["type"] == "text":
        return next((each for each in INVOICES if each.number in part["text"]), None)
    picture = Image.open(io.BytesIO(base64.b64decode(part["image_url"]["url"].partition(",")[2]))).convert("L")
    assert picture.height > picture.width
    return min(INVOICES, key=lambda each: ImageStat.Stat(ImageChops.difference(ink(each.picture()), ink(picture))).rms)


def ink(picture):
    return picture.resize((120, 170), Image.Resampling.BOX).crop((0, 0, 120, 70))


def read(path, headers, request):
    if not path.endswith("/chat/completions"):
        return None
    content = request["messages"][-1]["content"]
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    invoice = next(filter(None, map(shown_in, parts)))
    lines = [{"part": part, "quantity": quantity} for part, quantity, _ in invoice.lines]
    return Reply(text=json.dumps({"date": invoice.date, "lines": lines}), usage=None)


def test_a_zip_of_mixed_invoices_becomes_a_workbook_with_a_row_for_each_line(
    page, server, home, canvas, model, tmp_path
):
    model.screen, files = read, mixed(len(INVOICES))
    litter = {"locked.pdf": pdf("x", password="pw"), "__MACOSX/._locked.pdf": b"\0"}
    (archive := tmp_path / "March.zip").write_bytes(zipped(files | litter))
    choose_file(page, button(page, "Choose files"), archive)
    dialog = opened(page)
    listed = dialog.get_by_role("list", name="Files").get_by_role("listitem")
    expect(listed).to_have_count(8)
    expect(listed.nth(1)).to_contain_text("Scan or photo")
    expect(listed.nth(1).locator("img")).to_be_visible()
    expect(listed.last).to_contain_text("protected by a password")
    assert_accessible(page)
    dialog.get_by_role("checkbox", name="Use locked.pdf").uncheck()
    button(dialog, "Create flow").click()

    canvas.add_answer_fields({"date": "Date", "lines": "Table"})
    for number, name in enumerate(["part", "quantity"], 1):
        button(canvas.panel, "Add a column").click()
        canvas.fill(f"Name of column {number}", name)
    canvas.field("Type of column 2").select_option(label="Number")
    assert server.settled(canvas.run())["status"] == "succeeded"

    page.get_by_label("One row for each").select_option(label="answer.lines")
    expect(page.get_by_role("status", name="Matches")).to_have_text("14 rows")
    header, *rows = sheets_of(downloaded(page, page.get_by_role("link", name="Download XLSX")).read_bytes())["Results"]
    wanted = [header.index(name) for name in ("name", "answer.date", "answer.lines.part", "answer.lines.quantity")]
    assert [[row[at] for at in wanted] for row in rows] == [
        [name, date.fromisoformat(invoice.date), part, quantity]
        for name, invoice in zip(files, INVOICES, strict=True)
        for part, quantity, _ in invoice.lines
    ]


def expect_left_out(page, files, path):
    drag_files(page, {"Newer.zip": zipped(files)}, "dragover", "drop")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("checkbox", name=f"Use {path}")).not_to_be_checked()
    button(dialog, "Cancel").click()
    expect(dialog).to_be_hidden()


def test_a_dropped_folder_is_read_page_by_page_and_so_are_the_scans_that_replace_it(
    page, server, home, canvas, model, tmp_path
):
    for path, data in {
        "b.pdf": pdf("One", "Two"),
        "old/a.txt": b"Three",
        "private.txt": b"x",
        ".git/HEAD": b"x",
    }.items():
        (file := tmp_path / "Letters" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    expect(page.get_by_role("region", name="Start from a file")).to_be_visible()
    devtools, folder = page.context.new_cdp_session(page), [str(tmp_path / "Letters")]
    for kind in "dragEnter", "dragOver", "drop":
        data = {"items": [], "files": folder, "dragOperationsMask": 1}
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Read as").select_option(label="One item per page")
    dialog.get_by_role("checkbox", name="Use private.txt").uncheck()
    expect(dialog.get_by_role("status").first).to_have_text("3 pages")
    button(dialog, "Create flow").click()

    made = server.get(f"/api/flows/{canvas.flow_id()}/").json()
    rows = [(row["name"], row.get("folder"), row["text"]) for row in made["attachments"][0]["preview"]]
    assert (made["name"], rows) == (
        "Letters",
        [("b.pdf", None, "One"), ("b.pdf", None, "Two"), ("a.txt", "old", "Three")],
    )

    expect(dialog).to_be_hidden()
    drag_files(page, {"Fewer.zip": zipped({"b.pdf": pdf("One", "Two")})}, "dragover", "drop")
    expect(dialog.get_by_role("status").first).to_have_text("2 pages")
    button(dialog, "Replace").click()
    expect(dialog).to_be_hidden()
    newer = {"b.pdf": pdf("One", "Two"), "c.pdf": INVOICES[0].scan(), "private.txt": b"x"}
    expect_left_out(page, newer, "private.txt")
    newer = {f"{'April' if name == 'c.pdf' else 'Letters'}/{name}": data for name, data in newer.items()}
    drag_files(page, {"Letters.zip": zipped(newer)}, "dragover", "drop")
    expect(dialog.get_by_role("status").first).to_have_text("3 pages")
    expect(dialog.get_by_role("checkbox", name="Use Letters/private.txt")).not_to_be_checked()
    button(dialog, "Replace").click()
    expect(dialog).to_be_hidden()
    assert server.settled(canvas.run())["status"] == "succeeded"
    contents = [request["messages"][-1]["content"] for request in model.requests]
    assert sorted(each.split()[-1] if isinstance(each, str) else each[0]["type"] for each in contents) == [
        "One",
        "Two",
        "image_url",
    ]

    page.goto(f"{server.url}/flows/{made['id']}")
    expect(canvas.node("answer")).to_be_visible()
    expect_left_out(page, {path: data for path, data in newer.items() if path != "April/c.pdf"}, "private.txt")
