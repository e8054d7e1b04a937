"""A workspace's stored mail connection, and the one that its runs and notices get."""

import uuid
from typing import cast

from django.db import models

from runtime.mail.addresses import LONGEST_WRITTEN
from runtime.mail.connection import LONGEST_HOST, MESSAGES_PER_MINUTE, MailConnection, Security, environment_mail
from studio.encryption import KeyFileError, decrypt, encrypt
from studio.workspaces.models import Workspace

LONGEST_USER = 255
SECURITIES = [("starttls", "STARTTLS"), ("tls", "TLS"), ("none", "None")]


class StoredMailConnection(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="mail_connection")
    host = models.CharField("server", max_length=LONGEST_HOST)
    port = models.PositiveIntegerField()
    security = models.CharField(max_length=10, choices=SECURITIES, default="starttls")
    user = models.CharField("user name", max_length=LONGEST_USER, blank=True)
    encrypted_password = models.TextField(blank=True, editable=False)
    sender = models.CharField(max_length=LONGEST_WRITTEN)
    messages_per_minute = models.PositiveIntegerField(default=MESSAGES_PER_MINUTE)

    class Meta:
        verbose_name = "mail connection"
        ordering = ["workspace_id"]

    def __str__(self) -> str:
        return self.host

    def set_password(self, password: str) -> None:
        self.encrypted_password = encrypt(password) if password else ""

    def opened(self) -> MailConnection:
        """With its password. One that cannot be decrypted stops only the mail."""
        password, defect = "", None
        try:
            password = decrypt(self.encrypted_password) if self.encrypted_password else ""
        except KeyFileError as error:
            defect = (
                f"The mail server's password cannot be decrypted. {error} "
                "You can enter it again under Mail on the Connections page."
            )
        security, pace = cast(Security, self.security), self.messages_per_minute
        return MailConnection(self.host, self.port, security, self.sender, self.user, password, pace, defect=defect)


def stored_mail(workspace: Workspace) -> StoredMailConnection | None:
    return StoredMailConnection.objects.filter(workspace=workspace).first()


def mail_for(workspace: Workspace) -> MailConnection | None:
    stored = stored_mail(workspace)
    return stored.opened() if stored else from_environment(workspace)


def from_environment(workspace: Workspace) -> MailConnection | None:
    """It sends in the operator's name, so other teams' workspaces do not get it."""
    return environment_mail() if workspace.is_default else None
