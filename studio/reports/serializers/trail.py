"""What the API says of one item's way through the canvas."""

from typing import Any

from rest_framework import serializers

from studio.reports.serializers.items import ITERATION_STATUSES, PARTIAL, indexes
from studio.runs.counts import STEP_STATUSES


class StepSummarySerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(STEP_STATUSES)
    value = serializers.CharField(allow_blank=True, help_text="Its output or its error, in a few words")
    port = serializers.CharField(allow_null=True, help_text="The exit that it took, if it has several")
    fell_back = serializers.BooleanField(required=False, help_text="It failed as `value` says, and used its fallback")
    is_partial = serializers.BooleanField(required=False, help_text="It succeeded, but is only partly done")


class TrailItemSerializer(serializers.Serializer[Any]):
    loop = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(ITERATION_STATUSES)
    is_partial = serializers.BooleanField(help_text=PARTIAL)
    total = serializers.IntegerField(help_text="Of the items in its pass")
    value = serializers.CharField(allow_blank=True, help_text="The item, in a few words")


class TrailSerializer(serializers.Serializer[Any]):
    items = TrailItemSerializer(many=True)
    steps = StepSummarySerializer(many=True)
