"""No answer is made from the text of a document of which a part is a scan."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfReader, PdfWriter

from runtime.files import Files
from runtime.services import Services
from runtime.tables import read_list
from tests.flows import assign, each, flow, llm, loop, step, text
from tests.invoices import A4, Invoice
from tests.runtime.model_runs import models_at, run_with
from tests.runtime.running import run
from tests.sample_files import drawn_pdf, joined, joined_by_pdfium, mail, pdf, saved, word

INVOICE = Invoice.numbered(1)
COVER = pdf("See the invoice")
PARTLY = joined(COVER, INVOICE.scan())
ONLY_FOR_SCANS = "{{ item.file if item.text is not defined or item.problem is defined else none }}"


def drawn(drawing):
    return joined_by_pdfium(drawn_pdf(drawing, has_form=False, size=A4))


def sheet(words=""):
    """A scan of grey paper, with a speck and a shadow along its edge."""
    image = Image.new("L", (827, 1169), 235)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 8, 1169), 60)
    draw.rectangle((400, 500, 401, 501), 60)
    draw.text((90, 70), words, 120, ImageFont.load_default(14))
    return saved(image, "PDF", resolution=100)


def small(*lines):
    """A page with nothing but a framed patch of grey paper, a quarter of its width."""
    image = Image.new("L", (400, 400), 190)
    ImageDraw.Draw(image).rectangle((0, 0, 399, 399), outline=0, width=3)
    ImageDraw.Draw(image).multiline_text((20, 20), "\n".join(lines), 0, ImageFont.load_default(30), spacing=16)
    writer, file = PdfWriter(), io.BytesIO()
    picture = PdfReader(io.BytesIO(saved(image, "PDF", resolution=200))).pages[0]
    writer.add_blank_page(*A4).merge_translated_page(picture, 200, 400)
    writer.write(file)
    return file.getvalue()


def page_with_picture(width, height, left, bottom):
    writer, file = PdfWriter(), io.BytesIO()
    picture = PdfReader(io.BytesIO(saved(Image.new("L", (width, height)), "PDF"))).pages[0]
    writer.add_blank_page(*A4).merge_translated_page(picture, left, bottom)
    writer.write(file)
    return file.getvalue()


async def item_of(name, data):
    await Files(Services(None).storage).save(name, data)
    return read_list(name, data).rows.load(0, 1)[0]


async def test_a_part_that_is_a_scan_fails_its_row_and_a_logo_or_a_blank_page_does_not(model):
    stamp = drawn(f"BT /F 8 Tf 20 820 Td ({'Filed with the court. ' * 5}) Tj ET")
    unseen = drawn("BT 3 Tr /F 9 Tf 90 780 Td (Signed) Tj ET")
    logo = saved(Image.new("L", (1200, 1200)), "PNG")
    ordinary = [
        ("blank.pdf", joined(COVER, pdf(""))),
        ("white.pdf", joined(COVER, drawn("1 g 0 0 595 842 re f"))),
        ("rule.pdf", joined(COVER, drawn("50 50 500 1 re f"))),
        ("back.pdf", joined(COVER, sheet())),
        ("logo.pdf", joined(page_with_picture(120, 80, 240, 500), COVER)),
        ("drawn logo.pdf", joined(drawn("240 500 90 90 re f"), COVER)),
        ("named logo.pdf", joined(small("ACME TRADING", "Since 1921"), COVER)),
        ("letterhead.pdf", joined(COVER, page_with_picture(500, 60, 40, 760))),
        ("recognised.pdf", joined(joined(sheet("Signed"), stamp=unseen), COVER)),
        ("logo.docx", word("Dear Ann", logo)),
        ("logo.eml", mail("Dear Ann", {"image001.png": logo})),
        ("outlook.eml", mail("Dear Ann", {"winmail.dat": b"\0\1\2\0" * 9})),
    ]
    partly = [
        ("scan.pdf", PARTLY),
        ("one word.pdf", joined(COVER, sheet(), sheet("Void"))),
        ("pasted.pdf", joined(COVER, page_with_picture(300, 100, 100, 400))),
        ("receipt.pdf", joined(COVER, small("Corner Shop", "Coffee 3.20", "Bread 2.10", "Total 5.30", "Paid by card"))),
        ("stamped.pdf", joined(joined(INVOICE.scan(), stamp=stamp), COVER)),
        ("pasted.docx", word("See below", INVOICE.png())),
        ("scan.eml", mail("Attached", {"a.pdf": INVOICE.scan()})),
        ("photo.eml", mail("Attached", {"a.jpg": INVOICE.photo()})),
        ("fax.eml", mail("Attached", {"a.tif": b"II*\0"})),
        ("locked.eml", mail("Attached", {"a.pdf": pdf("Total", password="secret")})),
    ]
    items = [await item_of(*file) for file in ordinary + partly]
    outcome = await run_with(models_at(model), each(llm("ask", "{{ item.text }}"), on_error="continue"), items)
    done = [item["name"] for item, entry in zip(items, outcome.output, strict=True) if entry]
    assert done == [name for name, _ in ordinary] and len(model.requests) == len(ordinary)
    assert [item["name"] for item in items if "problem" not in item] == done[:-3]


@pytest.mark.parametrize(
    ("steps", "is_done"),
    [
        ([llm("ask", "{{ item.text }}")], False),
        ([llm("ask", "{{ item.text[:9] }}")], False),
        ([llm("ask", "{{ item }}")], False),
        ([llm("ask", "Total?", instructions="{{ item.Text | upper }}")], False),
        ([text("words", "Read: {{ item.text }}"), llm("ask", "{{ words }}")], False),
        ([text("cut", "{{ item.text[:9] }}"), assign("keep", words="{{ cut }}"), llm("ask", "{{ words }}")], False),
        ([text("cut", "{{ item.text[:9] }}"), llm("ask", "{{ item.name }}")], True),
        ([llm("first", "{{ item.text[:9] }}", attachments="{{ item.file }}"), llm("ask", "{{ first }}")], True),
        ([llm("first", "Total?", attachments=ONLY_FOR_SCANS), llm("ask", "{{ item.text }}")], False),
        ([llm("ask", "{{ item.text }}", attachments="{{ terms }}")], False),
        ([llm("ask", "{{ item.name }}")], True),
        ([llm("ask", "{{ item.text }}", attachments="{{ item.file }}")], True),
        ([llm("ask", '{{ item.text | default("") }}', attachments=ONLY_FOR_SCANS)], True),
        ([llm("ask", '{{ item.text }} {{ item.problem | default("") }}')], True),
        ([text("note", "{{ item.problem }}"), llm("ask", "{{ item.text }}")], True),
    ],
)
async def test_its_text_is_enough_only_beside_its_file_or_if_the_flow_reads_its_problem(model, steps, is_done):
    given = {"item": await item_of("a.pdf", PARTLY), "terms": (await item_of("b.pdf", COVER))["file"]}
    last = (await run(flow(*steps, inputs=dict.fromkeys(given, "any")), given, server=model)).steps[-1]
    assert last.status == ("succeeded" if is_done else "failed")
    assert is_done or "Page 2 is a picture, whose words are not in its text. Choose its file under" in last.error


async def test_no_chunk_of_it_is_asked_about_and_no_column_that_an_earlier_loop_cut_from_it(model):
    item = await item_of("a.pdf", joined(pdf("See the invoice. " * 4), pdf("It is attached. " * 4), INVOICE.scan()))
    chunks = step("split", "before", items="{{ rows }}", field="text", size=130)
    cutting = loop("before", "{{ rows }}", text("cut", "{{ item.text[:9] }}"), collect="row")
    for before, prompt, count in (chunks, "{{ item.text }}", 2), (cutting, "{{ item.cut }}", 1):
        asking = loop("each", "{{ before }}", llm("ask", prompt), on_error="continue")
        outcome = await run(flow(before, asking, inputs={"rows": "any"}), {"rows": [item]}, server=model)
        assert len(outcome.output) >= count and not any(outcome.output) and not model.requests
