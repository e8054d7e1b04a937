"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator

from graph.text import MAX_CELL_LENGTH
from runtime.tables.grid import read_grid
from runtime.tables.sniffing import sniff
from runtime.tables.table import Table, TableError

# The csv module needs some delimiter even for one column, and no decoded file holds a lone surrogate.
_NO_DELIMITER = "\ud800"
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[\t;,]*(?:\r\n?|\n|\Z)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


def read_csv(text: str) -> Table:
    if declared := _DECLARATION.match(text):
        return read_grid(_rows(text[declared.end() :], declared[1]))
    return read_grid(_rows(text, sniff(text) or _NO_DELIMITER))


def read_tsv(text: str) -> Table:
    if "\t" in text and not _DECLARATION.match(text):
        return read_grid(_rows(text, "\t"))
    return read_csv(text)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    # Not StringIO, which would hold a second copy at four bytes a character.
    lines = (line[0] for line in _LINE.finditer(text))
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=delimiter, strict=True):
            yield cells
            number += 1
    except csv.Error as error:
        problem = "a quote that is never closed" if "end of data" in str(error) else "text after a closing quote"
        raise TableError(f'Row {number:,} has {problem}. Inside a quoted cell, write a quote as "".') from None
