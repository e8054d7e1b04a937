"""A loop's items as a table: the item's own columns, then those of each step of the body."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from graph.plan import Plan, PlanNode, gets_replies
from graph.replies import without_headers
from graph.shapes import output_shape
from graph.wiring import element_name
from runtime.records import IterationRecord
from runtime.steps.http import Http
from studio.runs.reading import LoopReader

T = TypeVar("T")
Outputs = Mapping[str, Any]
"""One item's outputs, by step."""

KEY = re.compile(r"(?:item|step\.(?P<node>[^.]+))(?:\.(?P<field>.*))?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Column:
    node: str | None = None
    """The step whose output it shows, or None for the item."""
    field: str | None = None
    """One key of that value, or None for the value itself where it is no object."""

    @classmethod
    def from_key(cls, key: str) -> "Column | None":
        match = KEY.fullmatch(key)
        return cls(match["node"], match["field"]) if match else None

    @property
    def key(self) -> str:
        """Its name in the API: `item`, `item.FIELD`, `step.ID` or `step.ID.FIELD`."""
        root = "item" if self.node is None else f"step.{self.node}"
        return root if self.field is None else f"{root}.{self.field}"

    def label(self, loop: PlanNode) -> str:
        """Its name for people, which another column may share."""
        if self.node is None:
            return (element_name(loop) or "item") if self.field is None else self.field
        return self.node if self.field is None else f"{self.node}.{self.field}"

    def value(self, item: Any, outputs: Outputs) -> Any:
        """None for a blank cell."""
        return self.part_of(item if self.node is None else outputs.get(self.node))

    def read(self, stored: LoopReader, keys: Sequence[str], reduce: Callable[[Any], T]) -> list[T]:
        """What `reduce` makes of its cell for each of those items. Only one cell is held at a time."""
        if self.node is None:
            found = {key: reduce(self.part_of(item)) for key, item in stored.items(keys)}
        else:
            found = {key: reduce(self.part_of(steps.output(self.node))) for (key,), steps in stored.steps(keys)}
        blank = reduce(None)
        return [found.get(key, blank) for key in keys]

    def part_of(self, whole: Any) -> Any:
        """Its cell, given the item or its step's output."""
        if isinstance(whole, dict):
            return None if self.field is None else whole.get(self.field)
        return whole if self.field is None else None


class Columns:
    """The columns that the flow promises, and those that the items seen so far have brought."""

    def __init__(self, loop: PlanNode) -> None:
        assert loop.body
        self._fields: dict[str | None, dict[str, None]] = {None: {}} if element_name(loop) else {}
        self._fields |= {node.id: dict.fromkeys(output_shape(node).fields) for node in loop.body.nodes}
        self._plain: set[str | None] = set()
        self._hidden = {Column(node.id, "headers") for node in loop.body.nodes if node.is_a(Http)}

    def widen_for(self, item: Any, outputs: Outputs) -> None:
        for node in self._fields:
            self.widen(node, item if node is None else outputs.get(node))

    def widen(self, node: str | None, value: Any) -> bool:
        """For that step's output, or with None an item. Gives whether it has brought a column."""
        if (fields := self._fields.get(node)) is None or value is None:
            return False
        if not isinstance(value, dict):
            is_new = node not in self._plain
            self._plain.add(node)
        elif is_new := not value.keys() <= fields.keys():
            fields.update(dict.fromkeys(value))
        return is_new

    def of(self, node: str | None) -> Iterator[Column]:
        fields = self._fields[node]
        if node in self._plain or not fields:
            yield Column(node)
        yield from (column for field in fields if (column := Column(node, field)) not in self._hidden)

    @property
    def nodes(self) -> list[str | None]:
        return list(self._fields)

    def __iter__(self) -> Iterator[Column]:
        for node in self._fields:
            yield from self.of(node)


class HeaderFilter:
    """Leaves the headers of HTTP replies out of a run's rows."""

    def __init__(self, plan: Plan) -> None:
        self._applies = gets_replies(plan)

    def item(self, item: Any) -> Any:
        return without_headers(item) if self._applies else item

    def outputs(self, outputs: Outputs) -> Outputs:
        return {node: without_headers(output) for node, output in outputs.items()} if self._applies else outputs


def outputs_of(record: IterationRecord) -> Outputs:
    return {step.node: step.output for step in record.steps}
