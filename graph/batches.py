"""A batch is a loop: the whole flow becomes the body of one, and goes through the rows."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any, Literal

from graph.cells import CellError, find_column, is_blank
from graph.document import Node
from graph.inputs import Input, bind_inputs
from graph.kinds import Catalogue, Policies
from graph.nodes import compile_node
from graph.plan import Level, Plan, PlanNode
from graph.problems import Refusal
from graph.structural import MAX_ITERATIONS, StartSettings
from graph.values import describe, quote
from graph.wording import suggestion

ROWS = "rows"
"""A batch's only input."""

OnError = Literal["continue", "fail_fast"]
Binder = Callable[[Mapping[str, Any]], Mapping[str, Any]]


@dataclass(frozen=True)
class Batch:
    on_error: OnError = "continue"
    concurrency: int = 1
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column of each input that does not take the one of its own name."""


def check_rows(rows: Sequence[Any]) -> None:
    if len(rows) > MAX_ITERATIONS:
        raise Refusal(f"A batch has at most {MAX_ITERATIONS:,} rows, and this has {len(rows):,}. Split the file.")
    for index, row in enumerate(rows):
        if row is not None and not isinstance(row, Mapping):
            raise Refusal(
                f"Each row of a batch must be an object of inputs by name, or null for none, "
                f"but the row at index {index} (row {index + 1}) is {describe(row)}."
            )


def check_columns(plan: Plan, batch: Batch, rows: Sequence[Any]) -> None:
    """A misspelt name must not quietly leave every row to its default."""
    for name, column in batch.columns.items():
        if name not in plan.inputs:
            raise Refusal(f"The flow has no input {quote(name)} to give a column to.{suggestion(name, plan.inputs)}")
        if rows and not any(isinstance(row, Mapping) and column in row for row in rows):
            known = rows[0] if isinstance(rows[0], Mapping) else ()
            raise Refusal(f"No row has the column {quote(column)}.{suggestion(column, known)}")


def row_inputs(declared: Mapping[str, Input], columns: Mapping[str, str], row: Mapping[str, Any]) -> dict[str, Any]:
    """Other columns are only carried along. An empty cell leaves an input that is not text to its default."""
    try:
        found = {name: find_column(columns.get(name, name), row) for name in declared}
    except CellError as error:
        raise Refusal(str(error)) from None
    given = {name: row[column] for name, column in found.items() if column is not None}
    for name, wanted in declared.items():
        is_empty = isinstance(given.get(name), str) and is_blank(given[name])
        if is_empty and wanted.has_default and wanted.type not in ("text", "any"):
            del given[name]
    return bind_inputs(declared, given)


def batch_plan(plan: Plan, batch: Batch, catalogue: Catalogue, bind: Binder | None = None) -> Plan:
    """A plan that takes ROWS, and gives the flow's output for each. `plan` is left as it is.

    `bind` gives a row's inputs, or raises Refusal to fail that row. By default they are the declared ones.
    """
    steps = [node for node in plan.top.nodes if node.reachable]
    # Every step of a body is a column of results, and a plain start has none to show.
    starts = [node for node in steps if node.is_a(StartSettings) and node.policies == Policies() and len(steps) > 1]
    steps = [node for node in steps if node not in starts]
    taken = {inner.id for node in steps for inner in node.walk()}

    def made(name: str, kind: str, title: str, **config: Any) -> PlanNode:
        return compile_node(Node(id=_free(name, taken), kind=kind, title=title, config=config), catalogue, [])

    start = made("start", "start", "Start", inputs={ROWS: {"type": "list"}})
    loop = made(
        "each_row",
        "loop",
        "Each row",
        mode="linked",
        items=f"{{{{ {ROWS} }}}}",
        concurrency=batch.concurrency,
        on_error="stop" if batch.on_error == "fail_fast" else "continue",
        max_iterations=MAX_ITERATIONS,
        collect="last",
    )
    start.exits, loop.position, loop.upstream = [(None, 1)], 1, 1
    inputs_of = bind or partial(row_inputs, plan.inputs, batch.columns)
    loop.body = _as_body(plan.top, steps, starts, loop.id)
    loop.body.inputs_of = lambda row: {**{node.id: None for node in starts}, **inputs_of(row or {})}
    loop.body.input_columns = {name: batch.columns.get(name, name) for name in plan.inputs}
    return Plan(plan.name, Level([start, loop], 1), plan.wires)


def _as_body(top: Level, steps: list[PlanNode], starts: list[PlanNode], loop: str) -> Level:
    """Those steps of the top level, numbered anew without the others."""
    places = {node.position: place for place, node in enumerate(steps)}

    def moved(mask: int) -> int:
        return sum(1 << place for position, place in places.items() if mask >> position & 1)

    nodes = [
        replace(
            node,
            parent=loop,
            position=places[node.position],
            upstream=moved(node.upstream),
            exits=[(port, places[target]) for port, target in node.exits],
        )
        for node in steps
    ]
    entered = sum(1 << target for target in {target for start in starts for _, target in start.exits})
    return Level(nodes, moved(top.entries | entered))


def _free(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in numbered if each not in taken)
