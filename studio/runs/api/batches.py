"""Starting a batch, and reading its result."""

from dataclasses import fields, replace
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.batches import ROWS, Batch
from graph.problems import Refusal
from graph.structural import MAX_CONCURRENCY, MAX_ITERATIONS
from runtime.tables import File, Reading
from studio.api.bodies import JsonParser
from studio.api.errors import RefusalSerializer
from studio.api.requests import checked
from studio.api.streams import streamed
from studio.flows.attachments.serializers import UploadSerializer
from studio.flows.models import Flow
from studio.runs.api.forms import CapsSerializer
from studio.runs.api.routes import RunRoutes
from studio.runs.api.runs import STARTED, caps_in, start
from studio.runs.api.serializers import ON_ERROR
from studio.runs.items.batches import stream_batch
from studio.runs.services import services_for
from studio.runs.starting.orders import Order, batched, plan_of
from studio.runs.starting.sending import ChangeSerializer, changes
from studio.runs.starting.uploads import with_files
from studio.workspaces.access import fetch


class BatchOptionsSerializer(CapsSerializer):
    on_error = serializers.ChoiceField(ON_ERROR, required=False)
    concurrency = serializers.IntegerField(required=False, min_value=1, max_value=MAX_CONCURRENCY)
    columns = serializers.JSONField(
        required=False, help_text="For an input that does not take the column of its own name, the one that it takes"
    )
    trial = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=MAX_ITERATIONS)

    def validate_columns(self, columns: Any) -> Any:
        if not isinstance(columns, dict) or not all(isinstance(column, str) for column in columns.values()):
            raise serializers.ValidationError('Write an object of inputs and columns, such as {"name": "First name"}.')
        return columns


class BatchOfRowsSerializer(BatchOptionsSerializer):
    rows = serializers.ListField(help_text="Each an object of inputs and other columns, or null")


class BatchOfFileSerializer(BatchOptionsSerializer, UploadSerializer):
    pass


def _among(form: dict[str, Any], wanted: type[Batch | Reading]) -> dict[str, Any]:
    return {field.name: form[field.name] for field in fields(wanted) if field.name in form}


class StartBatchView(APIView):
    parser_classes = [JsonParser, MultiPartParser]

    @extend_schema(
        request={"application/json": BatchOfRowsSerializer, "multipart/form-data": BatchOfFileSerializer},
        responses=STARTED,
    )
    def post(self, request: Request, pk: Any) -> Response:
        """Runs the saved draft once for each row, of a list or of a file."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        form = checked(BatchOfFileSerializer if request.FILES else BatchOfRowsSerializer, request.data)
        plan, batch = plan_of(flow.draft), Batch(**_among(form, Batch))
        order = Order(flow.draft, {}, trial=form.get("trial"), caps=caps_in(form), batch=batch)
        if request.FILES:
            files = [File(file.name, file.read()) for file in form["file"]]
            order, notes = with_files(order, {ROWS: files}, Reading(**_among(form, Reading)), flow.workspace_id)
        else:
            order, notes = replace(order, inputs={ROWS: form["rows"]}), []
        return start(request, order, batched(plan, batch), flow, notes)


class ChangesView(APIView):
    @extend_schema(responses={200: ChangeSerializer(many=True), 400: RefusalSerializer})
    def get(self, request: Request, pk: Any) -> Response:
        """The requests other than GET that a run of the saved draft may send."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        return Response(ChangeSerializer(changes(plan_of(flow.draft), services_for(flow.workspace)), many=True).data)


class BatchRoutes(RunRoutes):
    @extend_schema(responses=OpenApiTypes.OBJECT)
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
        return streamed(stream_batch(run), "application/json")
