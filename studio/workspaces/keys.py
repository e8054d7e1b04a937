"""What is opened by a random key that is shown once (a token, an invitation, a webhook), and links that hold one."""

import hashlib
import secrets
from typing import ClassVar, TypeVar

from django.conf import settings
from django.db import models
from django.http import HttpRequest

K = TypeVar("K", bound="KeyHolder")


class KeyHolder(models.Model):
    """Only a digest is kept. A key is random and long, so a quick hash is enough."""

    PREFIX: ClassVar[str]

    digest = models.CharField(max_length=64, db_index=True, editable=False)
    ending = models.CharField(max_length=4, editable=False)

    class Meta:
        abstract = True

    @staticmethod
    def opened_by(key: str, among: "models.QuerySet[K]") -> K | None:
        return among.filter(digest=_digest(key)).first()

    def issue_key(self) -> str:
        """Saves it under a new key, which cannot be read again."""
        key = f"{self.PREFIX}_{secrets.token_hex(24)}"
        self.digest, self.ending = _digest(key), key[-4:]
        # Not the whole row, which could undo what someone else has just changed.
        self.save(update_fields=None if self._state.adding else ["digest", "ending"])
        return key


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def link_to(request: HttpRequest, path: str) -> str:
    """An address to hand to someone else: under LOOPSTUDIO_URL, or else as the caller reached the studio."""
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)
