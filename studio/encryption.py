"""Encrypts what the database must hold but not reveal, with a key that is kept beside it and not in it."""

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from studio.home import kept_key

KEY_FILE = "encryption.key"


class KeyFileError(Exception):
    """Its text is a sentence for the user."""


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return _cipher().decrypt(token).decode()
    except (InvalidToken, ValueError):
        raise KeyFileError(f"The file {KEY_FILE} in the studio's home is not the one that it was saved with.") from None


def _cipher() -> Fernet:
    # Read each time, so that a file restored from a backup works without a restart.
    try:
        return Fernet(kept_key(settings.HOME, KEY_FILE, lambda: Fernet.generate_key().decode()))
    except (ValueError, OSError):
        raise KeyFileError(
            f"The file {KEY_FILE} in the studio's home is damaged or unreadable. Restore it, or delete it."
        ) from None
