"""Lists of runs."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from studio.api.fields import workspace_field
from studio.reports.scoring.kept import is_score_due, kept_score, models_of
from studio.reports.serializers.runs import RunSummarySerializer
from studio.reports.serializers.scores import RunScoreSerializer
from studio.runs.models import Run, Status


class RunQuery(serializers.Serializer[Any]):
    workspace = workspace_field()
    flow = serializers.UUIDField(required=False)
    status = serializers.ChoiceField(Status.values, required=False)
    trial = serializers.BooleanField(required=False, allow_null=True, help_text="Only trials, or only full runs")
    since = serializers.DateTimeField(required=False, help_text="Created at this time or later")
    before = serializers.DateTimeField(required=False, help_text="Created before this time")

    def get_fields(self) -> dict[str, Any]:
        children = serializers.UUIDField(required=False, help_text="Without this or `flow`, child runs are left out")
        return {**super().get_fields(), "parent": children}


class ListedRunSerializer(RunSummarySerializer):
    models = serializers.SerializerMethodField(help_text="Those of its Model steps")
    score = serializers.SerializerMethodField(help_text="As `score/` last gave it, if that still holds")
    score_is_due = serializers.SerializerMethodField(help_text="`score/` has yet to work it out")

    def get_models(self, run: Run) -> list[str]:
        return models_of(run)

    @extend_schema_field(RunScoreSerializer(allow_null=True))
    def get_score(self, run: Run) -> Any:
        return kept_score(run)

    def get_score_is_due(self, run: Run) -> bool:
        return is_score_due(run)


def listed_runs() -> QuerySet[Run]:
    """A trial of one step belongs to the editor, and is in no list."""
    return Run.summaries().filter(target={})


def select_runs(query: dict[str, Any]) -> QuerySet[Run]:
    """Those that a checked `RunQuery` asks for, newest first."""
    trial = query.get("trial")
    conditions = {
        "workspace": query.get("workspace"),
        "flow": query.get("flow"),
        "status": query.get("status"),
        "parent": query.get("parent"),
        "trial__isnull": None if trial is None else not trial,
        "created_at__gte": query.get("since"),
        "created_at__lt": query.get("before"),
    }
    runs = listed_runs().filter(**{lookup: value for lookup, value in conditions.items() if value is not None})
    return runs if query.keys() & {"flow", "parent"} else runs.filter(parent=None)
