"""XLSX, and the other workbooks that calamine reads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_rowcol_to_cell  # type: ignore[import-untyped]

from graph.values import quote
from runtime.datasets.indexed import indexed
from runtime.documents.file import OFFICE_SIGNATURE, ZIP_SIGNATURE, File
from runtime.tables.cell_types import NumberFormat, text_of, types_in
from runtime.tables.grid import MAX_CELLS, read_grid
from runtime.tables.links import with_link_columns, with_links
from runtime.tables.notation import with_workbook_notation
from runtime.tables.notes import some
from runtime.tables.sheet_notes import notes_on_cells, notes_on_columns
from runtime.tables.survey import WORKBOOK, Survey, survey_sheet
from runtime.tables.survey_ods import CONTENT, survey_ods
from runtime.tables.table import MAX_UNPACKED, Reading, StoredTable, TableError, errors_carry, with_rows

# The name of the stream in which Office wraps a workbook that has a password.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_PASSWORD = "The workbook is protected by a password. Save a copy without one."
_DAMAGE = (CalamineError, BadZipFile, ZlibError, ParseError, ExpatError, LookupError, OverflowError, ValueError)

_Surveyor = Callable[[str], Survey | None]
"""Takes the name of a sheet."""


def read_workbook(file: File, reading: Reading) -> StoredTable:
    head = file.head(len(ZIP_SIGNATURE))
    if not head.startswith((ZIP_SIGNATURE, OFFICE_SIGNATURE)):
        raise TableError(
            "The file is not a workbook, whatever its name. Open it in a spreadsheet, and save it as XLSX or CSV."
        )
    if head == OFFICE_SIGNATURE and _ENCRYPTED in file.read():
        raise TableError(_PASSWORD)
    try:
        with file.open() as surveyed, file.open() as opened:
            surveyor = _surveyor(surveyed, reading) if head == ZIP_SIGNATURE else lambda name: None
            return _read(CalamineWorkbook.from_filelike(opened), surveyor, reading)
    except PasswordError:
        raise TableError(_PASSWORD) from None
    except _DAMAGE:
        raise TableError(
            "The file is damaged, or is no workbook. Open it in a spreadsheet, and save it again."
        ) from None


def _surveyor(file: IO[bytes], reading: Reading) -> _Surveyor:
    archive = ZipFile(file)
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
        raise TableError(f"The workbook unpacks to more than {MAX_UNPACKED >> 20} MB. Split it, or save it as CSV.")
    if WORKBOOK in archive.namelist():
        header_rows = 0 if reading.header is False else reading.header_rows or 1
        return partial(survey_sheet, archive, no_items=header_rows + (reading.skip or 0) + (reading.skip_last or 0))
    return partial(survey_ods, archive) if CONTENT in archive.namelist() else lambda name: None


def _read(workbook: CalamineWorkbook, surveyor: _Surveyor, reading: Reading) -> StoredTable:
    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets]
    visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    with errors_carry(Reading("workbook"), names):
        candidates = [_chosen(reading.sheet, names)] if reading.sheet else visible
        if not candidates:
            raise TableError("The workbook has no visible sheet of cells. Choose a hidden one by its name.")
    for name in candidates:
        reading = replace(reading, sheet=name, encoding=None, separator=None, list=None)
        with errors_carry(reading, names):
            table = _read_sheet(workbook, surveyor(name), name, reading)
        if table.columns:
            break
    others = [quote(other) + " (hidden)" * (other not in visible) for other in names if other != name]
    note = f"Read the {'hidden ' * (name not in visible)}sheet {quote(name)}"
    note += f", and not {some(others)}." if others else "."
    return replace(table, notes=[note, *table.notes], sheets=names)


def _chosen(wanted: str, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = {name.strip().casefold(): name for name in names}
    if found := wanted if wanted in names else (by_number | by_name).get(wanted.strip().casefold()):
        return found
    raise TableError(f"The workbook has no sheet {quote(wanted)}. It has {', '.join(map(quote, names[:20]))}.")


def _read_sheet(workbook: CalamineWorkbook, survey: Survey | None, name: str, reading: Reading) -> StoredTable:
    top, left, bottom, right = survey.corners if survey else (0, 0, 0, 0)
    # calamine holds the whole rectangle, however little is in it.
    if bottom >= 0 and (bottom - top + 1) * (right - left + 1) > MAX_CELLS:
        raise TableError(
            f"The sheet {quote(name)} reaches to {xl_rowcol_to_cell(bottom, right)}, which makes more than "
            f"{MAX_CELLS:,} cells. Delete any stray cells beyond the table, or split it."
        )
    sheet = workbook.get_sheet_by_name(name)
    rows: Iterable[list[str]] = _rows(sheet, survey or Survey())
    if survey and (survey.links or survey.link_formulas):
        rows = with_links(list(rows), sheet.start[1] if sheet.start else survey.corners[1], survey)
        table = with_link_columns(read_grid(rows, reading))
    else:
        table = read_grid(rows, reading)
    table = with_workbook_notation(table, reading)
    types, stored = types_in(table.rows, table.columns), with_rows(table, indexed(table.rows))
    merged = sheet.merged_cell_ranges or []
    notes = notes_on_cells(survey, merged, table.reading.skip or 0) + notes_on_columns(stored.rows, types)
    return replace(stored, notes=table.notes + notes, cell_types=types)


def _rows(sheet: CalamineSheet, survey: Survey) -> Iterator[list[str]]:
    """From the sheet's first row, but from its first column that holds anything."""
    if sheet.start is None:
        return
    left, errors, written = sheet.start[1], survey.errors, survey.written
    formats: dict[int, NumberFormat] = {}
    for row, values in enumerate(sheet.iter_rows()):
        formats.update(survey.format_changes.get(row, ()))
        yield [
            errors.get((row, column)) or text_of(value, formats.get(column, 0), written.get((row, column)))
            for column, value in enumerate(values, left)
        ]
