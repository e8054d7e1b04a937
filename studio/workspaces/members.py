"""Changing the roles in a workspace, as its editors may."""

from django.contrib.auth.models import User
from django.db.models import Case, OuterRef, QuerySet, Subquery, Value, When
from rest_framework.exceptions import NotFound, PermissionDenied

from studio.workspaces.access import who_may
from studio.workspaces.models import Membership, Role, Workspace


def members(workspace: Workspace) -> QuerySet[User]:
    """Everyone who can come in, each with their `role`. Administrators are among them, as editors."""
    given = Membership.objects.filter(workspace=workspace, user=OuterRef("pk")).values("role")
    role = Case(When(is_superuser=True, then=Value(Role.EDITOR.value)), default=Subquery(given))
    return who_may("belong", workspace.pk).annotate(role=role).order_by("role", "username")


def why_fixed(member: User, editor: User) -> str | None:
    """Why that editor cannot change or remove one of the `members`. Editors cannot shut each other out."""
    if member.is_superuser:
        return f"{member} is an administrator, and so an editor in every workspace."
    if member.role == Role.EDITOR and not editor.is_superuser:  # type: ignore[attr-defined]
        return "Only an administrator can change or remove an editor."
    return None


def changeable(workspace: Workspace, member_id: int, editor: User) -> Membership:
    """Call it under `setup_lock`, so that nobody is made an editor between this check and the change."""
    member = members(workspace).filter(pk=member_id).first()
    if member is None:
        raise NotFound("This workspace has no such member.")
    if reason := why_fixed(member, editor):
        raise PermissionDenied(reason)
    return member.memberships.get(workspace=workspace)
