"""The bodies of the requests that start and resume runs."""

import math
from typing import Any

from rest_framework import serializers

from graph.structural import MAX_ITERATIONS
from studio.api.requests import Form
from studio.runs.api.serializers import texts

MOST_TOKENS = 10**15


class Dollars(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if math.isnan(value):
            self.fail("invalid")
        return value


class CapsSerializer(Form):
    max_tokens = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=MOST_TOKENS)
    max_cost = Dollars(required=False, allow_null=True, min_value=0, max_value=10**9)


class NewRunSerializer(CapsSerializer):
    inputs = serializers.DictField(required=False)
    trial = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=MAX_ITERATIONS)


class RetrySerializer(NewRunSerializer):
    draft = serializers.BooleanField(required=False, help_text="Take the flow's current draft and attachments")
    fresh = texts(required=False)
    dry_run = serializers.BooleanField(required=False)
