"""What is streamed out of a run."""

from dataclasses import replace
from typing import Any

from django.http import HttpResponseBase
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.problems import Refusal
from graph.values import quote
from studio.api.requests import checked
from studio.api.streams import streamed
from studio.execution.recording.files import zipped_files
from studio.fields import storable
from studio.reports.items.batches import stream_batch
from studio.reports.items.export import export
from studio.reports.items.selection import Selection
from studio.reports.presenting import handed_on
from studio.reports.serializers.runs import RunFileSerializer
from studio.routes.runs.queries import CONTENT_TYPES, ExportQuery, HeadersQuery
from studio.routes.runs.selections import choices_from, selection_from
from studio.routes.runs.views.base import RunRoutes
from studio.runs import slots
from studio.runs.models import Run, RunFile
from studio.storage.blobs import blob_pieces
from studio.workspaces.access import fetch


def download_name(run: Run, ending: str) -> str:
    return f"{slugify(run.flow.name[:80], allow_unicode=True) or 'flow'}-run-{run.number}{ending}"


def _as_asked(run: Run, request: Request) -> slots.Change | None:
    return handed_on(run, **checked(HeadersQuery, request.query_params))


class DownloadRoutes(RunRoutes):
    @extend_schema(
        parameters=[ExportQuery], responses={(200, type): OpenApiTypes.BINARY for type in CONTENT_TYPES.values()}
    )
    @action(["get"], detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """A row for each selected item: its own columns, each step's result, its status and its error, as chosen."""
        run, query = self.run("view"), checked(ExportQuery, request.query_params)
        (loop, selection), format = selection_from(run, query), query["format"]
        # So that some of the rows are not later taken for all of them.
        marks = {Selection(loop.id): "", Selection(loop.id, status="new"): "-new"}
        filters = replace(selection, sort="index", descending=False, unnest=None)
        mark = next((mark for each, mark in marks.items() if each == filters), "-filtered")
        # Two loops' downloads would otherwise have one name.
        which = f"-{loop.id}" if len(run.loops) > 1 else ""
        if selection.unnest:
            which += f"-{slugify(selection.unnest.label(loop).replace('.', '-')[:80], allow_unicode=True)}"
        name = download_name(run, f"{which}{mark}.{format.removeprefix('plain-')}")
        choices = choices_from(query["choices"]) if "choices" in query else None
        pieces = export(run, loop, selection, format, which=query.get("columns"), choices=choices)
        return streamed(pieces, CONTENT_TYPES[format], name)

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

    @extend_schema(parameters=[HeadersQuery], responses=OpenApiTypes.ANY)
    @action(["get"], detail=True)
    def output(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        return streamed(slots.stream(run, run.output, _as_asked(run, request)), "application/json")

    @extend_schema(parameters=[OpenApiParameter("node", location="path"), HeadersQuery], responses=OpenApiTypes.ANY)
    @action(["get"], detail=True, url_path="steps/(?P<node>[^/]+)/output")
    def step_output(self, request: Request, pk: str, node: str) -> HttpResponseBase:
        """The whole output of a step outside the loops."""
        run = self.run("view")
        packed = next((step for step in run.steps if step["node"] == node), None)
        if packed is None:
            raise NotFound(f"The run has no record of a step {quote(node)} outside its loops.")
        return streamed(slots.stream(run, packed["output"], _as_asked(run, request)), "application/json")

    @extend_schema(parameters=[HeadersQuery], responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def variables(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        return streamed(slots.stream_object(run, run.variables, _as_asked(run, request)), "application/json")

    @extend_schema(parameters=[HeadersQuery], responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def batch(self, request: Request, pk: str) -> HttpResponseBase:
        """The result of a batch that has ended: every row with its output or its error."""
        run = self.run("view")
        if not run.batch:
            raise Refusal("This run is not a batch. Its items are under iterations/.")
        if not run.has_ended:
            raise Refusal(
                f"The batch is {run.status}, and has a result once it has ended. Its rows are under iterations/."
            )
        return streamed(stream_batch(run, change=_as_asked(run, request)), "application/json")


class RunFileView(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: Any, name: str) -> HttpResponseBase:
        """A file that `output_file` saved. Always a download, so that a page in it never runs here."""
        file = RunFile.objects.filter(run=fetch(request.user, "view", Run.summaries(), pk), name=storable(name)).first()
        if file is None:
            raise NotFound(f"The run has no file {quote(name)}.")
        return streamed(blob_pieces(file.stored_as), "application/octet-stream", name.rpartition("/")[2])
