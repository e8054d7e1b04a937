import io
import os
import re
from datetime import date, datetime, time, timedelta
from functools import partial
from zipfile import ZipFile

import pytest

from runtime.tables import MAX_ROWS, Reading, TableError, apart, read_list, workbooks
from runtime.tables.table import OFFICE_SIGNATURE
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
    return workbooks.read_workbook(data, Reading("workbook", **options))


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
    assert (table.rows, table.reading) == (ROWS, Reading("workbook", sheet="Data", skip=3))
    assert table.notes == [
        'Read the sheet "Data".',
        'Skipped 1 row above the header: "Our people".',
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


def test_an_ods_is_read_and_what_it_loses_is_said():
    cell = '<table:table-row><table:table-cell office:value-type="{}" office:{}="{}"/></table:table-row>'
    table = read(ods(cell.format("string", "string-value", "n") + cell.format("float", "value", "7")))
    assert table.rows == [{"n": "7"}] and "#N/A are read as empty" in table.notes[-1]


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
    monkeypatch.setattr(apart, "MAX_MEMORY", 150 * 2**20)
    same_text = b'<row><c t="s"><v>0</v></c></row>' * 20_000
    data = rewritten(workbook(["x" * 30_000]), lambda xml: re.sub(rb"<row.*</row>", same_text, xml))
    assert len(data) < 10_000
    with pytest.raises(TableError, match="more than 150 MB of memory"):
        read_list("small.xlsx", data)


def test_a_reader_that_does_not_end_is_stopped(monkeypatch):
    monkeypatch.setattr(apart, "MAX_SECONDS", 0)
    with pytest.raises(TableError, match="more than 0 seconds"):
        read_list("slow.xlsx", workbook(*PEOPLE))


def test_a_reader_that_crashes_takes_nothing_with_it():
    with pytest.raises(TableError, match="damaged"):
        apart.read_apart(partial(os._exit, 134))
