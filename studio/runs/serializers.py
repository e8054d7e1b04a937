import math
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from graph.structural import MAX_ITERATIONS, MAX_LOOP_DEPTH
from runtime.records import Path
from studio.api.requests import Form
from studio.runs.counts import Counts, with_queued
from studio.runs.models import Run, Status
from studio.runs.paths import path_of

ITERATION_STATUSES = ["queued", "running", "waiting", "succeeded", "failed", "not_run"]
MOST_TOKENS = 10**15


class TextOrNull(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return value or None


def texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def indexes() -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text="The index in each enclosing loop")


class StoredPath(serializers.ListField):
    child = serializers.IntegerField()

    def to_representation(self, data: Any) -> list[Any]:
        return list(path_of(data))


class UsageSerializer(serializers.Serializer[Any]):
    prompt_tokens = serializers.IntegerField()
    completion_tokens = serializers.IntegerField()
    total_tokens = serializers.IntegerField()


class LoopCountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    succeeded = serializers.IntegerField()
    failed = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    queued = serializers.IntegerField()
    source_total = serializers.IntegerField(help_text="The total without `limit` or a trial")


class RunStateSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Status.values)
    error = TextOrNull()
    reason = TextOrNull()
    usage = UsageSerializer()
    cost = serializers.FloatField(allow_null=True, help_text="US dollars; null if a price is unknown")
    loops = serializers.SerializerMethodField()

    @extend_schema_field(serializers.DictField(child=LoopCountsSerializer()))
    def get_loops(self, run: Run) -> dict[str, Counts]:
        return with_queued(run.loops)


class ParentSerializer(serializers.Serializer[Any]):
    run = serializers.UUIDField(source="parent_id")
    node = serializers.CharField(source="parent_node")
    iteration = StoredPath(source="parent_path")


class RunAskSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    run = serializers.UUIDField(source="run_id")
    node = serializers.CharField()
    iteration = StoredPath(source="path")
    question = serializers.CharField()
    options = texts()


class RunSummarySerializer(RunStateSerializer):
    id = serializers.UUIDField()
    number = serializers.IntegerField()
    flow = serializers.UUIDField(source="flow_id")
    flow_name = serializers.CharField(source="flow.name")
    version = serializers.IntegerField(source="version.number")
    max_tokens = serializers.IntegerField(allow_null=True)
    max_cost = serializers.FloatField(allow_null=True)
    trial = serializers.IntegerField(allow_null=True)
    retry_of = serializers.UUIDField(source="retry_of_id", allow_null=True)
    sources = texts(source="file_names", help_text="Of the inputs that came from files")
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        # A serializer has an attribute of its own by this name.
        return {**super().get_fields(), "parent": ParentSerializer(source="if_child", allow_null=True)}


# From here to the requests, these only describe what `presenting.py` builds.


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


class OutlineNodeSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    kind = serializers.CharField()
    title = serializers.CharField()
    mode = serializers.ChoiceField(["count", "linked"], allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        # A serializer has attributes of its own by these names.
        return {**super().get_fields(), "parent": serializers.CharField(allow_null=True), "fields": texts()}


class RunSerializer(RunSummarySerializer):
    output = serializers.JSONField(allow_null=True)
    output_url = serializers.CharField(allow_null=True, help_text="Streams the output, if it is over 1 MB")
    variables = serializers.DictField(allow_null=True)
    variables_url = serializers.CharField(allow_null=True, help_text="Streams the variables, if they are over 1 MB")
    files = texts()
    asks = RunAskSerializer(many=True, help_text="The open questions, those of its children too")
    can_edit = serializers.BooleanField()
    steps = StepRecordSerializer(many=True, help_text="Those of the top level. A large output is null here")
    outline = OutlineNodeSerializer(many=True)


class ItemMapSerializer(serializers.Serializer[Any]):
    cells = serializers.CharField(allow_blank=True, help_text="For each item, the first letter of its status")


class FailureSerializer(serializers.Serializer[Any]):
    cause = serializers.CharField()
    count = serializers.IntegerField()


class DryRunSerializer(serializers.Serializer[Any]):
    reused = serializers.IntegerField()
    calls = serializers.DictField(child=serializers.IntegerField())


# Requests.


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
