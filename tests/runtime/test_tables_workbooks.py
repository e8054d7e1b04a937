import io
import os
import re
from datetime import date, datetime, time, timedelta
from functools import partial
from zipfile import ZipFile

import pytest

from runtime import subprocesses
from runtime.documents.file import OFFICE_SIGNATURE
from runtime.tables import MAX_ROWS, File, Reading, TableError, read_list, workbooks
from tests.sample_files import rewritten, workbook

PEOPLE = [["name", "age"], ["Ada", 36], ["Bo", 7]]
ROWS = [{"name": "Ada", "age": "36"}, {"name": "Bo", "age": "7"}]
CELLS = [
    (3, "3"),
    (-2.5, "-2.5"),
    (1 / 3, "0.3333333333333333"),
    (0.00001, "0.00001"),
    (123456789012345, "123456789012345"),
    (1e20, "100000000000000000000"),
    ("007", "007"),
    ((1234, "00000"), "01234"),
    ((1234.5, "$#,##0.00"), "1234.5"),
    (True, "TRUE"),
    ((date(2024, 2, 1), "d/m/yy"), "2024-02-01"),
    ((datetime(2024, 2, 1, 9, 30), "d/m/yy h:mm"), "2024-02-01 09:30:00"),
    ((45000.5104166, "d/m/yy h:mm"), "2023-03-15 12:15:00"),
    ((time(9, 5), "h:mm"), "09:05:00"),
    ((time(9, 5, 1, 250_000), "h:mm:ss.000"), "09:05:01.250"),
    ((timedelta(hours=36, minutes=1), "[h]:mm"), "36:01:00"),
    ((-5, "d/m/yy"), "-5"),
    (" two\nlines\x01 ", " two\nlines\x01 "),
]


def read(data, **options):
    """In this process, which is quicker."""
    return workbooks.read_workbook(File("a.xlsx", data), Reading("workbook", **options))


def notes(data, **options):
    return " ".join(read(data, **options).notes)


def test_each_cell_becomes_the_text_of_its_value():
    rows = read(workbook(["n", "cell"], *([1, cell] for cell, _ in CELLS))).rows
    assert [row["cell"] for row in rows] == [text for _, text in CELLS]
    assert {type(cell) for row in rows for cell in row.values()} == {str}


def test_dates_count_from_1904_where_the_workbook_says_so():
    assert read(workbook(["on"], [(date(2024, 2, 1), 14)], date_1904=True)).rows == [{"on": "2024-02-01"}]


@pytest.mark.parametrize(
    "stored, text", [("0.30000000000000004", "0.3"), ("1234567890123456789", "1234567890123456789")]
)
def test_a_number_has_no_stray_digit_and_an_id_loses_none(stored, text):
    data = rewritten(workbook(["n"], [42]), lambda xml: xml.replace(b">42<", f">{stored}<".encode()))
    assert read(data).rows == [{"n": text}]
    assert ("check their last digits" in notes(data)) == (len(text) > 15)


def test_a_sheet_as_people_lay_it_out_reads_like_a_clean_one_whatever_its_name():
    def decorate(book, sheet):
        sheet.merge_range("B2:C2", "Our people", None)
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
        for row, cells in zip((3, 4, 6), PEOPLE, strict=True):
            sheet.write_row(row, 1, cells)

    table = read_list("people.csv", workbook(change=decorate))
    assert (table.rows, table.reading) == (ROWS, Reading("workbook", None, None, "Data", 3, 0, True, 1))
    assert table.notes == [
        'Read the sheet "Data".',
        'Skipped 1 row above the header: "Our people". To keep it, set "skip" to 0.',
        "Skipped 3 empty rows.",
    ]


def test_a_sheet_written_with_prefixes_and_without_references_is_read_too():
    def respell(xml):
        return re.sub(rb"<(/?)(\w+)", rb"<\1x:\2", re.sub(rb' r="\w+"', b"", xml)).replace(b"xmlns=", b"xmlns:x=")

    data = workbook(*PEOPLE, change=lambda _, sheet: sheet.write_formula("B3", "=1/0", None, "#DIV/0!"))
    assert [row["age"] for row in read(rewritten(data, respell)).rows] == ["36", "#DIV/0!"]


def test_what_may_differ_from_the_screen_is_told_with_its_place():
    def add(_, sheet):
        sheet.write_formula("B3", "=1/0", None, "#DIV/0!")
        sheet.write_formula("B4", "=B2*2", None, "")
        sheet.write_formula("B5", "=B2*2", None, 0.5)
        sheet.merge_range("A4:A5", "Cy", None)
        sheet.set_row(2, options={"hidden": True})

    data = workbook(["name", "share"], ["Ada", (0.25, "0%")], ["Bo"], change=add)
    assert [row["share"] for row in read(data).rows] == ["0.25", "#DIV/0!", "", "0.5"]
    for fact in ("#N/A: B3", "read as empty: B4", "only: A4:A5", "hidden or filtered row: 3", "0.25: column B"):
        assert fact in notes(data)
    assert "never have been calculated" not in notes(data)


def test_formulas_that_only_hold_a_librarys_zero_are_pointed_out():
    data = workbook(*PEOPLE, change=lambda _, sheet: sheet.write_formula("B3", "=B2+1"))
    assert "never have been calculated: B3" in notes(data)


def test_the_first_visible_sheet_with_cells_is_read_unless_another_is_named():
    def add(book, first):
        book.add_worksheet("Cover").activate()
        first.hide()
        book.add_worksheet("2024").write_column(0, 0, ["year", "this"])

    data = workbook(*PEOPLE, change=add)
    assert (read(data).rows, read(data).sheets) == ([{"year": "this"}], ["Data", "Cover", "2024"])
    assert notes(data) == 'Read the sheet "2024", and not "Data" (hidden), "Cover".'
    assert [read(data, sheet=name).reading.sheet for name in ("data", "1", "2024")] == ["Data", "Data", "2024"]
    assert read(data, sheet="Cover").rows == []
    with pytest.raises(TableError, match=r'no sheet "Nope"\. It has "Data", "Cover", "2024"') as refusal:
        read_list("book.xlsx", data, Reading(sheet="Nope"))
    assert refusal.value.sheets == ["Data", "Cover", "2024"]


def zipped(**parts):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def ods(rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>"
    parts = {"content.xml": content, "META-INF/manifest.xml": "<manifest:manifest/>"}
    return zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **parts)


def test_an_ods_keeps_its_codes_links_and_errors():
    def number(value, shown, more=""):
        return f'<table:table-cell office:value-type="float" office:value="{value}" {more}><text:p>{shown}</text:p>'

    def text(shown, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{shown}</text:p>'

    link = '<text:a xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="https://example.com/a">Site</text:a>'
    error = 'xmlns:c="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0" c:value-type="error"'
    formula = """table:formula='of:=HYPERLINK("https://example.com/;"&amp;[.A3];"Open")'"""
    rows = [
        [text("n"), text("site")],
        [number(21341234, "02134-1234"), text(link)],
        [number(1234, "1,234 kg"), text("Open", formula)],
        [number(42, "INV-0042"), text("#N/A", f'{error} office:string-value=""')],
    ]
    cells = ("".join(f"{cell}</table:table-cell>" for cell in row) for row in rows)
    table = read(ods("".join(f"<table:table-row>{row}</table:table-row>" for row in cells)))
    assert [list(row.values()) for row in table.rows] == [
        ["02134-1234", "Site", "https://example.com/a"],
        ["1234", "Open", "https://example.com/;1234"],
        ["INV-0042", "#N/A", ""],
    ]


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"", "not a workbook"),
        (b"<html><table>", "not a workbook"),
        (workbook(*PEOPLE)[:-200], "damaged"),
        (rewritten(workbook(*PEOPLE), lambda xml: xml[:-150]), "damaged"),
        (zipped(notes="no workbook"), "no workbook"),
        (OFFICE_SIGNATURE + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "password"),
        (workbook(*PEOPLE, change=lambda _, sheet: sheet.write("XFD1048576", "x")), "reaches to XFD1048576"),
        (workbook(["took"], [(1e15, "[h]:mm")]), "damaged"),
    ],
    ids=["empty", "page", "cut", "cut-sheet", "zip", "password", "stray-cell", "endless-duration"],
)
def test_a_refusal_names_the_cause(data, cause):
    with pytest.raises(TableError, match=cause):
        read(data)


def test_a_workbook_that_unpacks_to_too_much_is_refused_unopened(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED", 2**20)
    with pytest.raises(TableError, match="unpacks to more than 1 MB"):
        read(rewritten(workbook(*PEOPLE), lambda xml: b" " * 2**20))


def test_too_many_rows_are_refused_before_they_are_parsed():
    rows = b"<row><c><v>1</v></c></row>" * (MAX_ROWS + 2)
    with pytest.raises(TableError, match="1,000,000 rows"):
        read(rewritten(workbook(*PEOPLE), lambda xml: b"never parsed" + rows))


def test_a_small_workbook_that_swells_its_reader_is_stopped(monkeypatch):
    monkeypatch.setattr(subprocesses, "MAX_MEMORY", 150 * 2**20)
    same_text = b'<row><c t="s"><v>0</v></c></row>' * 20_000
    data = rewritten(workbook(["x" * 30_000]), lambda xml: re.sub(rb"<row.*</row>", same_text, xml))
    assert len(data) < 10_000
    with pytest.raises(TableError, match="more than 150 MB of memory"):
        read_list("small.xlsx", data)


def test_a_reader_that_does_not_end_is_stopped(monkeypatch):
    monkeypatch.setattr(subprocesses, "MAX_SECONDS", 0)
    with pytest.raises(TableError, match="more than 0 seconds"):
        read_list("slow.xlsx", workbook(*PEOPLE))


def test_a_reader_that_crashes_takes_nothing_with_it():
    with pytest.raises(subprocesses.ReaderStopped, match="damaged"):
        subprocesses.read_alone(partial(os._exit, 134))


CODES = [
    (21341234, "00000\\-0000", "02134-1234"),
    (2134, "[<=99999]00000;00000\\-0000", "02134"),
    (21341234, "[<=99999]00000;00000\\-0000", "02134-1234"),
    (12345678, "000-00-0000", "012-34-5678"),
    (5550100199, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(555) 010-0199"),
    (5550199, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "555-0199"),
    (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    (1234567890, "000\\.000\\.000\\-00", "012.345.678-90"),
    (42, '"INV-"0000', "INV-0042"),
    (42, '"2024-"0000', "2024-0042"),
    (7, '"A"0', "A7"),
    (123456, "[$-409]0000;@", "123456"),
    (3.1, "000.00", "003.10"),
]
AMOUNTS = ['0 "kg"', '"$"0', '"CHF "0', "[$€-407]0", "#\\ ##0", "#,##0", "0_);\\(0\\)", "0.00", '"ca. "0', "0E+00", "@"]


def test_a_code_is_read_as_the_sheet_shows_it_and_an_amount_as_its_value():
    codes = read(workbook(["code"], *([(number, shown_as)] for number, shown_as, _ in CODES))).rows
    assert [row["code"] for row in codes] == [text for *_, text in CODES]
    amounts = read(workbook(["n"], *([(12345, shown_as)] for shown_as in AMOUNTS), [(1.5, "000")], [(-3, "000")])).rows
    assert [row["n"] for row in amounts] == ["12345"] * len(AMOUNTS) + ["1.5", "-3"]


def test_a_linked_cells_address_gets_a_column_beside_its_text():
    def link(_, sheet):
        sheet.write_url("B2", "https://example.com/a?x=1&y=2#top", string="Website")
        sheet.write_url("B3", "internal:Data!A1", string="Back")
        sheet.write_url("C2", "mailto:ada@example.com", string="ada@example.com")

    table = read(workbook(["id", "site", "mail"], [1], [2], change=link))
    assert table.columns == ["id", "site", "site_link", "mail"]
    assert [list(row.values()) for row in table.rows] == [
        ["1", "Website", "https://example.com/a?x=1&y=2#top", "ada@example.com"],
        ["2", "Back", "", ""],
    ]


@pytest.mark.parametrize(
    "formula, saved, text, address",
    [
        ('HYPERLINK("https://example.com/?q=""a,b""","Open")', "Open", "Open", 'https://example.com/?q="a,b"'),
        ('HYPERLINK("https://example.com/" & A2, UPPER(A1))', "ID", "ID", "https://example.com/7"),
        ('HYPERLINK(CONCATENATE("https://example.com/",$A$2),"No. "&A2)', "", "No. 7", "https://example.com/7"),
        ('HYPERLINK("https://example.com","Open")', 0, "Open", "https://example.com"),
        ('HYPERLINK("https://example.com")', "", "https://example.com", None),
        ('IF(A2>0,HYPERLINK("https://example.com","Open"),"None")', "Open", "Open", "https://example.com"),
        ('IF(A2<0,HYPERLINK("https://example.com","Open"),"None")', "None", "None", None),
        ('HYPERLINK("#Data!A1","Top")', "Top", "Top", None),
    ],
)
def test_a_hyperlink_formula_gives_its_text_and_its_address(formula, saved, text, address):
    data = workbook(
        ["id", "site"], [(7, "000")], change=lambda _, sheet: sheet.write_formula("B2", formula, None, saved)
    )
    (row,) = read(data).rows
    assert (row["site"], row.get("site_link"), notes(data).count("ormula")) == (text, address, 0)


def test_a_link_that_was_filled_down_follows_its_row_and_one_beyond_reach_is_pointed_out():
    def add(_, sheet):
        sheet.write_formula("B2", 'HYPERLINK("https://example.com/"&A2,"Open")', None, "Open")
        sheet.write_formula("B3", "SAME", None, "Open")
        sheet.write_formula("B4", 'HYPERLINK(VLOOKUP(A4,D:E,2),"Open")', None, "Open")

    def share(xml):
        xml = xml.replace(b"<f>SAME</f>", b'<f t="shared" si="0"/>')
        return xml.replace(b"<f>", b'<f t="shared" ref="B2:B3" si="0">', 1)

    data = rewritten(workbook(["id", "site"], ["a"], ["b"], ["c"], change=add), share)
    assert [row["site_link"] for row in read(data).rows] == ["https://example.com/a", "https://example.com/b", ""]
    assert "could not be read: B4" in notes(data)
