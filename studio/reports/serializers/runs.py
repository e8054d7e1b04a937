"""What the API says of a run as a whole."""

from typing import Any, get_args

from rest_framework import serializers

from graph.batches import OnError
from runtime.samples import SampleKind
from studio.api.fields import texts
from studio.flows.attachments.serializers import NotationSerializer
from studio.reports.serializers.items import StepRecordSerializer
from studio.reports.serializers.state import RunProgressSerializer, RunStateSerializer
from studio.runs.models import Run
from studio.runs.paths import path_of


class StoredPath(serializers.ListField):
    child = serializers.IntegerField()

    def to_representation(self, data: Any) -> list[Any]:
        return list(path_of(data))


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
    schema = serializers.JSONField(allow_null=True, help_text="The JSON Schema of its form, with the choices filled in")
    suggestion = serializers.JSONField(allow_null=True, help_text="A text, or an object of the form's fields")
    has_exits = serializers.BooleanField(help_text="It is approved or rejected")


ON_ERROR = get_args(OnError)


class BatchSerializer(serializers.Serializer[Any]):
    on_error = serializers.ChoiceField(ON_ERROR)
    concurrency = serializers.IntegerField()
    columns = serializers.DictField(child=serializers.CharField())


class TargetSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    item = serializers.ListField(child=serializers.IntegerField())
    on_sample = serializers.BooleanField(required=False, help_text="It is tried on the sample, in place of one item")

    def get_attribute(self, run: Run) -> Any:
        return run.target or None


class RunSampleSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(get_args(SampleKind))
    column = serializers.CharField(allow_null=True)

    def get_attribute(self, run: Run) -> Any:
        return run.sample or None


class RunSummarySerializer(RunStateSerializer):
    id = serializers.UUIDField()
    number = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    flow = serializers.UUIDField(source="flow_id")
    flow_name = serializers.CharField(source="flow.name")
    version = serializers.IntegerField(source="version.number")
    max_tokens = serializers.IntegerField(allow_null=True)
    max_cost = serializers.FloatField(allow_null=True)
    triggered_by = serializers.ChoiceField(["webhook", "schedule", "form"], allow_null=True)
    started_by = serializers.CharField(allow_null=True, help_text="The account's name")
    trial = serializers.IntegerField(allow_null=True)
    sample = RunSampleSerializer(allow_null=True, help_text="Set in a trial of other items than the first")
    focus = TargetSerializer(allow_null=True, help_text="Set in a trial of one step")
    batch = BatchSerializer(source="as_batch", allow_null=True, help_text="Set if it runs the whole flow for each row")
    retry_of = serializers.UUIDField(source="retry_of_id", allow_null=True)
    sources = texts(source="file_names", help_text="Of the inputs that came from files")
    notation = NotationSerializer()
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        # A serializer has an attribute of its own by this name.
        return {**super().get_fields(), "parent": ParentSerializer(source="if_child", allow_null=True)}


# From here on, these only describe what `presenting.py` builds.


class OutlineNodeSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    kind = serializers.CharField()
    title = serializers.CharField()
    mode = serializers.ChoiceField(["count", "linked"], allow_null=True)
    only_fetches = serializers.BooleanField(help_text="A loop that does no more than fetch another loop's list")

    def get_fields(self) -> dict[str, Any]:
        # A serializer has attributes of its own by these names.
        return {**super().get_fields(), "parent": serializers.CharField(allow_null=True), "fields": texts()}


class RunOverviewSerializer(RunSummarySerializer, RunProgressSerializer):
    can_edit = serializers.BooleanField()
    open_asks = serializers.IntegerField(help_text="How many questions are open, those of its children too")
    waits_for = serializers.UUIDField(allow_null=True, help_text="A run that must end before this run begins")
    partly_done = serializers.CharField(allow_null=True, help_text="Says so if its output lacks rows that failed")
    steps = StepRecordSerializer(many=True, help_text="Those of the top level")
    outline = OutlineNodeSerializer(many=True)


class RunSerializer(RunOverviewSerializer):
    output = serializers.JSONField(allow_null=True)
    output_url = serializers.CharField(allow_null=True, help_text="Streams the output, if it is over 1 MB")
    variables = serializers.DictField(allow_null=True)
    variables_url = serializers.CharField(allow_null=True, help_text="Streams the variables, if they are over 1 MB")
    files = texts()
    asks = RunAskSerializer(many=True, help_text="The open questions, those of its children too")


class StartedRunSerializer(RunSerializer):
    notes = texts(help_text="On how the files that were sent with it were read")


class RunFileSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
