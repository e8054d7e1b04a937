from typing import Any

from django.http import HttpResponseBase
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from graph.problems import Refusal
from runtime.tables import Reading
from studio.api.errors import ConflictingSerializer, RefusalSerializer
from studio.api.requests import IDEMPOTENCY_KEY, UUID_PATTERN, checked, idempotency_key
from studio.api.streams import streamed
from studio.execution import lifecycle
from studio.execution.starting.duplicates import KeyReused
from studio.flows.attachments.attaching import PREVIEW_ROWS
from studio.flows.attachments.serializers import UnreadableSerializer, UploadSerializer, take_upload
from studio.flows.attachments.uploads import ticket_for
from studio.forms import starting
from studio.forms.access import Job, first_runs, forms_for, job_like, job_with, listed_for, title_of, why_closed
from studio.forms.files import keep_file, read_for
from studio.forms.presenting import show_form, show_job, show_summary
from studio.forms.results import Results
from studio.routes.flows.attachments import preview_of
from studio.routes.forms import serializers as shapes
from studio.routes.runs.views.values import VALUE_TYPES
from studio.runs.models import Run, Status
from studio.triggers.models import Trigger

TYPES = {name: (VALUE_TYPES | {"zip": "application/zip"})[name] for name in shapes.FORMATS}
STARTED = {202: shapes.FormRunSerializer, 400: RefusalSerializer, 409: ConflictingSerializer}


def form_of(request: Request, pk: Any) -> Trigger:
    form = forms_for(request.user).select_related("created_by").filter(pk=pk).first()
    if form is None:
        raise NotFound("There is no such form, or you have no access to it.")
    return form


class FormViewSet(GenericViewSet[Trigger]):
    queryset = Trigger.objects.none()
    serializer_class = shapes.FormSummarySerializer
    lookup_value_regex = UUID_PATTERN
    pagination_class = None

    def list(self, request: Request) -> Response:
        """Those that are open, and closed ones of which the caller has runs."""
        return Response(shapes.FormSummarySerializer(map(show_summary, listed_for(request.user)), many=True).data)

    @extend_schema(responses=shapes.FormPageSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(shapes.FormPageSerializer(show_form(form_of(request, pk))).data)

    @extend_schema(
        request={"multipart/form-data": UploadSerializer},
        parameters=[shapes.FormFileQuery],
        responses={200: shapes.FormFileSerializer, 400: UnreadableSerializer},
    )
    @action(["post"], detail=True, parser_classes=[MultiPartParser])
    def files(self, request: Request, pk: str) -> Response:
        """Reads a file, or documents, and keeps them for the caller until an hour after their last use."""
        form = form_of(request, pk)
        if reason := why_closed(form):
            raise PermissionDenied(reason)
        options = checked(UploadSerializer, request.data)
        named = checked(shapes.FormFileQuery, request.query_params).get("field")
        fields = [each for each in starting.opened(form)[2] if each.type == "list" and named in (None, each.name)]
        upload = take_upload(options, request.user)
        with upload.unpacked() as files:
            table, reading = read_for(fields, files, Reading(**options))
            ticket = ticket_for(request.user, form.workspace_id, upload.name, files)
            key = keep_file(form, request.user, upload.name, files, table, reading)
        own = {"upload": ticket, "key": key, "row_numbers": table.row_numbers[:PREVIEW_ROWS]}
        return Response(shapes.FormFileSerializer(preview_of(upload.name, table) | own).data)

    @extend_schema(
        request=shapes.FormEntriesSerializer,
        responses={200: shapes.FormCheckSerializer, 400: RefusalSerializer, 409: ConflictingSerializer},
    )
    @action(["post"], detail=True)
    def check(self, request: Request, pk: str) -> Response:
        """What is still missing from these entries, or else what their run would take. It starts nothing."""
        form = form_of(request, pk)
        entries = starting.checked_entries(form, request.user, checked(shapes.FormEntriesSerializer, request.data))
        shown = {
            "version": form.flow.published and form.flow.published.number,
            "ready": not entries.problems,
            "problems": entries.problems,
            "lists": [{"field": name, "columns": matches} for name, matches in entries.matches.items()],
            "estimate": None if entries.problems else starting.estimate_for(form, entries),
            "earlier": None if entries.problems else job_like(form, request.user, entries.digest, sends=entries.sends),
        }
        return Response(shapes.FormCheckSerializer(shown).data)


RUN = OpenApiParameter("run", OpenApiTypes.UUID, "path", description="Its id, or that of one of its retries")


@extend_schema(parameters=[OpenApiParameter("id", OpenApiTypes.UUID, "path")])
class FormRunViewSet(GenericViewSet[Run]):
    queryset = Run.objects.none()
    serializer_class = shapes.FormRunSerializer
    lookup_url_kwarg = "run"
    lookup_value_regex = UUID_PATTERN

    def job(self, run: Any) -> Job:
        job = job_with(form_of(self.request, self.kwargs["pk"]), self.request.user, run)
        if job is None:
            raise NotFound("You have no such run of this form.")
        return job

    def shown(self, run: Any, status: int = 200) -> Response:
        return Response(shapes.FormRunSerializer(show_job(self.job(run), whole=True)).data, status)

    def list(self, request: Request, pk: str) -> Response:
        """The caller's own, newest first."""
        form = form_of(request, pk)
        page = self.paginate_queryset(first_runs(form, request.user)) or []
        jobs = [show_job(Job.of(form, first), whole=False) for first in page]
        return self.get_paginated_response(shapes.FormRunSerializer(jobs, many=True).data)

    @extend_schema(request=shapes.FormEntriesSerializer, parameters=[IDEMPOTENCY_KEY], responses=STARTED)
    def create(self, request: Request, pk: str) -> Response:
        """Runs the published version, under the form's cap. It makes the same checks as `check/`."""
        form, given = form_of(request, pk), checked(shapes.FormEntriesSerializer, request.data)
        try:
            return self.shown(starting.start(form, request.user, given, idempotency_key(request)).pk, 202)
        except KeyReused as refusal:
            return Response({"error": str(refusal)}, 422)

    @extend_schema(parameters=[RUN])
    def retrieve(self, request: Request, pk: str, run: str) -> Response:
        return self.shown(run)

    @extend_schema(request=None, parameters=[RUN], responses={200: shapes.FormRunSerializer, 400: RefusalSerializer})
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str, run: str) -> Response:
        """A run that has ended meanwhile stays as it is."""
        lifecycle.cancel_if_unfinished(self.job(run).latest.pk)
        return self.shown(run)

    @extend_schema(request=None, parameters=[RUN], responses=STARTED)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str, run: str) -> Response:
        """Does what failed or was left undone, within what is left of the run's cap."""
        starting.retry(self.job(run), request.user)
        return self.shown(run, 202)

    @extend_schema(
        parameters=[RUN, shapes.FormDownloadQuery],
        responses={(200, type): OpenApiTypes.BINARY for type in TYPES.values()},
    )
    @action(["get"], detail=True)
    def download(self, request: Request, pk: str, run: str) -> HttpResponseBase:
        job, query = self.job(run), checked(shapes.FormDownloadQuery, request.query_params)
        offered = Results(job).downloads()
        download = next((each for each in offered if query.get("key", each.key) == each.key), None)
        if download is None:
            raise Refusal("This run has no such download." if offered else "This run has nothing to download yet.")
        format = query.get("format", download.formats[0])
        if format not in download.formats:
            raise Refusal(f"This download comes only as {' or '.join(download.formats)}.")
        if query["new"] and not download.has_new_rows:
            raise Refusal("This download cannot be narrowed to new rows.")
        marks = [download.label] * (download is not offered[0]) + ["new"] * query["new"]
        marks += ["incomplete"] * (job.latest.status != Status.SUCCEEDED)
        words = [title_of(job.form)[:80], "run", str(job.first.number), *marks]
        name = f"{slugify(' '.join(words)[:200], allow_unicode=True)}.{format}"
        return streamed(download.write(format, query["new"]), TYPES[format], name)
