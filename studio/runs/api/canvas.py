"""What the canvas needs to draw a run."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from studio.api.requests import checked
from studio.runs.api.item_serializers import ITERATION_STATUSES, indexes
from studio.runs.api.queries import PathField
from studio.runs.api.routes import RunRoutes
from studio.runs.counts import STEP_STATUSES
from studio.runs.items.trail import trail
from studio.runs.presenting import outline_of


class TrailQuery(serializers.Serializer[Any]):
    iteration = PathField()


class VisitSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(STEP_STATUSES)
    value = serializers.CharField(allow_blank=True, help_text="Its output or its error, in a few words")
    port = serializers.CharField(allow_null=True, help_text="The exit that it took, if it has several")


class TrailItemSerializer(serializers.Serializer[Any]):
    loop = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(ITERATION_STATUSES)
    total = serializers.IntegerField(help_text="Of the items in its pass")
    value = serializers.CharField(allow_blank=True, help_text="The item, in a few words")


class TrailSerializer(serializers.Serializer[Any]):
    items = TrailItemSerializer(many=True)
    steps = VisitSerializer(many=True)


class CanvasRoutes(RunRoutes):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def document(self, request: Request, pk: str) -> Response:
        """The version of the flow that it runs."""
        return Response(self.run("view").version.document)

    @extend_schema(parameters=[TrailQuery], responses=TrailSerializer)
    @action(["get"], detail=True)
    def trail(self, request: Request, pk: str) -> Response:
        """One item's steps in brief, with those of the items around it and of the top level."""
        run, query = self.run("view"), checked(TrailQuery, request.query_params)
        return Response(trail(run, outline_of(run), query.get("iteration", ())))
