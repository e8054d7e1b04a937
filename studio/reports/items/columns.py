"""A loop's items as a table: the item's own columns, then those of each step of the body."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from graph.column_choices import KEY
from graph.files import has_fields
from graph.names import viewpoints
from graph.plan import Plan, PlanNode, gets_replies
from graph.replies import without_headers
from graph.rows import field_of
from graph.shapes import Shape, output_shape
from graph.wiring import element_name
from runtime.records import IterationRecord
from runtime.steps.email import Email
from runtime.steps.http import Http
from studio.runs.reading import LoopReader

T = TypeVar("T")
Outputs = Mapping[str, Any]
"""One item's outputs, by step."""

UNKNOWN = Shape()


def earlier_steps(plan: Plan, loop: PlanNode) -> list[PlanNode]:
    """Those whose outputs a loop with `collect: row` may have put into this loop's items, under their ids."""
    before = (node for view in viewpoints(plan, loop) for node in view.level.among(view.upstream))
    return [step for node in before if node.body and node.config.get("collect") == "row" for step in node.body.nodes]


class Spreading:
    """Gives an earlier step's fields a column each, such as `tag.topic`, as they had in that step's own loop."""

    def __init__(self, plan: Plan, loop: PlanNode) -> None:
        self._steps = {step.id: bool(output_shape(step).fields) for step in earlier_steps(plan, loop)}

    def __call__(self, row: Any) -> Any:
        if not self._steps or not has_fields(row):
            return row
        spread: dict[str, Any] = {}
        for name, cell in row.items():
            if name in self._steps and has_fields(cell):
                spread |= {f"{name}.{field}": value for field, value in cell.items()}
            # The null of an item that failed is no column of its own.
            elif cell is not None or not self._steps.get(name):
                spread[name] = cell
        return spread


def _shape_of(whole: Shape, field: str | None) -> Shape:
    if field is None:
        return whole
    step, _, inner = field.partition(".")
    return whole.fields.get(field) or whole.fields.get(step, UNKNOWN).fields.get(inner, UNKNOWN)


def lines_in(cell: Any) -> list[Any]:
    """One for each row that an item gets if that cell's column is unnested, and so never none."""
    return cell if isinstance(cell, list) and cell else [None if cell == [] else cell]


@dataclass(frozen=True)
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

    @property
    def holders(self) -> Sequence[str]:
        """The keys of the columns that it is a part of, nearest first. Without a place of its own, it has theirs."""
        return ()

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
        return field_of(whole, self.field)

    def shape(self, loop: PlanNode, item: Shape = UNKNOWN) -> Shape:
        """What the flow says of its cells, given what it says of the loop's item."""
        assert loop.body
        whole = item if self.node is None else output_shape(loop.body.nodes[loop.body.positions[self.node]])
        return _shape_of(whole, self.field)


@dataclass(frozen=True)
class LineColumn(Column):
    """Stands in the place of an unnested list, which `node` and `field` name. A line is one entry of that list."""

    part: str | None = None
    """One key of the line, or None for the line itself where it is no object."""

    @property
    def key(self) -> str:
        return super().key if self.part is None else f"{super().key}.{self.part}"

    @property
    def holders(self) -> Sequence[str]:
        return (super().key,)

    def label(self, loop: PlanNode) -> str:
        return super().label(loop) if self.part is None else f"{super().label(loop)}.{self.part}"

    def cell(self, line: Any) -> Any:
        return field_of(line, self.part)

    def shape(self, loop: PlanNode, item: Shape = UNKNOWN) -> Shape:
        return _shape_of(super().shape(loop, item).element or UNKNOWN, self.part)


class _Fields:
    """Those that the values of one place have had so far."""

    def __init__(self, shape: Shape) -> None:
        self._has_plain = False
        # A linked list, since objects whose keys are data bring new ones without end. None is both of its ends.
        self._before: dict[str | None, str | None] = {None: None}
        self._add(shape.fields)

    def widen(self, value: Any) -> bool:
        """Gives whether the value has brought one."""
        if value is None:
            return False
        if not has_fields(value):
            is_new, self._has_plain = not self._has_plain, True
        elif is_new := not value.keys() <= self._before.keys():
            self._add(value)
        return is_new

    def _add(self, fields: Mapping[str, Any]) -> None:
        """A field that the first rows lacked goes before the one that follows it here, and so keeps a sheet's order."""
        following = None
        for name in reversed(list(fields)):
            if name not in self._before:
                self._before[name], self._before[following] = self._before[following], name
            following = name

    def __iter__(self) -> Iterator[str | None]:
        """None stands for a value that is no object."""
        names, name = [], self._before[None]
        while name is not None:
            names.append(name)
            name = self._before[name]
        if self._has_plain or not names:
            yield None
        yield from reversed(names)


def _left_to_the_drawer(loop: PlanNode) -> set[Column]:
    assert loop.body
    replies = {Column(node.id, "headers") for node in loop.body.nodes if node.is_a(Http)}
    mails = (node for node in loop.body.nodes if node.is_a(Email))
    return replies | {Column(node.id, field) for node in mails for field in ("from", "body", "attachments")}


class Columns:
    """The columns that the flow promises, and those that the items seen so far have brought."""

    def __init__(self, plan: Plan, loop: PlanNode, unnest: Column | None = None) -> None:
        assert loop.body
        self._spread = Spreading(plan, loop)
        self._fields: dict[str | None, _Fields] = {None: _Fields(UNKNOWN)} if element_name(loop) else {}
        self._fields |= {node.id: _Fields(output_shape(node)) for node in loop.body.nodes}
        self._hidden = _left_to_the_drawer(loop)
        self._unnest = unnest
        self._parts = _Fields(LineColumn(unnest.node, unnest.field).shape(loop) if unnest else UNKNOWN)

    def widen_for(self, item: Any, outputs: Outputs) -> None:
        for node in self._fields:
            self.widen(node, item if node is None else outputs.get(node))
        if self._unnest:
            for line in lines_in(self._unnest.value(item, outputs)):
                self.widen_for_line(line)

    def widen(self, node: str | None, value: Any) -> bool:
        """For that step's output, or with None an item. Gives whether it has brought a column."""
        return node in self._fields and self._fields[node].widen(self._spread(value) if node is None else value)

    def widen_for_line(self, line: Any) -> bool:
        return self._parts.widen(self._spread(line))

    def of(self, node: str | None) -> Iterator[Column]:
        columns = [column for field in self._fields[node] if (column := Column(node, field)) not in self._hidden]
        if self._unnest and self._unnest.node == node:
            at = columns.index(self._unnest) if self._unnest in columns else len(columns)
            columns[at : at + 1] = (LineColumn(node, self._unnest.field, part) for part in self._parts)
        return iter(columns)

    @property
    def nodes(self) -> list[str | None]:
        return list(self._fields)

    def __iter__(self) -> Iterator[Column]:
        for node in self._fields:
            yield from self.of(node)


class ListColumns:
    """The columns that could be unnested: those that the flow declares as lists, and those seen to hold one."""

    def __init__(self, plan: Plan, loop: PlanNode) -> None:
        self._spread = Spreading(plan, loop)
        self._hidden = _left_to_the_drawer(loop)
        self._found = dict.fromkeys(each for each in Columns(plan, loop) if each.shape(loop).type == "list")

    def note(self, node: str | None, value: Any) -> None:
        """That step's output, or with None an item."""
        value = self._spread(value) if node is None else value
        for field, cell in value.items() if has_fields(value) else [(None, value)]:
            if isinstance(cell, list):
                self._found[Column(node, field)] = None

    def __iter__(self) -> Iterator[Column]:
        return (each for each in self._found if each not in self._hidden)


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
