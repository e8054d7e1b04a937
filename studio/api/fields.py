"""Fields that several apps' forms and serializers have."""

import math
from typing import Any

from rest_framework import serializers

# PostgreSQL's integer columns take no more.
LARGEST_NUMBER = 2**31 - 1


class Dollars(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if math.isnan(value):
            self.fail("invalid")
        return value


class TextOrNull(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return value or None


class ExactText(serializers.CharField):
    """A user's own text, which may be empty, keeps its spaces, and may hold any character."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)
        self.validators = []


def texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def workspace_field() -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_NUMBER)


def revision_field() -> serializers.IntegerField:
    about = "The flow's, as it was seen. If it has another by now, the answer is 409 and nothing is done"
    return serializers.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER, help_text=about)
