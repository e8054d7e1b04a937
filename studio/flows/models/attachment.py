import hashlib
from functools import cached_property
from typing import Any

from django.db import models, transaction

from studio.fields import JsonText, Label, dump_json
from studio.storage.references import keep_blobs
from studio.storage.values import BlobDataset, open_dataset


class Attached(models.Manager["Attachment"]):
    def get_queryset(self) -> "models.QuerySet[Attachment]":
        return super().get_queryset().filter(detached_at=None)


class Attachment(models.Model):
    """A file, or several documents, kept beside the draft and outside the document, as the value of a list input."""

    flow = models.ForeignKey("flows.Flow", models.CASCADE, related_name="attachments")
    input = Label()
    name = Label()
    files = JsonText(default=list, help_text="Each file's name, and its name in the storage, where it is as it came")
    options = JsonText(default=dict, help_text="What the user chose about how to read it")
    left_out = JsonText(default=list, help_text="The paths of documents that stay out of those that replace these")
    value = models.TextField(help_text="The blob of its rows, a dataset")
    cell_types = models.TextField(blank=True, help_text="For a workbook, its cells' types as JSON, in the storage")
    rows = models.PositiveIntegerField()
    columns = JsonText()
    preview = JsonText()
    notes = JsonText()
    reading = JsonText(default=dict, help_text="How it was read")
    notation = JsonText(default=dict, help_text="How its numbers and dates are written")
    sheets = JsonText(default=list)
    detached_at = models.DateTimeField(null=True, blank=True, help_text="Since when it is kept only for Undo")

    # This is also the manager of `flow.attachments`.
    objects = Attached()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["flow", "input"], condition=models.Q(detached_at=None), name="one_attached_file_per_input"
            )
        ]

    def __str__(self) -> str:
        return str(self.name)

    @transaction.atomic
    def save(self, *arguments: Any, **options: Any) -> None:
        super().save(*arguments, **options)
        keep_blobs(self, {self.value, self.cell_types, *(stored_as for _, stored_as, *_ in self.files)})

    @classmethod
    def with_detached(cls) -> "models.QuerySet[Attachment]":
        return models.QuerySet(cls)

    @cached_property
    def dataset(self) -> BlobDataset:
        return open_dataset(self.value)

    @property
    def key(self) -> str:
        """The same for the same files read in the same way, whichever input has them."""
        read = [self.files, self.options, self.value, self.notation]
        return hashlib.sha256(dump_json(read).encode()).hexdigest()[:32]
