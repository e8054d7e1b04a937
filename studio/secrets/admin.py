from django.contrib import admin

from studio.admin_base import LookOnly, Page
from studio.secrets.models import StoredSecret


@admin.register(StoredSecret)
class SecretAdmin(LookOnly, Page):
    """Edits belong on the Secrets page, which asks for the value again when more hosts may have it."""

    list_display = ["name", "workspace", "hosts", "updated_at"]
    list_filter = ["workspace"]
    search_fields = ["name"]
    readonly_fields = ["updated_at"]
