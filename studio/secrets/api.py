from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from studio.api.errors import RefusalSerializer
from studio.api.requests import UUID_PATTERN, checked
from studio.secrets import serializers as forms
from studio.secrets.editing import change, save
from studio.secrets.models import StoredSecret
from studio.secrets.resolve import from_environment
from studio.workspaces.access import Action, fetch, may, visible, workspace_for_new
from studio.workspaces.models import Workspace


class SecretViewSet(GenericViewSet[StoredSecret]):
    queryset = StoredSecret.objects.none()
    serializer_class = forms.SecretSerializer
    lookup_value_regex = UUID_PATTERN

    def secret(self, needs: Action) -> StoredSecret:
        return fetch(self.request.user, needs, StoredSecret.objects.all(), self.kwargs["pk"])

    def list(self, request: Request) -> Response:
        page: Any = self.paginate_queryset(visible(request.user, StoredSecret.objects.all()))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=forms.NewSecretSerializer, responses={201: forms.SecretSerializer, 400: RefusalSerializer})
    def create(self, request: Request) -> Response:
        form = checked(forms.NewSecretSerializer, request.data)
        stored = StoredSecret(workspace=workspace_for_new(request.user, form.get("workspace")))
        change(stored, form)
        save(stored)
        return Response(self.get_serializer(stored).data, status=201)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.get_serializer(self.secret("view")).data)

    @extend_schema(
        request=forms.SecretSettingsSerializer, responses={200: forms.SecretSerializer, 400: RefusalSerializer}
    )
    def partial_update(self, request: Request, pk: str) -> Response:
        stored = self.secret("edit")
        change(stored, checked(forms.SecretSettingsSerializer, request.data, partial=True))
        save(stored)
        return Response(self.get_serializer(stored).data)

    def destroy(self, request: Request, pk: str) -> Response:
        self.secret("edit").delete()
        return Response(status=204)

    @extend_schema(responses=forms.EnvironmentSecretsSerializer)
    @action(["get"], detail=False)
    def environment(self, request: Request) -> Response:
        """The names of the secrets that the server's environment gives to the default workspace."""
        workspace = Workspace.default()
        if may(request.user, "view", workspace.pk):
            return Response({"workspace": workspace.pk, "names": [*from_environment(workspace)]})
        return Response({"workspace": None, "names": []})
