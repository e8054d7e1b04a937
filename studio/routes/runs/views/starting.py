"""Starting runs and batches."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.batches import ROWS, Batch
from graph.cells import Notation
from graph.plan import Plan
from runtime.tables import Reading
from runtime.usage import Caps
from studio.api.bodies import JsonParser
from studio.api.errors import ConflictingSerializer, RefusalSerializer
from studio.api.requests import IDEMPOTENCY_KEY, Form, built_from, checked, idempotency_key
from studio.execution.services import services_for
from studio.execution.starting import checks, estimates
from studio.execution.starting.duplicates import KeyReused
from studio.execution.starting.run_requests import RunRequest, batched, plan_of, record, request_for
from studio.execution.starting.sending import ChangeSerializer, changes
from studio.execution.starting.uploads import with_files
from studio.flows.attachments.serializers import take_upload, upload_from
from studio.flows.models import Flow
from studio.reports.presenting import show_run
from studio.reports.serializers.retries import DryRunSerializer
from studio.reports.serializers.runs import StartedRunSerializer
from studio.routes.runs import forms
from studio.workspaces.access import fetch

STARTED = {202: StartedRunSerializer, 400: RefusalSerializer, 409: ConflictingSerializer}
STARTED_OR_DRY = {200: DryRunSerializer, **STARTED}


def request_from(
    form: dict[str, Any], document: Any, attached_to: Flow | None, batch: Batch | None = None
) -> tuple[RunRequest, Plan]:
    terms = {"trial": forms.trial_in(form), "caps": built_from(form, Caps), "fresh": form.get("fresh", ())}
    terms |= {"reuse": form.get("reuse", False), "chosen_notation": built_from(form, Notation)}
    return request_for(document, form.get("inputs", {}), attached_to, batch=batch, **terms)


def flow_as_seen(request: Request, pk: Any, form: type[Form], data: Any) -> tuple[Flow, dict[str, Any]]:
    """The flow to run, and the checked form. A stale revision is refused before any fault of the other draft is."""
    flow, values = fetch(request.user, "edit", Flow.objects.all(), pk), checked(form, data)
    flow.check_revision(values.get("revision"))
    return flow, values


def start(
    request: Request, form: dict[str, Any], run_request: RunRequest, plan: Plan, flow: Flow, notes: Sequence[str] = ()
) -> Response:
    """Or, for a dry run, says what the run would do."""
    if form.get("dry_run"):
        return Response(DryRunSerializer(estimates.of_request(run_request, plan, flow)).data)
    checks.check(run_request, plan, flow.workspace)
    run_request = run_request.provided(partial(flow.check_revision, form.get("revision")))
    try:
        run = record(replace(run_request, name=form.get("name", "")), flow, user=request.user)
    except KeyReused as refusal:
        return Response({"error": str(refusal)}, 422)
    return Response({**show_run(run, can_edit=True), "notes": notes}, 202)


class StartRunView(APIView):
    parser_classes = [JsonParser, MultiPartParser]

    @extend_schema(
        request={"application/json": forms.NewRunSerializer, "multipart/form-data": forms.RunWithFilesSerializer},
        parameters=[IDEMPOTENCY_KEY],
        responses=STARTED,
    )
    def post(self, request: Request, pk: Any) -> Response:
        """Runs the saved draft. Its attachments fill the inputs that are given neither as values nor as files."""
        if request.content_type.startswith("multipart/"):
            flow, form = flow_as_seen(request, pk, forms.RunWithFilesSerializer, request.POST)
        else:
            flow, form = flow_as_seen(request, pk, forms.NewRunSerializer, request.data)
        files = {name: upload_from(given) for name, given in request.FILES.lists()}
        run_request, plan = request_from(form, flow.draft, flow)
        run_request, notes = with_files(run_request, files, built_from(form, Reading), flow.workspace_id)
        # Each request asks for a run of its own, and a program may well want two of the same.
        run_request = replace(run_request, idempotency_key=idempotency_key(request))
        return start(request, form, run_request, plan, flow, notes)


class StartBatchView(APIView):
    parser_classes = [JsonParser, MultiPartParser]

    @extend_schema(
        request={"application/json": forms.BatchOfRowsSerializer, "multipart/form-data": forms.BatchOfFileSerializer},
        parameters=[IDEMPOTENCY_KEY],
        responses=STARTED_OR_DRY,
    )
    def post(self, request: Request, pk: Any) -> Response:
        """Runs the saved draft once for each row, of a list or of a file."""
        has_file = bool(request.FILES) or "upload" in request.data
        kind = forms.BatchOfFileSerializer if has_file else forms.BatchOfRowsSerializer
        flow, form = flow_as_seen(request, pk, kind, request.data)
        plan, batch = plan_of(flow.draft), built_from(form, Batch)
        caps, reuse = built_from(form, Caps), form.get("reuse", False)
        run_request = RunRequest(flow.draft, {}, trial=forms.trial_in(form), caps=caps, reuse=reuse, batch=batch)
        if has_file:
            files = {ROWS: take_upload(form, request.user)}
            run_request, notes = with_files(run_request, files, built_from(form, Reading), flow.workspace_id)
        else:
            run_request, notes = (
                replace(run_request, inputs={ROWS: form["rows"]}, chosen_notation=built_from(form, Notation)),
                [],
            )
        run_request = replace(run_request, refuses_duplicate=True, idempotency_key=idempotency_key(request))
        return start(request, form, run_request, batched(plan, batch), flow, notes)


class ChangesView(APIView):
    @extend_schema(responses={200: ChangeSerializer(many=True), 400: RefusalSerializer})
    def get(self, request: Request, pk: Any) -> Response:
        """The requests other than GET that a run of the saved draft may send."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        return Response(ChangeSerializer(changes(plan_of(flow.draft), services_for(flow.workspace)), many=True).data)
