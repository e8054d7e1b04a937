"""A first look at a loop's items: its columns, and those that people are likeliest to want."""

from contextlib import suppress
from typing import Any

from graph.choices import open_fields
from graph.plan import PlanNode
from graph.problems import Refusal
from graph.values import quote
from runtime.records import ItemPath
from runtime.steps.email import Email
from studio.execution.starting.retrying import is_call
from studio.reports.correcting import Cell
from studio.reports.items.columns import Column, Columns, outputs_of
from studio.reports.items.layout import Layout
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection, comparable
from studio.reports.scoring.inputs import models_behind
from studio.reports.scoring.verdicts import inputs_of
from studio.runs.models import Run
from studio.runs.outline import outline_of

SAMPLED = 100
# A column is taken for the labels if this share of the results agree with it,
LEAST_AGREED = 0.2
# or this share of its cells are among the step's choices. A few labels may be misspelt.
LEAST_ALLOWED = 0.8
# The likeliest result is looked for among this many, since each is tried against every column of the item.
MOST_TRIED = 20


def field_schema(run: Run, loop: PlanNode, result: Column, path: ItemPath) -> dict[str, Any]:
    """What the step says of that column, with the choices that the item at `path` was given, if they can be told."""
    assert loop.body
    step = None if result.node is None else loop.body.nodes[loop.body.positions[result.node]]
    schema = step.settings.output_schema() if step and step.settings else None
    for key in () if result.field is None else ("properties", result.field):
        schema = schema.get(key) if isinstance(schema, dict) else None
    if step and any(open_fields(schema)):
        with suppress(Refusal):
            schema = Cell(run, loop.id, path, step.id, result.field).shown()["schema"]
    return schema if isinstance(schema, dict) else {}


class FirstLook:
    def __init__(self, run: Run, loop: PlanNode, parent: ItemPath = ()) -> None:
        self.run, self.loop, self.notation = run, loop, run.notation
        rows = LoopRows(run, Selection(loop.id, parent, "succeeded"))
        done = rows.rows(rows.page(0, SAMPLED)[1], with_settings=False)
        self.rows = [(item, outputs_of(record)) for item, record in done]
        self._first = done[0][1].path if done else ()
        plan = outline_of(run)
        columns = Columns(plan, plan.nodes[loop.id])
        for row in self.rows:
            columns.widen_for(*row)
        self._layout = Layout.of(run, plan, plan.nodes[loop.id])
        self.columns = self._layout.ordered(columns)
        self._cells: dict[Column, list[str]] = {}

    def likeliest_result(self, step: str | None = None) -> Column:
        """One that is shown, a call's rather than a plain step's, with labels in the list, and whose values repeat.

        It is of that `step`, if the run has it.
        """
        assert self.loop.body
        calls = {node.id for node in self.loop.body.nodes if is_call(node) and not node.is_a(Email)}

        def appeal(column: Column) -> tuple[bool, ...]:
            values = [value for value in self._values(column) if value]
            repeats = 1 < len(set(values)) <= len(values) * 0.8
            return bool(values), self._layout.shows(column), column.node in calls, repeats

        results = sorted((column for column in self.columns if column.node is not None), key=appeal, reverse=True)
        results = [each for each in results if each.node == step] or results
        if not results:
            raise Refusal(f"The loop {quote(self.loop.id)} has no steps, and so no results.")
        peers = [each for each in results[:MOST_TRIED] if appeal(each)[:-1] == appeal(results[0])[:-1]]
        return next((each for each in peers if each.node in calls and self.likeliest_expected(each)), results[0])

    def likeliest_expected(self, result: Column) -> Column | None:
        """The item's column that the results agree with at all often, or that holds the step's choices.

        A cell that a prompt names is what the model was asked about, and no label.
        """
        answers = self._values(result)
        prompts = [inputs_of(self.run, self.loop, step) for step in models_behind(self.loop, result.node)]
        own = (column for column in self.columns if column.node is None and column != result)
        unread = [each for each in own if not any(prompt.names_cell(each.field or "") for prompt in prompts)]

        def agreed(column: Column) -> int:
            cells = self._values(column)
            return sum(bool(answer) and answer == cell for answer, cell in zip(answers, cells, strict=True))

        unread.sort(key=agreed, reverse=True)
        if not unread or agreed(unread[0]) > len(answers) * LEAST_AGREED:
            return next(iter(unread), None)
        allowed = self._allowed(result)

        def holds_choices(column: Column) -> bool:
            labels = list(filter(None, self._values(column)))
            return bool(labels) and sum(label in allowed for label in labels) >= len(labels) * LEAST_ALLOWED

        return next(filter(holds_choices, unread), None)

    def comes_from_a_call(self, result: Column) -> bool:
        assert self.loop.body
        step = None if result.node is None else self.loop.body.nodes[self.loop.body.positions[result.node]]
        # A mail only repeats what it was given, such as the row's address.
        before = (step, *self.loop.body.among(step.upstream)) if step and not step.is_a(Email) else ()
        return any(is_call(inner) for each in before for inner in each.walk())

    def _allowed(self, result: Column) -> set[str]:
        """The choices of a "One of" field."""
        choices = field_schema(self.run, self.loop, result, self._first).get("enum") if self.rows else None
        return {comparable(choice, self.notation) for choice in choices} if isinstance(choices, list) else set()

    def shown(self, *chosen: Column | None) -> list[dict[str, Any]]:
        """The columns, with those chosen even if no sampled item has them."""
        columns = dict.fromkeys([*self.columns, *filter(None, chosen)])
        return [{"key": each.key, "name": self._layout.heading(each, self.loop), "node": each.node} for each in columns]

    def _values(self, column: Column) -> list[str]:
        if column not in self._cells:
            self._cells[column] = [comparable(column.value(*row), self.notation) for row in self.rows]
        return self._cells[column]
