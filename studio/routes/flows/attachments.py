from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.values import quote
from runtime.tables import File, Reading, read_files
from studio.api.bodies import JsonParser
from studio.api.errors import ConflictingSerializer
from studio.api.requests import checked
from studio.fields import storable
from studio.flows.attachments import serializers as forms
from studio.flows.attachments.attaching import attach, keep_detached, kept_files, read_for, summary_of
from studio.flows.models import Attachment, Flow
from studio.workspaces.access import fetch, workspace_for_new

PREVIEWED = {200: forms.FilePreviewSerializer, 400: forms.UnreadableSerializer}
ATTACHED = {200: forms.AttachedSerializer, 400: forms.UnreadableSerializer, 409: ConflictingSerializer}
UPLOAD = {"multipart/form-data": forms.UploadSerializer}
OPTIONS = {"application/json": forms.ReadingOptionsSerializer}


def uploaded(request: Request) -> tuple[list[File], dict[str, Any]]:
    options = checked(forms.UploadSerializer, request.data)
    return forms.files_from(options.pop("file")), options


def previewed(files: list[File], options: dict[str, Any]) -> Response:
    table = read_files(files, Reading(**options))
    choices = {"lists": table.lists, "undos": table.undos, "examples": table.examples}
    return Response(forms.FilePreviewSerializer(summary_of(files, table) | choices).data)


def attachment_of(flow: Flow, input: str) -> Attachment:
    attachment = flow.attachments.filter(input=storable(input)).first()
    if attachment is None:
        raise NotFound(f"No file is attached to the input {quote(input)}.")
    return attachment


class PreviewView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=UPLOAD, responses=PREVIEWED)
    def post(self, request: Request) -> Response:
        """Reads a file, or several documents, and keeps nothing."""
        workspace_for_new(request.user)
        return previewed(*uploaded(request))


class AttachmentView(APIView):
    parser_classes = [MultiPartParser, JsonParser]

    @extend_schema(parameters=[forms.AttachingQuery], request=UPLOAD, responses=ATTACHED)
    def put(self, request: Request, pk: Any, input: str) -> Response:
        """Keeps a file, or several documents, beside the draft, as the value of a list input."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        return self._attached(flow, input, *uploaded(request))

    @extend_schema(parameters=[forms.AttachingQuery], request=OPTIONS, responses=ATTACHED)
    def post(self, request: Request, pk: Any, input: str) -> Response:
        """Reads the attached file again, with these options in place of the earlier ones."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        files, options = kept_files(attachment_of(flow, input)), checked(forms.ReadingOptionsSerializer, request.data)
        # Or a file that has been replaced meanwhile would come back.
        return self._attached(flow, input, files, options, flow.revision)

    @extend_schema(parameters=[forms.RevisionQuery], responses={204: None, 409: ConflictingSerializer})
    def delete(self, request: Request, pk: Any, input: str) -> Response:
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        attach(flow, input, None, **checked(forms.RevisionQuery, request.query_params))
        return Response(status=204)

    def _attached(
        self, flow: Flow, input: str, files: list[File], options: dict[str, Any], revision: int | None = None
    ) -> Response:
        query = checked(forms.AttachingQuery, self.request.query_params)
        flow.check_revision(query.get("revision"))
        file = read_for(flow, input, files, options)
        if query.get("detached"):
            keep_detached(file)
        else:
            attach(flow, input, file, query.get("revision", revision))
        return Response(forms.AttachedSerializer(file).data)


class AttachmentPreviewView(APIView):
    @extend_schema(request=OPTIONS, responses=PREVIEWED)
    def post(self, request: Request, pk: Any, input: str) -> Response:
        """How the attached file would read with these options. Nothing changes."""
        attachment = attachment_of(fetch(request.user, "edit", Flow.objects.all(), pk), input)
        return previewed(kept_files(attachment), checked(forms.ReadingOptionsSerializer, request.data))


class AttachmentCopyView(APIView):
    @extend_schema(parameters=[forms.RevisionQuery], request=forms.CopyAttachmentSerializer, responses=ATTACHED)
    def post(self, request: Request, pk: Any, input: str) -> Response:
        """Attaches the same file, read in the same way, to another input of the flow."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        file, other = attachment_of(flow, input), checked(forms.CopyAttachmentSerializer, request.data)["to"]
        attach(flow, other, file, **checked(forms.RevisionQuery, request.query_params))
        return Response(forms.AttachedSerializer(attachment_of(flow, other)).data)
