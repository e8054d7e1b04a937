import asyncio
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from graph.problems import Refusal
from runtime.connections.choice import Unavailable
from runtime.models.listing import list_models
from studio.administration.forms import RuledForm, write_only
from studio.administration.pages import CredentialPage
from studio.connections.models import StoredConnection
from studio.connections.serializers import ConnectionSettingsSerializer, change
from studio.operations.deletion import connection_uses


class ConnectionForm(RuledForm):
    serializer = ConnectionSettingsSerializer

    api_key = write_only("Key", "It is never shown again. Leave it empty to keep the saved one.")
    keyless = forms.BooleanField(label="This server needs no key", required=False)

    def as_request(self, typed: dict[str, Any]) -> dict[str, Any]:
        if not typed["api_key"] and not typed["keyless"]:
            del typed["api_key"]
        return typed

    def apply(self, form: dict[str, Any]) -> None:
        change(self.instance, form)


@admin.register(StoredConnection)
class ConnectionAdmin(CredentialPage):
    form = ConnectionForm
    list_display = ["name", "workspace", "base_url", "default_model", "has_key"]
    list_filter = ["workspace"]
    search_fields = ["name", "base_url"]
    fields = ["workspace", "name", "base_url", "api_key", "keyless", "default_model"]
    fields += ["requests_per_minute", "tokens_per_minute", "input_price", "output_price"]
    actions = ["test"]

    def uses(self, stored: StoredConnection) -> str:
        return connection_uses(stored)

    def buttons(self, thing: Any) -> list[str]:
        return ["test"]

    @admin.display(boolean=True)
    def has_key(self, stored: StoredConnection) -> bool:
        return stored.has_key

    @admin.action(description="Test")
    def test(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, _tested)


def _tested(stored: StoredConnection) -> str:
    try:
        listing = asyncio.run(list_models(stored.opened()))
    except Unavailable as error:
        raise Refusal(str(error)) from None
    return f"it works. {listing.note or f'Models on offer: {len(listing.models):,}.'}"
