from datetime import datetime
from typing import Any

from django.db import models

from studio.fields import JsonText, Label
from studio.flows.models import Flow, FlowVersion


class Result(models.Model):
    """What one call gave. It stays for as long as a run that made it or took it does."""

    id = models.TextField(primary_key=True, help_text="Sorts the latest run first: see `runtime/calls/reuse.py`")
    # A child that is retried by itself still adds to its parent's results, also once that flow has been erased.
    flow = models.ForeignKey(Flow, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    key = models.TextField(help_text="The digest of the request, and of the flow's id")
    chain = models.BigIntegerField(help_text="That of the run that made it")

    is_pending = models.BooleanField(help_text="Only its question or child run knows what has become of it")
    prompt_tokens = models.PositiveBigIntegerField()
    completion_tokens = models.PositiveBigIntegerField()
    cost = models.FloatField(null=True, help_text="Empty if unknown")
    tokens_estimated = models.BooleanField()
    seconds = models.FloatField()
    model = Label(blank=True)
    connection = Label(blank=True)
    child = models.TextField(blank=True, help_text="The id of the run that gave it, which may have been erased since")
    answered_by = Label(blank=True)
    output = JsonText()

    class Meta:
        indexes = [models.Index(fields=["key", "id"], name="results_by_key")]

    def __str__(self) -> str:
        return f"result {self.pk}"


class Correction(models.Model):
    """What a person says that one cell of a row should be. It belongs to the flow, and needs no run or result."""

    flow = models.ForeignKey(Flow, models.CASCADE, db_index=False, related_name="corrections")
    version = models.ForeignKey(FlowVersion, models.CASCADE, related_name="+", help_text="It has the step by that id")
    runner = models.TextField(blank=True, default="", help_text="It is only for the runs that have this `runner`")
    run = models.UUIDField(help_text="The one in which it was last saved, which may have been erased since")
    node = models.TextField()
    field = JsonText(help_text="A key of the step's output, or null for an output without fields")
    items = JsonText(help_text="An `ItemMark` for each loop around the step: see `runtime/corrections/`")
    inputs = JsonText(help_text="A digest of each input of the flow that is no list")

    value = JsonText()
    original = JsonText(help_text="The step's own answer then")
    author = Label(help_text="A username, kept as text so that it outlives the account")
    corrected_at = models.DateTimeField()
    revision = models.PositiveBigIntegerField(help_text="The flow's `corrections_seq` when it last changed")
    is_taken_back = models.BooleanField(default=False, help_text="It stays, to mark the rows that ran with it as stale")
    earlier = JsonText(default=list, help_text="Each `state` before this one, oldest first")

    class Meta:
        indexes = [models.Index(fields=["flow", "revision"], name="corrections_by_revision")]

    def __str__(self) -> str:
        return f"correction {self.pk}"

    @property
    def state(self) -> dict[str, Any]:
        kept = {name: getattr(self, name) for name in ("revision", "author", "value", "items", "is_taken_back")}
        return kept | {"time": self.corrected_at.timestamp()}

    def state_at(self, time: datetime | None) -> dict[str, Any] | None:
        """None if it did not exist then."""
        states = [each for each in (*self.earlier, self.state) if time is None or each["time"] <= time.timestamp()]
        return states[-1] if states else None

    @property
    def identities(self) -> set[str]:
        """Its row's, and those that the row had when the correction was saved before."""
        return {items[-1][0] for items in (self.items, *(state["items"] for state in self.earlier))}
