"""Reading a list step's expression, or its column, from each row.

Rows from a service often lack a field, and a failed item has nulls. So a cell that one row lacks counts as blank.
One that no row has is probably misspelt, and fails the step.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from jinja2 import nodes

from graph.cells import CellError, find_column
from graph.files import why_no_text
from graph.plan import PlanNode
from graph.replies import is_reply
from graph.rows import as_row, is_group
from graph.templates import FillError
from graph.templates.errors import KeyOfNull, MissingKey
from graph.templates.keys import missing_path, read_path
from graph.templates.paths import KeyPath, plain_path
from graph.templates.syntax import trees_in
from graph.values import MISSING, describe, quote
from graph.wording import setting_name
from runtime.errors import StepError
from runtime.frames import Lookup


def row_error(number: int, problem: object, cause: str, of: str | None = "items") -> StepError:
    place = f"Row {number:,}" if of == "items" else f"Row {number:,} of the {of}"
    return StepError(f"{place}: {problem}", cause=cause, retry=False)


class RowExpression:
    def __init__(self, node: PlanNode, setting: str, lookup: Lookup, rows: Sequence[Any]) -> None:
        assert node.kind
        self._kind, self._setting, self._local = node.kind, setting, node.kind.locals()[setting]
        self._lookup, self._rows, self._row = lookup, rows, None
        self.template = node.local_templates[setting]
        name = self._local.name
        # An expression that tests whether a key is there must see that it is not.
        tested = {key for read in self.template.references if read.name == name for key, covers in read.keys if covers}
        self._paths = [path for path in dict.fromkeys(_paths_in(node.config[setting], name)) if path[0] not in tested]
        self._in_some_row: set[KeyPath] = set()

    @property
    def reads_only_the_row(self) -> bool:
        return all(read.name == self._local.name for read in self.template.references)

    def of(self, number: int, row: Any) -> Any:
        try:
            self._row = self._with_blanks(row)
            return self.template.fill(self._named)
        except (FillError, CellError) as error:
            advice = _advice(error)
            cause = f"{setting_name(self._kind, self._setting)} cannot be worked out for a row"
            raise row_error(number, f"{error}{advice}", cause, self._local.of) from None

    def _named(self, name: str) -> Any:
        return self._row if name == self._local.name else self._lookup(name)

    def _with_blanks(self, row: Any) -> Any:
        absent = [path for path in self._paths if read_path(row, path) is MISSING and self._is_in_some_row(path)]
        if not absent or not isinstance(row, dict | None):
            return row
        # A path also finds a column with dots in its name.
        return as_row(row, "") | {".".join(map(str, path)): None for path in absent}

    def _is_in_some_row(self, path: KeyPath) -> bool:
        if path not in self._in_some_row and any(read_path(row, path) is not MISSING for row in self._rows):
            self._in_some_row.add(path)
        if path not in self._in_some_row:
            # The expression itself says so, if it gets that far.
            self._paths = [each for each in self._paths if each != path]
        return path in self._in_some_row


def _advice(error: Exception) -> str:
    if isinstance(error, KeyOfNull):
        return " No row has it, as when all the items of an earlier loop have failed."
    return ' No row has it. If that may be so, add | default("").' if isinstance(error, MissingKey) else ""


def _paths_in(setting: Any, name: str) -> Iterator[KeyPath]:
    """The keys that a setting's expressions spell after that name."""

    def within(tree: nodes.Node) -> Iterator[KeyPath]:
        if not (path := plain_path(tree)):
            for child in tree.iter_child_nodes():
                yield from within(child)
        elif path[0] == name and len(path) > 1:
            yield path[1:]

    for tree in trees_in(setting):
        yield from within(tree)


def column_faults(name: str) -> Iterator[str]:
    if "{{" in name:
        yield '"field" (Column) is a column\'s name, such as text, without braces or "item".'


class Column:
    """A setting that names a column, or with dots a field inside one. An empty name is the whole row."""

    def __init__(self, name: str) -> None:
        self.name = name

    def wrong_cell(self, number: int, cell: Any, wanted: str) -> StepError:
        what = f"{quote(self.name)} is" if self.name else 'No "field" (Column) is chosen, and the row is'
        return row_error(number, f"{what} {describe(cell)}, not {wanted}.", f"a cell is not {wanted}")

    def check(self, rows: Sequence[Any]) -> None:
        if self.name and rows and all(self.path_in(row) is None and not why_no_text(row, self.name) for row in rows):
            sample = next((row for row in rows if row is not None), None)
            missing = missing_path("item", sample, self.name.split("."))
            advice = _advice(missing) if isinstance(missing, KeyOfNull) else ""
            message = f'Its "field" (Column) is in no row. {missing}{advice}'
            raise StepError(message, cause="no row has the column", retry=False)

    def path_in(self, row: Any) -> tuple[str, ...] | None:
        """As that row spells it."""
        try:
            return _path_to(row, self.name.split(".")) if self.name else ()
        except CellError as error:
            raise StepError(str(error), cause="the column is ambiguous", retry=False) from None

    def of(self, row: Any) -> Any:
        path = self.path_in(row)
        return None if path is None else reduce(getitem, path, row)

    def replaced(self, row: Any, cell: Any, name: str) -> dict[str, Any]:
        """The row with another cell in this column, or without the column if that is MISSING.

        `name` is for a row that is itself the cell.
        """
        path = self.path_in(row)
        if path is None:
            return as_row(row, name)
        if not path:
            return _replaced({}, (name,), cell)
        if path[0] != "items" and is_group(row):
            # Each part of a group would otherwise hold all the group's rows.
            row = _replaced(row, ("items",), MISSING)
        return _replaced(row, path, cell)


def _path_to(value: Any, keys: Sequence[str]) -> tuple[str, ...] | None:
    if not keys:
        return ()
    for length in range(len(keys), 0, -1) if isinstance(value, dict) else ():
        column = find_column(".".join(keys[:length]), value)
        if column is not None and (rest := _path_to(value[column], keys[length:])) is not None:
            return (column, *rest)
    return None


def _replaced(row: dict[str, Any], path: tuple[str, ...], cell: Any) -> dict[str, Any]:
    column, rest = path[0], path[1:]
    if rest:
        # An object that held nothing else goes too.
        cell = _replaced(row[column], rest, cell) or MISSING
    if cell is MISSING:
        # Without its body, a reply would not be known for one, and its cookies not be left out of downloads.
        gone = (column, "headers") if is_reply(row) else (column,)
        return {name: other for name, other in row.items() if name not in gone}
    return row | {column: cell}
