from typing import Any

from rest_framework import serializers

from graph.values import quote
from runtime.secrets import NAME
from runtime.web.hosts import canonical_pattern
from studio.api.requests import Form
from studio.secrets.models import LONGEST_NAME, StoredSecret
from studio.workspaces.access import may

LONGEST_VALUE, LONGEST_HOST, MOST_HOSTS = 8000, 255, 100


class SecretSerializer(serializers.Serializer[Any]):
    """The value is never given back, not even in part."""

    id = serializers.UUIDField()
    workspace = serializers.IntegerField(source="workspace_id")
    name = serializers.CharField()
    hosts = serializers.ListField(child=serializers.CharField())
    updated_at = serializers.DateTimeField()
    fault = serializers.SerializerMethodField(help_text="Why it cannot be used")
    can_edit = serializers.SerializerMethodField()

    def get_fault(self, stored: StoredSecret) -> str | None:
        return stored.opened().defect

    def get_can_edit(self, stored: StoredSecret) -> bool:
        return may(self.context["request"].user, "edit", stored.workspace_id)


class SecretSettingsSerializer(Form):
    name = serializers.CharField(max_length=LONGEST_NAME)
    value = serializers.CharField(
        max_length=LONGEST_VALUE, help_text="A change may leave it out, unless it lets more hosts have the secret"
    )
    hosts = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_HOST),
        required=False,
        max_length=MOST_HOSTS,
        help_text="The only hosts that may be sent it, such as api.example.com or *.example.com. Empty for any.",
    )

    def validate_name(self, name: str) -> str:
        if not NAME.fullmatch(name):
            raise serializers.ValidationError("Use letters, digits and _, not starting with a digit, as in CRM_KEY.")
        return name

    def validate_hosts(self, hosts: list[str]) -> list[str]:
        return list(dict.fromkeys(map(_pattern, hosts)))


def _pattern(written: str) -> str:
    try:
        return canonical_pattern(written)
    except ValueError:
        advice = "Write it as api.example.com or *.example.com, without https://, port or path."
        raise serializers.ValidationError(f"{quote(written)} is not a host. {advice}") from None


class NewSecretSerializer(SecretSettingsSerializer):
    workspace = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1)


class EnvironmentSecretsSerializer(serializers.Serializer[Any]):
    workspace = serializers.IntegerField(allow_null=True)
    names = serializers.ListField(child=serializers.CharField())
