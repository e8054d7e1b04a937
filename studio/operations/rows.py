"""Reading and deleting any number of rows, in flat memory and without holding up the runs."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import ExpressionWrapper, F, Field, QuerySet, TextField

# A row may hold megabytes.
ROWS_AT_ONCE = 250
# Longer than SQLite's longest sleep between two tries for the lock.
LONGEST_REST = 0.15


def stored_rows(rows: QuerySet[Any], fields: Sequence["Field[Any, Any]"]) -> Iterator[list[Any]]:
    """Those columns of each row, with JSON left as the text that it is stored as."""
    columns = [
        ExpressionWrapper(F(field.name), TextField()) if isinstance(field, TextField) else F(field.attname)
        for field in fields
    ]
    rest = ordered = rows.order_by("pk").values_list("pk", *columns)
    while page := list(rest[:ROWS_AT_ONCE]):
        yield from (values for _, *values in page)
        rest = ordered.filter(pk__gt=page[-1][0])


def pages_of(rows: QuerySet[Any], column: str) -> Iterator[list[Any]]:
    """The distinct values of that column, in order. Rows may be deleted between two pages."""
    rest = ordered = rows.order_by(column).values_list(column, flat=True).distinct()
    while page := list(rest[:ROWS_AT_ONCE]):
        yield page
        rest = ordered.filter(**{f"{column}__gt": page[-1]})


def delete_gently(rows: QuerySet[Any]) -> None:
    while some := list(rows.order_by().values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        with taking_turns():
            rows.model._base_manager.filter(pk__in=some).only("pk").delete()


@contextmanager
def taking_turns() -> Iterator[None]:
    """Rests for as long as the write took. SQLite has one write lock, and those who want it do not queue."""
    began = time.monotonic()
    yield
    time.sleep(min(time.monotonic() - began, LONGEST_REST))
