"""The columns that are only material for a later step, and so start hidden.

A result that is hidden does more harm than a page that is shown. So whatever is in doubt is not intermediate.
"""

from collections.abc import Collection

from graph.plan import Plan, PlanNode
from graph.structural import DEFAULT_LOOP_VAR
from studio.reports.items.columns import Column, LineColumn, earlier_steps
from studio.runs.fetched_pages import pages_in, uses
from studio.runs.models import Run

REPLY = (None, "body", "status")
"""A fallback need not be an object, and is then in the step's own column."""


def intermediate_in(run: Run, plan: Plan, loop: PlanNode) -> set[Column]:
    if run.target:
        # In a trial of one step, the steps that would read it do not run.
        return set()
    found = {Column(page.id, field) for page in pages_in(loop) for field in REPLY}
    for earlier in {plan.nodes[step.parent] for step in earlier_steps(plan, loop) if step.parent}:
        found |= {Column(None, f"{page.id}.{field}") for page in pages_in(earlier) for field in REPLY if field}
    way = source.path if (source := loop.templates.get("items")) else None
    maker = plan.nodes.get(str(way[0])) if way and len(way) == 1 and not loop.config.get("batch_size") else None
    if maker and maker.body and maker.config.get("collect") in ("row", "name"):
        found |= {Column(None, page.id) for page in pages_in(maker)}
    elif maker and maker.written.kind == "group":
        assert loop.body
        item = {str(loop.config.get("loop_var", DEFAULT_LOOP_VAR))}
        if any(uses(loop, node, item, "items") for node in loop.body.nodes):
            found.add(Column(None, "items"))
    return found


def is_among(column: Column, intermediate: Collection[Column]) -> bool:
    """The lines of an item's list, such as a group's rows, may hold an earlier loop's pages as items do."""
    if isinstance(column, LineColumn):
        return column.node is None and "." in (column.part or "") and Column(None, column.part) in intermediate
    return any(Column.from_key(key) in intermediate for key in (column.key, *column.holders))
