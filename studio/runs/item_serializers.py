"""What the API says of a run's items and steps. These only describe what is built elsewhere."""

from typing import Any

from rest_framework import serializers

ITERATION_STATUSES = ["queued", "running", "waiting", "succeeded", "failed", "not_run"]


def indexes() -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text="The index in each enclosing loop")


class AttemptSerializer(serializers.Serializer[Any]):
    error = serializers.CharField(allow_null=True)
    duration = serializers.FloatField()
    tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True)


class StepRecordSerializer(AttemptSerializer):
    node = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(["succeeded", "failed", "skipped", "waiting"])
    output = serializers.JSONField(allow_null=True)
    duration = serializers.FloatField(allow_null=True)
    printed = serializers.CharField(allow_blank=True, help_text="What its last attempt printed")
    reused = serializers.BooleanField()
    child = serializers.UUIDField(allow_null=True, help_text="The run that a subflow step started")
    answered_by = serializers.CharField(allow_null=True)
    settings = serializers.DictField(allow_null=True, help_text="A call's filled-in templates")
    attempts = AttemptSerializer(many=True)


class IterationSerializer(AttemptSerializer):
    loop = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(ITERATION_STATUSES)
    item = serializers.JSONField(allow_null=True)
    output = serializers.JSONField(allow_null=True)
    cause = serializers.CharField(allow_null=True)
    duration = serializers.FloatField(allow_null=True)
    steps = StepRecordSerializer(many=True)


class ItemMapSerializer(serializers.Serializer[Any]):
    cells = serializers.CharField(allow_blank=True, help_text="For each item, the first letter of its status")


class FailureSerializer(serializers.Serializer[Any]):
    cause = serializers.CharField()
    count = serializers.IntegerField()
