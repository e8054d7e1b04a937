"""The query strings of the routes that read runs."""

from typing import Any

from rest_framework import serializers

from graph.structural import MAX_LOOP_DEPTH
from runtime.records import Path
from studio.runs.item_serializers import ITERATION_STATUSES
from studio.runs.models import Status


class PathField(serializers.RegexField):
    def __init__(self) -> None:
        pattern = rf"^\[?(\d{{1,6}}([,.] ?\d{{1,6}}){{0,{MAX_LOOP_DEPTH - 1}}})?\]?$"
        super().__init__(pattern, required=False, error_messages={"invalid": "Write an iteration path as 2,0."})

    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        path: Path = tuple(int(index) for index in text.strip("[]").replace(".", ",").split(",") if index)
        return path


class LoopQuery(serializers.Serializer[Any]):
    loop = serializers.CharField(required=False, help_text="By default the first loop")


class PassQuery(LoopQuery):
    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "parent": PathField()}


class IterationQuery(PassQuery):
    status = serializers.ChoiceField(ITERATION_STATUSES, required=False)
    cause = serializers.CharField(required=False, trim_whitespace=False)


class StepQuery(serializers.Serializer[Any]):
    node = serializers.CharField(required=False)
    iteration = PathField()


class RunQuery(serializers.Serializer[Any]):
    flow = serializers.UUIDField(required=False)
    status = serializers.ChoiceField(Status.values, required=False)

    def get_fields(self) -> dict[str, Any]:
        children = serializers.UUIDField(required=False, help_text="Without this or `flow`, child runs are left out")
        return {**super().get_fields(), "parent": children}
