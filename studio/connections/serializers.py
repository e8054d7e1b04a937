"""A stored connection as the API and the admin panel show it, and the rules for changing it."""

from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from runtime.connections.connection import address_fault, key_fault
from studio.api.fields import LARGEST_NUMBER, Dollars, texts, workspace_field
from studio.api.requests import Form
from studio.connections.models import LONGEST_ADDRESS, LONGEST_MODEL, StoredConnection, environment_default
from studio.encryption import KeyFileError
from studio.workspaces.credentials import CredentialSerializer, place
from studio.workspaces.models import LONGEST_NAME

LONGEST_KEY = 8000
HIGHEST_PRICE = 1_000_000


class ConnectionSerializer(CredentialSerializer):
    """The key is never given back, not even in part."""

    base_url = serializers.CharField()
    has_key = serializers.BooleanField()
    default_model = serializers.CharField()
    requests_per_minute = serializers.IntegerField(allow_null=True)
    tokens_per_minute = serializers.IntegerField(allow_null=True)
    input_price = serializers.FloatField(allow_null=True)
    output_price = serializers.FloatField(allow_null=True)
    is_default = serializers.SerializerMethodField(help_text="Whether steps that name no connection use this one")
    fault = serializers.SerializerMethodField(help_text="Why it cannot be used")

    def get_is_default(self, stored: StoredConnection) -> bool:
        return not environment_default() and stored == stored.workspace.connections.first()

    def get_fault(self, stored: StoredConnection) -> str | None:
        return stored.opened().fault()


class AddressSerializer(Form):
    base_url = serializers.CharField(max_length=LONGEST_ADDRESS)
    api_key = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=LONGEST_KEY,
        help_text="Empty for none. If left out, a stored key is kept, provided that the address is the same.",
    )

    def validate_base_url(self, base_url: str) -> str:
        if fault := address_fault(base_url):
            raise serializers.ValidationError(fault)
        return base_url.rstrip("/")

    def validate_api_key(self, api_key: str) -> str:
        if fault := key_fault(api_key):
            raise serializers.ValidationError(fault)
        return api_key


def _limit() -> serializers.IntegerField:
    return serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=LARGEST_NUMBER)


def _price() -> Dollars:
    return Dollars(
        required=False,
        allow_null=True,
        min_value=0,
        max_value=HIGHEST_PRICE,
        help_text="US dollars per million tokens, in place of the price table",
    )


class ConnectionSettingsSerializer(AddressSerializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    default_model = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_MODEL)
    requests_per_minute = _limit()
    tokens_per_minute = _limit()
    input_price = _price()
    output_price = _price()

    def validate_name(self, name: str) -> str:
        if "{{" in name:
            raise serializers.ValidationError("Leave out {{, which a step would read as a template.")
        return name


class NewConnectionSerializer(ConnectionSettingsSerializer):
    workspace = workspace_field()


class ConnectionTestSerializer(serializers.Serializer[Any]):
    models = texts()
    error = serializers.CharField(allow_null=True, help_text="Why the models could not be listed")
    note = serializers.CharField(required=False, help_text="Why a connection that works lists none")


class PresetSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    base_url = serializers.CharField()
    needs_key = serializers.BooleanField()
    hint = serializers.CharField()


class EnvironmentConnectionSerializer(serializers.Serializer[Any]):
    base_url = serializers.CharField()
    has_key = serializers.BooleanField()
    default_model = serializers.CharField()
    fault = serializers.CharField(allow_null=True)


class EnvironmentSerializer(serializers.Serializer[Any]):
    connection = EnvironmentConnectionSerializer(allow_null=True)


def change(stored: StoredConnection, form: dict[str, Any]) -> None:
    """Applies a checked form, without saving."""
    place(stored, form.get("name", stored.name))
    moved = form.get("base_url", stored.base_url) != stored.base_url
    # Otherwise any editor could read a key, by pointing its connection at a server of their own.
    if moved and stored.has_key and "api_key" not in form:
        raise ValidationError(
            {"api_key": "Enter the key again. A saved key is only sent to the address it was saved for."}
        )
    for name, value in form.items():
        if name != "api_key":
            setattr(stored, name, value)
    if (stored.input_price is None) != (stored.output_price is None):
        missing = "input_price" if stored.input_price is None else "output_price"
        raise ValidationError({missing: "Give both prices, or neither."})
    if "api_key" in form:
        try:
            stored.set_key(form["api_key"])
        except KeyFileError as error:
            raise ValidationError({"api_key": f"The key cannot be encrypted. {error}"}) from None
