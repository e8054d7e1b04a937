"""What the API says of agreement."""

from typing import Any

from rest_framework import serializers


class ShareSerializer(serializers.Serializer[Any]):
    compared = serializers.IntegerField(
        help_text="The items that succeeded, have an expected answer and are no example"
    )
    agreed = serializers.IntegerField(help_text="Of those, the items whose step's own answer is the expected one")
    share = serializers.FloatField(allow_null=True, help_text="The agreement, from 0 to 1")
    is_weighted = serializers.BooleanField(help_text="In `share`, each sampled value counts by its share of the list")
    low = serializers.FloatField(help_text="With `high`, the 95% Wilson interval of that share")
    high = serializers.FloatField()
    margin = serializers.FloatField(allow_null=True, help_text="The longer side of that interval")


class ScoreSerializer(ShareSerializer):
    is_representative = serializers.BooleanField(help_text="The items are the whole list, or a random sample of it")
    failed = serializers.IntegerField(help_text="The items that failed and have an expected answer")
    examples = serializers.IntegerField(help_text="The items that are left out since the step has them as examples")
    reviewed = serializers.IntegerField(help_text="Of those compared, the items that a person corrected or confirmed")


class RunScoreSerializer(ScoreSerializer):
    loop = serializers.CharField()
    result = serializers.CharField(help_text="The name of the column that is scored")
    expected = serializers.CharField(allow_null=True, help_text="That of the column of labels, if there is one")


class PairedDifferenceSerializer(serializers.Serializer[Any]):
    better = serializers.IntegerField(help_text="Of the items that are scored in both, those that became right")
    worse = serializers.IntegerField()
    p_value = serializers.FloatField(help_text="By McNemar's exact test, two-sided")
    may_be_chance = serializers.BooleanField(help_text="`p_value` is 0.05 or more")
