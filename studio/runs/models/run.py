import json
import uuid
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models

from graph.batches import Batch
from graph.cells import Notation
from runtime.records import Made
from runtime.samples import Sampling
from runtime.saved import Saved, plus
from runtime.services import Trial
from runtime.tally import Tally
from runtime.usage import Caps, Usage
from studio.fields import JsonText, Label
from studio.flows.models import Flow, FlowVersion
from studio.runs.counts import all_failed
from studio.storage.blobs import read_blob
from studio.workspaces.models import Workspace


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    PAUSED = "paused"
    SUCCEEDED = "succeeded"
    PARTIAL = "partial"
    FAILED = "failed"
    CANCELLED = "cancelled"


MOVING = (Status.QUEUED, Status.RUNNING)
ENDED = (Status.SUCCEEDED, Status.PARTIAL, Status.FAILED, Status.CANCELLED)
# In place of a status, while retention takes the run apart.
ERASED = "erased"
# In place of a variant's letter, for the trial that makes the calls before their step.
BEFORE_VARIANTS = "-"


def notation_of(chosen: Notation, sources: Iterable[Mapping[str, Any]]) -> Notation:
    """A run's one notation: what was chosen, or else what its files agree on."""
    return chosen.or_else(Notation.shared_by(Notation.from_json(source.get("notation")) for source in sources))


class Kept(models.Manager["Run"]):
    def get_queryset(self) -> "models.QuerySet[Run]":
        return super().get_queryset().exclude(status=ERASED)


class Run(models.Model):
    """`inputs`, `output`, `variables` and the outputs in `steps` hold slots: see `slots.py`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="runs")
    flow = models.ForeignKey(Flow, models.PROTECT, related_name="runs")
    version = models.ForeignKey(FlowVersion, models.PROTECT, related_name="runs")
    number = models.PositiveIntegerField()
    name = Label(blank=True, default="")
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    trigger = models.ForeignKey(
        "triggers.Trigger", models.SET_NULL, null=True, blank=True, related_name="runs", db_index=False
    )
    trigger_event = models.TextField(
        blank=True, help_text="The trigger's kind, and the time or key that it fires once for"
    )
    idempotency_key = models.TextField(blank=True, help_text="The SHA-256 of its request's `Idempotency-Key`")
    retry_of = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="retries")
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="children", db_index=False)
    parent_node = models.TextField(blank=True)
    parent_path = models.TextField(blank=True)
    ancestry = models.TextField(blank=True, db_index=True, help_text="The ids of its parents in hex, outermost first")

    inputs = JsonText(default=dict, help_text="As given, without the defaults")
    sources = JsonText(default=dict, help_text="For each input that came from a file, an `InputFile`")
    entered = JsonText(default=list, help_text="The inputs that its form asked for. The others are the author's")
    chosen_notation = JsonText(default=dict, help_text="What its options, or its parent, say of numbers and dates")
    fetched_notation = JsonText(default=dict, help_text="What the files that its steps have read as rows agree on")
    trial = models.PositiveIntegerField(null=True, blank=True)
    sample = JsonText(default=dict, help_text="In a trial of other items than the first, its `Sampling`")
    target = JsonText(default=dict, help_text="In a trial of one step, its `node` and the path of its `item`")
    variant = models.CharField(max_length=1, blank=True, help_text="Its letter. Those of one set share their `since`")
    mail_to = models.TextField(blank=True, default="", help_text="In a trial, where mail goes. Otherwise it is shown")
    fresh = JsonText(default=list)
    batch = JsonText(default=dict, help_text="If it runs the whole flow for each row, how: see `graph/batches.py`")
    edits = JsonText(default=dict, help_text="A slot of the edited items that replace some in the inputs")
    edited_inputs = JsonText(default=dict, help_text="The slot of each input that its edits change, once it has begun")
    pins = JsonText(default=dict, help_text="The connections, secrets and child versions it began with: see `pins.py`")
    reuse = models.BooleanField(default=False, help_text="It takes the flow's results, whichever run made them")
    from_editor = models.BooleanField(default=False, help_text="It is a trial or Run all, or a retry of one")
    stamp = models.BigIntegerField(default=0, help_text="This, `chain` and `since`: see `runtime/calls/reuse.py`")
    chain = models.BigIntegerField(default=0)
    since = models.BigIntegerField(default=0)
    campaign = models.BigIntegerField(default=0, help_text="The stamp of the Start afresh that it goes on from, if any")
    series = models.TextField(
        blank=True, default="", help_text="The runs whose rows it is compared with: see `new_rows.py`"
    )
    runner = models.TextField(
        blank=True, default="", help_text="The form and the person, whose results are kept apart from all others"
    )
    within = JsonText(default=dict, help_text="Of a child, and its retries: where it stands in the top `flow`")
    max_tokens = models.PositiveBigIntegerField(null=True, blank=True)
    max_cost = models.FloatField(null=True, blank=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    seq = models.PositiveBigIntegerField(default=0, help_text="Grows with every change that a viewer should see")
    cleared_at = models.PositiveBigIntegerField(
        default=0, help_text="Its `seq` when a loop last dropped rows to try again"
    )
    error = Label(blank=True)
    reason = Label(blank=True)
    loops = JsonText(default=dict, help_text="Each loop's counts")
    node_counts = JsonText(default=dict, help_text="For each node, how many of its stored steps have each status")
    reused_rows = JsonText(default=dict, help_text="For each loop, how many of the items that succeeded were reused")
    unchanged_rows = JsonText(default=dict, help_text="For each loop that it compares, how many items are unchanged")
    tally = JsonText(default=list, help_text="Its calls, and what their results took to make: see `runtime/tally.py`")
    saved = JsonText(default=dict, help_text="What it did not have to spend, by the way: see `runtime/saved.py`")
    saved_by_batches = JsonText(default=dict, help_text="The same for its lines' discounts, read by a row or not")
    in_flight = JsonText(default=dict, help_text="What the items that are running have done so far")
    prompt_tokens = models.PositiveBigIntegerField(default=0)
    completion_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(null=True, blank=True, default=0.0, help_text="Empty if unknown")
    tokens_estimated = models.BooleanField(default=False, help_text="Some tokens were not counted by a server")
    score = JsonText(default=dict, help_text="Its agreement, and what that was worked out from: see `scoring/kept.py`")
    steps = JsonText(default=list)
    output = JsonText(default=dict)
    variables = JsonText(default=dict)

    supervised = models.BooleanField(help_text="The studio advances it, and takes it up again after a crash")
    request = models.CharField(max_length=8, blank=True, help_text="pause or cancel, until the owner has done it")
    signals = models.PositiveBigIntegerField(default=0, help_text="Grows with each signal, for the owner to notice")
    watchers = JsonText(default=dict, help_text="Who has it on screen, for the owner to notice")
    full_price = models.BooleanField(default=False, help_text="Someone has asked to finish without provider batches")
    has_unread_answers = models.BooleanField(default=False, help_text="It was cancelled while rows were at a provider")
    lease_owner = models.TextField(blank=True)
    lease_token = models.PositiveBigIntegerField(default=0)
    lease_until = models.DateTimeField(null=True, blank=True)
    deaths = models.PositiveSmallIntegerField(default=0, help_text="Of its owners, since it last paused or waited")

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = Kept()

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(fields=["flow", "number"], name="one_run_per_number"),
            models.UniqueConstraint(fields=["trigger", "trigger_event"], name="one_run_per_trigger_event"),
        ]
        indexes = [
            models.Index(fields=["flow", "idempotency_key"]),
            models.Index(fields=["status", "trigger"]),
            models.Index(fields=["parent", "status"]),
            models.Index(fields=["flow", "chain"], name="runs_by_chain"),
            models.Index(fields=["flow", "series", "since", "number"], name="runs_by_series"),
            models.Index(fields=["created_at"]),
            models.Index(fields=["workspace", "created_at"]),
            models.Index(fields=["flow"], condition=models.Q(has_unread_answers=True), name="runs_with_unread_answers"),
        ]

    def __str__(self) -> str:
        return f"Run {self.number} of {self.flow}"

    @classmethod
    def summaries(cls) -> "models.QuerySet[Run]":
        """Without the columns that can be large."""
        large = ("inputs", "edits", "steps", "output", "variables", "in_flight", "flow__draft", "version__document")
        return cls.objects.select_related("flow", "version", "started_by").defer(*large)

    @property
    def all_saved(self) -> Saved:
        return plus(self.saved, self.saved_by_batches)

    @property
    def usage(self) -> Usage:
        return Usage(self.prompt_tokens, self.completion_tokens, self.cost, self.tokens_estimated)

    @property
    def made(self) -> Made:
        """What its results took when they were made, whereas `usage` is what it has spent."""
        return Tally(*self.tally).made or Made()

    @property
    def has_reused(self) -> bool:
        return Tally(*self.tally).reused > 0

    @property
    def caps(self) -> Caps:
        return Caps(self.max_tokens, self.max_cost)

    @cached_property
    def notation(self) -> Notation:
        files = [*self.sources.values(), {"notation": self.fetched_notation}]
        return notation_of(Notation.from_json(self.chosen_notation), files)

    @cached_property
    def number_columns(self) -> frozenset[str]:
        """Those of its workbooks in which each cell that looks like a number is one."""
        books = (json.loads(read_blob(blob)) for source in self.sources.values() if (blob := source.get("cell_types")))
        columns = (each for book in books for each in book.items())
        return frozenset(name for name, types in columns if "number" in types["kinds"] and not types["texts"])

    @property
    def starting_notation(self) -> Notation:
        """Before it fetched any file. Its inputs are read in this."""
        return notation_of(Notation.from_json(self.chosen_notation), self.sources.values())

    @property
    def sampling(self) -> Sampling | None:
        """None unless it is a trial."""
        return Sampling.from_json(self.sample or {"size": self.trial}) if self.trial else None

    @property
    def as_trial(self) -> Trial | None:
        """Also for a child run in a trial, and for that child's retries."""
        return Trial(self.mail_to, self.stamp) if self.trial is not None or self.within.get("trial") else None

    @property
    def as_batch(self) -> Batch | None:
        return Batch(**self.batch) if self.batch else None

    @property
    def file_names(self) -> list[str]:
        return [source["name"] for source in self.sources.values()]

    @property
    def owner(self) -> str:
        """The id of the flow that its results belong to."""
        return str(self.within.get("flow", self.flow_id))

    @property
    def triggered_by(self) -> str | None:
        return self.trigger_event.partition(" ")[0] or None

    @property
    def is_of_form(self) -> bool:
        """It is a person's run of a form, or a retry of one with the same inputs."""
        return self.triggered_by == "form"

    @property
    def has_ended(self) -> bool:
        return self.status in ENDED

    @property
    def all_failed(self) -> bool:
        return self.status == Status.PARTIAL and all_failed(self.loops)

    @property
    def if_child(self) -> "Run | None":
        return self if self.parent_id else None

    @property
    def line(self) -> str:
        """The ancestry of its children."""
        return self.ancestry + self.pk.hex

    @property
    def ancestors(self) -> list[uuid.UUID]:
        width = len(self.pk.hex)
        return [uuid.UUID(self.ancestry[start : start + width]) for start in range(0, len(self.ancestry), width)]

    @property
    def root_id(self) -> uuid.UUID:
        return [*self.ancestors, self.pk][0]

    def family(self) -> "models.QuerySet[Run]":
        """This run, its children, theirs, and so on."""
        return Run.objects.filter(
            models.Q(pk=self.pk) | models.Q(ancestry__gte=self.line, ancestry__lt=self.line + "g")
        )

    def shown_status(self, iteration_status: str) -> str:
        """An item that is still queued when the run has ended was not run."""
        return "not_run" if iteration_status == "queued" and self.has_ended else iteration_status

    def chain_runs(self) -> "models.QuerySet[Run]":
        """The other runs of its chain, which is not that of a child."""
        return Run.objects.filter(flow=self.flow_id, chain=self.chain, within={}).exclude(pk=self.pk)

    def earlier_runs(self) -> list[uuid.UUID]:
        """The runs that it goes on from, latest first."""
        if not self.within:
            earlier = self.chain_runs().filter(stamp__lt=self.stamp, variant="").order_by("-number")
            return list(earlier.values_list("pk", flat=True))
        ids, last = [], self.retry_of_id
        while last:
            ids.append(last)
            last = Run.objects.filter(pk=last).values_list("retry_of", flat=True).first()
        return ids

    def retries_by_hand(self) -> list["Run"]:
        """Of a child: the retries that it was given by itself, and theirs. Oldest first."""
        found, newest = list[Run](), [self]
        while newest := list(Run.objects.filter(retry_of__in=newest, parent=None).defer("steps", "variables")):
            found += newest
        return sorted(found, key=lambda run: run.number)

    def runs_ahead(self) -> "models.QuerySet[Run]":
        """The unfinished runs whose results it will take, and which it therefore lets go first."""
        if self.within:
            return Run.objects.none()
        ahead, earlier = models.Q(pk__in=[]), models.Q(number__lt=self.number)
        if not self.started_at:
            trials = models.Q(chain=self.chain, from_editor=True, trial__isnull=False)
            if self.variant:
                trials &= ~models.Q(since=self.since) | models.Q(variant=BEFORE_VARIANTS)
            ahead |= earlier & trials & ~models.Q(pk=self.retry_of_id)
        if self.reuse and not (self.from_editor and self.trial):
            # A later one may have begun while this one was waiting or paused.
            ahead |= earlier & models.Q(status__in=MOVING) | models.Q(reuse=True, status=Status.RUNNING)
        unfinished = [status for status in Status if status not in ENDED]
        sharing = Run.objects.filter(flow=self.flow_id, runner=self.runner, within={})
        return sharing.filter(ahead, status__in=unfinished).exclude(pk=self.pk)
