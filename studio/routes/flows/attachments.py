from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.values import quote
from runtime.tables import Reading, StoredTable, read_files
from studio.api.bodies import JsonParser
from studio.api.errors import ConflictingSerializer
from studio.api.requests import checked
from studio.fields import storable
from studio.flows.attachments import serializers as forms
from studio.flows.attachments.attaching import attach, keep_detached, read_for, summary_of
from studio.flows.attachments.uploads import Upload, ticket_for
from studio.flows.models import Attachment, Flow
from studio.workspaces.access import fetch, workspace_for_new

PREVIEWED = {200: forms.FilePreviewSerializer, 400: forms.UnreadableSerializer}
ATTACHED = {200: forms.AttachedSerializer, 400: forms.UnreadableSerializer, 409: ConflictingSerializer}
UPLOAD = {"multipart/form-data": forms.UploadSerializer}
OPTIONS = {"application/json": forms.ReadingOptionsSerializer}


def preview_of(name: str, table: StoredTable) -> dict[str, Any]:
    choices = {"lists": table.lists, "undos": table.undos, "examples": table.examples, "documents": table.documents}
    return summary_of(name, table) | choices


def previewed(name: str, table: StoredTable, **more: Any) -> Response:
    return Response(forms.FilePreviewSerializer(preview_of(name, table) | more).data)


def attachment_of(flow: Flow, input: str) -> Attachment:
    attachment = flow.attachments.filter(input=storable(input)).first()
    if attachment is None:
        raise NotFound(f"No file is attached to the input {quote(input)}.")
    return attachment


class PreviewView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request={"multipart/form-data": forms.PreviewUploadSerializer}, responses=PREVIEWED)
    def post(self, request: Request) -> Response:
        """Reads a file, or documents. It keeps only documents, for an hour, so that their pages can be shown."""
        # Before the body is looked at.
        workspace_for_new(request.user)
        form = checked(forms.PreviewUploadSerializer, request.data)
        workspace = workspace_for_new(request.user, form.pop("workspace", None))
        upload = forms.take_upload(form, request.user)
        with upload.unpacked() as files:
            table = read_files(files, Reading(**form))
            if not table.documents:
                return previewed(upload.name, table)
            return previewed(upload.name, table, upload=ticket_for(request.user, workspace.pk, upload.name, files))


class AttachmentView(APIView):
    parser_classes = [MultiPartParser, JsonParser]

    @extend_schema(parameters=[forms.AttachingQuery], request=UPLOAD, responses=ATTACHED)
    def put(self, request: Request, pk: Any, input: str) -> Response:
        """Keeps a file, or several documents, beside the draft, as the value of a list input."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        form = checked(forms.UploadSerializer, request.data)
        return self._attached(flow, input, forms.take_upload(form, request.user), form)

    @extend_schema(parameters=[forms.AttachingQuery], request=OPTIONS, responses=ATTACHED)
    def post(self, request: Request, pk: Any, input: str) -> Response:
        """Reads the attached file again, with these options in place of the earlier ones."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        kept, options = attachment_of(flow, input), checked(forms.ReadingOptionsSerializer, request.data)
        # Or a file that has been replaced meanwhile would come back.
        return self._attached(flow, input, Upload.of_stored(kept.name, kept.files), options, flow.revision)

    @extend_schema(parameters=[forms.RevisionQuery], responses={204: None, 409: ConflictingSerializer})
    def delete(self, request: Request, pk: Any, input: str) -> Response:
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        attach(flow, input, None, **checked(forms.RevisionQuery, request.query_params))
        return Response(status=204)

    def _attached(
        self, flow: Flow, input: str, upload: Upload, options: dict[str, Any], revision: int | None = None
    ) -> Response:
        query = checked(forms.AttachingQuery, self.request.query_params)
        flow.check_revision(query.get("revision"))
        file = read_for(flow, input, upload, options)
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
        upload = Upload.of_stored(attachment.name, attachment.files)
        reading = Reading(**checked(forms.ReadingOptionsSerializer, request.data))
        return previewed(upload.name, read_files(upload.files, reading))


class AttachmentCopyView(APIView):
    @extend_schema(parameters=[forms.RevisionQuery], request=forms.CopyAttachmentSerializer, responses=ATTACHED)
    def post(self, request: Request, pk: Any, input: str) -> Response:
        """Attaches the same file, read in the same way, to another input of the flow."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        file, other = attachment_of(flow, input), checked(forms.CopyAttachmentSerializer, request.data)["to"]
        attach(flow, other, file, **checked(forms.RevisionQuery, request.query_params))
        return Response(forms.AttachedSerializer(attachment_of(flow, other)).data)
