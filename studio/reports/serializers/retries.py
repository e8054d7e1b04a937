"""What the API says about retrying a run."""

from typing import Any, get_args

from rest_framework import serializers

from runtime.samples import SampleKind
from studio.api.fields import texts
from studio.execution.starting.differences import DifferenceSerializer
from studio.execution.starting.savings import PossibleSavingSerializer
from studio.execution.starting.sending import ChangeSerializer


class StepForecastSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    title = serializers.CharField()
    kind = serializers.CharField()
    reused = serializers.IntegerField()
    shared = serializers.IntegerField(help_text="Rows that will take the answer to an identical prompt")
    calls = serializers.IntegerField()
    possible = serializers.IntegerField(
        allow_null=True, help_text="Further calls that depend on answers still to come; null if they cannot be counted"
    )
    rows_per_call = serializers.IntegerField()
    tier = serializers.CharField(allow_null=True, help_text="batch or flex; null for ordinary calls, as in a trial")


class BasisSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(get_args(SampleKind))
    items = serializers.IntegerField()
    is_representative = serializers.BooleanField(help_text="They were drawn at random, or are the whole list")


def range_field() -> serializers.ListField:
    about = "The low and the high end of its 95% confidence interval; null if it is unknown, or goes by one item"
    return serializers.ListField(child=serializers.FloatField(), allow_null=True, help_text=about)


class FiguresSerializer(serializers.Serializer[Any]):
    cost = serializers.FloatField(allow_null=True, help_text="US dollars; null if a price is unknown")
    tokens = serializers.IntegerField()
    seconds = serializers.FloatField()
    cost_range = range_field()
    tokens_range = range_field()
    seconds_range = range_field()
    basis = BasisSerializer(allow_null=True, help_text="The items of a trial that it goes by")
    batch_hours = serializers.IntegerField(help_text="How long providers' batches may take, on top of `seconds`")
    has_flex = serializers.BooleanField(help_text="Some calls are at the flex tier, and may take longer than `seconds`")


class EstimateSerializer(FiguresSerializer):
    is_least = serializers.BooleanField(help_text="Some calls could not be counted, or their step has never run")


class KeptCapsSerializer(serializers.Serializer[Any]):
    max_tokens = serializers.IntegerField(allow_null=True)
    max_cost = serializers.FloatField(allow_null=True)


class ReplacedRunSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    number = serializers.IntegerField()
    status = serializers.CharField()
    questions = serializers.IntegerField(help_text="Its open ones, which are withdrawn")


class DryRunSerializer(serializers.Serializer[Any]):
    reused = serializers.IntegerField()
    calls = serializers.DictField(child=serializers.IntegerField())
    steps = StepForecastSerializer(many=True, help_text="Each step whose results are recorded")
    changes = ChangeSerializer(many=True, help_text="The requests other than GET that may be sent")
    edited = serializers.IntegerField(help_text="The items that were edited by hand, in this run or before")
    estimate = EstimateSerializer(allow_null=True, help_text="Going by the steps' latest calls; null if they have none")
    savings = PossibleSavingSerializer(many=True, help_text="Empty for a trial, and for a run that is small and cheap")
    is_large = serializers.BooleanField(help_text="The studio asks before it starts such a run")
    caps = KeptCapsSerializer(help_text="Those that the run would have")
    replaces = ReplacedRunSerializer(many=True, required=False, help_text="The runs that Run all would cancel")


class RemainingSerializer(DryRunSerializer):
    waiting_edits = serializers.IntegerField(
        help_text="Items edited in this run. A retry takes them, resuming does not"
    )


class LaterRunSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    number = serializers.IntegerField()


class SinceSerializer(serializers.Serializer[Any]):
    differences = DifferenceSerializer(many=True, help_text="From the run's version to the draft")
    files = texts(help_text="The attached files that hold other rows than the run was given")
    fetching = texts(help_text="The steps that fetch a loop's list, which a retry keeps unless they are `fresh`")
    draft_is_newer = serializers.BooleanField()
    retried_by = LaterRunSerializer(allow_null=True, help_text="The latest retry of this run, or of one of its retries")
    replaces = LaterRunSerializer(allow_null=True, help_text="The unfinished run that a retry would cancel")
    revision = serializers.IntegerField(help_text="The flow's")


class FailedCallsSerializer(serializers.Serializer[Any]):
    calls = serializers.IntegerField()
    exact = serializers.BooleanField(
        help_text="False if branches, inner loops or a great many failures make it a guess"
    )
    left = serializers.IntegerField(help_text="The run's items that have not ended, which a retry does too")
    is_all = serializers.BooleanField(help_text="A retry would make no calls but these")


class CellSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(allow_null=True, help_text="null for an item that has no columns")
    text = serializers.CharField()
    is_text = serializers.BooleanField(help_text="Otherwise `text` is JSON")
    edited = serializers.BooleanField()


class ItemEditSerializer(serializers.Serializer[Any]):
    fetched_by = texts(help_text="With an obstacle: the steps that a retry must call afresh to get the list anew")
    obstacle = serializers.CharField(allow_null=True, help_text="Why this loop's items cannot be edited")
    edited = serializers.BooleanField()
    item = serializers.JSONField(allow_null=True, help_text="As edited")
    cells = CellSerializer(many=True, help_text="The item as the next retry will take it")
    earlier = texts(help_text="The cells that this run took from an earlier edit")


class UnconfirmedMailSerializer(serializers.Serializer[Any]):
    message_id = serializers.CharField()
    to = serializers.CharField()
    subject = serializers.CharField()
    is_held = serializers.BooleanField(help_text="It has not gone, but may be a repeat. Otherwise it may have gone")
    reason = serializers.CharField()
    earlier_subject = serializers.CharField(allow_null=True, help_text="Of the mail that one which is held may repeat")
