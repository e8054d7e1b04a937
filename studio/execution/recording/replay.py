"""What the journal reads back: iterations exactly as they were recorded."""

import uuid
from collections.abc import Iterator

from runtime.records import ItemPath, IterationRecord
from studio.runs.deltas import DELTAS, DeltaReader
from studio.runs.models import Iteration
from studio.runs.packing import ITERATION_COLUMNS, StoredRow, unpack_iteration
from studio.runs.paths import last_key_under, path_key

# Each query is short, since the run may be writing.
ROWS_AT_ONCE = 200


class StoredPass:
    """The iterations of one pass of a loop that have begun, in item order."""

    def __init__(
        self,
        run_id: uuid.UUID,
        loop: str,
        parent: ItemPath = (),
        *,
        with_steps: bool = True,
        with_succeeded: bool = True,
    ) -> None:
        rows = Iteration.objects.filter(run=run_id, loop=loop, path__lte=last_key_under(parent)).order_by("path")
        if not with_succeeded:
            # No index serves "not succeeded", so each query goes on in item order and sorts nothing.
            rows = rows.exclude(status="succeeded")
        self._rows = rows.values_list(*ITERATION_COLUMNS[: None if with_steps else -1])
        self._after: str | None = path_key(parent)
        self._deltas = DeltaReader(run_id)

    def next_records(self) -> list[IterationRecord]:
        """Empty at the end. If it fails it can be called again."""
        if self._after is None:
            return []
        rows = list(self._rows.filter(path__gt=self._after)[:ROWS_AT_ONCE])
        _drop_replaced_writes(rows)
        records = [unpack_iteration(row, self._deltas) for row in rows]
        self._after = path_key(records[-1].path) if len(records) == ROWS_AT_ONCE else None
        return records

    def __iter__(self) -> Iterator[IterationRecord]:
        while records := self.next_records():
            yield from records


def _drop_replaced_writes(rows: list[StoredRow]) -> None:
    """The last item's write wins, so a list that grows with each item need not be built for each."""
    later: set[str] = set()
    for effects in (row[ITERATION_COLUMNS.index("effects")] for row in reversed(rows)):
        if DELTAS in effects:
            effects["writes"] = {name: value for name, value in effects["writes"].items() if name not in later}
            effects[DELTAS] = [pointer for pointer in effects[DELTAS] if pointer[0][1] not in later]
        later.update(effects.get("writes", ()))
