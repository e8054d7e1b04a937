"""A flow's versions, as the API shows them."""

from typing import Any

from django.db.models import Count, Q, QuerySet
from rest_framework import serializers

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


def list_versions(flow: Flow, *, trials: bool = False) -> QuerySet[Any]:
    versions = (
        flow.versions.values("number", "created_at", "published_at")
        .annotate(full_runs=Count("runs", filter=Q(runs__trial=None)), trials=Count("runs__trial"))
        .order_by("-number")
    )
    return versions if trials else versions.filter(Q(trials=0) | Q(full_runs__gt=0) | Q(published_at__isnull=False))
