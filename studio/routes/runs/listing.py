"""Lists of runs."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from studio.api.fields import workspace_field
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
