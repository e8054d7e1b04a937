import uuid
from collections.abc import Iterable
from typing import Any

from django.db import models, transaction
from django.utils import timezone

from graph.column_choices import COLUMNS, Written
from graph.document import parse_document
from graph.problems import Conflict, Refusal
from graph.values import quote
from studio.fields import JsonText, Label, dump_json
from studio.flows.renamed_reads import with_reads_renamed
from studio.flows.renaming import (
    carried,
    deleted_fields,
    fields_renamed_in,
    followed,
    nodes_of,
    renamed_steps,
    settings_of,
)
from studio.storage.references import keep_named, keep_only_named
from studio.workspaces.models import Workspace

MAX_DOCUMENT_BYTES = 5_000_000
MOST_RENAMES = 1_000
# Variants take turns, so each finds its version again among the last few.
VARIANT_VERSIONS = 8


def name_of(document: Any) -> str:
    """Raises Refusal if the document cannot be stored as a flow."""
    name = parse_document(document).name
    if len(dump_json(document)) > MAX_DOCUMENT_BYTES:
        raise Refusal(f"The flow is larger than {MAX_DOCUMENT_BYTES // 10**6} MB. Give it long lists as inputs.")
    return name.strip() or "Untitled flow"


def without_columns(document: Any) -> Any:
    return {key: value for key, value in document.items() if key != COLUMNS}


class Undeleted(models.Manager["Flow"]):
    def get_queryset(self) -> "models.QuerySet[Flow]":
        return super().get_queryset().filter(deleted_at=None)


class Flow(models.Model):
    """One draft, which is edited, and the versions that were run or published, which never change.

    A document's `columns` are kept apart from both. Choosing columns thus makes no revision that an open editor would
    conflict with, and no version that would have to be published.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="flows")
    name = Label()
    kept_names = JsonText(default=list, help_text="Names by which steps run it, whatever it or another is called now")
    draft = JsonText()
    columns = JsonText(default=dict, help_text="Each loop's `ColumnChoices`, by the draft's ids")
    given_columns = JsonText(default=dict, help_text="Those that a document last brought")
    scoring = JsonText(default=dict, help_text="Each loop's `result` and `expected` columns, by the draft's ids")
    sample = JsonText(default=dict, help_text="The `Sampling` of its trials, if one was chosen")
    variants = JsonText(default=dict, help_text="By Model step and letter: see `studio/trials/variants.py`")
    renames = JsonText(default=list, help_text="For each save that renamed steps: the latest version then, and the ids")
    revision = models.PositiveIntegerField(default=1)
    corrections_seq = models.PositiveBigIntegerField(default=0, help_text="Grows with each change to its corrections")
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
        name, columns = name_of(document), document.get(COLUMNS, {})
        flow = cls.objects.create(
            workspace=workspace, name=name, draft=without_columns(document), columns=columns, given_columns=columns
        )
        keep_named(flow, workspace.pk, document)
        return flow

    @classmethod
    @transaction.atomic
    def named_as(cls, workspace: Workspace, document: Any) -> "Flow":
        """The flow with the document's name, or else a new one."""
        namesakes = workspace.flows.filter(name=name_of(document)).order_by("created_at")
        return namesakes.first() or cls.begin(workspace, document)

    @property
    def document(self) -> Any:
        """The draft with its columns, as it is exported."""
        return self.draft | {COLUMNS: self.columns} if self.columns else self.draft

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

    @transaction.atomic
    def save_draft(self, document: Any, revision: int) -> bool:
        """False if someone else has saved since that revision, and then nothing changes.

        A document without `columns` leaves the flow's as they are.
        """
        name, draft = name_of(document), without_columns(document)
        stored = Flow.objects.select_for_update(no_key=True).filter(pk=self.pk, revision=revision).first()
        if stored is None:
            return False
        renames, history = renamed_steps(stored.draft, draft), stored.renames
        noted = {**renames, **deleted_fields(stored.draft, draft)}
        if noted and (latest := self.versions.values_list("number", flat=True).first()):
            history = [*history, [latest, noted]][-MOST_RENAMES:]
        if COLUMNS in document:
            self._store(columns=document[COLUMNS], given_columns=document[COLUMNS])
        else:
            self._store(columns=stored.carried_to(draft, renames, stored.columns))
        self._store(scoring=stored.carried_to(draft, renames, stored.scoring))
        self._store(variants=stored.variants_in(draft, renames))
        if renames:
            self.keep_sample(stored.sample, renames)
        self._store(name=name, draft=draft, renames=history, revision=revision + 1, updated_at=timezone.now())
        keep_only_named(self, self.workspace_id, draft)
        return True

    def keep_sample(self, sample: dict[str, Any], renames: dict[str, str]) -> None:
        """It follows its loop through those renames."""
        self._store(sample=sample | {"loop": renames[sample["loop"]]} if sample.get("loop") in renames else sample)

    def keep_variants(self, node: str, variants: dict[str, Any]) -> None:
        """Under the lock, with `variants` as they now are."""
        self._store(variants=self.variants | {node: variants})

    def _store(self, **changes: Any) -> None:
        Flow.objects.filter(pk=self.pk).update(**changes)
        for field, value in changes.items():
            setattr(self, field, value)

    def carried_to(self, document: Any, renames: dict[str, str], choices: dict[str, Written]) -> dict[str, Written]:
        """The flow's `columns` or its `scoring`, for a document that was made from its draft."""
        if not choices:
            return {}
        fields = fields_renamed_in(self.draft, document, renames)
        return carried(choices, renames, fields, self._new_steps(document, renames))

    def variants_in(self, document: Any, renames: dict[str, str]) -> dict[str, Any]:
        """For a document that was made from its draft."""
        taken = {*renames.values(), *(self._new_steps(document, renames) if self.variants else ())}
        return {
            renames.get(id, id): {
                letter: each | {"changes": with_reads_renamed(each["changes"], id, self.draft, document, renames)}
                for letter, each in own.items()
            }
            for id, own in self.variants.items()
            if id in renames or id not in taken
        }

    def _new_steps(self, document: Any, renames: dict[str, str]) -> list[str]:
        """A new step often gets the id of a deleted one, whose choices must not hide or mislabel its results.

        It is taken for that same step, as after Undo, only if the latest version has it with the same settings.
        """
        known = {*nodes_of(self.draft), *renames.values()}
        come = {id: node for id, node in nodes_of(document).items() if id not in known}
        latest = self.versions.filter(of_variant=False).first() if come else None
        had = nodes_of(latest.document) if latest else {}
        return [id for id, node in come.items() if id not in had or settings_of(had[id]) != settings_of(node)]

    def ids_now(self, version: "FlowVersion", ids: Iterable[str]) -> dict[str, str]:
        """The draft's id for each of those of that version."""
        if not self.renames:
            return followed(ids, ())
        # A retry of an old version gets a copy of it, whose ids are as old.
        first = self.versions.filter(document=version.document).values_list("number", flat=True).last()
        return followed(ids, (renames for latest, renames in self.renames if latest >= (first or version.number)))

    def choose_columns(self, loop: str, choices: Written) -> None:
        """Under the lock, with `columns` as they now are."""
        columns = {id: each for id, each in (self.columns | {loop: choices}).items() if each}
        name_of(self.draft | {COLUMNS: columns})
        self._store(columns=columns)

    def choose_scoring(self, loop: str, choice: Written) -> None:
        """Under the lock, with `scoring` as it now is."""
        self._store(scoring=self.scoring | {loop: choice})

    @transaction.atomic
    def version_of(self, document: Any, *, of_variant: bool = False) -> "FlowVersion":
        """The latest version if it is this document, or else a new one.

        Its columns become the flow's, unless they were brought before: running one file again undoes no later choice.
        """
        name_of(document)
        self.lock()
        if (given := document.get(COLUMNS)) is not None:
            self.refresh_from_db(fields=["given_columns"])
            if given != self.given_columns:
                self._store(columns=given, given_columns=given)
        document = without_columns(document)
        latest = [*self.versions.filter(of_variant=False)[:1]]
        latest += self.versions.filter(of_variant=True)[:VARIANT_VERSIONS] if of_variant else ()
        if same := next((each for each in latest if dump_json(each.document) == dump_json(document)), None):
            return same
        number = self.versions.values_list("number", flat=True).first() or 0
        version = self.versions.create(number=number + 1, document=document, of_variant=of_variant)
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
    of_variant = models.BooleanField(default=False, help_text="It was made to try a step's variant, and is in no list")
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True, blank=True, help_text="When it was last published")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["flow", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"
