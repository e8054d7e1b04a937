import uuid
from typing import Literal

from django.conf import settings
from django.db import models

from runtime.review_forms import ReviewForm
from studio.fields import JsonText, Label
from studio.flows.models import Flow
from studio.runs.models import Run, Status
from studio.runs.provider_waits import waits_for_provider
from studio.workspaces.access import who_may
from studio.workspaces.models import Workspace


class Ask(models.Model):
    """A question for a person."""

    class Status(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        WITHDRAWN = "withdrawn"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    run = models.ForeignKey("runs.Run", models.CASCADE, related_name="+", db_index=False)
    node = models.TextField()
    path = models.TextField()
    title = Label()
    question = JsonText()
    options = JsonText()
    schema = JsonText(default=None, help_text="Of its form, with the choices filled in")
    suggestion = JsonText()
    has_exits = models.BooleanField(default=False)
    earlier = JsonText(default=None, help_text="An `EarlierAnswer`, if its row has been asked about: see `copies.py`")
    is_before_mail = models.BooleanField(default=False, help_text="A mail may be sent after it")
    assignee = Label(blank=True, help_text="The name by which it was assigned. Empty if it is for any reviewer")
    # If the account is deleted, `assignee` stays, so that only editors see the question.
    assigned_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    item = JsonText()
    drafts = JsonText()
    created_at = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    answer = JsonText(default=str)
    answered_by = Label(blank=True, help_text="A username, kept as text so that it outlives the account")
    answered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "question"
        ordering = ["created_at"]
        indexes = [
            models.Index(fields=["workspace", "status", "created_at"]),
            models.Index(fields=["run", "status"]),
            models.Index(fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return str(self.title)

    @property
    def form(self) -> ReviewForm:
        return ReviewForm(self.options, self.schema, self.suggestion, self.has_exits)

    @property
    def assignee_name(self) -> str:
        return str(self.assigned_to.username if self.assigned_to else self.assignee)

    @classmethod
    def stranded(cls) -> "models.QuerySet[Ask]":
        """Open, and for someone who can no longer answer."""
        able = who_may("answer", models.OuterRef("workspace")).filter(pk=models.OuterRef("assigned_to"))
        return cls.live().filter(~models.Exists(able), status=cls.Status.OPEN).exclude(assignee="")

    @classmethod
    def live(cls) -> "models.QuerySet[Ask]":
        """Without those of deleted flows. Not by a join, with which counting and sorting would read every row."""
        return cls.objects.exclude(run__in=Run.objects.filter(flow__in=Flow.with_deleted().exclude(deleted_at=None)))


def open_asks(run: Run) -> models.QuerySet[Ask]:
    """Its own and its children's, oldest first."""
    return Ask.objects.filter(run__in=run.family(), status=Ask.Status.OPEN)


def waiting_for(run: Run) -> Literal["answer", "provider"] | None:
    """A question comes first, since someone can do something about it."""
    if run.status != Status.WAITING:
        return None
    return "provider" if waits_for_provider(run) and not open_asks(run).exists() else "answer"
