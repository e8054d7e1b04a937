from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User

from studio.admin_base import LookOnly, Page, Rows
from studio.workspaces.models import Membership, Token, Workspace


class Memberships(Rows):
    model = Membership
    extra = 1


admin.site.unregister(User)


@admin.register(User)
class PersonAdmin(UserAdmin):  # type: ignore[type-arg]
    inlines = [Memberships]


@admin.register(Workspace)
class WorkspaceAdmin(Page):
    list_display = ["name", "slug", "created_at"]
    prepopulated_fields = {"slug": ["name"]}
    search_fields = ["name"]
    inlines = [Memberships]


@admin.register(Token)
class TokenAdmin(LookOnly, Page):
    """Deleting a token revokes it."""

    list_display = ["__str__", "user", "created_at"]
    fields = ["user", "ending", "created_at"]
    search_fields = ["user__username"]
