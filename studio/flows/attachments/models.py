from django.db import models

from studio.fields import JsonText, Label


class Attachment(models.Model):
    """A file, or several documents, kept beside the draft and outside the document, as the value of a list input."""

    flow = models.ForeignKey("flows.Flow", models.CASCADE, related_name="attachments")
    input = Label()
    name = Label()
    files = JsonText(default=list, help_text="Each file's name, and its name in the storage, where it is as it came")
    options = JsonText(default=dict, help_text="What the user chose about how to read it")
    value = models.TextField(help_text="Its rows as JSON, in the storage")
    offsets = models.TextField(help_text="Where each row begins in that JSON, in the storage")
    cell_types = models.TextField(blank=True, help_text="For a workbook, its cells' types as JSON, in the storage")
    rows = models.PositiveIntegerField()
    columns = JsonText()
    preview = JsonText()
    notes = JsonText()
    reading = JsonText(default=dict, help_text="How it was read")
    notation = JsonText(default=dict, help_text="How its numbers and dates are written")
    sheets = JsonText(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["flow", "input"], name="one_attachment_per_input")]

    def __str__(self) -> str:
        return str(self.name)
