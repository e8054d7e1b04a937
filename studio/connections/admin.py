from django.contrib import admin

from studio.admin_base import LookOnly, Page
from studio.connections.models import StoredConnection


@admin.register(StoredConnection)
class ConnectionAdmin(LookOnly, Page):
    """Edits belong on the Connections page, which asks for the key again when the address changes."""

    list_display = ["name", "workspace", "base_url", "default_model", "has_key"]
    list_filter = ["workspace"]
    search_fields = ["name", "base_url"]
    readonly_fields = ["has_key", "created_at"]

    @admin.display(boolean=True)
    def has_key(self, stored: StoredConnection) -> bool:
        return stored.has_key
