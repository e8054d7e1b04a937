"""A table as lines of JSON, which are the same for SQLite and PostgreSQL."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model, TextField

from studio.operations.rows import stored_rows

BYTES_AT_ONCE = 2_000_000

# As text, times keep their microseconds, which Django's own encoder cuts.
_line = json.JSONEncoder(separators=(",", ":"), default=str).encode


def write_table(model: type[Model], entry: IO[bytes]) -> int:
    """Gives the number of rows."""
    fields, written = model._meta.concrete_fields, 0
    entry.write(f"{_line([field.column for field in fields])}\n".encode())
    for row in stored_rows(model._base_manager.all(), fields):
        entry.write(f"{_line(row)}\n".encode())
        written += 1
    return written


def fill_table(model: type[Model], entry: IO[bytes]) -> int:
    """Gives the number of rows. Not through the model, which would stamp them with the time and parse their JSON."""
    by_column = {field.column: field for field in model._meta.concrete_fields}
    names = json.loads(entry.readline())
    fields, filled = [by_column[name] for name in names], 0
    table, *columns = map(connection.ops.quote_name, (model._meta.db_table, *names))
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        # A migration may have added rows, which the archive holds too.
        cursor.execute(f"DELETE FROM {table}")
        while lines := entry.readlines(BYTES_AT_ONCE):
            cursor.executemany(insert, list(_prepared(fields, lines)))
            filled += len(lines)
    return filled


def _prepared(fields: list["Field[Any, Any]"], lines: Iterable[bytes]) -> Iterator[list[Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    converted = [(at, field) for at, field in enumerate(fields) if not isinstance(field, TextField)]
    for row in map(json.loads, lines):
        for at, field in converted:
            row[at] = field.get_db_prep_save(field.to_python(row[at]), database)
        yield row
