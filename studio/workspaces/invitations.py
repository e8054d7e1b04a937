"""The one-time links that make accounts: invitations, and the first account's, which works until any account exists."""

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.exceptions import ValidationError

from graph.problems import Refusal
from studio.workspaces.models import Invitation, Membership, Role, Workspace, setup_lock
from studio.workspaces.people import NAME_TAKEN, namesakes


def open_invitation(key: str) -> Invitation:
    invitation = Invitation.opened_by(key, Invitation.objects.select_related("workspace"))
    if invitation is None:
        raise Refusal("This link is not valid. Use the whole link, or ask an administrator for a new one.")
    if invitation.used_at:
        raise Refusal("This link has been used. Log in, or ask an administrator for a new one.")
    if invitation.expires_at <= timezone.now():
        raise Refusal("This link has expired. Ask an administrator for a new one.")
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
def create_first_account(token: str, username: str, password: str) -> User:
    expected = setup_token()
    if expected is None:
        raise Refusal("This link has been used: the first account exists. Log in instead.")
    if not constant_time_compare(token, expected):
        raise Refusal("This link is not valid. Use the whole link that the studio printed when it started.")
    user = User.objects.create_superuser(username, password=password)
    Membership.objects.create(workspace=Workspace.default(), user=user, role=Role.EDITOR)
    return user
