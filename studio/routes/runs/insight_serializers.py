"""The queries of Insight and Compare, and the shapes of what they give."""

from typing import Any, get_args

from rest_framework import serializers

from studio.api.paging import Paging
from studio.execution.starting.differences import DifferenceSerializer
from studio.reports.insight.matching import Group
from studio.reports.serializers.items import ITERATION_STATUSES, TableColumnSerializer, indexes
from studio.reports.serializers.runs import RunSummarySerializer
from studio.reports.serializers.scores import PairedDifferenceSerializer, RunScoreSerializer, ScoreSerializer
from studio.reports.serializers.state import MadeSerializer
from studio.routes.runs.queries import COLUMN_KEYS, LoopQuery, PassQuery


class ColumnsQuery(LoopQuery):
    column = serializers.CharField(
        required=False, trim_whitespace=False, help_text=f"{COLUMN_KEYS}. By default the one that the flow is scored by"
    )
    expected = serializers.CharField(
        required=False, trim_whitespace=False, help_text="item, item.FIELD or none. By default as the flow is scored"
    )


class InsightQuery(ColumnsQuery, PassQuery):
    pass


class ScoreQuery(serializers.Serializer[Any]):
    loop = serializers.CharField(required=False, help_text="By default the one whose score lists show")


class ScoreAnswerSerializer(serializers.Serializer[Any]):
    score = RunScoreSerializer(allow_null=True, help_text="Null if there is nothing to score against")


class CompareQuery(ColumnsQuery):
    against = serializers.UUIDField(help_text="Another run of the same flow")
    show = serializers.ChoiceField(get_args(Group), default="changed")
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=Paging.default_limit, min_value=1, max_value=Paging.max_limit)


class ColumnChoiceSerializer(serializers.Serializer[Any]):
    columns = TableColumnSerializer(many=True)
    column = serializers.CharField()
    expected = serializers.CharField(allow_null=True)
    is_flows = serializers.BooleanField(help_text="The flow is scored by this pair of columns")
    suggested = serializers.CharField(allow_null=True, help_text="An input column that looks like the expected answer")


class BarSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True)
    cut = serializers.BooleanField()
    count = serializers.IntegerField()


class BinSerializer(serializers.Serializer[Any]):
    low = serializers.FloatField()
    high = serializers.FloatField(help_text="The first number that is not in it")
    count = serializers.IntegerField()


class HistogramSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    lowest = serializers.FloatField()
    highest = serializers.FloatField()
    mean = serializers.FloatField()
    whole = serializers.BooleanField(help_text="All are whole numbers")
    bins = BinSerializer(many=True)


class ConfusionSerializer(serializers.Serializer[Any]):
    expected = serializers.CharField(allow_blank=True)
    given = serializers.CharField(allow_blank=True)
    cut = serializers.BooleanField()
    count = serializers.IntegerField()


class AgreementSerializer(ScoreSerializer):
    unlabelled = serializers.IntegerField(help_text="The items that succeeded and have no expected answer")
    confusions = ConfusionSerializer(many=True)
    exact = serializers.BooleanField(help_text="False if the confusions' counts may be too low")


class InsightSerializer(ColumnChoiceSerializer):
    total = serializers.IntegerField()
    succeeded = serializers.IntegerField(help_text="Only these are counted")
    failed = serializers.IntegerField()
    bars = BarSerializer(many=True, help_text="The commonest values")
    distinct = serializers.IntegerField()
    exact = serializers.BooleanField(
        help_text="False if there are more values than `distinct`, and counts may be too low"
    )
    histogram = HistogramSerializer(allow_null=True)
    agreement = AgreementSerializer(allow_null=True)


class ComparedRunSerializer(serializers.Serializer[Any]):
    run = RunSummarySerializer()
    loop = serializers.CharField()
    column = serializers.CharField(help_text="The name of its column that is compared")
    compared = serializers.IntegerField(help_text="The items that are scored in both runs")
    right = serializers.IntegerField()
    share = serializers.FloatField(allow_null=True, help_text="The agreement, from 0 to 1")
    is_weighted = serializers.BooleanField(help_text="In `share`, each sampled value counts by its share of the list")
    margin = serializers.FloatField(allow_null=True, help_text="Of that share, at 95%")
    spent = MadeSerializer(help_text="What its results took when they were made, for the items that succeeded in both")


class ComparedResultSerializer(serializers.Serializer[Any]):
    iteration = indexes()
    status = serializers.ChoiceField(ITERATION_STATUSES)
    text = serializers.CharField(allow_blank=True, help_text="Its value, or the cause of its failure")
    right = serializers.BooleanField(allow_null=True)
    example = serializers.BooleanField(help_text="The step had this item as an example")


class ComparedItemSerializer(serializers.Serializer[Any]):
    item = serializers.CharField(allow_blank=True)
    expected = serializers.CharField(allow_blank=True)
    this = ComparedResultSerializer(allow_null=True)
    other = ComparedResultSerializer(allow_null=True)


class ComparisonSerializer(ColumnChoiceSerializer):
    this = ComparedRunSerializer()
    other = ComparedRunSerializer()
    key = serializers.CharField(allow_null=True, help_text="What the items are matched by, if not their whole values")
    both_succeeded = serializers.IntegerField()
    agreed = serializers.IntegerField(help_text="Of those, the items with the same answer in both")
    examples = serializers.IntegerField(
        help_text="Of those done in both, the items that are an example in either, and not scored"
    )
    reviewed = serializers.IntegerField(help_text="Of the items that are scored, those that a person decided")
    difference = PairedDifferenceSerializer()
    groups = serializers.DictField(child=serializers.IntegerField(), help_text="How many items each `show` has")
    differences = DifferenceSerializer(many=True, help_text="From the other run to this one. `node` may be empty")
    results = ComparedItemSerializer(many=True)
