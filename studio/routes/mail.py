"""A workspace's mail connection."""

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.problems import Conflict, Refusal
from runtime.mail.addresses import AddressError, one_address
from runtime.mail.connection import NO_CONNECTION
from studio.api.errors import RefusalSerializer
from studio.api.requests import checked
from studio.mail import serializers as forms
from studio.mail.models import StoredMailConnection, mail_for, stored_mail
from studio.operations.deletion import mail_uses
from studio.workspaces.access import workspace_to
from studio.workspaces.credentials import ForceQuery
from studio.workspaces.models import Workspace, setup_lock


class MailView(APIView):
    @extend_schema(responses=forms.MailSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The stored connection or, in the default workspace, the one that the server's environment gives."""
        return _described(workspace_to(request.user, "edit", pk))

    @extend_schema(request=forms.MailSettingsSerializer, responses={200: forms.MailSerializer, 400: RefusalSerializer})
    def put(self, request: Request, pk: int) -> Response:
        body = request.data
        with setup_lock():
            workspace = workspace_to(request.user, "edit", pk)
            stored = stored_mail(workspace) or StoredMailConnection(workspace=workspace)
            forms.change(stored, checked(forms.MailSettingsSerializer, body))
            stored.save()
        return _described(workspace)

    @extend_schema(parameters=[ForceQuery], responses={204: None, 409: RefusalSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        stored = stored_mail(workspace_to(request.user, "edit", pk))
        if stored is None:
            return Response(status=204)
        if not checked(ForceQuery, request.query_params).get("force") and (uses := mail_uses(stored)):
            raise Conflict(uses)
        with setup_lock():
            stored.delete()
        return Response(status=204)


class MailTestView(APIView):
    @extend_schema(
        request=forms.MailTestRequestSerializer, responses={200: forms.MailTestSerializer, 400: RefusalSerializer}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Logs in and names the sender, with the workspace's connection or with settings that are not saved."""
        workspace = workspace_to(request.user, "edit", pk)
        form = checked(forms.MailTestRequestSerializer, request.data)
        try:
            to = one_address(getattr(request.user, "email", "")) if form.pop("send", False) else None
        except AddressError:
            raise Refusal("Your account has no mail address to send to. Add one on the Account page.") from None
        if form and "host" not in form:
            raise ValidationError({"host": "This field is required."})
        connection = forms.connection_from(form, stored_mail(workspace)) if form else mail_for(workspace)
        if connection is None:
            raise Refusal(NO_CONNECTION)
        try:
            forms.try_out(connection, to)
        except Refusal as refusal:
            return Response({"error": str(refusal), "sent_to": None})
        return Response({"error": None, "sent_to": to and to.addr_spec})


def _described(workspace: Workspace) -> Response:
    return Response(forms.MailSerializer({"connection": mail_for(workspace)}).data)
