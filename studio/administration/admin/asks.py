from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Prefetch
from django.http import HttpRequest
from django.template.defaultfilters import truncatechars
from django.utils.html import format_html

from graph.values import as_text
from graph.wording import listed
from studio.administration.forms import ModelForm
from studio.administration.pages import Page, Undeletable, badge
from studio.asks.models import Ask
from studio.fields import storable
from studio.runs.models import Run
from studio.runs.paths import path_of
from studio.workspaces.access import who_may

LONGEST_LISTED = 120


class AssigneeForm(ModelForm):
    assigned_to = forms.ModelChoiceField(
        User.objects.none(),
        label="Assignee",
        required=False,
        empty_label="Any reviewer",
        help_text="The editors of the workspace can always answer.",
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if field := self.fields.get("assigned_to"):
            assert isinstance(field, forms.ModelChoiceField)
            field.queryset = who_may("answer", self.instance.workspace_id).order_by("username")
            # Saving the page as it is must not show the question to every reviewer.
            if Ask.stranded().filter(pk=self.instance.pk).exists():
                field.required, field.empty_label = True, "Choose someone"
                field.help_text = format_html("It is for {}, who can no longer answer.", self.instance.assignee_name)


class AssigneeFilter(admin.SimpleListFilter):
    title = parameter_name = "assignee"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("stranded", "Cannot answer")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(pk__in=Ask.stranded()) if self.value() else queryset


@admin.register(Ask)
class AskAdmin(Undeletable, Page):
    """An open question can be handed to someone else. It is answered in the inbox."""

    form = AssigneeForm
    list_display = ["excerpt", "title", "item_number", "run", "workspace", "state", "person", "answered_by"]
    list_display += ["created_at"]
    list_filter = ["status", AssigneeFilter, "workspace"]
    search_fields = ["title", "assignee", "assigned_to__username"]
    ordering = ["-created_at"]
    fields = ["run", "title", "item_number", "asked", "choices", "assigned_to", "created_at", "state"]
    fields += ["answered", "answered_by", "answered_at"]
    readonly_fields = [str(name) for name in fields if name != "assigned_to"]

    def get_queryset(self, request: HttpRequest) -> Any:
        asks = Ask.live().order_by("-created_at").defer("item", "drafts")
        return asks.select_related("workspace", "assigned_to").prefetch_related(Prefetch("run", Run.summaries()))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Ask | None = None) -> bool:
        return obj is None or obj.status == Ask.Status.OPEN

    def save_model(self, request: HttpRequest, obj: Ask, form: Any, change: bool) -> None:
        obj.assignee = obj.assigned_to.username if obj.assigned_to else ""
        # Not the whole row: someone may have answered meanwhile.
        obj.save(update_fields=["assignee", "assigned_to"])

    def view_on_site(self, ask: Ask) -> str:
        return f"/inbox?run={ask.run_id}"

    @admin.display(description="Item")
    def item_number(self, ask: Ask) -> str:
        return ".".join(str(index + 1) for index in path_of(ask.path)) or "-"

    @admin.display(description="Status", ordering="status")
    def state(self, ask: Ask) -> str:
        return badge(ask.status)

    @admin.display(description="Assignee", ordering="assigned_to__username")
    def person(self, ask: Ask) -> str:
        return ask.assignee_name

    @admin.display(description="Question")
    def excerpt(self, ask: Ask) -> str:
        return truncatechars(self.asked(ask), LONGEST_LISTED)

    @admin.display(description="Options")
    def choices(self, ask: Ask) -> str:
        fields = ask.schema and f"The fields {listed(ask.schema['properties'])}"
        return storable("\n".join(ask.options) or fields or "Any text") + ", to approve or reject" * ask.has_exits

    @admin.display(description="Question")
    def asked(self, ask: Ask) -> str:
        return storable(ask.question)

    @admin.display(description="Answer")
    def answered(self, ask: Ask) -> str:
        return storable(as_text(ask.answer))
