"""Tokens and cost, by workspace and flow."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, Sum
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils import timezone

from studio.administration.pages import list_address
from studio.runs.counts import cost_text
from studio.runs.models import Run

PERIODS = {"month": "This month", "last": "Last month", "week": "Past 7 days", "all": "All time"}
SUMS = {
    "runs": Count("pk"),
    "prompt": Sum("prompt_tokens"),
    "completion": Sum("completion_tokens"),
    "spent": Sum("cost", default=0.0),
    "unpriced": Count("pk", filter=Q(cost=None)),
    "estimated": Count("pk", filter=Q(tokens_estimated=True)),
}


def usage_page(request: HttpRequest) -> TemplateResponse:
    period = request.GET.get("period", "month")
    bounds = _bounds(period, timezone.now())
    # A child's usage is part of its parent's.
    runs: Any = Run.objects.filter(ancestry="", **bounds)
    counted = {"origin": "All but child runs", **bounds}
    by_workspace: dict[tuple[str, int], list[Any]] = defaultdict(list)
    flows: Any = runs.values("workspace", "workspace__name", "flow", "flow__name", "flow__deleted_at").annotate(**SUMS)
    for flow in flows.order_by("-spent", "-prompt", "flow__name"):
        by_workspace[flow["workspace__name"], flow["workspace"]].append(flow)
    workspaces = [
        [
            _line(name, flows, workspace__id__exact=pk, **counted),
            *(_line(_flow_name(flow), [flow], flow__id__exact=flow["flow"], **counted) for flow in flows),
        ]
        for (name, pk), flows in sorted(by_workspace.items())
    ]
    context = {"title": "Usage and cost", "periods": PERIODS.items(), "period": period, "workspaces": workspaces}
    return TemplateResponse(request, "admin/usage.html", admin.site.each_context(request) | context)


def _bounds(period: str, now: datetime) -> dict[str, datetime]:
    month = now.replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    return {
        "month": {"created_at__gte": month},
        "last": {"created_at__gte": (month - timedelta(days=1)).replace(day=1), "created_at__lt": month},
        "week": {"created_at__gte": now - timedelta(days=7)},
    }.get(period, {})


def _flow_name(flow: dict[str, Any]) -> str:
    return str(flow["flow__name"]) + (" (deleted)" if flow["flow__deleted_at"] else "")


def _line(name: str, flows: list[Any], **filters: Any) -> dict[str, Any]:
    """It links to the runs that it counts. The list of runs lacks those of deleted flows, so then it has no link."""
    url = "" if any(flow["flow__deleted_at"] for flow in flows) else list_address(Run, **filters)
    totals = {column: sum(flow[column] for flow in flows) for column in SUMS}
    cost = cost_text(None if totals["unpriced"] == totals["runs"] else totals["spent"])
    figures = [cost if column == "spent" else f"{total:,}" for column, total in totals.items()]
    return {"name": name, "url": url, "figures": figures}
