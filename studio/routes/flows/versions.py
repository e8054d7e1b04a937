"""A flow's versions, as the API shows them."""

from typing import Any

from django.db.models import Count, Q, QuerySet
from rest_framework import serializers

from graph.differences import SettingChange, step_changes, wires_only_in
from graph.plan import Level, Plan
from graph.validator import draft_plan
from graph.values import MISSING
from runtime.catalogue import catalogue
from studio.api.fields import texts
from studio.api.requests import Form
from studio.flows.models import Flow


class VersionQuery(serializers.Serializer[Any]):
    trials = serializers.BooleanField(required=False, help_text="Also the versions that only trials have used")


class VersionBasics(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    published_at = serializers.DateTimeField(allow_null=True, help_text="When it was last published")


class VersionSummarySerializer(VersionBasics):
    full_runs = serializers.IntegerField()
    trials = serializers.IntegerField()


class VersionSerializer(VersionBasics):
    document = serializers.JSONField()


class BaseDocumentSerializer(Form):
    document = serializers.JSONField(required=False, help_text="What to compare with. If left out, every step is new")


class SettingChangeSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    before = serializers.JSONField(required=False, help_text="Left out if it was not set")
    after = serializers.JSONField(required=False, help_text="Left out if it is not set")


class StepChangeSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    kind = serializers.CharField()
    title = serializers.CharField()
    change = serializers.ChoiceField(["added", "removed", "changed"])
    settings = SettingChangeSerializer(many=True)


class VersionDifferencesSerializer(serializers.Serializer[Any]):
    name = SettingChangeSerializer(allow_null=True)
    steps = StepChangeSerializer(many=True)
    wires_added = texts()
    wires_removed = texts()


def list_versions(flow: Flow, *, trials: bool = False) -> QuerySet[Any]:
    versions = (
        flow.versions.filter(of_variant=False)
        .values("number", "created_at", "published_at")
        .annotate(full_runs=Count("runs", filter=Q(runs__trial=None)), trials=Count("runs__trial"))
        .order_by("-number")
    )
    return versions if trials else versions.filter(Q(trials=0) | Q(full_runs__gt=0) | Q(published_at__isnull=False))


def version_differences(base: Any, document: Any) -> dict[str, Any]:
    """From the document `base`, or from nothing, to a version's. Either may have errors."""
    after = draft_plan(document, catalogue())[0]
    before = Plan("", Level([], 0)) if base is None else draft_plan(base, catalogue())[0]
    name = _sides("Name of the flow", MISSING if base is None else before.name, after.name)
    steps = [
        {
            "node": step.node.id,
            "kind": step.node.written.kind,
            "title": step.node.title,
            "change": step.change,
            "settings": list(map(_as_written, step.settings)),
        }
        for step in step_changes(before, after)
    ]
    return {
        "name": None if before.name == after.name else name,
        "steps": steps,
        "wires_added": _wires(after, before),
        "wires_removed": _wires(before, after),
    }


def _as_written(change: SettingChange) -> dict[str, Any]:
    return _sides(change.after.title, change.before.written, change.after.written)


def _sides(title: str, before: Any, after: Any) -> dict[str, Any]:
    sides = {"before": before, "after": after}
    return {"title": title, **{side: value for side, value in sides.items() if value is not MISSING}}


def _wires(plan: Plan, other: Plan) -> list[str]:
    """Those that `other` lacks, between steps that it has. The rest came or went with their step."""
    return [
        other.nodes[source].title + (f" ({port})" if port else "") + f" → {other.nodes[target].title}"
        for source, port, target in wires_only_in(plan, other)
        if source in other.nodes and target in other.nodes
    ]
