"""The columns of any list. An object inside a row is spread over columns of its own, such as `tag.topic`."""

from collections.abc import Iterable, Iterator
from typing import Any

from graph.column_choices import ERROR, STATUS
from graph.files import has_fields
from graph.text import column_names
from runtime.tables.grid import MAX_COLUMNS

Path = tuple[str, ...]
# The column of the entries that are no objects.
PLAIN = "value"


class Columns:
    """Those that the values of one place have brought so far, in order of first appearance."""

    def __init__(self) -> None:
        self._fields: dict[str, Columns] = {}
        self._has_plain = False
        self._is_whole = False
        """Its objects have too many fields, and each stays in one cell."""

    def widen_for(self, rows: Iterable[Any]) -> Iterator[Path]:
        """Yields each place that has just been given one column, so that the sheet can hold them all."""
        if not sum(map(self._widen, rows)):
            return
        while (excess := self._count() + len((STATUS, ERROR)) - MAX_COLUMNS) > 0:
            path: Path = ()
            widest = self
            # The innermost object that makes enough room, or else the row's widest, or else the row.
            while widest._fields:
                name, inner = max(widest._fields.items(), key=lambda field: field[1]._count())
                if inner._count() <= (excess if path else 1):
                    break
                path, widest = (*path, name), inner
            widest._fields, widest._is_whole = {}, True
            yield path

    def _widen(self, value: Any) -> bool:
        """Gives whether the value has brought a field."""
        if self._is_whole or value is None:
            return False
        if not has_fields(value):
            is_new, self._has_plain = not self._has_plain, True
            return is_new
        is_new, fields = False, self._fields
        for name, cell in value.items():
            if name not in fields:
                fields[name], is_new = Columns(), True
            is_new |= fields[name]._widen(cell)
        return is_new

    def _count(self) -> int:
        return sum(field._count() for field in self._fields.values()) + (self._has_plain or not self._fields)

    def paths(self) -> Iterator[Path]:
        if self._has_plain or not self._fields:
            yield ()
        for name, field in self._fields.items():
            yield from ((name, *path) for path in field.paths())

    def header(self) -> list[str]:
        paths = list(self.paths())
        # A row's own columns keep their names, whatever else has the same.
        by_claim = sorted(paths, key=lambda path: len(path) != 1)
        names = dict(zip(by_claim, column_names(".".join(path or [PLAIN]) for path in by_claim), strict=True))
        return [names[path] for path in paths]

    def cells(self, value: Any, row: list[Any]) -> list[Any]:
        """Adds the value's cells to `row`, and gives that."""
        if not self._fields:
            row.append(value)
            return row
        fields = value if has_fields(value) else {}
        if self._has_plain:
            row.append(None if fields is value else value)
        for name, field in self._fields.items():
            if field._fields:
                field.cells(fields.get(name), row)
            else:
                row.append(fields.get(name))
        return row
