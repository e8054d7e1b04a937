"""A loop's items as a table: the item's own columns, then those of each step of the body."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graph.plan import Plan, PlanNode, gets_replies
from graph.replies import without_headers
from graph.shapes import output_shape
from graph.wiring import element_name
from runtime.records import IterationRecord
from runtime.steps.http import Http
from studio.runs.reading import LoopReader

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

    def read(self, stored: LoopReader, keys: Sequence[str]) -> list[Any]:
        """Its cell for each of those items."""
        if self.node is None:
            found = {key: self.part_of(item) for key, item in stored.items(keys)}
        else:
            found = {key: self.part_of(steps.output(self.node)) for (key,), steps in stored.steps(keys)}
        return list(map(found.get, keys))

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
        for node, fields in self._fields.items():
            value = item if node is None else outputs.get(node)
            if isinstance(value, dict):
                if not value.keys() <= fields.keys():
                    fields.update(dict.fromkeys(value))
            elif value is not None:
                self._plain.add(node)

    def __iter__(self) -> Iterator[Column]:
        for node, fields in self._fields.items():
            if node in self._plain or not fields:
                yield Column(node)
            yield from (column for field in fields if (column := Column(node, field)) not in self._hidden)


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
