"""What the API says of how far each node of a run has come."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from studio.runs.counts import Counts, node_totals
from studio.runs.models import Run


class NodeCountsSerializer(serializers.Serializer[Any]):
    succeeded = serializers.IntegerField()
    failed = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    skipped = serializers.IntegerField()


class StandingSerializer(serializers.Serializer[Any]):
    seq = serializers.IntegerField(help_text="Of two states of a run, the later has the higher one")
    nodes = serializers.SerializerMethodField(help_text="For each node that has been reached, its steps by status")

    @extend_schema_field(serializers.DictField(child=NodeCountsSerializer()))
    def get_nodes(self, run: Run) -> dict[str, Counts]:
        return node_totals(run.node_counts, run.in_flight.get("nodes", {}), ended=run.has_ended)
