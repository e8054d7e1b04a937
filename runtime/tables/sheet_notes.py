"""Says where a sheet's rows may not be what its author sees."""

from collections.abc import Iterable
from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_range, xl_rowcol_to_cell  # type: ignore[import-untyped]

from graph.values import quote
from runtime.tables.cell_types import EXACT_DIGITS
from runtime.tables.notes import counted, some
from runtime.tables.survey import Place, Survey

_RECALCULATE = "Open the workbook in a spreadsheet, recalculate it and save it."


def notes_on_cells(survey: Survey | None, merged: Iterable[tuple[Place, Place]], header: int) -> list[str]:
    """Nothing is said of the rows above `header`. Not every format has a survey."""
    notes = []
    if ranges := [xl_range(*first, *last) for first, last in merged if last[0] >= header]:
        notes.append(f"Merged cells give their value to their first cell only: {some(ranges)}.")
    if survey is None:
        lost = "In a workbook of this format, errors such as #N/A are read as empty, and a number shown as 00042 as 42."
        return [*notes, f"{lost} Links are not read. Save it as XLSX to keep all three."]

    def below(places: Iterable[Place]) -> str:
        return some(xl_rowcol_to_cell(*place) for place in places if place[0] >= header)

    if cells := below(survey.errors):
        notes.append(f"Cells that hold an error were read as its text, such as #N/A: {cells}.")
    if cells := below(survey.uncalculated):
        notes.append(f"Formulas with no saved result were read as empty: {cells}. {_RECALCULATE}")
    if cells := below(survey.zero_formulas):
        notes.append(f"Every formula holds 0, and may never have been calculated: {cells}. {_RECALCULATE}")
    if cells := below(survey.unknown_links):
        notes.append(f"The address of a link that a formula works out could not be read: {cells}. Put it in a column.")
    if hidden := [f"{row + 1:,}" for row in survey.hidden_rows if header <= row <= survey.corners[2]]:
        notes.append(f"Also read {counted(len(hidden), 'hidden or filtered row')}: {some(hidden)}.")
    if columns := some(map(xl_col_to_name, survey.percent_columns())):
        notes.append(f"Percentages were read as fractions, so 25% is 0.25: column {columns}.")
    return notes


def notes_on_columns(rows: Iterable[dict[str, str]], types: dict[str, Any]) -> list[str]:
    texts = {column: of["texts"] for column, of in types.items() if "number" in of["kinds"] or "codes" in of}
    found = {column for row in rows for column in texts if _is_long(row[column]) and row[column] not in texts[column]}
    long = [quote(column) for column in texts if column in found]
    advice = "If they are ids, check their last digits, and store them as text."
    note = f"Spreadsheets round numbers of more than {EXACT_DIGITS} digits, as in {some(long)}. {advice}"
    return [note] if long else []


def _is_long(text: str) -> bool:
    return len(text) > EXACT_DIGITS and text.isdecimal()
