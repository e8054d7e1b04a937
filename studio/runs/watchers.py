"""Who has a run on screen. It is a column, so that the run's executor learns of it whichever process that is."""

import time
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from runtime.records import ItemPath
from studio.runs.models import Run

# After this long, the viewers of a studio that was killed are forgotten.
TERM_SECONDS = 60
MOST_FOLLOWED = 16


@transaction.atomic
def store_watcher(run_id: uuid.UUID, viewer: str, followed: Sequence[ItemPath] | None) -> None:
    """Adds or renews a viewer, or with None removes it."""
    run = Run.objects.filter(pk=run_id)
    watchers = _present(run.select_for_update(no_key=True).values_list("watchers", flat=True).first() or {})
    if followed is None:
        watchers.pop(viewer, None)
    else:
        watchers[viewer] = {"until": time.time() + TERM_SECONDS, "items": followed}
    run.update(watchers=watchers)


def followed_by(watchers: Mapping[str, Any]) -> list[ItemPath] | None:
    """The items that they have open, or None if nobody watches."""
    present = _present(watchers).values()
    return [tuple(item) for watcher in present for item in watcher["items"]][-MOST_FOLLOWED:] if present else None


def _present(watchers: Mapping[str, Any]) -> dict[str, Any]:
    return {viewer: watcher for viewer, watcher in watchers.items() if watcher["until"] > time.time()}
