"""Workspaces and their members, tokens and invitations."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils import timezone

from studio.workspaces.keys import KeyHolder

DEFAULT_SLUG = "default"
LONGEST_NAME = LONGEST_NOTE = 100
ROLES_EXPLAINED = (
    "An editor builds and runs flows. A viewer only looks. A reviewer sees and answers only questions. "
    "A runner sees only forms, and their own runs of them."
)


class Workspace(models.Model):
    name = models.CharField(max_length=LONGEST_NAME)
    slug = models.SlugField(unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_default(self) -> bool:
        return self.slug == DEFAULT_SLUG

    @classmethod
    def default(cls) -> "Workspace":
        """The one in which commands act."""
        return cls.objects.get_or_create(slug=DEFAULT_SLUG, defaults={"name": "Default"})[0]


class Credential(models.Model):
    """What a workspace's flows use by its name: a connection or a secret."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE)
    name = models.CharField(max_length=LONGEST_NAME)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    EDITOR = "editor"
    REVIEWER = "reviewer"
    RUNNER = "runner"
    VIEWER = "viewer"


class Membership(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "user"], name="one_role_per_workspace")]

    def __str__(self) -> str:
        return f"{self.user}: {self.role} in {self.workspace}"


class Token(KeyHolder):
    PREFIX = "ls"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=LONGEST_NOTE, blank=True, help_text="What it is for")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.name} …{self.ending}".strip()

    @classmethod
    def issue(cls, user: User) -> str:
        return cls(user=user).issue_key()

    @classmethod
    def holder(cls, key: str) -> User | None:
        token = cls.opened_by(key, cls.objects.filter(user__is_active=True).select_related("user"))
        return token.user if token else None


def in_a_week() -> datetime:
    return timezone.now() + timedelta(days=7)


class Invitation(KeyHolder):
    """A link that gives one person a role, and an account if they have none."""

    PREFIX = "lsi"

    note = models.CharField(
        "for", max_length=LONGEST_NOTE, help_text="Whom you are inviting. The workspace's editors see this."
    )
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    role = models.CharField(max_length=16, choices=Role, help_text=ROLES_EXPLAINED)
    # Of a trigger, which belongs to a layer above. If that is gone, the person begins at their list of forms.
    form = models.UUIDField(null=True, blank=True, help_text="The form that opens once they have joined")
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="invitations_made"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(default=in_a_week)
    used_at = models.DateTimeField(null=True, blank=True)
    used_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"Invitation for {self.note}"


@contextmanager
def setup_lock() -> Iterator[None]:
    """A transaction for changing accounts, connections, secrets or triggers, one change at a time. Keep it short.

    SQLite's one writer gives this by itself. PostgreSQL needs a row to lock, and that workspace always exists.
    """
    with transaction.atomic():
        list(Workspace.objects.select_for_update(no_key=True).filter(slug=DEFAULT_SLUG).values("pk"))
        yield
