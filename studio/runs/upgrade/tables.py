"""The tables as they are when the calls are migrated. Rows are dicts, and steps stay in their packed form."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import repeat
from operator import getitem
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Q

from studio.fields import dump_json

Row = dict[str, Any]
Packed = dict[str, Any]

DELTAS = "spliced"
INDEX_DIGITS = 6
ROWS_AT_ONCE = 200
BYTES_AT_ONCE = 2_000_000
DELTA_VALUES_KEPT = 100

PENDING_COLUMNS = (
    *("node", "attempt", "waits", "key", "item", "reused"),
    *("ask", "ask__status", "ask__answer", "ask__answered_by", "child", "child__status", "child__version"),
)


def indexes_of(path: str) -> tuple[int, ...]:
    return tuple(int(path[start : start + INDEX_DIGITS]) for start in range(0, len(path), INDEX_DIGITS))


def in_path_order(rows: Any, *columns: str) -> Iterator[Row]:
    """A page at a time, so that rows can be written in between."""
    rest = ordered = rows.order_by("path", "pk").values("pk", "path", *columns)
    while page := list(rest[:ROWS_AT_ONCE]):
        yield from page
        if len(page) < ROWS_AT_ONCE:
            return
        path, pk = page[-1]["path"], page[-1]["pk"]
        rest = ordered.filter(Q(path__gt=path) | Q(pk__gt=pk), path__gte=path)


class Cursor:
    """The rows of one node. A run is gone through in item order, so no row needs a query of its own."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self._rows, self._ahead = rows, deque[Row]()

    def under(self, path: str) -> Iterator[Row]:
        """Those at that path or inside it. Earlier ones are passed over."""
        while row := self._ahead.pop() if self._ahead else next(self._rows, None):
            if row["path"].startswith(path):
                yield row
            elif row["path"] > path:
                self._ahead.append(row)
                return


class Tables:
    """Writes wait until `flush`. They are plain SQL, since the ORM would take ten times as long for each."""

    def __init__(self, apps: Any, connection: Any) -> None:
        self._apps, self._connection = apps, connection
        self._waiting: dict[str, list[list[Any]]] = defaultdict(list)
        self._size = 0

    def rows(self, model: str, **among: Any) -> Any:
        return self._apps.get_model(model)._base_manager.filter(**among)

    def uuid(self, value: Any) -> Any:
        """As the database takes it."""
        return value if self._connection.features.has_native_uuid_field else value.hex

    def insert(self, table: str, row: Row, *, replacing: tuple[str, ...] = ()) -> None:
        """`replacing` names the columns to write over if the id is taken."""
        columns = ", ".join(f'"{name}"' for name in row)
        statement = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(row))})"
        if replacing:
            statement += " ON CONFLICT (id) DO UPDATE SET " + ", ".join(f'"{n}" = excluded."{n}"' for n in replacing)
        self._add(statement, list(row.values()))

    def update(self, table: str, pk: Any, changes: Row) -> None:
        assignments = ", ".join(f'"{name}" = %s' for name in changes)
        self._add(f"UPDATE {table} SET {assignments} WHERE id = %s", [*changes.values(), pk])

    def _add(self, statement: str, values: list[Any]) -> None:
        self._waiting[statement].append(values)
        self._size += sum(len(value) if isinstance(value, str) else 8 for value in values)
        if self._size > BYTES_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        with self._connection.cursor() as cursor:
            # Inserts sort first. In a restore, PostgreSQL checks a foreign key that was just added at each statement.
            for statement in sorted(self._waiting, key=lambda each: ("INTO results_result" not in each, each)):
                cursor.executemany(statement, self._waiting[statement])
        self._waiting.clear()
        self._size = 0


class StoredRun:
    def __init__(self, tables: Tables, run_id: Any) -> None:
        self.tables, self.id = tables, run_id
        self.row: Row = tables.rows("runs.Run", pk=run_id).values().get()
        self._cursors: dict[tuple[str, str], Cursor] = {}
        self._built: dict[str, tuple[int, type, list[Any]]] = {}
        self._pages: dict[str, Row] = {}

    def rows(self, model: str, **among: Any) -> Any:
        return self.tables.rows(f"runs.{model}", run=self.id, **among)

    def iterations(self, loop: str, parent: str) -> Iterator[Row]:
        """This and the next two must be asked in item order."""
        columns = "status", "identity", "effects", "record"
        return self._under("Iteration", "loop", loop, parent, columns)

    def call(self, node: str, path: str) -> Row | None:
        return next(self._under("Call", "node", node, path, ("key", "status", "record")), None)

    def pending_calls(self, node: str, path: str) -> list[Row]:
        """Oldest first."""
        return list(self._under("PendingCallRow", "node", node, path, PENDING_COLUMNS))

    def _under(self, model: str, column: str, node: str, path: str, columns: tuple[str, ...]) -> Iterator[Row]:
        if (model, node) not in self._cursors:
            self._cursors[model, node] = Cursor(in_path_order(self.rows(model, **{column: node}), *columns))
        return self._cursors[model, node].under(path)

    def read_pass(self, loop: str, parent: str) -> Iterator[Row]:
        """A pass's iterations, at any time."""
        rows = self.rows("Iteration", loop=loop, path__range=(parent, parent + "9" * INDEX_DIGITS))
        return in_path_order(rows, "status", "error", "effects", "record")

    def item(self, loop: str, path: str) -> Any:
        """Of a Linked loop."""
        page, (parent, index) = self._pages.get(loop), (path[:-INDEX_DIGITS], int(path[-INDEX_DIGITS:]))
        if not (page and page["parent"] == parent and 0 <= index - page["first"] < len(page["items"])):
            pages = self.rows("SourcePage", loop=loop, path__lte=path).order_by("-path")
            start, items = pages.values_list("path", "items")[0]
            page = self._pages[loop] = {"parent": parent, "first": int(start[-INDEX_DIGITS:]), "items": items}
        return page["items"][index - page["first"]]

    def items(self, loop: str, parent: str) -> Iterator[Any]:
        """Those of a pass, which are null in Count mode. A trial of one later item has none here."""
        pages = self.rows("SourcePage", loop=loop, path__range=(parent, parent + "9" * INDEX_DIGITS))
        for page in in_path_order(pages, "count", "items"):
            if not page["count"]:
                return
            yield from page["items"] or repeat(None, page["count"])

    def whole_length(self, loop: str, parent: str) -> int:
        """How many items the pass would have had without a limit or a trial."""
        return int(self.rows("SourcePage", loop=loop, path=parent + "0" * INDEX_DIGITS).get().whole)

    def entries(self, loop: str, parent: str, collect: str) -> list[Any]:
        """A loop's output."""

        def entry(record: Packed) -> Any:
            outputs = {step["node"]: self.field(step, "output") for step in record["steps"]}
            if len(outputs) == 1:
                return next(iter(outputs.values()))
            if collect == "last":
                return outputs.get(record["last"])
            return outputs if collect == "name" else {str(at): each for at, each in enumerate(outputs.values())}

        return [entry(row["record"]) if row["status"] == "succeeded" else None for row in self.read_pass(loop, parent)]

    def content(self, slot: Packed) -> Any:
        if "loop" in slot:
            return self.entries(slot["loop"], "", slot["collect"])
        if "blob" in slot:
            with default_storage.open(slot["blob"]) as file:
                return json.load(file)
        return slot.get("value")

    @cached_property
    def output(self) -> Any:
        return self.content(self.row["output"])

    def field(self, packed: Packed, name: str) -> Any:
        """Of a step in a loop, or of an iteration's effects, with the values that are stored as deltas put back."""
        pointers = [pointer for pointer in packed.get(DELTAS, ()) if pointer[0][0] == name]
        if not pointers:
            return packed.get(name)
        filled = {name: json.loads(dump_json(packed[name]))}
        for keys, place, number in pointers:
            reduce(getitem, keys[:-1], filled)[keys[-1]] = self._delta_value(place, number)
        return filled[name]

    def _delta_value(self, place: str, number: int) -> Any:
        known, kind, entries = self._built.pop(place, (0, list, []))
        known, changes = known if known <= number else 0, []
        deltas = self.rows("ValueDelta", place=place, number__gt=known, number__lte=number).order_by("-number")
        for change in deltas.values_list("head", "tail", "part").iterator(ROWS_AT_ONCE) if known < number else ():
            changes.append(change)
            if change[:2] == (0, 0):
                break
        for head, tail, part in reversed(changes):
            kind = type(part)
            entries[head : len(entries) - tail] = part.items() if isinstance(part, dict) else part
        if len(self._built) >= DELTA_VALUES_KEPT:
            del self._built[next(iter(self._built))]
        self._built[place] = number, kind, entries
        return "".join(entries) if kind is str else kind(entries)
