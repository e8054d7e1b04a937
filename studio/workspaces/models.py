import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models


class Workspace(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def default(cls) -> "Workspace":
        """The one in which commands act."""
        return cls.objects.get_or_create(slug="default", defaults={"name": "Default"})[0]


class Role(models.TextChoices):
    EDITOR = "editor"
    REVIEWER = "reviewer"
    VIEWER = "viewer"


class Membership(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "user"], name="one_role_per_workspace")]

    def __str__(self) -> str:
        return f"{self.user}: {self.role} in {self.workspace}"


class Token(models.Model):
    """Only a digest is kept. A token is random and long, so a quick hash is enough."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    ending = models.CharField(max_length=4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"…{self.ending}"

    @classmethod
    def issue(cls, user: User) -> str:
        token = f"ls_{secrets.token_hex(24)}"
        cls.objects.create(user=user, digest=_digest(token), ending=token[-4:])
        return token

    @classmethod
    def holder(cls, token: str) -> User | None:
        return User.objects.filter(tokens__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
