"""Putting the columns of two rows side by side, so that none is overwritten."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from graph.cells.columns import bare_name
from graph.files import has_fields, is_file
from graph.plan import PlanNode
from graph.replies import is_reply, without_headers
from graph.structural import DEFAULT_LOOP_VAR


def as_row(value: Any, name: str) -> dict[str, Any]:
    """A plain value or a file is the column of that name, and null, which a failed item gives, has no column."""
    return value if isinstance(value, dict) and not is_file(value) else {} if value is None else {name: value}


def field_of(whole: Any, field: str | None) -> Any:
    """One cell of an item or an output. Without a field, a value that has none is its own cell."""
    if not has_fields(whole):
        return whole if field is None else None
    if field is None:
        return None
    if field in whole:
        return whole[field]
    # A row holds an earlier step's output, whose fields are columns such as `tag.topic`.
    step, dot, inner = field.partition(".")
    return whole[step].get(inner) if dot and has_fields(whole.get(step)) else None


def is_group(row: Any) -> bool:
    """As a `group` step gives one, perhaps with further columns."""
    return (
        isinstance(row, dict)
        and "key" in row
        and isinstance(rows := row.get("items"), list)
        and row.get("count") == len(rows)
    )


def names_beside(
    columns: Collection[str], taken: Collection[str], same: Callable[[str], str] = bare_name
) -> dict[str, str]:
    """The name of each of the columns in a row that has the `taken` ones too: its own, or else as in `name_2`.

    By default "name" clashes with "Name" too, since it would take over the expressions that read that.
    """
    names, clashing = {}, set(map(same, taken))
    for column in columns:
        numbered = (f"{column}_{number}" for number in count(2))
        free = (name for name in numbered if same(name) not in clashing and name not in columns)
        names[column] = next(free) if same(column) in clashing else column
    return names


def columns_of(rows: Iterable[dict[str, Any]]) -> dict[str, None]:
    """All that any row has, in order of first appearance."""
    columns: dict[str, None] = {}
    for row in rows:
        if not row.keys() <= columns.keys():
            columns |= dict.fromkeys(row)
    return columns


@dataclass(frozen=True)
class RowLayout:
    """How a loop with `collect: row` makes an entry: the item's own columns, then each step's output under its id."""

    element: str
    """The column of an item that is a plain value."""
    steps: Sequence[str]

    @classmethod
    def of(cls, loop: PlanNode) -> "RowLayout":
        assert loop.body
        return cls(str(loop.config.get("loop_var", DEFAULT_LOOP_VAR)), [node.id for node in loop.body.nodes])

    def row(self, item: Any, entry: Any) -> dict[str, Any]:
        """`entry` is as `collect: name` gives it, and so null for an item that failed."""
        own = as_row(item, self.element)
        outputs = {self.steps[0]: entry} if len(self.steps) == 1 else entry or dict.fromkeys(self.steps)
        if not outputs.keys().isdisjoint(own):
            # With a field under another name, a reply would not be known for one, and its cookies not be left out.
            own = without_headers(own) if is_reply(own) else own
            own = {name: own[column] for column, name in names_beside(own, outputs, str).items()}
        return own | outputs
