"""A stored secret as the API and the admin panel show it, and the rules for changing it."""

from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from graph.values import quote
from runtime.network.hosts import canonical_pattern
from runtime.secrets import NAME, Secret
from studio.api.fields import texts, workspace_field
from studio.api.requests import Form
from studio.encryption import KeyFileError, encrypt
from studio.secrets.models import StoredSecret
from studio.workspaces.credentials import CredentialSerializer, place
from studio.workspaces.models import LONGEST_NAME

LONGEST_VALUE, LONGEST_HOST, MOST_HOSTS = 8000, 255, 100
HOSTS_NEEDED = "Name the hosts that may be sent it, such as api.example.com, or type * to allow any host."


class SecretSerializer(CredentialSerializer):
    """The value is never given back, not even in part."""

    hosts = texts()
    updated_at = serializers.DateTimeField()
    fault = serializers.SerializerMethodField(help_text="Why it cannot be used")

    def get_fault(self, stored: StoredSecret) -> str | None:
        return stored.opened().defect


class SecretSettingsSerializer(Form):
    name = serializers.CharField(max_length=LONGEST_NAME)
    value = serializers.CharField(
        max_length=LONGEST_VALUE, help_text="A change may leave it out, unless it lets more hosts have the secret"
    )
    hosts = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_HOST),
        allow_empty=False,
        max_length=MOST_HOSTS,
        error_messages={"required": HOSTS_NEEDED, "empty": HOSTS_NEEDED},
        help_text="The only hosts that may be sent it, such as api.example.com or *.example.com. * is any host.",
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
    workspace = workspace_field()


class EnvironmentSecretsSerializer(serializers.Serializer[Any]):
    workspace = serializers.IntegerField(allow_null=True)
    names = texts()
    hosts = serializers.DictField(child=texts(), help_text="By name")
    faults = serializers.DictField(child=serializers.CharField(), help_text="Why one cannot be used, by name")


def change(stored: StoredSecret, form: dict[str, Any]) -> None:
    """Applies a checked form, without saving."""
    place(stored, form.get("name", stored.name))
    hosts = form.get("hosts", stored.hosts)
    if "value" in form:
        try:
            stored.encrypted_value = encrypt(form["value"])
        except KeyFileError as error:
            raise ValidationError({"value": f"The value cannot be encrypted. {error}"}) from None
    # Otherwise any editor could read a secret, by adding a server of their own.
    elif _widens(stored, hosts):
        raise ValidationError({"value": "Enter the value again. A saved one goes only to the hosts it was saved for."})
    stored.hosts = hosts


def _widens(stored: StoredSecret, hosts: list[str]) -> bool:
    before = Secret(stored.name, "", tuple(stored.hosts))
    return not all(map(before.may_go_to, hosts))
