"""How far a run has come. Sockets send this too."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from runtime.saved import WAYS, savings_in
from studio.api.fields import TextOrNull
from studio.asks.models import waiting_for
from studio.reports.serializers.items import ItemCountsSerializer, estimated_flag
from studio.runs.counts import Counts, node_totals, warnings_of, with_queued
from studio.runs.models import Run, Status
from studio.runs.new_rows import new_rows
from studio.runs.provider_waits import provider_progress


class UsageSerializer(serializers.Serializer[Any]):
    prompt_tokens = serializers.IntegerField()
    completion_tokens = serializers.IntegerField()
    total_tokens = serializers.IntegerField()


class LoopCountsSerializer(ItemCountsSerializer):
    source_total = serializers.IntegerField(help_text="The total without `limit` or a trial")
    sampled = serializers.IntegerField(required=False, help_text="1 if a sample chose its items")
    not_found = serializers.IntegerField(required=False, help_text="How many rows of a sample its list no longer had")
    until_unmet = serializers.IntegerField(
        required=False, help_text="How often the loop ran to its end without meeting its `until`, if it ever did"
    )


class MadeSerializer(serializers.Serializer[Any]):
    tokens = serializers.IntegerField(source="usage.total_tokens")
    cost = serializers.FloatField(source="usage.cost", allow_null=True)
    tokens_estimated = serializers.BooleanField(source="usage.estimated")
    seconds = serializers.FloatField(help_text="The sum of the calls' times")


class SavingSerializer(serializers.Serializer[Any]):
    way = serializers.ChoiceField(WAYS)
    calls = serializers.IntegerField()
    tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True, help_text="US dollars; null if a price is unknown")
    estimated = serializers.BooleanField(help_text="Its tokens and cost are not a server's counts")


class NewRowsSerializer(serializers.Serializer[Any]):
    loop = serializers.CharField()
    new = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class ProviderProgressSerializer(serializers.Serializer[Any]):
    batches = serializers.IntegerField()
    requests = serializers.IntegerField(help_text="Their lines. With `rows_per_call`, each holds several rows")
    finished = serializers.IntegerField(help_text="This and `failed` are the provider's own counts")
    failed = serializers.IntegerField()
    unsent = serializers.IntegerField(help_text="Rows that a cap or the provider's queue holds back")
    reserved = serializers.FloatField(allow_null=True, help_text="Their estimate in US dollars, at the batch price")
    reserved_tokens = serializers.IntegerField()
    submitted_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    checked_at = serializers.DateTimeField(allow_null=True)
    cancelling = serializers.BooleanField()
    finishing = serializers.BooleanField(help_text="Someone has asked to finish now at full price")
    fault = serializers.CharField(allow_blank=True, help_text="Why the provider cannot be asked just now")


class RunStateSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Status.values)
    waiting_for = serializers.SerializerMethodField(help_text="null unless it is waiting. An open question comes first")
    all_failed = serializers.BooleanField(help_text="It is partial, and none of its items succeeded")
    error = TextOrNull()
    reason = TextOrNull()
    usage = UsageSerializer()
    cost = serializers.FloatField(allow_null=True, help_text="US dollars; null if a price is unknown")
    tokens_estimated = estimated_flag()
    loops = serializers.SerializerMethodField()
    reused_rows = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="For each loop that has any, the items that succeeded on reused results alone",
    )
    unchanged_rows = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="In a run with `reuse`, for each Linked loop: the items that succeeded and are as in the last run. "
        "The others that succeeded are new",
    )
    new_rows = serializers.SerializerMethodField(help_text="Those counts for its longest loop. null without them")
    made = serializers.SerializerMethodField(
        help_text="What its results took when they were made, here or in earlier runs. null if none was reused"
    )
    saved = serializers.SerializerMethodField(help_text="What it did not have to spend. The entries add up")
    warnings = serializers.SerializerMethodField(help_text="What did not go as planned, though nothing failed")

    @extend_schema_field(serializers.ChoiceField(["answer", "provider"], allow_null=True))
    def get_waiting_for(self, run: Run) -> str | None:
        return waiting_for(run)

    @extend_schema_field(serializers.DictField(child=LoopCountsSerializer()))
    def get_loops(self, run: Run) -> dict[str, Counts]:
        return with_queued(run.loops)

    @extend_schema_field(NewRowsSerializer(allow_null=True))
    def get_new_rows(self, run: Run) -> dict[str, Any] | None:
        counts = new_rows(run)
        return counts._asdict() if counts else None

    @extend_schema_field(MadeSerializer(allow_null=True))
    def get_made(self, run: Run) -> Any:
        return MadeSerializer(run.made).data if run.has_reused else None

    @extend_schema_field(SavingSerializer(many=True))
    def get_saved(self, run: Run) -> list[dict[str, Any]]:
        return [
            {"way": way, "calls": each.calls, "tokens": each.tokens, "cost": each.cost, "estimated": each.estimated > 0}
            for way, each in savings_in(run.all_saved).items()
        ]

    def get_warnings(self, run: Run) -> list[str]:
        return warnings_of(run.loops)


class NodeCountsSerializer(serializers.Serializer[Any]):
    succeeded = serializers.IntegerField()
    failed = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    skipped = serializers.IntegerField()
    fell_back = serializers.IntegerField(
        required=False, help_text="Of those that succeeded, how many by their fallback"
    )
    partly_done = serializers.IntegerField(required=False, help_text="Of the others that succeeded, those in part")


class RunProgressSerializer(serializers.Serializer[Any]):
    seq = serializers.IntegerField(help_text="Of two states of a run, the later has the higher one")
    nodes = serializers.SerializerMethodField(help_text="For each node that has been reached, its steps by status")
    provider = serializers.SerializerMethodField(help_text="Its batches that a provider still has")

    @extend_schema_field(ProviderProgressSerializer(allow_null=True))
    def get_provider(self, run: Run) -> Any:
        progress = provider_progress(run)
        return progress and ProviderProgressSerializer(progress).data

    @extend_schema_field(serializers.DictField(child=NodeCountsSerializer()))
    def get_nodes(self, run: Run) -> dict[str, Counts]:
        return node_totals(run.node_counts, run.in_flight.get("nodes", {}), ended=run.has_ended)
