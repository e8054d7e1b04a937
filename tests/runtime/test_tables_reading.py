import random
import subprocess
import sys
from typing import Any

import pytest

from runtime.tables import MAX_BYTES, MAX_ROWS, Reading, TableError, read_list

CITIES = [{"city": "Málaga", "code": "029"}, {"city": "Bonn, Rhein", "code": "53"}]
PLAIN = 'city,code\nMálaga,029\n"Bonn, Rhein",53\n'
FORMS = {
    "plain": PLAIN.encode(),
    "marked": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "returns": PLAIN.replace("\n", "\r").encode(),
    "semicolons": "city;code;\nMálaga;029;\n;;\nBonn, Rhein;53;\n".encode("cp1252"),
    "tabs": "city\tcode\nMálaga\t029\nBonn, Rhein\t53".encode("utf-16"),
    "declared": "sep=|\ncity|code\nMálaga|029\nBonn, Rhein|53\n".encode(),
    "spaced": 'city, code\nMálaga,"029"\n"Bonn, Rhein", 53\n'.encode(),
    "titled": f"Offices,\n\n{PLAIN}".encode(),
    "padded-quotes": '"city"\t,"code"\t\n"Málaga"\t,"029" \n"Bonn, Rhein" \t,"53"\t'.encode(),
    "padded-between-tabs": 'city\tcode\n"Málaga" \t029\nBonn, Rhein\t"53"  \n'.encode(),
    "fenced": f"```csv\n{PLAIN}```\n".encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(form: str) -> None:
    table = read_list("Offices.CSV", FORMS[form])
    assert (table.rows, table.columns) == (CITIES, ["city", "code"])


@pytest.mark.parametrize("form", ["plain", "semicolons", "tabs"])
@pytest.mark.parametrize("name", ["t.xls", "t.xlsx"])
def test_text_that_is_named_as_a_workbook_is_read_as_csv(name: str, form: str) -> None:
    assert read_list(name, FORMS[form]).rows == CITIES


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,b,c\n1\n2\n", [{"a": "1", "b": "", "c": ""}, {"a": "2", "b": "", "c": ""}]),
        ("a,b\n1,2,,\n", [{"a": "1", "b": "2"}]),
        ("a,a,\n1,2,3\n", [{"a": "1", "a_2": "2", "column_3": "3"}]),
        (",name\n0,Ada\n", [{"column_1": "0", "name": "Ada"}]),
        ('a, b\n x\0 ,"1\r\n""2"""\n', [{"a": " x\0 ", "b": '1\r\n"2"'}]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [{"id": "1", "tags": "a;b;c"}, {"id": "2", "tags": "d;e;f"}]),
        ('a,b\n"x"" ,""y"\t,5" \n', [{"a": 'x" ,"y', "b": '5" '}]),
        ('a\tb\n"x"\t\n"y"\t\n', [{"a": "x", "b": ""}, {"a": "y", "b": ""}]),
        ("a,b\n", []),
        ("", []),
    ],
)
def test_no_cell_is_lost_or_changed(text: str, rows: list[Any]) -> None:
    assert read_list("t.csv", text.encode()).rows == rows


@pytest.mark.parametrize("cells", [["001", "a b"], ["Good, but slow", "Fine"], ["1,5", "2,25"], ["a,b", "c", "d"]])
@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
def test_a_single_column_keeps_its_commas(name: str, cells: list[str]) -> None:
    assert read_list(name, "\n".join(["text", *cells]).encode()).rows == [{"text": cell} for cell in cells]


@pytest.mark.parametrize("cell", ["x" * 200_000, "a." * 30_000 + "!"], ids=["long", "almost-a-url"])
def test_a_long_cell_is_read(cell: str) -> None:
    assert read_list("t.csv", f"a;b\n1;x,y\n2;{cell}\n".encode()).rows[1]["b"] == cell


def test_notes_say_what_was_skipped_or_is_doubtful() -> None:
    assert read_list("t.csv", FORMS["plain"]).notes == []
    notes = " ".join(read_list("t.csv", "Café\n\na,b,\n1,2,\nTotal,3,\n".encode("cp1252")).notes)
    for fact in ("not Unicode", "Windows-1252", 'above the header: "Café"', "1 empty row", "1 empty column", '"Total"'):
        assert fact in notes


def test_a_named_encoding_is_used_and_a_wrong_one_is_reported() -> None:
    assert read_list("t.txt", "Łódź".encode("cp1250"), Reading(encoding="windows-1250")).rows == ["Łódź"]
    assert "not in utf-8" in read_list("t.txt", b"caf\xe9", Reading(encoding="utf-8")).notes[0]


@pytest.mark.parametrize("encoding", ["klingon", "base64", "a\0"])
def test_an_unknown_encoding_is_refused(encoding: str) -> None:
    with pytest.raises(TableError, match="no encoding called"):
        read_list("t.txt", b"a", Reading(encoding=encoding))


@pytest.mark.parametrize(
    ("name", "text"),
    [("t.json", '[{"b": 1}, null, {"a": "\u2028"}]'), ("t.ndjson", '{"b": 1}\r\n\nnull\n{"a": "\u2028"}')],
)
def test_json_entries_keep_their_types(name: str, text: str) -> None:
    table = read_list(name, text.encode("utf-8-sig"))
    assert (table.rows, table.columns) == ([{"b": 1}, None, {"a": "\u2028"}], ["b", "a"])


def test_other_text_gives_its_filled_lines() -> None:
    assert read_list("notes", b" a, b \r\n\r\n c").rows == ["a, b", "c"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("t.csv", b"a,b\n\n1,2\n3,4,5\n", "Row 4 has 3 cells"),
        ("t.csv", b'a,b\n1,"2\n3,4\n', "Row 2 has a quote that is never closed"),
        ("t.csv", b'a,b\n1,"2"x\n', "Row 2 has text after"),
        ("t.json", b'{"n": 1}', "an object with one in it"),
        ("t.xls", "\n<html><table>".encode("utf-16"), "not a workbook"),
        ("t.json", b"{}\n{}", ".jsonl"),
        ("t.json", b"[NaN]", "NaN"),
        ("t.jsonl", b"1\n\n{oops}\n", "Line 3"),
        ("t.odt", b"PK\x03\x04", "Save it as PDF or as .docx"),
        ("t.csv", b"\x1f\x8b", "a compressed archive"),
        pytest.param("t.dat", random.Random(1).randbytes(2000), "not look like text", id="binary"),
    ],
)
def test_a_refusal_names_the_cause(name: str, data: bytes, cause: str) -> None:
    with pytest.raises(TableError, match=cause):
        read_list(name, data)


def test_an_oversized_file_is_refused() -> None:
    with pytest.raises(TableError, match="100 MB"):
        read_list("t.csv", bytes(MAX_BYTES + 1))
    with pytest.raises(TableError, match="cells"):
        read_list("t.csv", b"a," * 10_000 + b"\n1" * 10_000)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.txt"])
@pytest.mark.heavy
def test_too_many_rows_are_refused(name: str) -> None:
    with pytest.raises(TableError, match="1,000,000 rows"):
        read_list(name, b"1\n" * (MAX_ROWS + 2))


def test_the_slow_imports_wait_until_a_file_is_read() -> None:
    check = "import sys, runtime.tables; assert not {'bs4', 'clevercsv'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_lists_in_cells_do_not_turn_the_header_into_a_title():
    table = read_list("a.csv", b"id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n")
    assert table.rows[0] == {"id": "1", "tags": "a;b;c"}
