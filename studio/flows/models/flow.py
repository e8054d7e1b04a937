import uuid
from typing import Any

from django.db import models, transaction
from django.utils import timezone

from graph.document import parse_document
from graph.problems import Conflict, Refusal
from graph.values import quote
from studio.fields import JsonText, Label, dump_json
from studio.storage.references import keep_named, keep_only_named
from studio.workspaces.models import Workspace

MAX_DOCUMENT_BYTES = 5_000_000


def name_of(document: Any) -> str:
    """Raises Refusal if the document cannot be stored as a flow."""
    name = parse_document(document).name
    if len(dump_json(document)) > MAX_DOCUMENT_BYTES:
        raise Refusal(f"The flow is larger than {MAX_DOCUMENT_BYTES // 10**6} MB. Give it long lists as inputs.")
    return name.strip() or "Untitled flow"


class Undeleted(models.Manager["Flow"]):
    def get_queryset(self) -> "models.QuerySet[Flow]":
        return super().get_queryset().filter(deleted_at=None)


class Flow(models.Model):
    """One draft, which is edited, and the versions that were run or published, which never change."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="flows")
    name = Label()
    kept_names = JsonText(default=list, help_text="Names by which steps run it, whatever it or another is called now")
    draft = JsonText()
    revision = models.PositiveIntegerField(default=1)
    published = models.ForeignKey("FlowVersion", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True, blank=True)
    last_erased_run = models.PositiveIntegerField(default=0, help_text="Its number, so that none is given twice")

    # This is also the manager of `workspace.flows`, so no look-up by name or id finds a deleted flow.
    objects = Undeleted()

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return str(self.name)

    @classmethod
    def with_deleted(cls) -> "models.QuerySet[Flow]":
        return models.QuerySet(cls)

    @classmethod
    def begin(cls, workspace: Workspace, document: Any) -> "Flow":
        flow = cls.objects.create(workspace=workspace, name=name_of(document), draft=document)
        keep_named(flow, workspace.pk, document)
        return flow

    @classmethod
    @transaction.atomic
    def named_as(cls, workspace: Workspace, document: Any) -> "Flow":
        """The flow with the document's name, or else a new one."""
        namesakes = workspace.flows.filter(name=name_of(document)).order_by("created_at")
        return namesakes.first() or cls.begin(workspace, document)

    def lock(self) -> None:
        """Until the transaction ends. Raises Refusal if the flow has been deleted since it was read."""
        if not Flow.objects.select_for_update(no_key=True).filter(pk=self.pk).values("pk").first():
            raise Refusal(f"The flow {quote(self.name)} has been deleted. Restore it from the list of flows.")

    def check_revision(self, revision: int | None) -> None:
        """Raises Conflict if the draft or its files have changed since that revision. Hold the lock to rely on it."""
        if revision is None:
            return
        stored = Flow.with_deleted().values_list("revision", flat=True).get(pk=self.pk)
        if not revision == self.revision == stored:
            error = "The flow or one of its files was changed elsewhere since you last saw it, so nothing was done."
            raise Conflict(error, revision=stored)

    def raise_revision(self) -> None:
        """For a change of the draft's files, under the lock."""
        Flow.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1, updated_at=timezone.now())
        self.refresh_from_db(fields=["revision", "updated_at"])

    def save_draft(self, document: Any, revision: int) -> bool:
        """False if someone else has saved since that revision, and then nothing changes."""
        changes = {"name": name_of(document), "draft": document, "revision": revision + 1, "updated_at": timezone.now()}
        saved = Flow.objects.filter(pk=self.pk, revision=revision).update(**changes)
        if saved:
            for field, value in changes.items():
                setattr(self, field, value)
            keep_only_named(self, self.workspace_id, document)
        return bool(saved)

    @transaction.atomic
    def version_of(self, document: Any) -> "FlowVersion":
        """The latest version if it is this document, or else a new one."""
        name_of(document)
        self.lock()
        latest = self.versions.first()
        if latest and dump_json(latest.document) == dump_json(document):
            return latest
        version = self.versions.create(number=latest.number + 1 if latest else 1, document=document)
        keep_named(version, self.workspace_id, document)
        return version

    @transaction.atomic
    def publish(self) -> "FlowVersion":
        self.published = self.version_of(self.draft)
        self.published.published_at = timezone.now()
        self.published.save(update_fields=["published_at"])
        self.save(update_fields=["published"])
        return self.published

    @property
    def draft_is_published(self) -> bool:
        return self.published is not None and dump_json(self.published.document) == dump_json(self.draft)


class FlowVersion(models.Model):
    flow = models.ForeignKey(Flow, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    document = JsonText()
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True, blank=True, help_text="When it was last published")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["flow", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"
