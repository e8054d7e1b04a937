from django.db import models
from django.utils import timezone


class Blob(models.Model):
    """A large value or an attached file in the storage.

    Retention erases only what is listed here, so a command that is pointed at the wrong database erases no file.
    """

    name = models.TextField(primary_key=True)
    used_at = models.DateTimeField(help_text="When something that may not name it yet, or any more, last relied on it")

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def use(*names: str) -> None:
        """Waits for whoever is erasing one just now. Those that are in the storage then stay there for a while."""
        blobs = [Blob(name, timezone.now()) for name in sorted(set(names))]
        Blob.objects.bulk_create(blobs, update_conflicts=True, unique_fields=["name"], update_fields=["used_at"])


class BlobReference(models.Model):
    """Keeps a blob for as long as its holder, a row of any table, exists. See `references.py`."""

    blob = models.ForeignKey(Blob, models.PROTECT, related_name="references")
    holder_model = models.TextField(help_text="Such as runs.run")
    holder_id = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["holder_model", "holder_id", "blob"], name="one_reference_per_holder")
        ]

    def __str__(self) -> str:
        return f"{self.holder_model} {self.holder_id} keeps {self.blob_id}"
