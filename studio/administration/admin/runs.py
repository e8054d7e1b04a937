from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import truncatechars
from django.utils.html import format_html, format_html_join

from graph.problems import Refusal
from runtime.usage import Caps
from studio.administration.pages import Page, ReadOnly, Undeletable, badge, link
from studio.asks.models import waiting_for
from studio.execution import lifecycle
from studio.execution.starting import checks
from studio.execution.starting.duplicates import resuming
from studio.execution.starting.repeats import latest_retry
from studio.execution.starting.run_requests import record, request_for
from studio.flows.models import Flow
from studio.runs.counts import cost_text, summary
from studio.runs.models import ItemEdit, Run, Status
from studio.runs.provider_waits import open_batches

LONGEST_CAUSE = 120


class OriginFilter(admin.SimpleListFilter):
    title = parameter_name = "origin"
    CHOICES: dict[str, dict[str, Any]] = {
        "Full runs": {"ancestry": "", "trial": None},
        "Trials": {"trial__isnull": False},
        "Child runs": {"ancestry__gt": ""},
        "All but child runs": {"ancestry": ""},
        "Webhooks": {"trigger_event__startswith": "webhook"},
        "Schedules": {"trigger_event__startswith": "schedule"},
        "Forms": {"trigger_event__startswith": "form"},
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in self.CHOICES]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(**self.CHOICES.get(self.value() or "", {}))


class Flows(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(Flow.objects.order_by("name").values_list("pk", "name"))


@admin.register(Run)
class RunAdmin(ReadOnly, Undeletable, Page):
    """No page reads a run's items: their counts are kept on its own row."""

    list_display = ["__str__", "workspace", "state", "outcome", "spent", "by", "began"]
    list_filter = ["status", "created_at", OriginFilter, "workspace", ("flow", Flows)]
    search_fields = ["flow__name", "error", "=id"]
    fields = ["id", "workspace", "flow", "version", "state", "error", "reason", "items", "tokens", "spent", "by"]
    fields += ["provider_batches", "parent", "retry_of", "retried_as", "created_at", "finished_at"]
    actions = ["retry", "resume", "pause", "cancel"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Run.summaries().filter(flow__deleted_at=None).select_related("workspace")

    def buttons(self, thing: Run) -> list[str]:
        return ["retry"] if thing.has_ended else ["resume" if thing.status == Status.PAUSED else "pause", "cancel"]

    def view_on_site(self, run: Run) -> str:
        return f"/runs/{run.pk}"

    @admin.display(description="Status", ordering="status")
    def state(self, run: Run) -> str:
        if waiting_for(run) == "provider":
            return badge(Status.RUNNING, "At provider")
        return badge(Status.FAILED, "All failed") if run.all_failed else badge(run.status)

    def items(self, run: Run) -> str:
        lines = (summary(loop, counts, run.reused_rows, run.unchanged_rows) for loop, counts in run.loops.items())
        return "; ".join(lines) or "-"

    def outcome(self, run: Run) -> str:
        return truncatechars(run.error or run.reason or self.items(run), LONGEST_CAUSE)

    @admin.display(description="Created (UTC)", ordering="created_at")
    def began(self, run: Run) -> str:
        return f"{run.created_at:%Y-%m-%d %H:%M}"

    def tokens(self, run: Run) -> str:
        return f"{run.usage.total_tokens:,}" + " (estimated)" * run.tokens_estimated

    @admin.display(description="Cost", ordering="cost")
    def spent(self, run: Run) -> str:
        return cost_text(run.cost)

    @admin.display(description="Started by")
    def by(self, run: Run) -> str:
        return ", by a ".join(map(str, filter(None, (run.started_by, run.triggered_by)))) or "-"

    def provider_batches(self, run: Run) -> str:
        """With the ids that the provider's own pages show."""
        lines = (
            (batch.provider_id or "Being submitted", f"{batch.finished:,} of {batch.lines:,}", batch.fault)
            for batch in open_batches(run).order_by("created_at")
        )
        return format_html_join("", "<div>{}: {} requests finished. {}</div>", lines) or "-"

    def retried_as(self, run: Run) -> str:
        return format_html_join(", ", "{}", ([link(each)] for each in Run.summaries().filter(retry_of=run))) or "-"

    @admin.action(description="Retry")
    def retry(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, lambda run: _retried(run, request.user))

    @admin.action(description="Resume")
    def resume(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, _resumed)

    @admin.action(description="Pause")
    def pause(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, _paused)

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, chosen: Any) -> HttpResponse:
        return self.act_on_each(request, chosen, _cancelled)


def _retried(run: Run, user: Any) -> str:
    if run.trial:
        raise Refusal("it is a trial. Try again in the editor.")

    def is_not_retried() -> None:
        if later := latest_retry(run):
            raise Refusal(f"it has been retried already. Retry run {later.number} instead.")

    is_not_retried()
    run_request, plan = request_for(run.version.document, {}, batch=run.as_batch)
    run_request = checks.as_retry(run_request.provided(is_not_retried), run, plan)
    checks.check(run_request, plan, run.workspace)
    kept = "" if run_request.caps == Caps() else " and keeps the cap"
    return format_html(
        "retried as {}, which reuses what it can{}.", link(record(run_request, run.flow, user=user)), kept
    )


def _resumed(run: Run) -> str:
    root = Run.summaries().get(pk=run.root_id)
    if root.status == Status.PAUSED and root.caps.reached_by(root.usage):
        raise Refusal("it has reached its cap. Resume it in the studio, where you can raise or lift the cap.")
    if root.status == Status.PAUSED and ItemEdit.objects.filter(run=root).exists():
        raise Refusal("it has edited items, which only a retry takes. Retry it, or resume it in the studio.")
    checks.check_resumable(run, Caps())
    with resuming(run):
        lifecycle.requeue(run.root_id, Caps())
    return "resumed."


def _paused(run: Run) -> str:
    lifecycle.pause(run.root_id)
    return "it pauses once its calls in flight have finished."


def _cancelled(run: Run) -> str:
    lifecycle.cancel(run.pk)
    return "cancelled."
