"""What calamine does not tell of an XLSX sheet: how far it reaches, its errors, formulas, formats and hidden rows."""

import posixpath
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol  # type: ignore[import-untyped]

from runtime.tables.cell_types import EXACT_DIGITS, NumberFormat, is_date_format, is_percent_format
from runtime.tables.table import check_row_count

WORKBOOK = "xl/workbook.xml"

Place = tuple[int, int]
"""Row and column, from 0."""


@dataclass
class Survey:
    corners: tuple[int, int, int, int] = (sys.maxsize, sys.maxsize, -1, -1)
    """The top, left, bottom and right of the rectangle that holds every value. Without any, the bottom is -1."""
    written: dict[Place, str] = field(default_factory=dict)
    """Numbers that calamine would change: long whole ones, and negative dates."""
    errors: dict[Place, str] = field(default_factory=dict)
    uncalculated: list[Place] = field(default_factory=list)
    zero_formulas: list[Place] = field(default_factory=list)
    """All formulas, if each holds the 0 that a library writes in place of a result."""
    hidden_rows: list[int] = field(default_factory=list)
    format_changes: dict[int, dict[int, NumberFormat]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column: where a number's format is not that of the number above it."""

    def percent_columns(self) -> list[int]:
        changes = (change for row in self.format_changes.values() for change in row.items())
        return sorted({column for column, number_format in set(changes) if is_percent_format(number_format)})


def survey_sheet(archive: ZipFile, name: str, no_items: int) -> Survey:
    """`no_items` is how many of its rows are known to be none."""
    workbook = ElementTree.fromstring(archive.read(WORKBOOK))
    sheet = next(each for each in workbook.iterfind("{*}sheets/*") if each.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    surveyor = _Surveyor(_number_formats(archive))
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = surveyor.start, surveyor.text
    xml = archive.read(posixpath.join("/xl", target).lstrip("/"))
    # At least this many rows are filled. Counting them so takes a hundredth of the time that parsing does.
    check_row_count(xml.count(b"</v></c></row>") + xml.count(b"</is></c></row>") - no_items)
    parser.Parse(xml, True)
    surveyor.end_cell()
    asks_to_calculate = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr"))
    if surveyor.has_results or not asks_to_calculate:
        surveyor.found.zero_formulas.clear()
    return surveyor.found


def _number_formats(archive: ZipFile) -> dict[str, NumberFormat]:
    """By a cell's style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    ids = (each.get("numFmtId", "0") for each in styles.iterfind("{*}cellXfs/*"))
    return {str(style): codes.get(id) or int(id) for style, id in enumerate(ids)}


class _Surveyor:
    """Called for every element of a sheet, so it does little, and ends a cell as the next begins."""

    _LONG_WHOLE = re.compile(rf"-?[0-9]{{{EXACT_DIGITS + 1},40}}")

    def __init__(self, formats: dict[str, NumberFormat]) -> None:
        self.found, self.has_results = Survey(), False
        self._formats = formats
        self._current_formats: dict[int, NumberFormat] = {}
        self._columns: dict[str, int] = {}
        self._row = self._column = -1
        self._cell: dict[str, str] | None = None
        self._element = self._value = ""
        self._is_formula = self._is_inline = False

    def start(self, element: str, attributes: dict[str, str]) -> None:
        self._element = element = element.rpartition(":")[2]
        if element == "c":
            self.end_cell()
            self._cell = attributes
            if letters := attributes.get("r", "").rstrip("0123456789"):
                if letters not in self._columns:
                    if not (letters.isascii() and letters.isalpha()):
                        raise ValueError("a cell's address is damaged")
                    self._columns[letters] = xl_cell_to_rowcol(f"{letters.upper()}1")[1]
                self._row, self._column = int(attributes["r"][len(letters) :]) - 1, self._columns[letters]
            else:
                self._column += 1
        elif element == "row":
            self.end_cell()
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if attributes.get("hidden") in ("1", "true"):
                self.found.hidden_rows.append(self._row)
        elif element == "f":
            self._is_formula = True
        elif element == "is":
            self._is_inline = True
        elif element != "v" and not self._is_inline:
            self.end_cell()

    def text(self, text: str) -> None:
        if self._element == "v":
            self._value += text

    def end_cell(self) -> None:
        cell, value, is_formula, is_inline = self._cell, self._value.strip(), self._is_formula, self._is_inline
        self._cell, self._value, self._is_formula, self._is_inline = None, "", False, False
        if cell is None:
            return
        found, kind = self.found, cell.get("t", "n")
        place = row, column = self._row, self._column
        if is_formula:
            if not value and kind != "str" and not is_inline:
                found.uncalculated.append(place)
            elif value == "0" and not self.has_results:
                found.zero_formulas.append(place)
            else:
                self.has_results = True
        if not (value or is_inline):
            return
        top, left, bottom, right = found.corners
        if not (top <= row <= bottom and left <= column <= right):
            found.corners = min(top, row), min(left, column), max(bottom, row), max(right, column)
        if kind == "e":
            found.errors[place] = value
        elif kind == "n":
            number_format = self._formats.get(cell.get("s", "0"), 0)
            if number_format != self._current_formats.get(column, 0):
                self._current_formats[column] = found.format_changes[row][column] = number_format
            is_long = len(value) > EXACT_DIGITS and self._LONG_WHOLE.fullmatch(value)
            if is_long or (value[:1] == "-" and is_date_format(number_format)):
                found.written[place] = value
