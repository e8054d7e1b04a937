"""Starting, reading and controlling runs."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.batches import Batch
from graph.plan import Plan
from graph.values import quote
from runtime.usage import Caps
from studio.api.bodies import JsonParser
from studio.api.errors import RefusalSerializer
from studio.api.requests import checked
from studio.api.streams import streamed
from studio.fields import storable
from studio.flows.models import Flow
from studio.runs import lifecycle
from studio.runs.api import forms
from studio.runs.api.canvas import CanvasRoutes
from studio.runs.api.downloads import DownloadRoutes
from studio.runs.api.items import ItemRoutes
from studio.runs.api.listing import RunQuery, select_runs
from studio.runs.api.serializers import RunSerializer, RunSummarySerializer, texts
from studio.runs.api.upload_form import RunWithFilesSerializer, run_form
from studio.runs.models import Run, RunFile
from studio.runs.presenting import show_run
from studio.runs.starting import checks
from studio.runs.starting.orders import Order, order_for, record
from studio.runs.starting.uploads import with_files
from studio.storage import blob_pieces
from studio.workspaces.access import fetch, may, visible


class StartedRunSerializer(RunSerializer):
    notes = texts(help_text="On how the files that were sent with it were read")


CHANGED = {200: RunSerializer, 400: RefusalSerializer}
STARTED = {202: StartedRunSerializer, 400: RefusalSerializer}


def caps_in(form: dict[str, Any]) -> Caps:
    return Caps(form.get("max_tokens"), form.get("max_cost"))


def order_from(
    form: dict[str, Any], document: Any, attached_to: Flow | None, batch: Batch | None = None
) -> tuple[Order, Plan]:
    terms = {"trial": form.get("trial"), "caps": caps_in(form), "fresh": form.get("fresh", ())}
    return order_for(document, form.get("inputs", {}), attached_to, batch=batch, **terms)


def start(request: Request, order: Order, plan: Plan, flow: Flow, notes: Sequence[str] = ()) -> Response:
    checks.check(order, plan, flow.workspace)
    return Response({**show_run(record(order, flow, user=request.user), can_edit=True), "notes": notes}, 202)


class StartRunView(APIView):
    parser_classes = [JsonParser, MultiPartParser]

    @extend_schema(
        request={"application/json": forms.NewRunSerializer, "multipart/form-data": RunWithFilesSerializer},
        responses=STARTED,
    )
    def post(self, request: Request, pk: Any) -> Response:
        """Runs the saved draft. Its attachments fill the inputs that are given neither as values nor as files."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        form, files, reading = run_form(request)
        order, plan = order_from(form, flow.draft, flow)
        order, notes = with_files(order, files, reading, flow.workspace_id)
        return start(request, order, plan, flow, notes)


class RunViewSet(CanvasRoutes, ItemRoutes, DownloadRoutes):
    @extend_schema(responses=RunSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        run = self.run("view")
        return Response(show_run(run, can_edit=may(request.user, "edit", run.workspace_id)))

    @extend_schema(request=None, responses=CHANGED)
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        """Calls in flight finish and are kept. The run is paused once they have, with its parents and children."""
        lifecycle.pause(self.run("edit").root_id)
        return self.retrieve(request, pk)

    @extend_schema(request=None, responses=CHANGED)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        lifecycle.cancel(self.run("edit").pk)
        return self.retrieve(request, pk)

    @extend_schema(request=forms.CapsSerializer, responses=CHANGED)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        run, caps = self.run("edit"), caps_in(checked(forms.CapsSerializer, request.data))
        checks.check_resumable(run, caps)
        lifecycle.requeue(run.root_id, caps)
        return self.retrieve(request, pk)

    @extend_schema(parameters=[RunQuery], responses=RunSummarySerializer(many=True))
    def list(self, request: Request) -> Response:
        runs = visible(request.user, select_runs(checked(RunQuery, request.query_params)))
        return self.get_paginated_response(RunSummarySerializer(self.paginate_queryset(runs), many=True).data)


class RunFileView(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: Any, name: str) -> HttpResponseBase:
        """A file that `output_file` saved. Always a download, so that a page in it never runs here."""
        file = RunFile.objects.filter(run=fetch(request.user, "view", Run.summaries(), pk), name=storable(name)).first()
        if file is None:
            raise NotFound(f"The run has no file {quote(name)}.")
        return streamed(blob_pieces(file.stored_as), "application/octet-stream", name.rpartition("/")[2])
