from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Prefetch
from django.http import HttpRequest

from studio.administration.forms import ModelForm
from studio.administration.pages import Lasting, Page, badge
from studio.asks.models import Ask
from studio.fields import storable
from studio.runs.models import Run
from studio.runs.paths import path_of
from studio.workspaces.access import who_may


class AssigneeForm(ModelForm):
    assignee = forms.ChoiceField(required=False, help_text="The editors of the workspace can always answer.")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if "assignee" in self.fields:
            names = who_may("answer", self.instance.workspace_id).values_list(User.USERNAME_FIELD, flat=True)
            people = [(name, name) for name in sorted({*names, self.instance.assignee} - {""})]
            self.fields["assignee"].choices = [("", "Any reviewer"), *people]  # type: ignore[attr-defined]


@admin.register(Ask)
class AskAdmin(Lasting, Page):
    """An open question can be handed to someone else. It is answered in the inbox."""

    form = AssigneeForm
    list_display = ["title", "item_number", "run", "workspace", "state", "assignee", "answered_by", "created_at"]
    list_filter = ["status", "workspace"]
    search_fields = ["title", "assignee"]
    ordering = ["-created_at"]
    fields = ["run", "title", "item_number", "asked", "assignee", "created_at", "state"]
    fields += ["answered", "answered_by", "answered_at"]
    readonly_fields = [
        "run",
        "title",
        "item_number",
        "asked",
        "created_at",
        "state",
        "answered",
        "answered_by",
        "answered_at",
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        asks = Ask.live().order_by("-created_at").defer("item", "drafts")
        return asks.select_related("workspace").prefetch_related(Prefetch("run", Run.summaries()))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Ask | None = None) -> bool:
        return obj is None or obj.status == Ask.Status.OPEN

    def save_model(self, request: HttpRequest, obj: Ask, form: Any, change: bool) -> None:
        # Not the whole row: someone may have answered meanwhile.
        obj.save(update_fields=["assignee"])

    def view_on_site(self, ask: Ask) -> str:
        return f"/inbox?run={ask.run_id}"

    @admin.display(description="Item")
    def item_number(self, ask: Ask) -> str:
        return ".".join(str(index + 1) for index in path_of(ask.path)) or "-"

    @admin.display(description="Status", ordering="status")
    def state(self, ask: Ask) -> str:
        return badge(ask.status)

    def asked(self, ask: Ask) -> str:
        return storable(ask.question)

    def answered(self, ask: Ask) -> str:
        return storable(ask.answer)
