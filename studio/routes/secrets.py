from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from studio.api.errors import RefusalSerializer
from studio.operations.deletion import secret_uses
from studio.secrets import serializers as forms
from studio.secrets.models import StoredSecret, from_environment
from studio.secrets.serializers import change
from studio.workspaces.access import may
from studio.workspaces.credentials import CredentialViewSet
from studio.workspaces.models import Workspace


@extend_schema_view(
    create=extend_schema(
        request=forms.NewSecretSerializer, responses={201: forms.SecretSerializer, 400: RefusalSerializer}
    ),
    partial_update=extend_schema(
        request=forms.SecretSettingsSerializer, responses={200: forms.SecretSerializer, 400: RefusalSerializer}
    ),
)
class SecretViewSet(CredentialViewSet[StoredSecret]):
    queryset = StoredSecret.objects.all()
    serializer_class = forms.SecretSerializer
    new_form, settings_form = forms.NewSecretSerializer, forms.SecretSettingsSerializer

    def change(self, stored: StoredSecret, form: dict[str, Any]) -> None:
        change(stored, form)

    def uses(self, stored: StoredSecret) -> str:
        return secret_uses(stored)

    @extend_schema(responses=forms.EnvironmentSecretsSerializer)
    @action(["get"], detail=False)
    def environment(self, request: Request) -> Response:
        """The names and hosts of the secrets that the server's environment gives to the default workspace."""
        workspace = Workspace.default()
        is_visible = may(request.user, "view", workspace.pk)
        secrets = from_environment(workspace) if is_visible else {}
        return Response(
            {
                "workspace": workspace.pk if is_visible else None,
                "names": [*secrets],
                "hosts": {name: secret.hosts for name, secret in secrets.items()},
                "faults": {name: secret.defect for name, secret in secrets.items() if secret.defect},
            }
        )
