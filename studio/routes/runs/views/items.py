"""Reading a run's items and steps."""

from typing import Any

from django.db.models import Count
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from graph.plan import PlanNode
from graph.problems import Refusal
from graph.values import quote
from studio.api.paging import Paging
from studio.api.requests import checked
from studio.reports.items.correction_marks import marks_of
from studio.reports.items.endings import EarlierLoops, with_errors
from studio.reports.items.rows import ItemRow, LoopRows, failed_rows
from studio.reports.items.scanning import item_and_line
from studio.reports.items.steps import select_steps
from studio.reports.items.table import show_map, show_table
from studio.reports.presenting import chosen_loop, show_iteration, show_overview
from studio.reports.serializers import items as shown
from studio.reports.serializers.runs import RunOverviewSerializer
from studio.reports.step_asks import add_asks
from studio.routes.runs.queries import (
    ItemQuery,
    MapQuery,
    OrderQuery,
    PassQuery,
    SelectionQuery,
    StepQuery,
    TableQuery,
)
from studio.routes.runs.selections import selection_from
from studio.routes.runs.views.base import RunRoutes
from studio.runs.counts import SAMPLED
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_key, path_of
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import KINDS, PARTIAL_LETTERS, count_items, holds_item, read_chunks
from studio.workspaces.access import may

MOST_CAUSES = 100


def _show_items(run: Run, loop: PlanNode, rows: list[ItemRow]) -> list[dict[str, Any]]:
    earlier, marks = EarlierLoops(run, outline_of(run), loop), marks_of(run)
    items = [
        with_errors(show_iteration(run, loop, item, record), earlier.errors(record.path[-1], item))
        | marks.shown(loop.id, path_key(record.path))
        for item, record in rows
    ]
    add_asks(run, (step for item in items for step in item["steps"]))
    return items


class ItemRoutes(RunRoutes):
    @extend_schema(responses=RunOverviewSerializer)
    @action(["get"], detail=True)
    def overview(self, request: Request, pk: str) -> Response:
        """The run without its output, variables, files and questions, and so as quick at any size."""
        run = self.run("view")
        return Response(show_overview(run, can_edit=may(request.user, "edit", run.workspace_id)))

    @extend_schema(parameters=[SelectionQuery], responses=shown.IterationSerializer(many=True))
    @action(["get"], detail=True)
    def iterations(self, request: Request, pk: str) -> Response:
        """A loop's items in order, also those that have not begun."""
        run = self.run("view")
        loop, selection = selection_from(run, checked(SelectionQuery, request.query_params))
        rows = LoopRows(run, selection)

        def select(offset: int, limit: int) -> tuple[int, list[dict[str, Any]]]:
            count, keys = rows.page(offset, limit)
            return count, _show_items(run, loop, rows.rows(keys))

        return Paging().window(request, select)

    @extend_schema(parameters=[TableQuery], responses=shown.TablePageSerializer)
    @action(["get"], detail=True)
    def rows(self, request: Request, pk: str) -> Response:
        """The same items as short texts, with the columns that this page of them fills.

        With `unnest`, `at` may name an item in place of `offset`, to begin at its first line.
        """
        run, query = self.run("view"), checked(TableQuery, request.query_params)
        loop, selection = selection_from(run, query)
        rows, offset = LoopRows(run, selection), query["offset"]
        if "at" in query:
            if not selection.unnest or selection.sort != "index" or selection.descending:
                raise Refusal('"at" needs "unnest", and the items in their own order.')
            offset = rows.lines_before(query["at"])
        if named := query["items"]:
            if selection.unnest:
                raise Refusal('"items" cannot be combined with "unnest".')
            if not all(holds_item(run.pk, loop.id, path) for path in named):
                raise NotFound("This loop has no such item.")
            count, keys = len(named), [path_key(path) for path in named]
        else:
            count, keys = rows.page(offset, query["limit"])
        table = show_table(run, loop, keys, selection, query["columns"], set(query["also"]))
        return Response({"count": count, "offset": offset, **table})

    @extend_schema(parameters=[OrderQuery], responses=shown.OrderSerializer)
    @action(["get"], detail=True)
    def order(self, request: Request, pk: str) -> Response:
        """Only the paths of the selected items, and so many more at a time than `rows` gives."""
        run, query = self.run("view"), checked(OrderQuery, request.query_params)
        count, keys = LoopRows(run, selection_from(run, query)[1]).page(query["offset"], query["limit"])
        paths = [path_of(item_and_line(key)[0]) for key in keys]
        return Response({"count": count, "offset": query["offset"], "results": paths})

    @extend_schema(parameters=[ItemQuery], responses=shown.IterationSerializer)
    @action(["get"], detail=True)
    def item(self, request: Request, pk: str) -> Response:
        run, query = self.run("view"), checked(ItemQuery, request.query_params)
        loop, selection = selection_from(run, query)
        if not holds_item(run.pk, loop.id, query["iteration"]):
            raise NotFound("This loop has no such item.")
        return Response(_show_items(run, loop, [LoopRows(run, selection).at(query["iteration"])])[0])

    @extend_schema(parameters=[StepQuery], responses=shown.StepRecordSerializer(many=True))
    @action(["get"], detail=True)
    def steps(self, request: Request, pk: str) -> Response:
        run, query = self.run("view"), checked(StepQuery, request.query_params)
        plan, node = outline_of(run), query.get("node")
        if node and node not in plan.nodes:
            raise Refusal(f"This run's flow has no node {quote(node)}.")
        return Paging().window(
            request, lambda offset, limit: select_steps(run, plan, node, query.get("iteration"), offset, limit)
        )

    @extend_schema(parameters=[MapQuery], responses=shown.ItemMapSerializer)
    @action(["get"], detail=True)
    def map(self, request: Request, pk: str) -> Response:
        run, query = self.run("view"), checked(MapQuery, request.query_params)
        loop = chosen_loop(outline_of(run), query.get("loop"), run)
        place = run.pk, loop.id, query.get("parent", ())
        totals = {"reused": run.reused_rows, "unchanged": run.unchanged_rows}
        kinds = {kind: totals[kind].get(loop.id, 0) and count_items(*place, KINDS[kind]) for kind in totals}
        sampled = {"indexes": LoopReader(run.pk, loop.id).indexes} if SAMPLED in run.loops.get(loop.id, ()) else {}
        return Response(show_map(read_chunks(*place, apart=PARTIAL_LETTERS), query.get("squares")) | kinds | sampled)

    @extend_schema(parameters=[PassQuery], responses=shown.FailureSerializer(many=True))
    @action(["get"], detail=True, pagination_class=None)
    def failures(self, request: Request, pk: str) -> Response:
        """The hundred commonest causes."""
        run, query = self.run("view"), checked(PassQuery, request.query_params)
        failed = failed_rows(run, chosen_loop(outline_of(run), query.get("loop"), run).id, query.get("parent", ()))
        return Response(failed.values("cause").annotate(count=Count("*")).order_by("-count", "cause")[:MOST_CAUSES])
