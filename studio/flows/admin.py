import json
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html

from studio.admin_base import LookOnly, Page, Rows
from studio.fields import storable
from studio.flows.models import Flow, FlowVersion


def as_block(document: Any) -> str:
    return format_html("<pre>{}</pre>", storable(json.dumps(document, indent=2, ensure_ascii=False)))


class Versions(LookOnly, Rows):
    model = FlowVersion
    fields = ["number", "created_at"]
    readonly_fields = ["created_at"]
    can_delete = False
    show_change_link = True


@admin.register(Flow)
class FlowAdmin(LookOnly, Page):
    list_display = ["name", "workspace", "published", "updated_at"]
    list_filter = ["workspace"]
    list_select_related = ["workspace", "published"]
    search_fields = ["name"]
    fields = ["name", "workspace", "revision", "published", "updated_at", "document"]
    inlines = [Versions]

    def view_on_site(self, flow: Flow) -> str:
        return f"/flows/{flow.pk}"

    @admin.display(description="Draft")
    def document(self, flow: Flow) -> str:
        return as_block(flow.draft)


@admin.register(FlowVersion)
class FlowVersionAdmin(LookOnly, Page):
    list_display = ["flow", "number", "created_at"]
    ordering = ["-created_at"]
    fields = ["flow", "number", "created_at", "content"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return FlowVersion.objects.filter(flow__deleted_at=None)

    @admin.display(description="Document")
    def content(self, version: FlowVersion) -> str:
        return as_block(version.document)
