from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from studio.admin_base import LookOnly, Page
from studio.runs.counts import cost_text, summary
from studio.runs.models import Run


@admin.register(Run)
class RunAdmin(LookOnly, Page):
    list_display = ["__str__", "workspace", "status", "items", "tokens", "spent", "started_by", "created_at"]
    list_filter = ["status", "workspace"]
    search_fields = ["flow__name"]
    fields = [
        "id",
        "workspace",
        "flow",
        "version",
        "status",
        "error",
        "reason",
        "items",
        "tokens",
        "spent",
        "retry_of",
        "started_by",
        "created_at",
        "finished_at",
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Run.summaries().filter(flow__deleted_at=None).select_related("workspace", "started_by")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A later retry would pay again for what a deleted run had recorded."""
        return False

    def view_on_site(self, run: Run) -> str:
        return f"/runs/{run.pk}"

    def items(self, run: Run) -> str:
        return "; ".join(summary(loop, counts) for loop, counts in run.loops.items()) or "-"

    def tokens(self, run: Run) -> str:
        return f"{run.usage.total_tokens:,}"

    @admin.display(description="Cost")
    def spent(self, run: Run) -> str:
        return cost_text(run.cost)
