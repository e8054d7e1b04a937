from typing import Any, get_args

from rest_framework import serializers

from graph.inputs import InputType
from graph.shapes import Origin
from graph.structural import MAX_ITERATIONS, MAX_LOOP_DEPTH
from runtime.records import Reason
from studio.api.fields import revision_field
from studio.api.requests import Form
from studio.execution.starting.sending import ChangeSerializer
from studio.reports.serializers.items import CellCorrectionSerializer, StepRecordSerializer
from studio.reports.serializers.retries import FiguresSerializer
from studio.reports.serializers.runs import RunSummarySerializer
from studio.routes.runs.forms import NewCapsSerializer, RunNameSerializer, dry_run_field
from studio.trials.filling import PartKind

# Requests.


def item_path() -> serializers.ListField:
    index = serializers.IntegerField(min_value=0, max_value=MAX_ITERATIONS - 1)
    about = "The index in each loop around the step, outermost first"
    return serializers.ListField(child=index, max_length=MAX_LOOP_DEPTH, required=False, help_text=about)


class WithInputs(Form):
    inputs = serializers.DictField(required=False, help_text="For the inputs that have no file")


class NewTrialSerializer(WithInputs, RunNameSerializer, NewCapsSerializer):
    node = serializers.CharField(required=False, help_text="Try only this step, and what leads to it")
    item = item_path()
    on_sample = serializers.BooleanField(required=False, help_text="Try the step on the sample, in place of `item`")
    mail_to_me = serializers.BooleanField(required=False, help_text="Send its mail to your own address")
    confirmed = serializers.BooleanField(required=False, help_text="Go ahead in spite of the warning")
    revision = revision_field()
    dry_run = dry_run_field()


class FullRunSerializer(WithInputs, RunNameSerializer, NewCapsSerializer):
    afresh = serializers.BooleanField(required=False, help_text="Reuse nothing")
    cancel_earlier = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="False leaves the runs that a dry run gives as `replaces` as they are",
    )
    revision = revision_field()
    dry_run = dry_run_field()


class PreviewQuestionSerializer(WithInputs):
    document = serializers.JSONField()
    node = serializers.CharField()
    item = item_path()


class ScopeQuestionSerializer(PreviewQuestionSerializer):
    inside = serializers.BooleanField(required=False, help_text="For a loop: what its `until` can read")


# Answers.


class RowColumnSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(help_text="A column, or a dotted path into one. Empty if the rows are plain values")
    within = serializers.CharField(allow_null=True, help_text="The path of the object that holds it, if any does")
    type = serializers.ChoiceField(get_args(InputType))
    length = serializers.IntegerField(allow_null=True)
    sample = serializers.CharField(allow_null=True)


class NameSerializer(serializers.Serializer[Any]):
    expression = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    type = serializers.ChoiceField(get_args(InputType))
    origin = serializers.ChoiceField(get_args(Origin))
    length = serializers.IntegerField(allow_null=True, help_text="Of a list, or of the JSON list that a text holds")
    sample = serializers.CharField(allow_null=True)
    columns = serializers.ListField(child=serializers.CharField(), required=False, help_text="Of a list of rows")
    paths = RowColumnSerializer(many=True, required=False, help_text="Of a list: its columns, and the fields in them")
    files = serializers.CharField(allow_null=True, required=False, help_text="What gives the files that it holds")


class ScopeSerializer(serializers.Serializer[Any]):
    names = NameSerializer(many=True)
    own = serializers.DictField(child=NameSerializer(many=True), help_text="By setting, the names that only it reads")
    columns = RowColumnSerializer(many=True, help_text="Of the rows that a list step is given")
    blank = serializers.JSONField(allow_null=True, help_text="The node's output with every field empty, for a fallback")


class TurnSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    title = serializers.CharField()
    name = serializers.CharField(allow_null=True, help_text="Of its element; null in Count mode")
    index = serializers.IntegerField()
    total = serializers.IntegerField(allow_null=True)


class PartSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(get_args(PartKind))
    text = serializers.CharField()
    note = serializers.CharField(help_text="Why it is unknown")


class FilledSettingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    key = serializers.CharField()
    parts = PartSerializer(many=True)


class StepResultSerializer(serializers.Serializer[Any]):
    run = serializers.UUIDField()
    number = serializers.IntegerField()
    is_trial = serializers.BooleanField()
    step = StepRecordSerializer(allow_null=True, help_text="With its own answer")
    corrections = CellCorrectionSerializer(many=True, help_text="Of that answer")
    error = serializers.CharField(allow_null=True, help_text="What failed before the step could run")
    is_cut = serializers.BooleanField(help_text="The output is left out, for its size")
    stale = serializers.ChoiceField(["edited", "input"], allow_null=True, help_text="It, or what it reads, has changed")


class ItemPreviewSerializer(serializers.Serializer[Any]):
    index = serializers.IntegerField()
    state = serializers.ChoiceField(["coming", "succeeded", "partial", "failed", "skipped", "waiting", "not_run"])
    text = serializers.CharField(help_text="The start of its output or error")


class PromptSizeSerializer(serializers.Serializer[Any]):
    tokens = serializers.IntegerField(help_text="An estimate, with the instructions, the schema and the attachments")
    pictures = serializers.IntegerField()
    is_least = serializers.BooleanField(help_text="A part of the request is not known yet")
    is_pending = serializers.BooleanField(help_text="A file or a server is still being read, so ask again")
    context = serializers.IntegerField(  # type: ignore[assignment]
        allow_null=True, help_text="What the model takes; null if that is unknown, or the prompt is short"
    )
    fault = serializers.CharField(allow_null=True, help_text="Why the item would fail before its call")


class ShownRowsSerializer(serializers.Serializer[Any]):
    columns = serializers.ListField(child=serializers.CharField())
    numbers = serializers.ListField(child=serializers.IntegerField(), help_text="Of the rows in their list, from 1")
    cells = serializers.ListField(child=serializers.ListField(child=serializers.CharField()), help_text="Shortened")


class ListCountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField(allow_null=True, help_text="The length of the step's list, if that is known")
    read = serializers.IntegerField(help_text="How many of those rows the preview looked at")
    given = serializers.IntegerField()
    set_aside = serializers.IntegerField()
    reason = serializers.ChoiceField(get_args(Reason), help_text="Why those were set aside")
    first = ShownRowsSerializer(help_text="The first rows that it gives")
    listed = ShownRowsSerializer(help_text="The first rows that it sets aside")


class ListEffectSerializer(serializers.Serializer[Any]):
    counts = ListCountsSerializer(allow_null=True)
    error = serializers.CharField(allow_null=True, help_text="Why the step would fail")
    unknown = serializers.CharField(allow_null=True, help_text="Why its list is not known")


class FirstItemsSerializer(serializers.Serializer[Any]):
    loop = serializers.CharField(help_text="Its title")
    items = serializers.IntegerField()


class StepPreviewSerializer(serializers.Serializer[Any]):
    loops = TurnSerializer(many=True, help_text="Outermost first")
    settings = FilledSettingSerializer(many=True)
    size = PromptSizeSerializer(allow_null=True, help_text="Of a Model step's request")
    result = StepResultSerializer(allow_null=True)
    is_coming = serializers.BooleanField(help_text="A run is going that will give a newer result")
    tried = ItemPreviewSerializer(many=True, help_text="The first items that were tried since the last full run")
    sampled = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="The outermost items that the latest trial took, unless they were the first",
    )
    files = serializers.ListField(child=serializers.JSONField(), help_text="The item's, and those that the step reads")
    effect = ListEffectSerializer(allow_null=True, help_text="Of a list step whose settings are complete")
    first_items = FirstItemsSerializer(
        allow_null=True, help_text="Set if what the step reads comes from a trial of some of an earlier loop's items"
    )


class ProjectionSerializer(FiguresSerializer):
    items = serializers.IntegerField()
    tried = serializers.IntegerField()
    has_calls = serializers.BooleanField()
    waits_for_people = serializers.BooleanField()
    uncounted = serializers.ListField(child=serializers.CharField(), help_text="Later loops that had no item to go by")
    is_stale = serializers.BooleanField(help_text="A step was edited after the trial")
    is_regrouped = serializers.BooleanField(help_text="Only `rows_per_call` was cleared, so its results are not reused")
    other_files = serializers.BooleanField(help_text="A file was attached, replaced or removed after the trial")


class TrialsSerializer(serializers.Serializer[Any]):
    latest = RunSummarySerializer(allow_null=True)
    last_full = RunSummarySerializer(allow_null=True)
    stale = serializers.ListField(child=serializers.CharField(), help_text="The nodes edited since they last ran")
    projection = ProjectionSerializer(allow_null=True)
    has_table = serializers.BooleanField(help_text="The sample has been tried, so there is a trial table")


class TrialWarningSerializer(serializers.Serializer[Any]):
    error = serializers.CharField()
    changes = ChangeSerializer(many=True, help_text="The requests other than GET")
    detour = serializers.CharField(allow_null=True, help_text="What an earlier loop must do to reach the item")
