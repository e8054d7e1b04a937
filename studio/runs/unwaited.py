"""The calls of child runs that nothing waited for. Their steps ended before they did, and say nothing of them."""

import uuid
from collections.abc import Collection, Iterator, Sequence

from django.db.models import QuerySet

from runtime.saved import Saved, total
from runtime.tally import Tally
from studio.runs.models import PendingCallRow
from studio.runs.paths import last_key_under, path_of


def unwaited_tallies(
    run_id: uuid.UUID, nodes: Collection[str] | None = None, keys: Sequence[str] = ()
) -> Iterator[tuple[str, Tally]]:
    """Each with its step's path: all, or those of some nodes, in the items from the first of `keys` to the last."""
    rows = _unwaited(run_id)
    if nodes is not None:
        rows = rows.filter(node__in=nodes, path__range=(keys[0], last_key_under(path_of(keys[-1]))))
    return ((path, Tally(*numbers)) for path, numbers in rows.values_list("path", "child__tally").iterator())


def unwaited_savings(run_id: uuid.UUID) -> Saved:
    return total(_unwaited(run_id).values_list("child__saved", flat=True).iterator())


def _unwaited(run_id: uuid.UUID) -> QuerySet[PendingCallRow]:
    return PendingCallRow.objects.filter(run=run_id, waits=False, reused=False, attempt__gte=0, child__isnull=False)
