"""What is streamed out of a run."""

from typing import Any

from django.http import HttpResponseBase
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from studio.api.requests import checked
from studio.api.streams import streamed
from studio.runs import slots
from studio.runs.api.queries import SelectionQuery, selection_from
from studio.runs.api.routes import RunRoutes
from studio.runs.items.export import export
from studio.runs.items.selection import Selection
from studio.runs.models import Run, RunFile
from studio.runs.recording.files import zipped_files

CONTENT_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl; charset=utf-8",
}


class ExportQuery(SelectionQuery):
    format = serializers.ChoiceField(list(CONTENT_TYPES), default="csv")


class RunFileSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()


def download_name(run: Run, ending: str) -> str:
    return f"{slugify(run.flow.name[:80], allow_unicode=True) or 'flow'}-run-{run.number}{ending}"


class DownloadRoutes(RunRoutes):
    @extend_schema(
        parameters=[ExportQuery], responses={(200, type): OpenApiTypes.BINARY for type in CONTENT_TYPES.values()}
    )
    @action(["get"], detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """A row for each selected item: its own columns, each step's result, its status and its error."""
        run, query = self.run("view"), checked(ExportQuery, request.query_params)
        (loop, selection), format = selection_from(run, query), query["format"]
        # So that some of the rows are not later taken for all of them.
        is_whole = selection == Selection(loop.id, sort=selection.sort, descending=selection.descending)
        name = download_name(run, f"{'' if is_whole else '-filtered'}.{format}")
        return streamed(export(run, loop, selection, format), CONTENT_TYPES[format], name)

    @extend_schema(responses=RunFileSerializer(many=True))
    @action(["get"], detail=True)
    def files(self, request: Request, pk: str) -> Response:
        """Those that `output_file` has saved, in the order of the items."""
        files: Any = RunFile.objects.filter(run=self.run("view")).order_by("path", "name").values("name")
        return self.get_paginated_response(self.paginate_queryset(files))

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def zip(self, request: Request, pk: str) -> HttpResponseBase:
        """Every file that `output_file` has saved."""
        run = self.run("view")
        return streamed(zipped_files(run), "application/zip", download_name(run, "-files.zip"))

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
