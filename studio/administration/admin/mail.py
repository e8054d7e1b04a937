from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from graph.problems import Refusal
from studio.administration.forms import RuledForm, write_only
from studio.administration.pages import CredentialPage
from studio.mail.models import StoredMailConnection, stored_mail
from studio.mail.serializers import MailSettingsSerializer, change, completed, try_out
from studio.operations.deletion import mail_uses


class MailForm(RuledForm):
    serializer = MailSettingsSerializer

    password = write_only("Password", "It is never shown again. Leave it empty to keep the saved one.")
    password.strip = False

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        usual = {"port": "By default 587 for STARTTLS, and 465 for TLS.", "sender": "By default the user name."}
        for name, help_text in usual.items():
            self.fields[name].required, self.fields[name].help_text = False, help_text

    def as_request(self, typed: dict[str, Any]) -> dict[str, Any]:
        if not typed["password"]:
            del typed["password"]
        return typed

    def apply(self, form: dict[str, Any]) -> None:
        if self.is_new and stored_mail(self.cleaned_data["workspace"]):
            raise Refusal("This workspace has a mail connection already. Change that one.")
        change(self.instance, form)
        # Django sets the model's fields once more, from what the form gives it.
        form |= completed(form)


@admin.register(StoredMailConnection)
class MailAdmin(CredentialPage):
    form = MailForm
    list_display = ["host", "workspace", "port", "security", "sender"]
    list_filter = ["workspace"]
    list_select_related = ["workspace"]
    search_fields = ["host", "sender"]
    fields = ["workspace", "host", "security", "port", "user", "password", "sender", "messages_per_minute"]
    actions = ["test"]

    def uses(self, stored: StoredMailConnection) -> str:
        return mail_uses(stored)

    def buttons(self, thing: Any) -> list[str]:
        return ["test"]

    @admin.action(description="Test")
    def test(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, _tested)


def _tested(stored: StoredMailConnection) -> str:
    try_out(stored.opened())
    return "it works."
