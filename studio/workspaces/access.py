"""Who may do what. Routes, sockets and downloads all ask `permitted`."""

from typing import Any, Literal, TypeVar

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Model, OuterRef, Q, QuerySet
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from studio.workspaces.models import Role, Workspace

Action = Literal["belong", "look_up", "view", "answer", "run", "edit"]
M = TypeVar("M", bound=Model)

ROLES: dict[Action, list[Role]] = {
    "belong": list(Role),
    # What describes the studio and is the same in every workspace: the API's schema, kinds, examples and presets.
    "look_up": [Role.EDITOR, Role.VIEWER, Role.REVIEWER],
    "view": [Role.EDITOR, Role.VIEWER],
    "answer": [Role.EDITOR, Role.REVIEWER],
    # Through a form, which shows nothing of the flow behind it.
    "run": [Role.EDITOR, Role.RUNNER],
    "edit": [Role.EDITOR],
}


def permitted(user: Any, action: Action) -> QuerySet[Workspace]:
    """The workspaces in which the user may do that. An administrator is an editor everywhere."""
    if not user.is_active:
        return Workspace.objects.none()
    if user.is_superuser:
        return Workspace.objects.all()
    return Workspace.objects.filter(memberships__user=user, memberships__role__in=ROLES[action])


def who_may(action: Action, workspace_id: int | OuterRef) -> QuerySet[User]:
    has_role = Q(memberships__workspace=workspace_id, memberships__role__in=ROLES[action])
    return User.objects.filter(has_role | Q(is_superuser=True), is_active=True).distinct()


def may(user: Any, action: Action, workspace_id: int) -> bool:
    return permitted(user, action).filter(pk=workspace_id).exists()


def require_somewhere(user: Any, action: Action) -> None:
    """For what belongs to no one workspace."""
    if not permitted(user, action).exists():
        raise PermissionDenied("Your role does not allow this. An editor of the workspace can give you another.")


class MayLookUp(IsAuthenticated):
    def has_permission(self, request: Request, view: Any) -> bool:
        if not super().has_permission(request, view):
            return False
        require_somewhere(request.user, "look_up")
        return True


def visible(user: Any, things: QuerySet[M]) -> QuerySet[M]:
    """What belongs to a flow, such as its runs, is out of sight for as long as that flow is deleted."""
    things = things.filter(workspace__in=permitted(user, "view"))
    return things.filter(flow__deleted_at=None) if hasattr(things.model, "flow") else things


def fetch(user: Any, action: Action, things: QuerySet[M], pk: Any) -> M:
    """One thing that belongs to a workspace. To someone who may not see it, it does not exist."""
    try:
        thing = visible(user, things).filter(pk=pk).first()
    except (ValidationError, ValueError, OverflowError):
        thing = None
    if thing is None:
        raise NotFound(f"There is no such {things.model._meta.verbose_name}, or you have no access to it.")
    if action != "view" and not may(user, action, thing.workspace_id):  # type: ignore[attr-defined]
        raise PermissionDenied("Only an editor of this workspace can do this.")
    return thing


def workspace_to(user: Any, action: Action, pk: int) -> Workspace:
    workspace = permitted(user, "view").filter(pk=pk).first()
    if workspace is None:
        raise NotFound("There is no such workspace, or you have no access to it.")
    if not may(user, action, pk):
        raise PermissionDenied("Only an editor of this workspace can do this.")
    return workspace


def workspace_for_new(user: Any, wanted: int | None = None) -> Workspace:
    """Where a new thing goes: the workspace named, or else the first in which the user is an editor."""
    choices = permitted(user, "edit")
    workspace = (choices if wanted is None else choices.filter(pk=wanted)).first()
    if workspace is None:
        raise PermissionDenied(
            "Only an editor of a workspace can add to it. One of its editors can give you that role."
        )
    return workspace
