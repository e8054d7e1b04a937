"""Finding a person by name, checking their mail address, and ending what their earlier logins gave them."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.utils import timezone

from runtime.mail.addresses import AddressError, one_address
from studio.fields import storable

NAME_TAKEN = "Someone has this name."


def person_named(name: str) -> User | None:
    """In any case. Where two accounts differ only in case, as `createsuperuser` allows, it must be exact."""
    if exact := User.objects.filter(username=storable(name)).first():
        return exact
    alike = namesakes(name)
    return User.objects.filter(pk=alike[0]).first() if len(alike) == 1 else None


def namesakes(name: str) -> list[int]:
    """Compared here, since SQLite knows the case of ASCII letters only."""
    wanted = User.normalize_username(name).casefold()
    return [pk for pk, each in User.objects.values_list("pk", "username") if each.casefold() == wanted]


def account_address(typed: str) -> str:
    """As it is stored, which is empty for none. Django's forms and the API's both understand this error."""
    try:
        return one_address(typed).addr_spec if typed else ""
    except AddressError as error:
        raise ValidationError(str(error)) from None


def revoke_before_saving(instance: User, update_fields: frozenset[str] | None, **details: Any) -> None:
    """A signal's receiver, so that it holds in the admin panel, in `changepassword` and in a shell alike."""
    before = User.objects.filter(pk=instance.pk).values("is_active", "password").first()
    if before is None:
        return
    # Also on the way back in, for an account that was shut out by a direct change to its row.
    switched = before["is_active"] != instance.is_active and (update_fields is None or "is_active" in update_fields)
    # Only the password is saved when the person changes it themselves, and when Django strengthens its hash.
    was_reset = before["password"] != instance.password and update_fields is None
    if switched or was_reset:
        instance.tokens.all().delete()
        instance.invitations_made.filter(used_at=None).delete()
    # Django itself ends the logins that were made with another password.
    if switched:
        _end_logins(instance)


def _end_logins(user: User) -> None:
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    for session in [each for each in sessions.iterator() if each.get_decoded().get(SESSION_KEY) == str(user.pk)]:
        session.delete()
