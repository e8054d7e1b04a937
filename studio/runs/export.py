"""A loop's items as a table: the item's own columns, one for each step of the body, and how it ended."""

from collections.abc import Iterable, Iterator
from typing import Any

from graph.plan import PlanNode
from graph.shapes import output_shape
from graph.text import column_names
from graph.wiring import element_name
from runtime.tables import write_csv
from studio.runs.models import Run
from studio.runs.rows import LoopRows
from studio.runs.selection import Selection


class Columns:
    """The columns that one value fills: one for each field where it is an object, and one where it is not."""

    def __init__(self, fields: Iterable[str] = ()) -> None:
        self.fields = dict.fromkeys(fields)
        self.plain = False

    def widen_for(self, value: Any) -> None:
        if isinstance(value, dict):
            self.fields.update(dict.fromkeys(value))
        elif value is not None:
            self.plain = True

    def header(self, name: str, prefix: str) -> list[str]:
        return [name] * self._has_own + [prefix + field for field in self.fields]

    def cells(self, value: Any) -> list[Any]:
        own, fields = (None, value) if isinstance(value, dict) else (value, {})
        return [own] * self._has_own + [fields.get(field) for field in self.fields]

    @property
    def _has_own(self) -> bool:
        return self.plain or not self.fields


def export_csv(run: Run, loop: PlanNode) -> Iterator[bytes]:
    """Reads the rows twice, since any of them may bring a new column, and keeps none."""
    assert loop.body
    rows, element = LoopRows(run, Selection(loop.id)), element_name(loop)
    own = Columns()
    results = {node.id: Columns(output_shape(node).fields) for node in loop.body.nodes}
    for item, record in rows:
        own.widen_for(item)
        for step in record.steps:
            results[step.node].widen_for(step.output)

    def lines() -> Iterator[list[Any]]:
        for item, record in rows:
            outputs = {step.node: step.output for step in record.steps}
            cells = [cell for node, columns in results.items() for cell in columns.cells(outputs.get(node))]
            yield [*(own.cells(item) if element else ()), *cells, run.shown_status(record.status), record.error]

    header = own.header(element, "") if element else []
    ours = [name for node, columns in results.items() for name in columns.header(node, f"{node}.")]
    # A bare number would make "text" look like another step, "text_2".
    header += [f"{name} (result)" if name in header else name for name in [*ours, "status", "error"]]
    yield from write_csv(column_names(header), lines())
