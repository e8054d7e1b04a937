from typing import Any

from django import forms
from django.contrib import admin

from studio.administration.forms import RuledForm, write_only
from studio.administration.pages import CredentialPage
from studio.operations.deletion import secret_uses
from studio.secrets.models import StoredSecret
from studio.secrets.serializers import HOSTS_NEEDED, SecretSettingsSerializer, change


class SecretForm(RuledForm):
    serializer = SecretSettingsSerializer

    value = write_only("Value", "It is never shown again. Leave it empty to keep the saved one.")
    hosts = forms.CharField(
        label="Only for these hosts",
        help_text="As in api.example.com, *.example.org. Type * to allow any host.",
        error_messages={"required": HOSTS_NEEDED},
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = {**self.initial, "hosts": ", ".join(self.instance.hosts)}

    def as_request(self, typed: dict[str, Any]) -> dict[str, Any]:
        if not typed["value"]:
            del typed["value"]
        return typed | {"hosts": typed["hosts"].replace(",", " ").split()}

    def apply(self, form: dict[str, Any]) -> None:
        change(self.instance, form)


@admin.register(StoredSecret)
class SecretAdmin(CredentialPage):
    form = SecretForm
    list_display = ["name", "workspace", "only_for", "updated_at"]
    list_filter = ["workspace"]
    search_fields = ["name"]
    fields = ["workspace", "name", "value", "hosts"]

    def uses(self, stored: StoredSecret) -> str:
        return secret_uses(stored)

    def only_for(self, stored: StoredSecret) -> str:
        return ", ".join(stored.hosts) or "Hosts written in a flow"
