from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from graph.cells import is_blank
from graph.files import is_file
from graph.kinds import KindInfo, setting
from graph.rows import columns_of, names_beside
from graph.structural import DEFAULT_LOOP_VAR
from graph.values import MISSING, parse_json
from runtime.errors import StepError
from runtime.lists.reading import Column, column_faults
from runtime.lists.step import ListStep, Shaping, numbered


class Flatten(ListStep):
    info = KindInfo(
        name="flatten",
        title="Flatten",
        description="Makes a row of each entry in a column of lists, with its parent's other columns.",
        group="Lists",
        icon="list-tree",
        color="blue",
        summary="field",
        words="explode unnest expand",
    )
    gives = "parts"
    reason = "empty"

    field: str = setting("Column", "", widget="column", description="Leave empty for a list of lists.")

    def faults(self) -> Iterator[str]:
        return column_faults(self.field)

    def example(self, rows: dict[str, Any]) -> Any:
        row, column = rows["items"], Column(self.field)
        with suppress(StepError):
            entries, parent = column.of(row), column.replaced(row, MISSING, DEFAULT_LOOP_VAR)
            if isinstance(entries, list):
                return _row(column, row, parent, entries[0], parent)
        return row

    def shape(self, work: Shaping) -> None:
        column = Column(self.field)
        column.check(work.rows)
        # Of all parents, so that an entry's field has one name in the whole output.
        taken = columns_of(column.replaced(row, MISSING, DEFAULT_LOOP_VAR) for _, row in numbered(work.rows))
        for number, row in numbered(work.rows):
            entries, parent = _entries(column, number, row), column.replaced(row, MISSING, DEFAULT_LOOP_VAR)
            if not entries:
                work.set_aside(number, row)
            for entry in entries:
                work.give(_row(column, row, parent, entry, taken))


def _entries(column: Column, number: int, row: Any) -> list[Any]:
    entries = cell = column.of(row)
    if is_blank(cell):
        return []
    if isinstance(cell, str):
        # As a sheet's cell holds a list.
        with suppress(ValueError):
            entries = parse_json(cell)
    if not isinstance(entries, list):
        raise column.wrong_cell(number, cell, "a list")
    return entries


def _row(column: Column, row: Any, parent: dict[str, Any], entry: Any, taken: Collection[str]) -> Any:
    if not column.name:
        return entry
    if not isinstance(entry, dict) or is_file(entry):
        return column.replaced(row, entry, DEFAULT_LOOP_VAR)
    return parent | {name: entry[field] for field, name in names_beside(entry, taken).items()}
