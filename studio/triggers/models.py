import uuid
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import models, transaction

from runtime.usage import Caps
from studio.fields import JsonText, Label
from studio.flows.models import Flow
from studio.storage.references import keep_only_named
from studio.workspaces.keys import KeyHolder
from studio.workspaces.models import Workspace

LONGEST_CRON, LONGEST_ZONE = 200, 64
LONGEST_TITLE, LONGEST_DESCRIPTION = 200, 2000
USUAL_PER_MINUTE = 60


class Trigger(KeyHolder):
    """Runs a flow's published version. A webhook's key is the secret part of its address."""

    class Kind(models.TextChoices):
        WEBHOOK = "webhook"
        SCHEDULE = "schedule"
        FORM = "form"

    PREFIX = "lsw"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    flow = models.ForeignKey(Flow, models.CASCADE, related_name="triggers")
    kind = models.CharField(max_length=16, choices=Kind)
    enabled = models.BooleanField(default=True)
    inputs = JsonText(default=dict)
    reuse = models.BooleanField(
        "reuse results", default=False, help_text="Its runs take the flow's stored results, and call only for the rest"
    )
    max_tokens = models.PositiveBigIntegerField(null=True, blank=True)
    max_cost = models.FloatField(null=True, blank=True)
    fault = Label(blank=True, help_text="Why it started no run the last time")
    created_at = models.DateTimeField(auto_now_add=True)

    per_minute = models.PositiveIntegerField("requests a minute", default=USUAL_PER_MINUTE)
    minute_began = models.DateTimeField(null=True, editable=False)
    minute_requests = models.PositiveIntegerField(default=0, editable=False)

    cron = models.CharField(max_length=LONGEST_CRON, blank=True)
    time_zone = models.CharField(max_length=LONGEST_ZONE, default="UTC")
    next_at = models.DateTimeField("next time", null=True, blank=True, db_index=True)

    title = Label(blank=True, default="", help_text="Empty for the flow's name")
    description = Label(blank=True, default="")
    from_flow = JsonText(default=list, help_text="The inputs that take the flow's attached file, or else their default")
    asked = JsonText(default=list, help_text="The inputs that a form has been told to ask for")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", editable=False
    )

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} of {self.flow}"

    @transaction.atomic
    def save(self, *arguments: Any, **options: Any) -> None:
        super().save(*arguments, **options)
        if "inputs" in (options.get("update_fields") or ["inputs"]):
            keep_only_named(self, self.workspace_id, self.inputs)

    @classmethod
    def live(cls) -> "models.QuerySet[Trigger]":
        """Those of a deleted flow rest until it is brought back."""
        return cls.objects.filter(flow__deleted_at=None).select_related("flow", "workspace").defer("flow__draft")

    def undecided(self, inputs: Iterable[str]) -> list[str]:
        """Those that a form has been told nothing of. One may be a fixed input under a new name."""
        known = {*self.asked, *self.inputs, *self.from_flow}
        return [name for name in inputs if name not in known] if self.kind == self.Kind.FORM else []

    @property
    def caps(self) -> Caps:
        return Caps(self.max_tokens, self.max_cost)
