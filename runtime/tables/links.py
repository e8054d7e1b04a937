"""A workbook's linked cells. Their addresses get a column of their own, beside the text that the sheet shows."""

import re
from collections.abc import Callable
from dataclasses import replace

from xlsxwriter.utility import xl_cell_to_rowcol  # type: ignore[import-untyped]

from graph.text import column_names
from graph.values import quote
from runtime.tables.cell_types import TypedText
from runtime.tables.codes import number_of
from runtime.tables.notes import some
from runtime.tables.survey import Place, Survey
from runtime.tables.table import MappedRows, StreamedTable

_CALL = re.compile(r"\bHYPERLINK\(", re.IGNORECASE)
_TERM = re.compile(
    r'\s*(?:"(?P<text>(?:[^"]|"")*+)"|(?P<join>(?:_xlfn\.)?CONCAT(?:ENATE)?\()'
    r"|(?P<cell>(?P<fixed_column>\$?)[A-Z]{1,3}(?P<fixed_row>\$?)[0-9]{1,7}))\s*",
    re.IGNORECASE,
)
# What a spreadsheet adds when it makes a link of an address that was typed in.
_IMPLIED = re.compile(r"^(?:mailto:|https?://)|/$")


class _Linked(str):
    """A cell's text, until `with_link_columns` has taken its address."""

    __slots__ = ("address", "cell")
    address: str
    cell: str


class _Unknown(Exception):
    """The formula does more than join texts and cells."""


def with_links(rows: list[list[str]], left: int, survey: Survey) -> list[list[str]]:
    """`rows` begin at the column `left`. A formula without a saved result may lie outside them."""
    _, first, bottom, right = survey.corners
    first = min(first, left)
    rows += ([] for _ in range(bottom + 1 - len(rows)))
    rows = [[""] * (left - first) + cells + [""] * (right + 1 - left - len(cells)) for cells in rows]
    unsaved = {*survey.uncalculated, *survey.zero_formulas}

    def text_at(place: Place) -> str:
        row, column = place
        if place in unsaved:
            raise _Unknown
        return _unformatted(rows[row][column - first]) if 0 <= row <= bottom and first <= column <= right else ""

    links = dict(survey.links)
    for place, (formula, origin) in survey.link_formulas.items():
        cells, at = rows[place[0]], place[1] - first
        try:
            if link := _Formula(formula, origin, place, text_at).link(None if place in unsaved else cells[at]):
                links[place], cells[at] = link
                unsaved.discard(place)
        except _Unknown:
            survey.unknown_links.append(place)
    survey.uncalculated = [place for place in survey.uncalculated if place in unsaved]
    survey.zero_formulas = [place for place in survey.zero_formulas if place in unsaved]
    for (row, column), address in links.items():
        if row >= 0 and column >= first and not address.startswith("#"):
            linked = _Linked(rows[row][column - first])
            linked.cell, linked.address = rows[row][column - first], address
            rows[row][column - first] = linked
    return rows


def _unformatted(cell: str) -> str:
    """As a formula sees the cell: a code is its number, and a date one that is not known here."""
    if not isinstance(cell, TypedText) or cell.kind in ("number", "boolean"):
        return cell
    if cell.kind != "code":
        raise _Unknown
    return number_of(cell, str(cell.number_format)) or cell


class _Formula:
    def __init__(self, text: str, origin: Place, place: Place, text_at: Callable[[Place], str]) -> None:
        self._text, self._text_at, self._at = text.strip(), text_at, 0
        self._down, self._across = place[0] - origin[0], place[1] - origin[1]

    def link(self, saved: str | None) -> tuple[str, str] | None:
        """Its address and its text. None if the call is inside a condition that gave something else."""
        calls = list(_CALL.finditer(self._text))
        if saved == "":
            return None
        if len(calls) != 1:
            raise _Unknown
        self._at, is_whole = calls[0].end(), calls[0].start() == 0
        address = self._joined()
        if is_whole and saved is not None:
            return address, saved
        label = self._joined() if self._take(",") else address
        if is_whole:
            return address, label
        if saved is None:
            raise _Unknown
        return (address, saved) if label == saved else None

    def _joined(self, separators: str = "&", depth: int = 0) -> str:
        parts = [self._term(depth)]
        while self._take(separators):
            parts.append(self._term(depth))
        if self._text[self._at : self._at + 1] not in (",", ")"):
            raise _Unknown
        return "".join(parts)

    def _term(self, depth: int) -> str:
        if depth > 20 or not (term := _TERM.match(self._text, self._at)):
            raise _Unknown
        self._at = term.end()
        if term["join"]:
            text = self._joined("&,", depth + 1)
            self._take(")")
            return text
        if term["cell"]:
            row, column = xl_cell_to_rowcol(term["cell"].upper())
            down, across = 0 if term["fixed_row"] else self._down, 0 if term["fixed_column"] else self._across
            return self._text_at((row + down, column + across))
        return term["text"].replace('""', '"')

    def _take(self, marks: str) -> bool:
        is_there = self._text.startswith(tuple(marks), self._at)
        self._at += is_there
        return is_there


def with_link_columns(table: StreamedTable) -> StreamedTable:
    """A column whose links only repeat its text needs none."""
    telling = {column for row in table.rows for column, cell in row.items() if _says_more(cell)}
    linked = [column for column in table.columns if column in telling]
    names = column_names([*table.columns, *(f"{column}_link" for column in linked)])[len(table.columns) :]
    added = dict(zip(linked, names, strict=True))

    def with_addresses(row: dict[str, str]) -> dict[str, str]:
        item = {}
        for column, cell in row.items():
            item[column] = cell.cell if isinstance(cell, _Linked) else cell
            if column in added:
                item[added[column]] = cell.address if isinstance(cell, _Linked) else ""
        return item

    columns = [name for column in table.columns for name in (column, added.get(column)) if name]
    notes = [f"The addresses of linked cells are in {some(map(quote, names))}."] if names else []
    return replace(table, rows=MappedRows(table.rows, with_addresses), columns=columns, notes=table.notes + notes)


def _says_more(cell: str) -> bool:
    return isinstance(cell, _Linked) and _IMPLIED.sub("", cell.address) != _IMPLIED.sub("", cell.strip())
