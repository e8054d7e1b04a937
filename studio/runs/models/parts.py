"""The tables that hold what a run has done."""

from collections.abc import Sequence

from django.db import models

from studio.fields import JsonText, Label
from studio.results.models import Result
from studio.runs.models.run import Run


class RunPart(models.Model):
    """`path` is an iteration path, written by `paths.py` so that it sorts in item order."""

    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="+")
    path = models.TextField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class PassRow(RunPart):
    """One pass of a loop, in the outer item at `path`. Items that have not begun exist only in its list."""

    loop = models.TextField()
    first = models.PositiveIntegerField(help_text="The index of its first item. Only a trial begins later")
    count = models.PositiveIntegerField()
    whole = models.PositiveBigIntegerField(help_text="Its length without a limit or trial")
    rows = JsonText(help_text="The slot of its list. Empty in Count mode")
    stop = models.PositiveBigIntegerField(help_text="Where in that list its last item ends")
    batch_size = models.PositiveBigIntegerField(null=True)
    progress = JsonText(default=dict, help_text="What its iterations add up to. Empty while they may be changing")
    identities = JsonText(default=dict, help_text="The slot of its items' identities, if it is long and has stopped")
    errors = JsonText(default=dict, help_text="The slot of an outermost loop's `loop_errors`, once it has ended")
    choice = JsonText(default=dict, help_text="If a sample chose its items, the `Choice`")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "loop", "path"], name="one_pass_per_path")]

    @property
    def indexes(self) -> Sequence[int]:
        """Of its items, ascending."""
        return self.choice["indexes"] if self.choice else range(self.first, self.first + self.count)


class Iteration(RunPart):
    """At once the point to resume from, the table's row and the export's row."""

    loop = models.TextField()
    status = models.CharField(max_length=16)
    seq = models.PositiveBigIntegerField(help_text="The run's when this last changed")
    identity = models.TextField()
    error = Label()
    cause = Label()
    duration = models.FloatField(null=True)
    prompt_tokens = models.PositiveBigIntegerField()
    completion_tokens = models.PositiveBigIntegerField()
    cost = models.FloatField(null=True)
    search = models.TextField(default="", help_text="The start of its results, as `searching.py` writes them")
    corrected = models.BooleanField(null=True, help_text="True if its row had corrections when it ran")
    fingerprint = models.TextField(null=True, help_text="Of its cells and results: see `new_rows.py`")  # noqa: DJ001
    effects = JsonText(help_text="What the rest of the run depends on, so that resuming need not read its steps")
    record = JsonText(help_text="Its steps, as `packing.py` writes them")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "loop", "path"], name="one_iteration_per_path")]
        indexes = [
            models.Index(fields=["run", "status", "loop", "cause", "path"]),
            models.Index(fields=["run", "seq"]),
            models.Index(fields=["run", "identity"], condition=~models.Q(identity=""), name="items_by_identity"),
            models.Index(fields=["run", "corrected"], condition=models.Q(corrected=True), name="corrected_items"),
        ]


class StatusChunk(RunPart):
    """The states of neighbouring items of a loop, from `path` on: see `status_chunks.py`."""

    loop = models.TextField()
    seq = models.PositiveBigIntegerField(help_text="The run's when one of these items last changed")
    codes = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "loop", "path"], name="one_chunk_per_path")]


class Call(models.Model):
    """A recorded step. Its own run finds it by its place, and others by its key and item."""

    # Empty once the run has been erased, if another run of the flow may yet need to know of the call.
    run = models.ForeignKey(Run, models.CASCADE, null=True, db_index=False, related_name="+")
    node = models.TextField()
    path = models.TextField()
    status = models.CharField(max_length=16)
    record = JsonText(help_text="Its attempts. The output is here only if there is no result")

    key = models.TextField(help_text="The digest of its request")
    item = models.TextField(default="", help_text="The digest of the items around it")
    plain_item = models.TextField(default="", help_text="Of an effect, that digest as if no loop had a key")
    peers = models.TextField(null=True, help_text="With a result: equal for the calls that may share it")  # noqa: DJ001
    claim = JsonText(default=list, help_text="The digest of its step, and the identity of each of those items")
    chain = models.BigIntegerField(default=0, help_text="Its run's")
    stamp = models.BigIntegerField(default=0, help_text="Its run's")
    result = models.ForeignKey(Result, models.DO_NOTHING, null=True, db_index=False, related_name="calls")
    idempotency_key = models.TextField(default="", help_text="Of an effect that may have happened")
    kept_for = models.BigIntegerField(null=True, help_text="Without a run: the stamp of the last one that may need it")
    # Without a run: the result of the child run that it was in, if other runs took that.
    part_of = models.ForeignKey(
        Result, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "node", "path"], name="one_call_per_step")]
        indexes = [
            models.Index(fields=["key", "item", "chain", "stamp"], name="calls_by_key"),
            models.Index(
                fields=["key", "plain_item", "chain", "stamp"],
                condition=models.Q(plain_item__gt=""),
                name="effects_by_key",
            ),
            models.Index(
                fields=["item", "node", "key", "stamp"], condition=models.Q(plain_item__gt=""), name="effects_by_item"
            ),
            models.Index(fields=["result", "stamp"], name="calls_by_result"),
            models.Index(
                fields=["key", "peers", "stamp"], condition=models.Q(peers__isnull=False), name="calls_by_peers"
            ),
        ]

    def __str__(self) -> str:
        return f"call {self.pk}"


class ValueDelta(models.Model):
    """A change to a value that a loop carries from item to item. The run's iterations and calls point at it."""

    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="+")
    place = models.TextField(help_text="Names the value: see `deltas.py`")
    number = models.PositiveBigIntegerField()
    head = models.PositiveIntegerField(help_text="How much of the start is kept from the one before at this place")
    tail = models.PositiveIntegerField(help_text="How much of the end is. If both are 0, the part is the whole value")
    part = JsonText(help_text="The characters, entries or fields between the two")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "place", "number"], name="one_delta_per_number")]

    def __str__(self) -> str:
        return f"delta {self.number}"


class PendingCallRow(RunPart):
    """A step's question or child run. A reused one has neither, but only the result."""

    node = models.TextField()
    attempt = models.BigIntegerField(help_text="Negative once its loop has set it aside for another attempt")
    waits = models.BooleanField()
    item = models.TextField()
    result = models.ForeignKey(Result, models.DO_NOTHING, null=True, related_name="pending_calls")
    ask = models.ForeignKey("asks.Ask", models.CASCADE, null=True, related_name="+")
    child = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    reused = models.BooleanField(default=False)
    gathered_by = JsonText(default=list, help_text="Checkpoints")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "node", "path", "attempt"], name="one_pending_call_per_attempt")
        ]
        indexes = [models.Index(fields=["item", "node", "run"])]


class Signal(RunPart):
    """Says that the pending call at this place has changed. It is kept until the run has acted and is released."""

    node = models.TextField()
    restarts = models.BooleanField(help_text="Its child can move again")

    class Meta:
        indexes = [models.Index(fields=["run", "id"])]


class ItemEdit(RunPart):
    """What someone has written in place of an item, for the run's retries. The run itself is not changed."""

    loop = models.TextField()
    identity = models.TextField(help_text="That of the item as it was")
    original = JsonText(default=dict, help_text="The item as it was. Only an edit in a loop with a key needs it")
    item = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "loop", "path"], name="one_edit_per_item")]


class RunFile(RunPart):
    """Its path also holds the position of each node on the way, and so sorts as a sequential run would go."""

    name = models.TextField()
    wanted = models.TextField(help_text="The name that its step asked for, which a later file may have")
    mark = models.TextField(help_text="What its name gains if so: see `runtime/output_files.py`")
    stored_as = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_file_per_name")]
        indexes = [
            models.Index(fields=["run", "path"], name="files_by_path"),
            models.Index(fields=["run", "wanted", "path"], name="files_by_wanted_name"),
        ]
