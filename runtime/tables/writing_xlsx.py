"""XLSX, written through a temporary file so that it takes flat memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook  # type: ignore[import-untyped]
from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]
from xlsxwriter.utility import xl_rowcol_to_cell  # type: ignore[import-untyped]

from graph.values import as_text
from runtime.tables.cell_types import EXACT_DIGITS, TypedCell
from runtime.tables.notes import counted

# Excel's limits. It counts a cell's length in UTF-16 units.
SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767

RESULTS, LONG_CELLS = "Results", "Long cells"
CUT_MARK = f'… [cut: the rest is on the sheet "{LONG_CELLS}"]'

_FIRST_DAY = datetime(1900, 1, 1)
_ROWS_FOR_WIDTHS = 100
_NARROWEST, _WIDEST = 8, 60
_CHUNK = 256 * 1024


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[Any]], note: Callable[[str], None]) -> Iterator[bytes]:
    """`note` is told of what did not fit. Until the file is whole, there is an empty piece for each row."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "results.xlsx")
        # Not in a `with`, which would still pack a workbook that nobody waits for any more.
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        yield from (b"" for _ in _Book(workbook).fill(header, iter(rows), note))
        try:
            workbook.close()
        except FileCreateError as error:
            # It only wraps the OSError, by which callers know a full disk.
            raise error.args[0] from None
        with path.open("rb") as file:
            yield from iter(partial(file.read, _CHUNK), b"")


class _Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._bold = workbook.add_format({"bold": True, "bottom": 1})
        self._format = cache(lambda number_format: workbook.add_format({"num_format": number_format}))
        self._long_cells: Any = None
        self._cut = 0

    def fill(self, header: Sequence[str], rows: Iterator[Sequence[Any]], note: Callable[[str], None]) -> Iterator[None]:
        first = list(islice(rows, _ROWS_FOR_WIDTHS))
        widths = [max(map(_width, cells)) for cells in zip(header, *first, strict=True)]
        sheets, number = [self._begin(RESULTS, header, widths)], 0
        for cells in chain(first, rows):
            if (number := number + 1) == SHEET_ROWS:
                sheets.append(self._begin(f"{RESULTS} {len(sheets) + 1}", header, widths))
                number = 1
            for column, value in enumerate(cells):
                if value is not None and value != "":
                    self._write(sheets[-1], number, column, value)
            yield
        if len(sheets) > 1:
            note(f"A sheet holds {SHEET_ROWS - 1:,} rows, so these fill {len(sheets)} sheets.")
        if self._cut:
            note(
                f"A cell holds {CELL_LENGTH:,} characters, so {counted(self._cut, 'cell')} had to be cut. "
                f'The rest is on the sheet "{LONG_CELLS}". CSV and JSON Lines cut nothing.'
            )

    def _begin(self, name: str, header: Sequence[str], widths: Sequence[int]) -> Any:
        sheet = self._workbook.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for column, (label, width) in enumerate(zip(header, widths, strict=True)):
            sheet.set_column(column, column, width)
            self._write_text(sheet, 0, column, label, self._bold)
        return sheet

    def _write(self, sheet: Any, row: int, column: int, value: Any) -> None:
        """Never through `sheet.write`, which takes some texts for formulas or links."""
        match value:
            case bool() | TypedCell(bool()):
                sheet.write_boolean(row, column, value if isinstance(value, bool) else value.value)
            case TypedCell(float() as number, number_format):
                sheet.write_number(row, column, number, self._format(number_format) if number_format else None)
            case TypedCell(datetime() as moment) if moment < _FIRST_DAY:
                self._write_text(sheet, row, column, moment.isoformat(" ").removesuffix(" 00:00:00"))
            case TypedCell(date() | time() | timedelta() as moment, number_format):
                sheet.write_datetime(row, column, moment, self._format(number_format or _plain_format(moment)))
            case float():
                sheet.write_number(row, column, value)
            case int() if abs(value) < 10**EXACT_DIGITS:
                sheet.write_number(row, column, value)
            case _:
                self._write_text(sheet, row, column, as_text(value))

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
        text = text.encode(errors="backslashreplace").decode()
        if len(_fitting(text, CELL_LENGTH)) < len(text):
            kept = _fitting(text, CELL_LENGTH - len(CUT_MARK))
            self._keep_rest(f"{sheet.name}!{xl_rowcol_to_cell(row, column)}", text, len(kept))
            text = kept + CUT_MARK
        sheet.write_string(row, column, text, style)

    def _keep_rest(self, cell: str, text: str, start: int) -> None:
        if self._long_cells is None:
            self._long_cells = self._begin(LONG_CELLS, ["Cell", "The rest of its text, in parts"], [20, _WIDEST])
        self._cut, column = self._cut + 1, 0
        self._long_cells.write_string(self._cut, column, cell)
        while part := _fitting(text[start : start + CELL_LENGTH], CELL_LENGTH):
            column, start = column + 1, start + len(part)
            self._long_cells.write_string(self._cut, column, part)


def _fitting(text: str, units: int) -> str:
    if 2 * len(text) <= units:
        return text
    # What is ignored is half of a character that the cut went through.
    return text[:units].encode("utf-16-le")[: 2 * units].decode("utf-16-le", errors="ignore")


def _plain_format(moment: date | time | timedelta) -> str:
    if isinstance(moment, date):
        return "yyyy-mm-dd hh:mm:ss" if isinstance(moment, datetime) and moment.time() != time() else "yyyy-mm-dd"
    return "hh:mm:ss" if isinstance(moment, time) else "[h]:mm:ss"


def _width(value: Any) -> int:
    """A number or a date that does not fit shows as ####, so these get room for their format too."""
    if isinstance(value, TypedCell):
        length = len(str(value.value)) + (0 if isinstance(value.value, date) else 4)
    else:
        length = len(as_text(value))
    return min(max(length + 2, _NARROWEST), _WIDEST)
