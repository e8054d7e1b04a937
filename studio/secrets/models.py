"""A workspace's stored secrets, and those that its runs get."""

from django.db import models

from graph.values import quote
from runtime.secrets import Secret, Secrets, environment_secrets
from studio.encryption import KeyFileError, decrypt
from studio.workspaces.models import Credential, Workspace


class StoredSecret(Credential):
    encrypted_value = models.TextField(editable=False)
    hosts = models.JSONField(default=list, blank=True, help_text="The only hosts that may be sent it.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name = "secret"
        default_related_name = "secrets"
        ordering = ["name", "id"]
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_secret_per_name")]

    def opened(self) -> Secret:
        """With its value. One that cannot be decrypted stops only the steps that read it."""
        try:
            return Secret(self.name, decrypt(self.encrypted_value), tuple(self.hosts))
        except KeyFileError as error:
            defect = f"The secret {quote(self.name)} cannot be decrypted. {error} Enter it again on the Secrets page."
            return Secret(self.name, "", tuple(self.hosts), defect)


def secrets_for(workspace: Workspace) -> Secrets:
    stored = {each.name: each.opened() for each in workspace.secrets.all()}
    return Secrets(from_environment(workspace) | stored)


def secret_names(workspace: Workspace) -> list[str]:
    return sorted({*from_environment(workspace), *workspace.secrets.values_list("name", flat=True)})


def from_environment(workspace: Workspace) -> dict[str, Secret]:
    """They are the operator's own, so other teams' workspaces do not get them."""
    return environment_secrets() if workspace == Workspace.default() else {}
