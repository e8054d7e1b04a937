from django.db import models

from studio.fields import JsonText, Label
from studio.flows.models import Flow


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
