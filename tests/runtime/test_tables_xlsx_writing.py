from datetime import date, datetime, time, timedelta

from hypothesis import example, given, settings
from hypothesis import strategies as st

from runtime.tables import File, Reading, writing_xlsx
from runtime.tables.cell_types import restored
from runtime.tables.workbooks import read_workbook
from runtime.tables.writing_xlsx import CUT_MARK, write_xlsx
from tests.sample_files import part_of, sheets_of, workbook

CELLS = st.one_of(
    st.integers(-(10**14), 10**14),
    st.decimals(-(10**6), 10**6, places=4).map(float),
    st.booleans(),
    st.sampled_from(["5", "007", "TRUE", "2024-02-01", "09:05:00", "1e+21", "=1+1", "n/a"]),
    st.tuples(st.dates(date(1901, 1, 1), date(2200, 1, 1)), st.just("d/m/yyyy")),
    st.tuples(
        st.datetimes(datetime(1901, 1, 1), datetime(2200, 1, 1)).map(lambda at: at.replace(microsecond=0)), st.just(22)
    ),
    st.tuples(st.builds(time, st.integers(0, 23), st.integers(1, 59)), st.just("h:mm")),
    st.tuples(st.builds(timedelta, hours=st.integers(24, 999)), st.just("[h]:mm")),
)


def written(header, rows):
    notes = []
    return b"".join(write_xlsx(header, rows, notes.append)), notes


def written_back(data):
    table = read_workbook(File("a.xlsx", data), Reading("workbook"))
    types = table.cell_types
    rows = (
        [restored(row[name], types[name], index) if name in types else row[name] for name in table.columns]
        for index, row in enumerate(table.rows)
    )
    return written(table.columns, rows)[0]


def typed(rows):
    return [[(type(cell), cell) for cell in row] for row in rows]


@settings(max_examples=30)
@given(st.lists(CELLS, min_size=1, max_size=8))
@example([5, "5", 5, "TRUE", True, (date(2024, 2, 1), 14), "2024-02-01", 1e21, 1e-30])
def test_a_workbooks_cells_come_back_with_their_values_and_types(cells):
    data = workbook(["cell"], *([cell] for cell in cells))
    assert typed(sheets_of(written_back(data))["Results"]) == typed(sheets_of(data)["Data"])


def test_a_column_keeps_its_number_format():
    styles = part_of(written_back(workbook(["share", "zip"], [(0.25, "0.0%"), (1234, "00000")])), "xl/styles.xml")
    assert 'formatCode="0.0%"' in styles and 'formatCode="00000"' in styles


def formats_in(data):
    """Each cell's number format, as the reader sees it."""
    table = read_workbook(File("a.xlsx", data), Reading("workbook"))
    cells = (restored(row["cell"], table.cell_types["cell"], index) for index, row in enumerate(table.rows))
    return [getattr(cell, "number_format", "text") for cell in cells]


def test_each_cell_keeps_its_own_format_whatever_the_others_have():
    cells = [(0.25, "0.0%"), (0.5, "0.0%"), (0.25, None), (0.25, "0.0%"), (3.5, "0.000"), (date(2024, 2, 1), "d/m/yy")]
    cells += [(1234, "00000"), (12345, None), *((7, f'"{n}-"000') for n in range(12))]
    data = workbook(["cell"], *([cell] for cell in [*cells, "11-007"]))
    again = written_back(data)
    assert typed(sheets_of(again)["Results"]) == typed(sheets_of(data)["Data"])
    assert formats_in(again) == [*(number_format for _, number_format in cells), "text"]


def test_a_column_that_was_stored_with_one_format_keeps_it_and_no_zero_is_lost():
    assert restored("0.25", {"kinds": ["number"], "format": "0%", "texts": {}}, 0) == (0.25, "0%")
    zips = [restored("01234", {"kinds": ["number"], "format": each, "texts": {}}, 0) for each in ("00000", None)]
    assert zips == [(1234, "00000"), "01234"]


def test_codes_come_back_as_numbers_in_their_own_formats():
    cells = [(2134, "00000"), (21341234, "00000\\-0000"), (42, '"2024-"0000'), "02134-0001", 5]
    data = workbook(["code"], *([cell] for cell in cells))
    again = written_back(data)
    assert typed(sheets_of(again)["Results"]) == typed(sheets_of(data)["Data"])
    texts = [row["code"] for row in read_workbook(File("a.xlsx", again), Reading("workbook")).rows]
    assert texts == ["02134", "02134-1234", "2024-0042", "02134-0001", "5"]


def test_text_stays_text_and_values_keep_their_types():
    texts = ["=1+1", "{=A1}", "https://example.com", "007", " a\r\nb\0\x1b ", "_x0041_", "<r><t>x</t></r>", "😀"]
    data, notes = written(["=h"], [[each] for each in [*texts, "\ud800", 3, 1.5, True, 10**18 + 1, [1], {"a": None}]])
    values = ["=h", *texts, "\\ud800", 3.0, 1.5, True, "1000000000000000001", "[1]", '{"a": null}']
    assert typed(sheets_of(data)["Results"]) == typed([each] for each in values)
    assert "<f" not in part_of(data) and "hyperlink" not in part_of(data) and notes == []


def test_a_cell_too_long_for_excel_says_so_and_its_rest_is_kept():
    fits, long = "x" * 32_767, "😀" * 20_000 + "y" * 50_000
    data, notes = written(["a", "b"], [[fits, long]])
    (_, (a, b)), (_, (cell, *rest)) = sheets_of(data).values()
    assert (a, cell) == (fits, "Results!B2") and b.endswith(CUT_MARK)
    assert b.removesuffix(CUT_MARK) + "".join(rest) == long
    assert max(len(part.encode("utf-16-le")) for part in (b, *rest)) <= 2 * 32_767
    assert "1 cell had to be cut" in notes[0]


def test_rows_beyond_a_sheet_go_on_in_another(monkeypatch):
    monkeypatch.setattr(writing_xlsx, "SHEET_ROWS", 3)
    data, notes = written(["n"], [[1], [2], [3]])
    assert sheets_of(data) == {"Results": [["n"], [1], [2]], "Results 2": [["n"], [3]]}
    assert "fill 2 sheets" in notes[0]
