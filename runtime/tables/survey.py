"""What calamine does not tell of an XLSX sheet: how far it reaches, its errors, formulas, formats, links and so on."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol  # type: ignore[import-untyped]

from runtime.tables.cell_types import EXACT_DIGITS, NumberFormat, is_date_format, is_percent_format
from runtime.tables.table import check_row_count

WORKBOOK = "xl/workbook.xml"
_RANGE = re.compile(r"([A-Z]{1,3}[0-9]{1,7})(?::([A-Z]{1,3}[0-9]{1,7}))?")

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
    links: dict[Place, str] = field(default_factory=dict)
    link_formulas: dict[Place, tuple[str, Place]] = field(default_factory=dict)
    """Those that call HYPERLINK, each with the cell that it was written for, from which its references count."""
    unknown_links: list[Place] = field(default_factory=list)

    def reach(self, row: int, column: int) -> None:
        top, left, bottom, right = self.corners
        if not (top <= row <= bottom and left <= column <= right):
            self.corners = min(top, row), min(left, column), max(bottom, row), max(right, column)

    def percent_columns(self) -> list[int]:
        changes = (change for row in self.format_changes.values() for change in row.items())
        return sorted({column for column, number_format in set(changes) if is_percent_format(number_format)})


def survey_sheet(archive: ZipFile, name: str, no_items: int) -> Survey:
    """`no_items` is how many of its rows are known to be none."""
    workbook = ElementTree.fromstring(archive.read(WORKBOOK))
    sheet = next(each for each in workbook.iterfind("{*}sheets/*") if each.get("name") == name)
    target = _targets(archive, WORKBOOK)[next(value for key, value in sheet.items() if key.endswith("}id"))]
    surveyor = _Surveyor(_number_formats(archive))
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = surveyor.start, surveyor.text
    part = posixpath.join("/xl", target).lstrip("/")
    xml = archive.read(part)
    # At least this many rows are filled. Counting them so takes a hundredth of the time that parsing does.
    check_row_count(xml.count(b"</v></c></row>") + xml.count(b"</is></c></row>") - no_items)
    parser.Parse(xml, True)
    surveyor.end_cell()
    asks_to_calculate = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr"))
    if surveyor.has_results or not asks_to_calculate:
        surveyor.found.zero_formulas.clear()
    if surveyor.hyperlinks:
        surveyor.found.links = dict(_links(surveyor.hyperlinks, _targets(archive, part), surveyor.found.corners))
    return surveyor.found


def _targets(archive: ZipFile, part: str) -> dict[str | None, str]:
    """What a part's relationships point to, by their ids."""
    folder, name = posixpath.split(part)
    if (relationships := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return {}
    return {each.get("Id"): each.get("Target", "") for each in ElementTree.fromstring(archive.read(relationships))}


def _links(
    hyperlinks: list[dict[str, str]], targets: dict[str | None, str], corners: tuple[int, int, int, int]
) -> Iterator[tuple[Place, str]]:
    """Without those that lead to a place in the workbook, which have no target."""
    for link in hyperlinks:
        target = next((targets.get(value) for key, value in link.items() if key.endswith(":id")), None)
        if target and (cells := _RANGE.fullmatch(link.get("ref", ""))):
            (top, left), (bottom, right) = xl_cell_to_rowcol(cells[1]), xl_cell_to_rowcol(cells[2] or cells[1])
            address = f"{target}#{link['location']}" if link.get("location") else target
            for place in product(range(top, min(bottom, corners[2]) + 1), range(left, min(right, corners[3]) + 1)):
                yield place, address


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
        self.hyperlinks: list[dict[str, str]] = []
        self._formats = formats
        self._shared_links: dict[str, tuple[str, Place]] = {}
        self._shared_as: str | None = None
        self._current_formats: dict[int, NumberFormat] = {}
        self._columns: dict[str, int] = {}
        self._row = self._column = -1
        self._cell: dict[str, str] | None = None
        self._element = self._value = self._formula = ""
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
            self._is_formula, self._formula, self._shared_as = True, "", attributes.get("si")
        elif element == "hyperlink":
            self.hyperlinks.append(attributes)
        elif element == "is":
            self._is_inline = True
        elif element != "v" and not self._is_inline:
            self.end_cell()

    def text(self, text: str) -> None:
        if self._element == "v":
            self._value += text
        elif self._element == "f":
            self._formula += text

    def _note_link(self, place: Place) -> bool:
        """A formula that was filled down is written only in its first cell."""
        link = self._shared_links.get(self._shared_as or "")
        if "HYPERLINK(" in self._formula.upper():
            link = self._formula, place
            if self._shared_as:
                self._shared_links[self._shared_as] = link
        if link:
            self.found.link_formulas[place] = link
        return bool(link)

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
        if not ((is_formula and self._note_link(place)) or value or is_inline):
            return
        found.reach(row, column)
        if kind == "e":
            found.errors[place] = value
        elif kind == "n":
            number_format = self._formats.get(cell.get("s", "0"), 0)
            if number_format != self._current_formats.get(column, 0):
                self._current_formats[column] = found.format_changes[row][column] = number_format
            is_long = len(value) > EXACT_DIGITS and self._LONG_WHOLE.fullmatch(value)
            if is_long or (value[:1] == "-" and is_date_format(number_format)):
                found.written[place] = value
