"""What the API says of a run's items and steps. These only describe what is built elsewhere."""

from typing import Any, get_args

from rest_framework import serializers

from runtime.records import Reason

ITERATION_STATUSES = ["queued", "running", "waiting", "succeeded", "failed", "not_run"]
SELECTED_STATUSES = [*ITERATION_STATUSES, "new", "unchanged", "reused"]
REUSED = "It succeeded, made no call of its own, and reused at least one"
PARTIAL = "It succeeded, but used a fallback, had inner items or child runs fail, or was not done in an earlier loop"


def indexes() -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text="The index in each enclosing loop")


def estimated_flag() -> serializers.BooleanField:
    return serializers.BooleanField(help_text="Some of the tokens and their cost are estimates, for want of a count")


class OutcomeSerializer(serializers.Serializer[Any]):
    error = serializers.CharField(allow_null=True)
    duration = serializers.FloatField()
    tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True)
    tokens_estimated = estimated_flag()


class AttemptSerializer(OutcomeSerializer):
    rows_in_call = serializers.IntegerField(
        help_text="With `rows_per_call`, the rows of its latest call, of which its usage is a share. Otherwise 0"
    )


class StepAskSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    question = serializers.CharField()
    position = serializers.IntegerField(help_text="Among the run's open questions, oldest first")


class SetAsideSerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField(help_text="Its number in the step's list, from 1")
    item = serializers.JSONField(allow_null=True)


class RowAccountSerializer(serializers.Serializer[Any]):
    read = serializers.IntegerField()
    given = serializers.IntegerField()
    set_aside = serializers.IntegerField(help_text="How many rows it dropped, or kept without a match or a key")
    reason = serializers.ChoiceField(get_args(Reason))
    listed = SetAsideSerializer(
        many=True, allow_null=True, help_text="Inside a loop, the first few. At the top level, null if there are many"
    )


class StepRecordSerializer(AttemptSerializer):
    node = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(["succeeded", "failed", "skipped", "waiting"])
    output = serializers.JSONField(allow_null=True)
    output_url = serializers.CharField(allow_null=True, help_text="Streams a top-level output that is left out here")
    duration = serializers.FloatField(allow_null=True)
    printed = serializers.CharField(allow_blank=True, help_text="What its last attempt printed")
    reasoning = serializers.CharField(allow_blank=True, help_text="What the model wrote before its last answer")
    reused = serializers.BooleanField()
    shared = serializers.BooleanField(help_text="It has the answer, or the failure, of another item's equal request")
    fell_back = serializers.BooleanField(help_text="It failed as `error` says, and its output is its fallback")
    partly_done = serializers.CharField(allow_null=True, help_text="Says so if it was made without rows that failed")
    child = serializers.UUIDField(allow_null=True, help_text="The run that a subflow step started")
    ask = StepAskSerializer(allow_null=True, help_text="The open question that it waits for")
    answered_by = serializers.CharField(allow_null=True)
    settings = serializers.DictField(allow_null=True, help_text="A call's filled-in templates")
    attempts = AttemptSerializer(many=True)
    rows = RowAccountSerializer(allow_null=True, help_text="What a list step did with its rows")


class CellCorrectionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    revision = serializers.IntegerField(help_text="Send it as `seen` to replace the correction")
    node = serializers.CharField()
    field = serializers.CharField(allow_null=True)
    column = serializers.CharField(help_text="The key of its column in the table")
    value = serializers.JSONField(allow_null=True, help_text="In a row of the table, a short text")
    original = serializers.JSONField(allow_null=True, help_text="The step's own answer in this run, in the same form")
    author = serializers.CharField()
    corrected_at = serializers.DateTimeField()
    confirms = serializers.BooleanField(help_text="The value is the step's own answer")
    changed = serializers.ListField(
        child=serializers.CharField(), help_text="The columns and inputs that have changed since, which flags it"
    )
    applies = serializers.BooleanField(help_text="False if this run reused nothing, or the value no longer fits")
    flagged = serializers.BooleanField(
        required=False, help_text="In a row: its input has changed, or the value no longer fits"
    )


class CorrectedRowSerializer(serializers.Serializer[Any]):
    corrections = CellCorrectionSerializer(many=True)
    stale = serializers.ListField(child=serializers.CharField(), help_text="The steps that ran before a correction")


class IterationSerializer(OutcomeSerializer, CorrectedRowSerializer):
    loop = serializers.CharField()
    iteration = indexes()
    status = serializers.ChoiceField(ITERATION_STATUSES)
    is_partial = serializers.BooleanField(help_text=PARTIAL)
    reused = serializers.BooleanField(help_text=REUSED)
    item = serializers.JSONField(allow_null=True)
    output = serializers.JSONField(allow_null=True)
    cause = serializers.CharField(allow_null=True)
    duration = serializers.FloatField(allow_null=True)
    steps = StepRecordSerializer(many=True)


class TableColumnSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Names it in `cells`, `sort` and `where`")
    name = serializers.CharField()
    node = serializers.CharField(allow_null=True, help_text="Null for the item's own columns")


class PageColumnSerializer(TableColumnSerializer):
    intermediate = serializers.BooleanField(help_text="It is only material for a later step, and so starts hidden")
    field = serializers.CharField(allow_null=True, help_text="Null for a value without fields")
    correctable = serializers.BooleanField()


class StopSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    status = serializers.ChoiceField(["failed", "skipped", "waiting"])
    cause = serializers.CharField(allow_null=True)


class FallbackSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    error = serializers.CharField(help_text="Its start")


class TableRowSerializer(CorrectedRowSerializer):
    iteration = indexes()
    status = serializers.ChoiceField(ITERATION_STATUSES)
    duration = serializers.FloatField(allow_null=True)
    cells = serializers.DictField(
        child=serializers.CharField(), help_text="Those that are not null. An inner loop's is its number of items"
    )
    files = serializers.ListField(child=serializers.CharField(), help_text="The cells that give a file's name")
    stops = StopSerializer(many=True, help_text="The steps that did not succeed")
    fallbacks = FallbackSerializer(many=True, help_text="The steps that failed, and whose cells hold their fallback")
    is_partial = serializers.BooleanField(help_text=PARTIAL)
    reused = serializers.BooleanField(help_text=REUSED)
    mail = serializers.ChoiceField(
        ["sent", "sent_earlier", "shown", "rejected"], allow_null=True, help_text="For a done row of a flow that mails"
    )
    error = serializers.CharField(allow_null=True, help_text="Its start")
    edited = serializers.ChoiceField(
        ["earlier", "for_retry"], allow_null=True, help_text="It ran as edited by hand, or is edited for the next retry"
    )


class TablePageSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    offset = serializers.IntegerField()
    columns = PageColumnSerializer(many=True, help_text="Hidden ones too, with their usual names and order")
    lists = TableColumnSerializer(many=True, help_text="What `unnest` takes, as far as the flow and this page tell")
    unnested = serializers.CharField(allow_null=True, help_text="The key of the list whose lines the rows are")
    columns_left_out = serializers.IntegerField(
        help_text="Of values with over 200 fields. `columns` finds them by name"
    )
    results = TableRowSerializer(many=True)


class OrderSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    offset = serializers.IntegerField()
    results = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))


class ItemCountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    succeeded = serializers.IntegerField()
    failed = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    queued = serializers.IntegerField()


class ItemMapSerializer(serializers.Serializer[Any]):
    cells = serializers.CharField(allow_blank=True, help_text="For each square, the first letter of a status")
    size = serializers.IntegerField(help_text="How many items share a square")
    positions = serializers.ListField(
        child=serializers.IntegerField(), allow_null=True, help_text="If they share, the item that each square shows"
    )
    indexes = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Of the items, if a sample chose them"
    )
    tallies = serializers.DictField(
        child=serializers.ListField(child=serializers.IntegerField()),
        allow_null=True,
        help_text="If they share, for each status that occurs, how many of each square's items have it",
    )
    partly_done = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="If any item that succeeded is only partly done, how many such each square has",
    )
    counts = ItemCountsSerializer()
    reused = serializers.IntegerField(help_text="How many of those that succeeded were reused")
    unchanged = serializers.IntegerField(help_text="How many of those that succeeded are unchanged")


class FailureSerializer(serializers.Serializer[Any]):
    cause = serializers.CharField()
    count = serializers.IntegerField()
