"""A workspace's stored connections, and those that its runs get."""

from django.db import models

from graph.values import quote
from runtime.connections import Connection, Models, Price, environment_connection
from studio.encryption import KeyFileError, decrypt, encrypt
from studio.workspaces.models import Credential, Workspace

LONGEST_ADDRESS, LONGEST_MODEL = 500, 400


class StoredConnection(Credential):
    base_url = models.CharField("address", max_length=LONGEST_ADDRESS)
    encrypted_key = models.TextField(blank=True, editable=False)
    default_model = models.CharField(max_length=LONGEST_MODEL, blank=True)
    requests_per_minute = models.PositiveIntegerField(null=True, blank=True)
    tokens_per_minute = models.PositiveIntegerField(null=True, blank=True)
    input_price = models.FloatField(null=True, blank=True, help_text="US dollars per million tokens")
    output_price = models.FloatField(null=True, blank=True, help_text="US dollars per million tokens")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "connection"
        default_related_name = "connections"
        ordering = ["created_at", "id"]
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_connection_per_name")]

    @property
    def has_key(self) -> bool:
        return bool(self.encrypted_key)

    def set_key(self, key: str) -> None:
        self.encrypted_key = encrypt(key) if key else ""

    def opened(self) -> Connection:
        """With its key. One that cannot be decrypted stops only the steps that use this connection."""
        key, defect, price = "", None, None
        try:
            key = decrypt(self.encrypted_key) if self.has_key else ""
        except KeyFileError as error:
            defect = (
                f"The key of connection {quote(self.name)} cannot be decrypted. {error} "
                "You can enter the key again on the Connections page."
            )
        if self.input_price is not None and self.output_price is not None:
            price = Price(self.input_price, self.output_price)
        return Connection(
            self.name,
            self.base_url,
            key,
            self.default_model or None,
            self.requests_per_minute,
            self.tokens_per_minute,
            price,
            defect=defect,
        )


def models_for(workspace: Workspace) -> Models:
    named = {stored.name: stored.opened() for stored in workspace.connections.all()}
    return Models(environment_default() or next(iter(named.values()), None) or environment_connection(), named)


def environment_default() -> Connection | None:
    """The environment's connection, unless it names no server: LOOPSTUDIO_MODEL alone must not hide a stored one."""
    connection = environment_connection()
    return connection if connection and not connection.defect else None
