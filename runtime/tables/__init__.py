"""Reading users' files as lists, and writing results that spreadsheets open."""

from runtime.documents.file import File
from runtime.tables.reading import like_earlier, read_files, read_list
from runtime.tables.table import MAX_BYTES, MAX_ROWS, Format, Reading, StoredTable, TableError
from runtime.tables.writing import write_csv

__all__ = [
    "MAX_BYTES",
    "MAX_ROWS",
    "File",
    "Format",
    "Reading",
    "StoredTable",
    "TableError",
    "like_earlier",
    "read_files",
    "read_list",
    "write_csv",
]
