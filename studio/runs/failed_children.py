"""An item that does not wait for its child run has ended before the child does. If the child fails, so does the item.

Only the stored row changes. The flow has long gone on from that item, so a run that resumes, and the loop's output,
still take it as it ended.
"""

import uuid
from collections import Counter
from collections.abc import Collection

from django.db.models import Q

from studio.fields import storable
from studio.runs.counts import Losses
from studio.runs.models import Iteration, PendingCallRow, Status, StatusChunk
from studio.runs.paths import WIDTH
from studio.runs.searching import folded
from studio.runs.status_chunks import letter_reader, marked

CHILD_FAILED = "A child run that was not waited for failed"
_SHORT_OF_SUCCESS = (Status.FAILED, Status.CANCELLED, Status.PARTIAL)


class FailedChildren:
    """The changes that a run's failed children have yet to make to its rows. `save` can be repeated."""

    def __init__(self, run_id: uuid.UUID, loops: Collection[str], sent: Q) -> None:
        """`sent` selects the pending calls to look at."""
        self._run_id, self._loops = run_id, list(loops)
        self._changed: dict[int, Iteration] = {}
        pending_calls = PendingCallRow.objects.filter(
            run=run_id, waits=False, attempt__gte=0, child__status__in=_SHORT_OF_SUCCESS
        )
        for pending in pending_calls.filter(sent).values_list("node", "path", "child__status", "child__error"):
            self._mark(*pending)

    def __bool__(self) -> bool:
        return bool(self._changed)

    @property
    def losses(self) -> Losses:
        failed = Counter(row.loop for row in self._changed.values() if row.status == "failed")
        return [loss for loop, n in failed.items() for loss in ((loop, "succeeded", n), (loop, "failed", -n))]

    def save(self, seq: int) -> None:
        """In a transaction that also stores the counts."""
        for row in self._changed.values():
            row.seq = seq
            row.save(update_fields=["status", "error", "cause", "search", "effects", "seq"])
        states = [(row.loop, row.path, row.status) for row in self._changed.values()]
        letter_of = letter_reader(self._run_id)
        partly = {(loop, key): letter_of(loop, key).upper() for loop, key, status in states if status == "succeeded"}
        for loop, key, codes in marked(self._run_id, states, {}, partly).values():
            StatusChunk.objects.filter(run=self._run_id, loop=loop, path=key).update(codes=codes, seq=seq)

    def _mark(self, node: str, key: str, status: str, error: str) -> None:
        row = self._row_of(node, key)
        if row and row.status == "succeeded" and status != Status.PARTIAL:
            what = f"failed: {error}" if status == Status.FAILED else "was cancelled."
            row.status, row.cause, row.error = "failed", CHILD_FAILED, f'The child run of step "{node}" {what}'
            row.search += storable(folded(f"\n{row.error}\n{CHILD_FAILED}"))
            self._changed[row.pk] = row
        while row and (row.status == "succeeded" or row.cause == CHILD_FAILED):
            if row.status == "succeeded" and not row.effects.get("partial"):
                row.effects["partial"] = True
                self._changed[row.pk] = row
            row = self._row_of(row.loop, row.path[:-WIDTH])

    def _row_of(self, node: str, key: str) -> Iteration | None:
        """The item that holds that step. Loops side by side have the same paths."""
        for row in Iteration.objects.filter(run=self._run_id, loop__in=self._loops, path=key) if key else ():
            if any(step["node"] == node for step in row.record["steps"]):
                return self._changed.get(row.pk, row)
        return None
