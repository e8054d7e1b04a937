import asyncio
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from runtime.connections import Connection
from runtime.connections.choice import Unavailable
from runtime.connections.connection import address_fault
from runtime.models.listing import list_models
from studio.api.errors import RefusalSerializer
from studio.api.requests import checked
from studio.connections import serializers as forms
from studio.connections.models import StoredConnection, environment_default
from studio.connections.presets import PRESETS
from studio.connections.serializers import change
from studio.operations.deletion import connection_uses
from studio.workspaces.access import MayLookUp, require_somewhere
from studio.workspaces.credentials import CredentialViewSet

TESTED = {200: forms.ConnectionTestSerializer, 400: RefusalSerializer}


@extend_schema_view(
    create=extend_schema(
        request=forms.NewConnectionSerializer, responses={201: forms.ConnectionSerializer, 400: RefusalSerializer}
    ),
    partial_update=extend_schema(
        request=forms.ConnectionSettingsSerializer, responses={200: forms.ConnectionSerializer, 400: RefusalSerializer}
    ),
)
class ConnectionViewSet(CredentialViewSet[StoredConnection]):
    queryset = StoredConnection.objects.select_related("workspace")
    serializer_class = forms.ConnectionSerializer
    new_form, settings_form = forms.NewConnectionSerializer, forms.ConnectionSettingsSerializer

    def change(self, stored: StoredConnection, form: dict[str, Any]) -> None:
        change(stored, form)

    def uses(self, stored: StoredConnection) -> str:
        return connection_uses(stored)

    @extend_schema(request=forms.AddressSerializer, responses=TESTED)
    @action(["post"], detail=True)
    def test(self, request: Request, pk: str) -> Response:
        """Lists the models, as stored or, given a body, with changes that are not saved."""
        stored = self.stored("edit")
        if request.data:
            change(stored, checked(forms.AddressSerializer, request.data))
        return _tested(stored.opened())

    @extend_schema(operation_id="connections_test_new", request=forms.AddressSerializer, responses=TESTED)
    @action(["post"], detail=False, url_path="test")
    def test_new(self, request: Request) -> Response:
        """Lists the models of a connection that is not stored yet."""
        require_somewhere(request.user, "edit")
        form = checked(forms.AddressSerializer, request.data)
        return _tested(Connection("", form["base_url"], form.get("api_key", "")))

    @extend_schema(responses=forms.PresetSerializer(many=True))
    @action(["get"], detail=False, pagination_class=None, permission_classes=[MayLookUp])
    def presets(self, request: Request) -> Response:
        return Response(forms.PresetSerializer(PRESETS, many=True).data)

    @extend_schema(responses=forms.EnvironmentSerializer)
    @action(["get"], detail=False)
    def environment(self, request: Request) -> Response:
        """The connection that the server's environment gives, which is the default in every workspace."""
        require_somewhere(request.user, "view")
        found = environment_default()
        described = found and {
            # What is wrong with an address may be that it holds a password.
            "base_url": "" if address_fault(found.base_url) else found.base_url,
            "has_key": bool(found.api_key),
            "default_model": found.model or "",
            "fault": found.fault(),
        }
        return Response(forms.EnvironmentSerializer({"connection": described}).data)

    @extend_schema(request=None, responses=forms.ConnectionTestSerializer)
    @action(["post"], detail=False, url_path="environment/test")
    def test_environment(self, request: Request) -> Response:
        require_somewhere(request.user, "edit")
        if found := environment_default():
            return _tested(found)
        raise NotFound("The server's environment gives no connection.")


def _tested(connection: Connection) -> Response:
    try:
        listing = asyncio.run(list_models(connection))
    except Unavailable as error:
        return Response({"models": [], "error": str(error)})
    return Response({"models": listing.models, "error": None, **({"note": listing.note} if listing.note else {})})
