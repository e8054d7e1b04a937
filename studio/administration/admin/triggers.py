import json
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.html import format_html

from graph.values import parse_json
from studio.administration.forms import RuledForm
from studio.administration.pages import Page, address_of, list_address
from studio.fields import storable
from studio.flows.models import Flow
from studio.routes.triggers.serializers import NewTriggerSerializer
from studio.runs.models import Run
from studio.triggers.editing import change, check, new_address
from studio.triggers.models import Trigger
from studio.triggers.schedules import at_fault, in_words
from studio.workspaces.models import setup_lock

ROW_CHOICES = [(True, "Only new and changed rows"), (False, "Every row, each time")]


class FlowField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, flow: Flow) -> str:
        """Two workspaces may each have a flow of one name."""
        return f"{flow} ({flow.workspace})"


class TriggerForm(RuledForm):
    serializer = NewTriggerSerializer

    flow = FlowField(
        Flow.objects.exclude(published=None).select_related("workspace").defer("draft"), help_text="A published one"
    )
    inputs = forms.CharField(required=False, help_text="A JSON object", widget=forms.Textarea({"rows": 3}))
    reuse = forms.NullBooleanField(
        label="Rows",
        widget=forms.Select(choices=[("", "As usual for its kind"), *ROW_CHOICES]),
        help_text="A new schedule usually runs only new and changed rows, and a webhook or a form every row",
    )
    title = forms.CharField(required=False, help_text="Empty for the flow's name")
    from_flow = forms.CharField(
        label="Inputs from the flow",
        required=False,
        help_text="Names with commas between. The form does not ask for them, and takes the flow's file or default",
    )
    asked = forms.CharField(
        label="Inputs that it asks for", required=False, help_text="Likewise. Empty in a new form for all the others"
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = {**self.initial, "inputs": storable(json.dumps(self.instance.inputs, ensure_ascii=False))}
        self.initial |= {name: ", ".join(getattr(self.instance, name)) for name in ("from_flow", "asked")}
        if self.is_new:
            self.initial["reuse"] = None
        else:
            self.fields["reuse"].widget.choices = ROW_CHOICES

    def clean_from_flow(self) -> list[str]:
        return str(self.cleaned_data["from_flow"]).replace(",", " ").split()

    def clean_asked(self) -> list[str]:
        return str(self.cleaned_data["asked"]).replace(",", " ").split()

    def clean_inputs(self) -> Any:
        """Django's own field for JSON takes NaN, and writes lone surrogates into the page."""
        try:
            return parse_json(self.cleaned_data["inputs"] or "{}")
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def as_request(self, typed: dict[str, Any]) -> dict[str, Any]:
        if not typed["cron"]:
            del typed["cron"]
        if self.is_new and not typed["asked"]:
            del typed["asked"]
        if typed["reuse"] is None:
            del typed["reuse"]
        if not self.is_new:
            typed.setdefault("reuse", self.instance.reuse)
        return typed

    def apply(self, form: dict[str, Any]) -> None:
        flow, kind = self.cleaned_data["flow"], self.cleaned_data["kind"]
        self.instance.flow, self.instance.workspace, self.instance.kind = flow, flow.workspace, kind
        form = {"cron": "", **form}
        check(self.instance, form)
        change(self.instance, form)
        # Django copies the cleaned values to the instance afterwards.
        self.cleaned_data["asked"] = self.instance.asked


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("at fault", "At fault")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Trigger]) -> QuerySet[Trigger]:
        return at_fault(queryset) if self.value() else queryset


@admin.register(Trigger)
class TriggerAdmin(Page):
    form = TriggerForm
    list_display = ["__str__", "workspace", "enabled", "when", "next_at", "fault", "runs"]
    list_filter = ["kind", "enabled", StateFilter, "workspace"]
    search_fields = ["flow__name"]
    readonly_fields = ["next_at", "fault"]
    fieldsets = [
        (None, {"fields": ["flow", "kind", "enabled", "inputs", "reuse", "max_tokens", "max_cost", "fault"]}),
        ("For a schedule", {"fields": ["cron", "time_zone", "next_at"]}),
        ("For a webhook", {"fields": ["per_minute"]}),
        ("For a form", {"fields": ["title", "description", "from_flow", "asked"]}),
    ]
    actions = ["switch_off", "replace_address"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Trigger.live()

    def buttons(self, thing: Trigger) -> list[str]:
        return ["replace_address"] if thing.kind == Trigger.Kind.WEBHOOK else []

    def view_on_site(self, trigger: Trigger) -> str:
        return f"/flows/{trigger.flow_id}/triggers"

    def save_model(self, request: HttpRequest, obj: Trigger, form: Any, change: bool) -> None:
        if not change:
            obj.created_by_id = request.user.pk
        super().save_model(request, obj, form, change)

    def when(self, trigger: Trigger) -> str:
        if trigger.kind == Trigger.Kind.FORM:
            return format_html('<a href="/forms/{}">From its page</a>', trigger.pk)
        return f"{in_words(trigger.cron)} ({trigger.time_zone})" if trigger.cron else f"At …{trigger.ending}"

    def runs(self, trigger: Trigger) -> str:
        return format_html('<a href="{}">Its runs</a>', list_address(Run, trigger=trigger.pk))

    def response_add(self, request: HttpRequest, obj: Trigger, post_url_continue: Any = None) -> HttpResponse:
        if obj.kind == Trigger.Kind.WEBHOOK:
            return self.address_page(request, obj)
        return super().response_add(request, obj, post_url_continue)

    def address_page(self, request: HttpRequest, trigger: Trigger) -> HttpResponse:
        advice = "Whoever has this address can run the flow and read the results."
        return self.shown_once(request, f"Address for {trigger.flow}", new_address(request, trigger), advice)

    @admin.action(description="Switch off")
    @setup_lock()
    def switch_off(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, _switched_off)

    @admin.action(description="Replace the address")
    @setup_lock()
    def replace_address(self, request: HttpRequest, chosen: Any) -> HttpResponse | None:
        if [trigger.kind for trigger in chosen] != [Trigger.Kind.WEBHOOK]:
            self.message_user(request, "Choose one webhook.", "error")
            return None
        trigger = chosen[0]
        # The confirmation names the address that it is for, so that a reload cannot replace the new one too.
        if "replaces" not in request.POST:
            context = {"title": "Replace the address?", "opts": self.opts, "trigger": trigger}
            return TemplateResponse(
                request, "admin/replace_address.html", self.admin_site.each_context(request) | context
            )
        if request.POST["replaces"] == trigger.digest:
            return self.address_page(request, trigger)
        self.message_user(request, f"The address was replaced already. It now ends in {trigger.ending}.", "warning")
        return redirect(address_of(trigger))


def _switched_off(trigger: Trigger) -> str:
    trigger.save(update_fields=change(trigger, {"enabled": False}))
    return "switched off."
