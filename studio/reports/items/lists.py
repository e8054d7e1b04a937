"""Finds the list column that someone has named, to show a row for each of its entries."""

from collections.abc import Iterator
from typing import Any

from graph.plan import PlanNode
from graph.problems import Refusal
from graph.values import describe, quote
from graph.wiring import element_name
from graph.wording import listed, suggestion
from studio.reports.items.columns import Column, Columns, ListColumns, Outputs
from studio.reports.items.layout import stored_choices
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.runs.models import Run
from studio.runs.outline import outline_of

SAMPLED = 50


def list_column(run: Run, loop: PlanNode, name: str) -> Column:
    """`name` is its heading or its key. The items are read only if the flow does not say that it is a list."""
    plan = outline_of(run)
    loop = plan.nodes[loop.id]
    headings = stored_choices(run, plan, loop).get("names", {})
    renamed = [key for key, heading in headings.items() if heading.strip() == name]
    meant = [column for each in (*renamed, name) for column in _meanings(loop, each)]
    if declared := next((each for each in meant if each.node and each.shape(loop).type == "list"), None):
        return declared
    columns, lists, answered = Columns(plan, loop), ListColumns(plan, loop), set[str]()
    examples: dict[Column, Any] = {}
    for item, outputs in _sample(run, loop):
        columns.widen_for(item, outputs)
        for node, value in ((None, item), *outputs.items()):
            lists.note(node, value)
        answered.update(node for node, output in outputs.items() if output is not None)
        examples |= {each: value for each in meant if (value := each.value(item, outputs)) is not None}
    if seen := next((each for each in meant if each in lists), None):
        return seen
    # It may be a field that only later items have, or one of a step that has yet to give anything.
    for each in () if examples else filter(lambda each: _is_open(loop, each), meant):
        if (each.node and each.node not in answered) or _has_list(run, loop, each):
            return each

    names = [column.label(loop) for column in lists]
    if examples:
        fault = f"The column {quote(name)} is no list: it holds {describe(next(iter(examples.values())))}."
    elif set(meant) & set(columns):
        fault = f"The column {quote(name)} is no list."
    else:
        fault = f"The loop {quote(loop.id)} has no column {quote(name)}.{suggestion(name, names)}"
    raise Refusal(
        f"{fault} These columns hold lists: {listed(names)}." if names else f"{fault} No column holds a list."
    )


def _meanings(loop: PlanNode, name: str) -> Iterator[Column]:
    assert loop.body
    root, dot, field = name.partition(".")
    if root in loop.body.positions:
        yield Column(root, field if dot else None)
    if (keyed := Column.from_key(name)) and (keyed.node is None or keyed.node in loop.body.positions):
        yield keyed
    elif name == element_name(loop):
        yield Column()
    if element_name(loop):
        yield Column(None, name)


def _sample(run: Run, loop: PlanNode) -> Iterator[tuple[Any, Outputs]]:
    for status in (None, "succeeded"):
        rows = LoopRows(run, Selection(loop.id, status=status))
        keys = rows.page(0, SAMPLED)[1]
        yield from ((item, {}) for _, item in rows.stored.items(keys))
        yield from ((None, steps.outputs()) for _, steps in rows.stored.steps(keys))


def _is_open(loop: PlanNode, column: Column) -> bool:
    """Whether the flow leaves room for a list there."""
    whole = Column(column.node).shape(loop)
    return not whole.declared or (column.field in whole.fields and not column.shape(loop).declared)


def _has_list(run: Run, loop: PlanNode, column: Column) -> bool:
    rows = LoopRows(run, Selection(loop.id))
    groups = ([key for key, _ in matches] for matches in rows.matches())
    return any(any(column.read(rows.stored, keys, lambda cell: isinstance(cell, list))) for keys in groups)
