import json
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join

from graph.problems import Refusal
from studio.administration.outline import outline
from studio.administration.pages import Page, ReadOnly, Undeletable, link, list_address
from studio.fields import storable
from studio.flows.models import Flow, FlowVersion
from studio.operations import deletion
from studio.runs.models import Run

VERSIONS_SHOWN = 10


def as_json(document: Any) -> str:
    text = storable(json.dumps(document, indent=2, ensure_ascii=False))
    return format_html("<details><summary>Show the JSON</summary><pre>{}</pre></details>", text)


class DeletedFilter(admin.SimpleListFilter):
    title = parameter_name = "deleted"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "In use"), ("yes", "Deleted")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(deleted_at__isnull=self.value() == "no") if self.value() else queryset


@admin.register(Flow)
class FlowAdmin(ReadOnly, Undeletable, Page):
    list_display = ["name", "workspace", "published", "runs", "updated_at", "deleted_at"]
    list_filter = ["workspace", DeletedFilter]
    search_fields = ["name"]
    fields = ["name", "workspace", "published", "runs", "updated_at", "deleted_at", "draft_outline", "document"]
    fields += ["latest_versions"]
    actions = ["set_aside", "restore"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Flow.with_deleted().select_related("workspace", "published").defer("draft", "published__document")

    def buttons(self, thing: Flow) -> list[str]:
        return ["restore" if thing.deleted_at else "set_aside"]

    def view_on_site(self, flow: Flow) -> str:
        return "" if flow.deleted_at else f"/flows/{flow.pk}"

    def runs(self, flow: Flow) -> str:
        return format_html('<a href="{}">Its runs</a>', list_address(Run, flow__id__exact=flow.pk))

    @admin.display(description="Versions")
    def latest_versions(self, flow: Flow) -> str:
        """Each trial after an edit leaves one, so there may be thousands."""
        latest = format_html_join(
            "", "{}, ", ([link(each)] for each in flow.versions.defer("document")[:VERSIONS_SHOWN])
        )
        return format_html(
            '{}<a href="{}">all versions</a>', latest, list_address(FlowVersion, flow__id__exact=flow.pk)
        )

    @admin.display(description="Draft")
    def draft_outline(self, flow: Flow) -> str:
        return outline(flow.draft)

    def document(self, flow: Flow) -> str:
        return as_json(flow.document)

    @admin.action(description="Delete")
    def set_aside(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, _deleted)

    @admin.action(description="Restore")
    def restore(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, lambda flow: f"it is in use, as {deletion.restore(flow)}.")


def _deleted(flow: Flow) -> str:
    try:
        deletion.delete(flow)
    except deletion.InUse as use:
        raise Refusal(f"it was not deleted. {use}") from None
    return "deleted. It can be restored."


@admin.register(FlowVersion)
class FlowVersionAdmin(ReadOnly, Undeletable, Page):
    list_display = ["number", "flow", "created_at", "published_at"]
    search_fields = ["flow__name"]
    fields = ["flow", "number", "created_at", "published_at", "outline", "json"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return FlowVersion.objects.select_related("flow").defer("document", "flow__draft").order_by("-pk")

    def outline(self, version: FlowVersion) -> str:
        return outline(version.document)

    @admin.display(description="Document")
    def json(self, version: FlowVersion) -> str:
        return as_json(version.document)
