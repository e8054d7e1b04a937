"""The survey of an ODS sheet: its errors, links, codes and hidden rows."""

import re
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from graph.cells.numbers import number_readings
from runtime.tables.cell_types import NumberFormat
from runtime.tables.survey import Survey

CONTENT = "content.xml"

_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
_IS_ERROR = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type", "error"
_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_SHOWN = re.compile(r"([^0-9]*)([0-9](?:.*[0-9])?)([^0-9]*)")
_IN_FORMULA = re.compile(r'("[^"]*")|\[\.([$A-Z0-9]+)]|;')
_PERCENT = 9


def survey_ods(archive: ZipFile, name: str) -> Survey:
    found, formats = Survey(), dict[int, NumberFormat]()
    for rows, columns, cell in _filled_cells(archive, name, found):
        shown = "\n".join("".join(line.itertext()) for line in cell.iterfind("{*}p"))
        found.reach(rows[0], columns[0])
        found.reach(rows[-1], columns[-1])
        if cell.get(f"{_OFFICE}value") is not None:
            number_format = _format(cell, shown)
            for column in columns:
                if number_format != formats.get(column, 0):
                    formats[column] = found.format_changes[rows[0]][column] = number_format
        link, formula = cell.find("{*}p//{*}a"), cell.get(f"{_TABLE}formula", "")
        if _IS_ERROR in cell.items():
            found.errors |= dict.fromkeys(product(rows, columns), shown)
        elif link is not None:
            found.links |= dict.fromkeys(product(rows, columns), link.get(_ADDRESS, "#"))
        elif "HYPERLINK(" in formula:
            as_in_xlsx = _IN_FORMULA.sub(lambda part: part[1] or part[2] or ",", formula.partition("=")[2])
            found.link_formulas |= {place: (as_in_xlsx, place) for place in product(rows, columns)}
    return found


def _filled_cells(archive: ZipFile, name: str, found: Survey) -> Iterator[tuple[range, range, Element]]:
    """Each with the rows and columns that it is repeated in."""
    rows, is_wanted = range(0), False
    for event, element in ElementTree.iterparse(archive.open(CONTENT), ("start", "end")):
        if element.tag == f"{_TABLE}table":
            is_wanted = event == "start" and element.get(f"{_TABLE}name") == name
        elif element.tag == f"{_TABLE}table-row" and event == "end":
            if is_wanted:
                rows, columns = _next_range(rows, element, "rows"), range(0)
                for cell in element:
                    columns = _next_range(columns, cell, "columns")
                    if len(cell) or cell.get(f"{_OFFICE}value-type"):
                        yield rows, columns, cell
                if element.get(f"{_TABLE}visibility", "visible") != "visible" and rows[0] <= found.corners[2]:
                    found.hidden_rows += rows
            element.clear()


def _next_range(before: range, element: Element, unit: str) -> range:
    return range(before.stop, before.stop + int(element.get(f"{_TABLE}number-{unit}-repeated", 1)))


def _format(cell: Element, shown: str) -> NumberFormat:
    """An ODS keeps each number's text as shown. This is a format that gives that text, for `codes` to judge."""
    if cell.get(f"{_OFFICE}value-type") == "percentage":
        return _PERCENT
    parts, value = _SHOWN.fullmatch(shown), cell.get(f"{_OFFICE}value", "")
    if not parts or shown == value or '"' in shown or re.sub("[^0-9]", "", shown).lstrip("0") != value:
        return 0
    prefix, digits, suffix = parts.groups()
    if digits[0] != "0" and number_readings(digits) != (None, None):
        return f'"{prefix}"0"{suffix}"' if digits == value else 0
    pattern = "".join("0" if letter.isdecimal() else f"\\{letter}" for letter in digits)
    return f'"{prefix}"{pattern}"{suffix}"'
