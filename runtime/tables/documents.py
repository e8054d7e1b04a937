"""Whole files as items."""

from collections.abc import Sequence
from pathlib import PurePath

from runtime.tables.decoding import decode
from runtime.tables.table import File, Reading, Table

PDF_SIGNATURE = b"%PDF-"


def read_documents(files: Sequence[File], reading: Reading) -> Table:
    rows = []
    notes: list[str] = []
    for file in files:
        name, decoded = PurePath(file.name).name, decode(file.data, reading.encoding)
        rows.append({"name": name, "text": decoded.text})
        notes += (f"{name}: {note}" for note in decoded.notes)
    return Table(rows, ["name", "text"], notes, Reading("documents", reading.encoding))
