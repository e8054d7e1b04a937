"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from graph.text import MAX_CELL_LENGTH
from graph.values import quote
from runtime.documents.decoding import Text, lines_in
from runtime.tables.grid import read_grid
from runtime.tables.sniffing import SAMPLE, is_spaced, sniff
from runtime.tables.table import Reading, StreamedTable, TableError, errors_carry

# The csv module needs some delimiter even for one column, and no decoded file holds a lone surrogate.
_NO_DELIMITER = "\ud800"
_NAMES = {"\t": "tab", _NO_DELIMITER: "none"}
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[\t;,]*(?:\r\n?|\n|\Z)', re.IGNORECASE)
_TABBED_CELL = re.compile(r'(?:"(?P<quoted>(?:[^"\t]|"")*+)"|(?P<plain>[^\t\r\n]*))(?P<end>\t|\r\n?|\n|\Z)')


class _BrokenQuote(Exception):
    pass


def read_delimited(text: Text, reading: Reading, *, expects_tabs: bool) -> StreamedTable:
    declared = _DECLARATION.match(text.head(SAMPLE))
    text = text.part(declared.end()) if declared else text
    if reading.separator:
        delimiter = _chosen(reading.separator)
    elif declared:
        delimiter = declared[1]
    elif expects_tabs and any("\t" in piece for piece in text.pieces()):
        delimiter = "\t"
    else:
        skipped = sum(map(len, islice(lines_in(text.pieces()), reading.skip or 0)))
        delimiter = sniff(text.part(skipped).head(SAMPLE) or text.head(SAMPLE)) or _NO_DELIMITER
    reading = replace(reading, separator=_NAMES.get(delimiter, delimiter))
    spaced = is_spaced(text.head(SAMPLE), delimiter)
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


def _without_padding(text: Text, delimiter: str) -> Iterator[str]:
    """The text's pieces, without tabs and spaces between a cell's closing quote and its end."""
    padding = "[" + " \t\u00a0".replace(delimiter, "") + "]"
    ends = re.escape(delimiter) + r"\r\n"
    if not any(map(re.compile(f'"{padding}++(?![^{ends}])').search, text.pieces())):
        yield from text.pieces()
        return
    # Every quoted cell must match, padded or not, so that the search does not go on inside it.
    cell = re.compile(f'(?<![^{ends}])({padding}*+"(?:[^"]++|"")*+(?:(")|\\Z))(?:{padding}++(?![^{ends}]))?')
    opening = ""
    for piece in text.pieces():
        # A piece that goes on inside a quoted cell is read as if that cell began with it.
        resumed = opening + piece
        yield cell.sub(r"\1", resumed)[len(opening) :]
        opening = "" if all(each[2] for each in cell.finditer(resumed)) else '"'


def _rows(pieces: Iterator[str], delimiter: str, spaced: bool) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    lines = lines_in(pieces)
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced):
            yield cells
            number += 1
    except csv.Error as error:
        problem = "a quote that is never closed" if "end of data" in str(error) else "text after a closing quote"
        raise _BrokenQuote(f"Row {number:,} has {problem}") from None


def _tabbed_rows(text: Text) -> Iterator[list[str]]:
    """Spreadsheets copy cells like this: in quotes only if they hold a line break, and otherwise as they are."""
    cells: list[str] = []
    for part, is_last in _cut_at_tabs(text):
        for cell in _TABBED_CELL.finditer(part):
            if cell.start() == len(part) and not (is_last and cells):
                break
            cells.append(cell["plain"] if cell["quoted"] is None else cell["quoted"].replace('""', '"'))
            if cell["end"] != "\t":
                yield cells
                cells = []


def _cut_at_tabs(text: Text) -> Iterator[tuple[str, bool]]:
    """No cell holds a tab, so none is cut. The last part is marked."""
    waiting: list[str] = []
    for piece in text.pieces():
        before, tab, after = piece.rpartition("\t")
        if tab:
            yield "".join([*waiting, before, tab]), False
            waiting = []
        waiting.append(after)
    yield "".join(waiting), True
