"""The rules for changing a stored secret."""

from typing import Any

from rest_framework.exceptions import ValidationError

from runtime.secrets import Secret
from studio.encryption import KeyFileError, encrypt
from studio.secrets.models import StoredSecret
from studio.workspaces.credentials import place


def change(stored: StoredSecret, form: dict[str, Any]) -> None:
    """Applies a checked form, without saving."""
    place(stored, form.get("name", stored.name))
    hosts = form.get("hosts", stored.hosts)
    if "value" in form:
        try:
            stored.encrypted_value = encrypt(form["value"])
        except KeyFileError as error:
            raise ValidationError({"value": f"The value cannot be encrypted. {error}"}) from None
    # Otherwise any editor could read a secret, by adding a server of their own.
    elif _widens(stored, hosts):
        raise ValidationError({"value": "Enter the value again. A saved one goes only to the hosts it was saved for."})
    stored.hosts = hosts


def _widens(stored: StoredSecret, hosts: list[str]) -> bool:
    before = Secret(stored.name, "", tuple(stored.hosts))
    return not all(map(before.may_go_to, hosts))
