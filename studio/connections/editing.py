"""The rules for changing a stored connection."""

from typing import Any

from rest_framework.exceptions import ValidationError

from studio.connections.models import StoredConnection
from studio.encryption import KeyFileError
from studio.workspaces.credentials import place


def change(stored: StoredConnection, form: dict[str, Any]) -> None:
    """Applies a checked form, without saving."""
    place(stored, form.get("name", stored.name))
    moved = form.get("base_url", stored.base_url) != stored.base_url
    # Otherwise any editor could read a key, by pointing its connection at a server of their own.
    if moved and stored.has_key and "api_key" not in form:
        raise ValidationError(
            {"api_key": "Enter the key again. A saved key is only sent to the address it was saved for."}
        )
    for name, value in form.items():
        if name != "api_key":
            setattr(stored, name, value)
    if (stored.input_price is None) != (stored.output_price is None):
        missing = "input_price" if stored.input_price is None else "output_price"
        raise ValidationError({missing: "Give both prices, or neither."})
    if "api_key" in form:
        try:
            stored.set_key(form["api_key"])
        except KeyFileError as error:
            raise ValidationError({"api_key": f"The key cannot be encrypted. {error}"}) from None
