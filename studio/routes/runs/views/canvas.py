"""What the canvas needs to draw a run."""

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from studio.api.requests import checked
from studio.reports.items.steps import trail
from studio.reports.serializers.trail import TrailSerializer
from studio.routes.runs.queries import TrailQuery
from studio.routes.runs.views.base import RunRoutes
from studio.runs.outline import outline_of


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
