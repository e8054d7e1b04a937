"""The one-time link that makes the first account. It is dead as soon as any account exists."""

from django.contrib.auth.models import User
from django.utils.crypto import constant_time_compare, salted_hmac

from graph.problems import Refusal
from studio.workspaces.models import Membership, Role, Workspace
from studio.workspaces.turns import in_turn


def setup_token() -> str | None:
    return None if User.objects.exists() else salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


@in_turn()
def create_first_account(token: str, username: str, password: str) -> User:
    expected = setup_token()
    if expected is None:
        raise Refusal("This link has been used: the first account exists. Log in instead.")
    if not constant_time_compare(token, expected):
        raise Refusal("This link is not valid. Use the whole link that the studio printed when it started.")
    user = User.objects.create_superuser(username, password=password)
    Membership.objects.create(workspace=Workspace.default(), user=user, role=Role.EDITOR)
    return user
