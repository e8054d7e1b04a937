"""The tables of `tier: batch`: what rows ask, the provider batches that carry it, and what comes back."""

import uuid

from django.db import models

from runtime.usage import Usage
from studio.fields import JsonText, Label
from studio.runs.models.parts import RunPart
from studio.runs.models.run import Run


class ProviderBatch(models.Model):
    """It outlasts its run's end, until its results are collected and its files are deleted."""

    class Stage(models.TextChoices):
        """Each is committed before the request that leads to the next."""

        UPLOADING = "uploading"
        CREATING = "creating"
        SUBMITTED = "submitted"
        COLLECTED = "collected"
        CLOSED = "closed"

    class Ending(models.TextChoices):
        RAN = "ran"
        VOID = "void"
        """The provider never began on it, so its rows ask again at no cost of an attempt."""
        QUEUE_FULL = "queue full"
        """The same, and the next is smaller."""
        REJECTED = "rejected"
        """The same, but only once a person has seen why and resumed the run."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, help_text="Also its token at the provider")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+", help_text="It has no parent")
    lease_token = models.PositiveBigIntegerField(help_text="Under which that run submits it")
    flow = models.UUIDField(db_index=True, help_text="The one that its results will belong to")
    connection_id = models.TextField(help_text="Empty for the environment's")
    connection = Label(help_text="That connection's name")
    server = models.TextField(help_text="A digest of its address")
    model = Label()

    stage = models.CharField(max_length=16, choices=Stage, default=Stage.UPLOADING)
    input_file = Label(blank=True)
    provider_id = Label(blank=True)
    files = JsonText(default=list, help_text="All that it has at the provider, once it has ended")
    lines = models.PositiveIntegerField(default=0)
    finished = models.PositiveIntegerField(default=0, help_text="Lines, as the provider last counted them")
    failed = models.PositiveIntegerField(default=0)
    prompt_tokens = models.PositiveBigIntegerField(default=0, help_text="This and the next two: the estimate")
    completion_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(null=True, default=0.0)
    queued_tokens = models.PositiveBigIntegerField(default=0, help_text="What it takes of the provider's queue")

    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    reason = Label(blank=True, help_text="Why it did not run")
    all_refused = models.BooleanField(default=False, help_text="Each of its lines got a 4xx")
    has_paused = models.BooleanField(default=False, help_text="A run has paused for it, so a person has been told")
    cancel_asked_at = models.DateTimeField(null=True)
    is_cancelling = models.BooleanField(default=False, help_text="The provider has taken the cancel")

    created_at = models.DateTimeField(auto_now_add=True)
    submitted_at = models.DateTimeField(null=True, help_text="When the provider was asked to create it")
    expires_at = models.DateTimeField(null=True)
    searches = models.PositiveSmallIntegerField(default=0, help_text="How often the provider's list has lacked it")
    checked_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, db_index=True, help_text="Empty once closed, or while a restore holds it")
    fault = Label(blank=True, help_text="Why the provider could not be asked, the last time")
    failures = models.PositiveIntegerField(default=0, help_text="In a row")
    failing_since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"provider batch {self.provider_id or self.pk}"

    @property
    def reserved(self) -> Usage:
        return Usage(self.prompt_tokens, self.completion_tokens, self.cost)


OPEN = (ProviderBatch.Stage.UPLOADING, ProviderBatch.Stage.CREATING, ProviderBatch.Stage.SUBMITTED)


class BatchLine(models.Model):
    """The outcome of one line. Its cost is added to a run in the transaction that stores it."""

    batch = models.ForeignKey(ProviderBatch, models.CASCADE, db_index=False, related_name="+")
    number = models.PositiveIntegerField(help_text="From 1")
    status = models.PositiveSmallIntegerField(help_text="That of its reply, or 0 without one")
    text = JsonText(help_text="The reply's body, or a sentence on why there is none")
    is_cancelled = models.BooleanField(help_text="The batch was cancelled before the provider came to it")
    prompt_tokens = models.PositiveBigIntegerField()
    completion_tokens = models.PositiveBigIntegerField()
    cost = models.FloatField(null=True)
    tokens_estimated = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "number"], name="one_outcome_per_line")]

    def __str__(self) -> str:
        return f"line {self.number}"

    @property
    def usage(self) -> Usage:
        return Usage(self.prompt_tokens, self.completion_tokens, self.cost, self.tokens_estimated)


class BatchRequest(RunPart):
    """What one attempt of one row asks. Several have one line if they are packed or equal, or of different runs."""

    class State(models.TextChoices):
        WAITING = "waiting"
        LEFT = "left"
        """Its row no longer waits for it. A loop's next attempt, or a later run, may still take its answer."""
        READ = "read"

    node = models.TextField()
    root = models.UUIDField(help_text="The run at the top of its run's family, which submits it")
    state = models.CharField(max_length=8, choices=State)
    flow = models.UUIDField(help_text="The one that its result will belong to")
    key = models.TextField(help_text="This, `chain` and `stamp` are as in `Call`")
    chain = models.BigIntegerField()
    stamp = models.BigIntegerField()

    connection = Label(help_text="As its step names it")
    model = Label()
    group = models.TextField(help_text="Digests of its connection and model, and of what else a line's rows share")
    place = models.TextField(help_text="Orders its group's rows. It is equal for those that share one answer")
    terms = JsonText(help_text="What its step needs to read the reply")
    content = JsonText(help_text="What its line is made from. It is dropped once that is in a file")

    batch = models.ForeignKey(ProviderBatch, models.CASCADE, null=True, db_index=False, related_name="requests")
    line = models.PositiveIntegerField(default=0)
    slot = models.PositiveIntegerField(default=0, help_text="Its place among the rows of that line")
    rows = models.PositiveIntegerField(default=1, help_text="How many there are. While it is unsent, the most")
    pays = models.BooleanField(default=True, help_text="False if it only takes another request's answer")
    can_wait = models.BooleanField(default=True, help_text="False if its step would sooner call at once")

    class Meta:
        indexes = [
            models.Index(fields=["run", "node", "path"], name="batch_requests_by_place"),
            models.Index(fields=["batch", "line"], name="batch_requests_by_line"),
            models.Index(
                fields=["root", "group", "place", "id"],
                condition=models.Q(batch=None, state="waiting"),
                name="unsent_batch_requests",
            ),
            models.Index(
                fields=["run", "batch", "id"], condition=models.Q(state="waiting"), name="waiting_batch_requests"
            ),
            models.Index(
                fields=["flow", "key", "id"],
                condition=models.Q(batch__isnull=False) & ~models.Q(state="read"),
                name="unread_batch_requests",
            ),
        ]
