"""The one-time links that make accounts: invitations, and the first account's, which works until any account exists."""

from typing import Literal

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.exceptions import ValidationError

from graph.problems import Refusal
from studio.workspaces.access import may, who_may
from studio.workspaces.keys import link_to
from studio.workspaces.models import Invitation, Membership, Role, Workspace, setup_lock
from studio.workspaces.people import NAME_TAKEN, namesakes

REFUSALS = {
    "used": "This link has been used. Log in, or ask its sender for a new one.",
    "expired": "This link has expired. Ask its sender for a new one.",
    "void": "Whoever made this link can no longer invite people. Ask an editor of the workspace for a new one.",
}


def issue_link(request: HttpRequest, invitation: Invitation) -> str:
    """The key stands after #, which a browser sends to no server, so that no proxy logs it."""
    return link_to(request, f"/invite#{invitation.issue_key()}")


def open_invitations(workspace: Workspace) -> QuerySet[Invitation]:
    editors = who_may("edit", workspace.pk)
    return Invitation.objects.filter(
        workspace=workspace, used_at=None, expires_at__gt=timezone.now(), made_by__in=editors
    )


def state_of(invitation: Invitation) -> Literal["open", "used", "expired", "void"]:
    """It is void while its maker is no editor there. Otherwise one could leave with a link by which to come back."""
    if invitation.used_at:
        return "used"
    if invitation.expires_at <= timezone.now():
        return "expired"
    return "void" if invitation.made_by and not may(invitation.made_by, "edit", invitation.workspace_id) else "open"


def open_invitation(key: str) -> Invitation:
    invitation = Invitation.opened_by(key, Invitation.objects.select_related("workspace", "made_by"))
    if invitation is None:
        raise Refusal("This link is not valid, or was withdrawn. Use the whole link, or ask its sender for a new one.")
    if refusal := REFUSALS.get(state_of(invitation)):
        raise Refusal(refusal)
    return invitation


@setup_lock()
def accept(key: str, user: User) -> User:
    """Saves the user too, if they are new. A link that is refused stays usable."""
    invitation = open_invitation(key)
    if user.pk is None:
        if namesakes(user.username):
            raise ValidationError({"username": f"{NAME_TAKEN} Choose another, or log in if it is you."})
        user.save()
    elif user.is_superuser or user.memberships.filter(workspace=invitation.workspace).exists():
        raise Refusal(f"You are already in {invitation.workspace}. The link still works for the person it is for.")
    Membership.objects.create(workspace=invitation.workspace, user=user, role=invitation.role)
    invitation.used_at, invitation.used_by = timezone.now(), user
    invitation.save()
    return user


def setup_token() -> str | None:
    return None if User.objects.exists() else salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


@setup_lock()
def create_first_account(token: str, username: str, password: str, email: str = "") -> User:
    expected = setup_token()
    if expected is None:
        raise Refusal("This link has been used: the first account exists. Log in instead.")
    if not constant_time_compare(token, expected):
        raise Refusal("This link is not valid. Use the whole link that the studio printed when it started.")
    user = User.objects.create_superuser(username, email, password)
    Membership.objects.create(workspace=Workspace.default(), user=user, role=Role.EDITOR)
    return user
