"""Changes to how the studio is set up take turns: accounts, connections, secrets and triggers."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from studio.workspaces.models import DEFAULT_SLUG, Workspace


@contextmanager
def in_turn() -> Iterator[None]:
    """A transaction in which what was read and checked still holds at the write. Keep slow work outside it.

    SQLite's one writer gives this by itself. PostgreSQL needs a row to lock, and that workspace always exists.
    """
    with transaction.atomic():
        list(Workspace.objects.select_for_update(no_key=True).filter(slug=DEFAULT_SLUG).values("pk"))
        yield
