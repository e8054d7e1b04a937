"""Whom a flow tells, and the outbox: each notice is a row before it is a request or a mail."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from studio.fields import JsonText, Label
from studio.flows.models import Flow
from studio.runs.models import Status
from studio.workspaces.models import Workspace

OCCASIONS = [
    status.value for status in (Status.SUCCEEDED, Status.PARTIAL, Status.FAILED, Status.PAUSED, Status.WAITING)
]
# In place of a run's status.
TEST, DIGEST = "test", "digest"


class Format(models.TextChoices):
    JSON = "json", "JSON"
    SLACK = "slack"
    DISCORD = "discord"
    TEAMS = "teams"
    MAIL = "mail"


class Notification(models.Model):
    """One address, or some mail addresses, and the statuses of a flow's runs that are told there."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    flow = models.ForeignKey(Flow, models.CASCADE, related_name="notifications")
    on = JsonText(default=list)
    format = models.CharField(max_length=16, choices=Format)
    host = models.TextField(blank=True, help_text="All that is ever shown of its URL")
    addresses = JsonText(default=list, editable=False, help_text="Its URL or its mail addresses, each encrypted")
    reached_at = JsonText(default=dict, editable=False, help_text="How its editor reached the studio: see `links.py`")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Notification of {self.flow} {f'to {self.host}' if self.host else 'by mail'}"

    @classmethod
    def live(cls) -> "models.QuerySet[Notification]":
        return cls.objects.filter(flow__deleted_at=None).select_related("flow", "workspace").defer("flow__draft")

    def latest_notices(self) -> list["Notice"]:
        """Those of the last thing that it told: one for each address."""
        return list(self.notices.filter(event__in=self.notices.order_by("-pk").values("event")[:1]).order_by("pk"))


class Notice(models.Model):
    """For one address of a notification, or a digest for one person."""

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    event = models.UUIDField(db_index=True, help_text="By which a receiver knows a repeat")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    notification = models.ForeignKey(Notification, models.CASCADE, null=True, related_name="notices", db_index=False)
    address = models.TextField(blank=True, editable=False, help_text="One of its notification's, encrypted")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    status = models.CharField(max_length=16)
    # No foreign key: retention may erase a run whose notice is still to be sent.
    run_id = models.UUIDField(null=True)
    topic = models.TextField(blank=True, help_text="Of a notice that is not repeated for as long as this stays so")
    content = JsonText(default=dict, help_text="A `Content`")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    due_at = models.DateTimeField(default=timezone.now, help_text="During an attempt, when another may take its place")
    sender = models.TextField(blank=True, help_text="The process that is making an attempt")
    attempts = models.PositiveSmallIntegerField(default=0)
    tried_at = models.DateTimeField(null=True)
    fault = Label(blank=True, help_text="Why the last attempt failed")

    class Meta:
        indexes = [
            models.Index(fields=["state", "due_at"]),
            models.Index(fields=["notification", "id"]),
            models.Index(fields=["topic", "created_at"], condition=~models.Q(topic=""), name="notices_by_topic"),
        ]

    def __str__(self) -> str:
        return f"Notice {self.event}"

    @classmethod
    def pending(cls) -> "models.QuerySet[Notice]":
        return cls.objects.filter(state=cls.State.PENDING)


class DigestSettings(models.Model):
    """A person who has none gets digests."""

    person = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="digest_settings")
    enabled = models.BooleanField(default=True)
    reached_at = JsonText(default=dict, help_text="How they last reached the studio: see `links.py`")

    def __str__(self) -> str:
        return f"Digests of {self.person}"


class LastDigest(models.Model):
    """The questions that opened before it are no reason for another."""

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    written_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "person"], name="one_last_digest")]

    def __str__(self) -> str:
        return f"Last digest of {self.person}"
