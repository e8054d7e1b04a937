"""The choice of a loop's columns, or a list's. It is the flow's, and is read and changed through any of its runs."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from graph.datasets import LISTS
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.values import quote
from studio.api.errors import RefusalSerializer
from studio.api.fields import ExactText
from studio.api.requests import Form, checked
from studio.reports.items.layout import change_choices, read_choices, stored_choices
from studio.reports.presenting import chosen_loop
from studio.reports.values.origins import origin_of
from studio.reports.values.places import Place, value_at
from studio.routes.runs.queries import LoopQuery
from studio.routes.runs.views.base import RunRoutes
from studio.runs.models import Run
from studio.runs.outline import outline_of


class ColumnChoicesSerializer(serializers.Serializer[Any]):
    order = serializers.ListField(child=serializers.CharField(), help_text="The keys of the columns that come first")
    names = serializers.DictField(child=serializers.CharField())
    shown = serializers.DictField(child=serializers.BooleanField())
    hide_others = serializers.BooleanField(help_text="Those that `shown` lacks. Otherwise only intermediate ones")


class ColumnChangeSerializer(Form):
    order = serializers.ListField(child=ExactText(), required=False, help_text="Replaces the order")
    names = serializers.DictField(child=ExactText(allow_null=True), required=False, help_text="Null takes one back")
    shown = serializers.DictField(
        child=serializers.BooleanField(allow_null=True), required=False, help_text="Null takes one back"
    )
    hide_others = serializers.BooleanField(required=False)


class TableOwnerQuery(LoopQuery):
    step = serializers.CharField(required=False, help_text="A loop, or a step outside the loops that gave a list")


CHOICES = {200: ColumnChoicesSerializer, 400: RefusalSerializer}


class ColumnRoutes(RunRoutes):
    @extend_schema(parameters=[TableOwnerQuery], responses=CHOICES)
    @action(["get"], detail=True)
    def columns(self, request: Request, pk: str) -> Response:
        """What the flow's Columns menu has chosen for this loop or step, by the ids that the steps have in this run."""
        return self._choices(self.run("view"))

    @extend_schema(parameters=[TableOwnerQuery], request=ColumnChangeSerializer, responses=CHOICES)
    @columns.mapping.patch
    def change_columns(self, request: Request, pk: str) -> Response:
        """For all the flow's runs. It makes no revision and no version."""
        return self._changed(self.run("edit"), checked(ColumnChangeSerializer, request.data))

    @extend_schema(parameters=[TableOwnerQuery], responses=CHOICES)
    @columns.mapping.delete
    def reset_columns(self, request: Request, pk: str) -> Response:
        return self._changed(self.run("edit"), None)

    def _changed(self, run: Run, change: dict[str, Any] | None) -> Response:
        change_choices(run, *self._whose(run), change)
        return self._choices(run)

    def _choices(self, run: Run) -> Response:
        return Response(read_choices(stored_choices(run, *self._whose(run))).model_dump())

    def _whose(self, run: Run) -> tuple[Plan, PlanNode, tuple[PlanNode, ...]]:
        """The plan, the step, and the steps whose choices it starts from."""
        plan, query = outline_of(run), checked(TableOwnerQuery, self.request.query_params)
        id = query.get("step")
        if id is None or (id in plan.nodes and plan.nodes[id].body):
            return plan, chosen_loop(plan, id or query.get("loop"), run), ()
        if id in plan.nodes and (loop := plan.nodes[id].parent):
            raise Refusal(f"The step {quote(id)} is inside the loop {quote(loop)}, whose table has its columns.")
        value = value_at(run, Place(id))
        origin = origin_of(run, plan, Place(id), value if isinstance(value, LISTS) else [])
        return (plan, origin.step, origin.inherits) if origin else (plan, plan.nodes[id], ())
