"""What is streamed out of a run."""

from django.http import HttpResponseBase
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request

from studio.api.requests import checked
from studio.api.streams import streamed
from studio.runs import slots
from studio.runs.export import export_csv
from studio.runs.presenting import chosen_loop, outline_of
from studio.runs.queries import LoopQuery
from studio.runs.routes import RunRoutes


class DownloadRoutes(RunRoutes):
    @extend_schema(parameters=[LoopQuery], responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        loop = chosen_loop(outline_of(run), checked(LoopQuery, request.query_params).get("loop"), run)
        name = f"{slugify(run.flow.name, allow_unicode=True) or 'flow'}-run-{run.number}.csv"
        return streamed(export_csv(run, loop), "text/csv; charset=utf-8", name)

    @extend_schema(responses=OpenApiTypes.ANY)
    @action(["get"], detail=True)
    def output(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        return streamed(slots.stream(run, run.output), "application/json")

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def variables(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        return streamed(slots.stream_object(run, run.variables), "application/json")
