"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from graph.text import MAX_CELL_LENGTH
from graph.values import quote
from runtime.tables.grid import read_grid
from runtime.tables.sniffing import is_spaced, sniff
from runtime.tables.table import Reading, Table, TableError, errors_carry

# The csv module needs some delimiter even for one column, and no decoded file holds a lone surrogate.
_NO_DELIMITER = "\ud800"
_NAMES = {"\t": "tab", _NO_DELIMITER: "none"}
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[\t;,]*(?:\r\n?|\n|\Z)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_TABBED_CELL = re.compile(r'(?:"(?P<quoted>(?:[^"\t]|"")*+)"|(?P<plain>[^\t\r\n]*))(?P<end>\t|\r\n?|\n|\Z)')


class _BrokenQuote(Exception):
    pass


def read_delimited(text: str, reading: Reading, *, expects_tabs: bool) -> Table:
    declared = _DECLARATION.match(text)
    text = text[declared.end() :] if declared else text
    if reading.separator:
        delimiter = _chosen(reading.separator)
    elif declared:
        delimiter = declared[1]
    elif expects_tabs and "\t" in text:
        delimiter = "\t"
    else:
        first = next(islice(_LINE.finditer(text), reading.skip or 0, None), None)
        delimiter = sniff(text, first.start() if first else 0) or _NO_DELIMITER
    reading = replace(reading, separator=_NAMES.get(delimiter, delimiter))
    spaced = is_spaced(text, delimiter)
    with errors_carry(reading):
        try:
            table = read_grid(_rows(_without_padding(text, delimiter), delimiter, spaced), reading)
            notes = ["Dropped the space that follows every separator."] if spaced else []
        except _BrokenQuote as error:
            if delimiter != "\t":
                raise TableError(f'{error}. Inside a quoted cell, write a quote as "".') from None
            table = read_grid(_tabbed_rows(text), reading)
            notes = [f"{error}, so quotes that do not enclose a whole cell were kept as text."]
    return replace(table, notes=table.notes + notes)


def _chosen(separator: str) -> str:
    delimiter = next((each for each, name in _NAMES.items() if name == separator), separator)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise TableError(f'{quote(separator)} cannot separate cells. Give one character, "tab" or "none".')
    return delimiter


def _without_padding(text: str, delimiter: str) -> str:
    """Drops tabs and spaces between a cell's closing quote and its end."""
    padding = "[" + " \t\u00a0".replace(delimiter, "") + "]"
    ends = re.escape(delimiter) + r"\r\n"
    if not re.search(f'"{padding}++(?![^{ends}])', text):
        return text
    # Every quoted cell must match, padded or not, so that the search does not go on inside it.
    return re.sub(f'(?<![^{ends}])({padding}*+"(?:[^"]++|"")*+")(?:{padding}++(?![^{ends}]))?', r"\1", text)


def _rows(text: str, delimiter: str, spaced: bool) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    # Not StringIO, which would hold a second copy at four bytes a character.
    lines = (line[0] for line in _LINE.finditer(text))
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced):
            yield cells
            number += 1
    except csv.Error as error:
        problem = "a quote that is never closed" if "end of data" in str(error) else "text after a closing quote"
        raise _BrokenQuote(f"Row {number:,} has {problem}") from None


def _tabbed_rows(text: str) -> Iterator[list[str]]:
    """Spreadsheets copy cells like this: in quotes only if they hold a line break, and otherwise as they are."""
    cells = []
    for cell in _TABBED_CELL.finditer(text):
        cells.append(cell["plain"] if cell["quoted"] is None else cell["quoted"].replace('""', '"'))
        if cell["end"] != "\t":
            yield cells
            cells = []
        if cell.end() == len(text) and not cells:
            return
