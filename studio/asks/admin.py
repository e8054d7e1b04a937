from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from studio.admin_base import LookOnly, Page
from studio.asks.models import Ask
from studio.fields import storable


@admin.register(Ask)
class AskAdmin(LookOnly, Page):
    list_display = ["title", "workspace", "status", "assignee", "answered_by", "created_at"]
    list_filter = ["status", "workspace"]
    ordering = ["-created_at"]
    fields = ["run", "title", "asked", "assignee", "created_at", "status", "answered", "answered_by", "answered_at"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).filter(run__flow__deleted_at=None)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Its run would wait for ever."""
        return False

    def asked(self, ask: Ask) -> str:
        return storable(ask.question)

    def answered(self, ask: Ask) -> str:
        return storable(ask.answer)
