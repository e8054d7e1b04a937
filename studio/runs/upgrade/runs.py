"""Goes through every run, oldest first, and through its items in order, so that each call is met in its scope."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from graph.plan import PlanNode
from studio.fields import dump_json
from studio.runs.upgrade.requests import Studio
from studio.runs.upgrade.results import Child, Originals, RunResults
from studio.runs.upgrade.scopes import Items, RunValues, Scope, kind_of, unless_it_fails
from studio.runs.upgrade.tables import StoredRun, Tables, indexes_of
from studio.runs.upgrade.totals import NO_CALLS, RunTotals, Tally, plus, sum_up, tally_of

logger = logging.getLogger(__name__)

ENDED = ("succeeded", "partial", "failed", "cancelled")


def upgrade_calls(apps: Any, schema_editor: Any) -> None:
    tables = Tables(apps, schema_editor.connection)
    upgrade = Upgrade(tables)
    tops = tables.rows("runs.Run", parent=None).exclude(status="erased").order_by("stamp")
    for run_id, retried, within in list(tops.values_list("pk", "retry_of", "within")):
        if within and retried:
            # It is a child's own retry, and stands where that child does.
            tables.flush()
            within = tables.rows("runs.Run", pk=retried).values_list("within", flat=True).get()
        upgrade.run(run_id, within)
    tables.flush()
    if left := upgrade.originals.left_behind:
        logger.warning(
            "Calls of release 0.1.0 that could not be matched to their requests: %s. Their own runs keep them, but a "
            'retry would make them again. "Upgrading" in docs/operations.md has the causes.',
            f"{left:,}",
        )
    # A restore runs later migrations in this transaction, and PostgreSQL alters no table that has checks pending.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Upgrade:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.studio, self.originals = tables, Studio(tables), Originals()

    def run(self, run_id: Any, within: dict[str, Any]) -> Child:
        with unless_it_fails():
            return RunUpgrade(self, StoredRun(self.tables, run_id), within).go()
        return Child(NO_CALLS, is_as_today=False)


class RunUpgrade:
    def __init__(self, upgrade: Upgrade, stored: StoredRun, within: dict[str, Any]) -> None:
        studio, row = upgrade.studio, stored.row
        self._stored, self._within, self._totals = stored, within, RunTotals(stored)
        plan = studio.plan_of_run(row["version_id"], row["batch"])
        self._values = RunValues(stored, plan, studio.services(row["workspace_id"]))
        self._results = RunResults(studio, self._values, within, upgrade.originals, upgrade.run)
        # A kind that is not installed now may have made calls too.
        callers = {node for node in plan.nodes.values() if not node.kind or getattr(node.kind, "recorded", False)}
        self._with_calls = {each for node in callers for each in (node, *plan.loops_around(node))}

    def go(self) -> Child:
        stored, row = self._stored, self._stored.row
        if self._with_calls:
            self._go_through(self._values.top(), is_interrupted=row["status"] != "succeeded")
        self._results.finish()
        if row["status"] in ENDED:
            self._totals.tally = plus(self._totals.tally, self._results.unwaited)
        columns = {"steps": dump_json(row["steps"]), "within": dump_json(self._within), **self._totals.columns()}
        stored.tables.update("runs_run", stored.tables.uuid(stored.id), columns)
        return Child(self._totals.tally, self._results.is_as_today)

    def _go_through(self, scope: Scope, *, is_interrupted: bool) -> Tally:
        """Changes the scope's steps in place."""
        tally = NO_CALLS
        for node in scope.level.nodes:
            step = scope.steps.get(node.id)
            output: Callable[[], Any] | None = partial(scope.run_again, node)
            if node.body:
                inner, has_ended = NO_CALLS, True
                if node in self._with_calls:
                    inner, has_ended = self._go_through_pass(scope, node, is_interrupted=is_interrupted and not step)
                if step and scope.path and "status" not in step:
                    sum_up(step, inner)
                # The top level's steps are stored as each one ends.
                output = output if has_ended and scope.path else None
            elif node in self._with_calls:
                output = None
                with unless_it_fails():
                    output = self._results.add(node, scope, may_be_in_flight=is_interrupted and scope.is_reached(node))
                if step:
                    self._totals.tally = plus(self._totals.tally, tally_of(step))
            if step and node in self._with_calls:
                tally = plus(tally, tally_of(step))
            scope.pass_node(node, output)
        return tally

    def _go_through_pass(self, outer: Scope, loop: PlanNode, *, is_interrupted: bool) -> tuple[Tally, bool]:
        items, tally, has_ended, begun = Items(outer, loop), NO_CALLS, True, 0
        for row in self._stored.iterations(loop.id, outer.path):
            status, record = row["status"], row["record"]
            tally = plus(tally, self._go_through(items.scope(row), is_interrupted=status in ("running", "queued")))
            items.note_writes(row)
            begun = indexes_of(row["path"])[-1] + 1
            has_ended &= status in ("succeeded", "failed")
            if any("made" in step for step in record["steps"]):
                self._stored.tables.update("runs_iteration", row["pk"], {"record": dump_json(record)})
            if status == "succeeded":
                self._totals.note_row(loop.id, row["path"], record["steps"])
        if is_interrupted and any(kind_of(node) == "http" for node in loop.walk()):
            # Release 0.1.0 sent an item's first request without waiting for the item's row to be stored.
            for row in items.next_rows(begun):
                self._go_through(items.scope(row), is_interrupted=True)
        return tally, has_ended
