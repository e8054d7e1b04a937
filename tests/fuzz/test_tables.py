"""Any file gives a list or a refusal, and what we write we read back."""

import json
import re
from datetime import datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.values import check_json
from runtime.tables import Reading, TableError, read_list, write_csv
from tests.fuzz import awkward
from tests.fuzz.effort import bounded, cases
from tests.sample_files import SHEET, part_of, pdf, rewritten, workbook

PIECES = [*',,;\t\n\n\r""\' a1=\0é\x85\ufeff[]{}:', "\r\n", "sep=", "```", "```json\n", "1,5", "Total", '"k":', "1e999"]
PIECES += ["Note:", "Response", "2024", "2024-01-02", "1.250"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "shift_jis", "utf-7"]
ODD_CODECS = ["idna", "punycode", "unicode_escape", "raw_unicode_escape", "undefined", "rot13", "hex", "mbcs"]
WORKBOOK = workbook(
    ["name", "size", "when", "share"],
    ["a", 1.5, (datetime(2024, 1, 2, 3, 4), "yyyy-mm-dd hh:mm"), (0.25, "0%")],
    [True, (7, '"A-"000'), (time(1, 2), "hh:mm"), (1.25, "[h]:mm")],
    change=lambda book, sheet: (
        sheet.write_formula("A4", "=1/0", None, "#DIV/0!"),
        sheet.merge_range("B4:C4", "m"),
        sheet.write_url("A5", "https://example.com", string="site"),
        sheet.write_formula("B5", '=HYPERLINK("https://example.com/"&A2,"open")', None, "open"),
    ),
)
PARTS = [SHEET, SHEET, SHEET, "xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml", "xl/_rels/workbook.xml.rels"]
IN_XML = [
    *("", "0", "-1", "60", "0.99999999", "2958466", "1e15", "1e308", "1e999", "-1e9", "NaN", "inf", "9" * 30, "x", "²"),
    *("A0", "XFD1048576", "ZZZZZZZ1", "A99999999999", "B2:A1", "s", "b", "d", "e", "str", "inlineStr", "hidden"),
]

readings = st.just(Reading()) | st.builds(
    Reading,
    format=st.sampled_from([None, None, "csv", "json", "jsonl", "lines", "documents", "workbook"]),
    encoding=st.none() | st.sampled_from(ENCODINGS + ODD_CODECS) | awkward.texts,
    separator=st.none() | st.sampled_from(["tab", "none", ",", " ", "a"]) | awkward.texts,
    sheet=st.none() | st.sampled_from(["1", "data"]) | awkward.texts,
    skip=st.sampled_from([None, 0, 1, 2, 10**6]),
    skip_last=st.sampled_from([None, 0, 1, 10**6]),
    header=st.none() | st.booleans(),
    header_rows=st.sampled_from([None, None, 1, 3]),
    list=st.sampled_from([None, None, "k"]),
    decimal=st.sampled_from([None, "point", "comma"]),
)
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.lists(awkward.values).map(json.dumps)
encoded = st.builds(str.encode, texts, st.sampled_from(ENCODINGS), st.just("replace"))
names = st.sampled_from(["a.csv", "a.csv", "a.tsv", "a.json", "a.jsonl", "a.txt"])


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """A process for each case would be slow, and would take any exception for a damaged file."""
    monkeypatch.setattr("runtime.tables.reading.read_alone", lambda read: read())
    monkeypatch.setattr("runtime.subprocesses._pool.call", lambda read: read())


def gives_a_list_or_refuses(name, data, reading):
    with bounded():
        try:
            table = read_list(name, data, reading)
        except TableError as refusal:
            json.dumps(refusal.as_json())
            return
    check_json(list(table.rows))
    json.dumps([table.notes, table.cell_types], allow_nan=False)
    if table.reading.format in ("csv", "workbook"):
        assert all(list(row) == table.columns for row in table.rows)
        assert {type(cell) for row in table.rows for cell in row.values()} <= {str}


@cases(400)
@given(names, encoded | awkward.damaged(encoded, st.binary(max_size=3)), readings)
def test_any_text_gives_a_list_or_a_refusal(name, data, reading):
    gives_a_list_or_refuses(name, data, reading)


@st.composite
def edited_workbooks(draw):
    """Still XML, with other values in its attributes and elements."""
    part = draw(st.sampled_from(PARTS))
    xml = part_of(WORKBOOK, part)
    for _ in range(draw(st.integers(1, 3))):
        spans = [found.span() for found in re.finditer(r'(?<==")[^":]*(?=")|(?<=>)[^<\n]+(?=<)|<[^<>]*/>', xml)]
        start, end = spans[draw(st.integers(0, len(spans) - 1))]
        xml = xml[:start] + draw(st.sampled_from(IN_XML)) + xml[end:]
    return rewritten(WORKBOOK, lambda old: xml.encode(), part)


@cases(200)
@given(edited_workbooks() | awkward.damaged(st.just(WORKBOOK), st.binary(max_size=4)), readings)
def test_any_workbook_gives_a_list_or_a_refusal(data, reading):
    gives_a_list_or_refuses("a.xlsx", data, reading)


@cases(100)
@given(awkward.damaged(st.just(pdf("One", "Two")), st.sampled_from([b"", b"0", b"-1", b"9" * 12, b"/", b"[", b"<<"])))
def test_any_pdf_gives_its_text_or_a_refusal(data):
    gives_a_list_or_refuses("a.pdf", data, Reading())


cells = st.text(st.sampled_from(",;\t\n\r\"' a1é|"), max_size=6).filter(lambda cell: not cell.startswith(("\t", "\r")))


@cases(150)
@given(st.lists(st.tuples(cells, cells).filter(lambda row: "".join(row).strip()), min_size=1, max_size=4))
def test_an_exported_csv_is_read_back_as_it_was(rows):
    data = b"".join(write_csv(["a", "b"], rows))
    assert [tuple(row.values()) for row in read_list("a.csv", data).rows] == rows
