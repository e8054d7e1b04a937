"""A first look at a loop's items: its columns, and those that people are likeliest to want."""

from typing import Any

from graph.plan import PlanNode
from runtime.records import ItemPath
from studio.execution.starting.retrying import is_call
from studio.execution.starting.run_requests import outline_of
from studio.reports.items.columns import Column, Columns, outputs_of
from studio.reports.items.layout import Layout
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection, comparable
from studio.runs.models import Run

SAMPLED = 100


class FirstLook:
    def __init__(self, run: Run, loop: PlanNode, parent: ItemPath = ()) -> None:
        self.loop, self.notation = loop, run.notation
        rows = LoopRows(run, Selection(loop.id, parent, "succeeded"))
        done = rows.rows(rows.page(0, SAMPLED)[1], with_settings=False)
        self.rows = [(item, outputs_of(record)) for item, record in done]
        plan = outline_of(run)
        columns = Columns(plan, plan.nodes[loop.id])
        for row in self.rows:
            columns.widen_for(*row)
        self._layout = Layout.of(run, plan, plan.nodes[loop.id])
        self.columns = self._layout.ordered(columns)

    def likeliest_result(self) -> Column:
        """One that is shown and whose values repeat, as labels do, and a call's rather than a plain step's."""
        assert self.loop.body
        calls = {node.id for node in self.loop.body.nodes if is_call(node)}

        def appeal(column: Column) -> tuple[bool, ...]:
            values = [value for value in self._values(column) if value]
            repeats = 1 < len(set(values)) <= len(values) * 0.8
            return bool(values), self._layout.shows(column), column.node in calls, repeats

        return max((column for column in self.columns if column.node is not None), key=appeal)

    def likeliest_expected(self, result: Column) -> Column | None:
        """The input column that the results agree with most, if they do so at all often."""
        answers = self._values(result)

        def agreed(column: Column) -> int:
            return sum(
                bool(answer) and answer == each for answer, each in zip(answers, self._values(column), strict=True)
            )

        best = max(
            (column for column in self.columns if column.node is None and column != result), key=agreed, default=None
        )
        return best if best and agreed(best) > len(answers) / 5 else None

    def shown(self, *chosen: Column | None) -> list[dict[str, Any]]:
        """The columns, with those chosen even if no sampled item has them."""
        columns = dict.fromkeys([*self.columns, *filter(None, chosen)])
        return [{"key": each.key, "name": self._layout.heading(each, self.loop), "node": each.node} for each in columns]

    def _values(self, column: Column) -> list[str]:
        return [comparable(column.value(*row), self.notation) for row in self.rows]
