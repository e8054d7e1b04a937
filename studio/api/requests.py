"""Checking what a request says."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request

from graph.values import MAX_DEPTH
from graph.wording import suggestion

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

D = TypeVar("D", bound="DataclassInstance")

UUID_PATTERN = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
IDEMPOTENCY_KEY = OpenApiParameter("Idempotency-Key", location=OpenApiParameter.HEADER)


class Form(serializers.Serializer[Any]):
    """Refuses unknown keys: a misspelt cap or trial must not start a run without one."""

    def validate(self, attrs: Any) -> Any:
        for key in self.initial_data:
            if key not in self.fields:
                raise serializers.ValidationError({key: f"There is no such field.{suggestion(key, self.fields)}"})
        return attrs


def checked(serializer: type[serializers.Serializer[Any]], data: Any, *, partial: bool = False) -> dict[str, Any]:
    instance = serializer(data=data, partial=partial)
    try:
        instance.is_valid(raise_exception=True)
    except RecursionError:
        # JSON in a form's field is read by DRF, which sets no limit.
        raise serializers.ValidationError(f"A value is nested more than {MAX_DEPTH} levels deep.") from None
    return dict(instance.validated_data)


def built_from(form: Mapping[str, Any], kind: type[D]) -> D:
    """A dataclass from those of a checked form's values that it has fields for."""
    return kind(**{field.name: form[field.name] for field in fields(kind) if field.name in form})


def idempotency_key(request: Request) -> str:
    """The header's digest, which any database can index, or "" if there is none."""
    key = request.headers.get(IDEMPOTENCY_KEY.name)
    return hashlib.sha256(key.encode()).hexdigest() if key else ""
