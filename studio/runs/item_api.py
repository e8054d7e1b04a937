"""Reading a run's items and steps."""

from typing import Any

from django.db.models import Count
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from graph.problems import Refusal
from graph.values import quote
from studio.api.paging import Paging
from studio.api.requests import checked
from studio.runs.item_serializers import FailureSerializer, ItemMapSerializer, IterationSerializer, StepRecordSerializer
from studio.runs.models import Run
from studio.runs.presenting import chosen_loop, outline_of, show_iteration
from studio.runs.queries import IterationQuery, PassQuery, StepQuery
from studio.runs.routes import RunRoutes
from studio.runs.rows import LoopRows
from studio.runs.step_list import select_steps


class ItemRoutes(RunRoutes):
    def loop_rows(self, run: Run) -> LoopRows:
        query = checked(PassQuery, self.request.query_params)
        return LoopRows(run, chosen_loop(outline_of(run), query.get("loop"), run).id, query.get("parent", ()))

    @extend_schema(parameters=[IterationQuery], responses=IterationSerializer(many=True))
    @action(["get"], detail=True)
    def iterations(self, request: Request, pk: str) -> Response:
        """A loop's items in order, also those that have not begun."""
        run, query = self.run("view"), checked(IterationQuery, request.query_params)
        loop = chosen_loop(outline_of(run), query.get("loop"), run)

        def select(offset: int, limit: int) -> tuple[int, list[dict[str, Any]]]:
            rows = LoopRows(run, loop.id, query.get("parent", ()))
            count, found = rows.select(query.get("status"), query.get("cause"), offset, limit)
            return count, [show_iteration(run, loop, item, record) for item, record in found]

        return Paging().window(request, select)

    @extend_schema(parameters=[StepQuery], responses=StepRecordSerializer(many=True))
    @action(["get"], detail=True)
    def steps(self, request: Request, pk: str) -> Response:
        run, query = self.run("view"), checked(StepQuery, request.query_params)
        plan, node = outline_of(run), query.get("node")
        if node and node not in plan.nodes:
            raise Refusal(f"This run's flow has no node {quote(node)}.")
        return Paging().window(
            request, lambda offset, limit: select_steps(run, plan, node, query.get("iteration"), offset, limit)
        )

    @extend_schema(parameters=[PassQuery], responses=ItemMapSerializer)
    @action(["get"], detail=True)
    def map(self, request: Request, pk: str) -> Response:
        return Response({"cells": self.loop_rows(self.run("view")).letters()})

    @extend_schema(parameters=[PassQuery], responses=FailureSerializer(many=True))
    @action(["get"], detail=True, pagination_class=None)
    def failures(self, request: Request, pk: str) -> Response:
        """The hundred commonest causes."""
        failed = self.loop_rows(self.run("view")).begun.filter(status="failed")
        return Response(failed.values("cause").annotate(count=Count("pk")).order_by("-count", "cause")[:100])
