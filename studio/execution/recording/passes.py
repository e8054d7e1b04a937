"""The row of each pass of a loop: the list that it goes through, and what resuming it goes on from."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, get_args

from graph.datasets import Dataset
from runtime.datasets.indexed import indexed
from runtime.filling import in_thread
from runtime.loops.sources import Elements
from runtime.records import Choice, ItemPath, LoopSource, PassList, PassProgress, SavedPass
from runtime.usage import Usage
from studio.execution.leases import Lease
from studio.execution.threads import for_run
from studio.fields import dump_json
from studio.runs import slots
from studio.runs.models import Iteration, PassRow
from studio.runs.packing import StoredRow
from studio.runs.paths import path_key, path_of, under

# A blob costs two files, which is too much for each of many short inner lists. Showing one item parses this much.
LARGEST_IN_ROW = 100_000
ROWS_MEASURED_AT_ONCE = 200
# A Count loop's `count` has no bound of its own under a `limit`, but a column has.
LARGEST_WHOLE = 10**12


async def pass_row(lease: Lease, workspace_id: int, source: LoopSource) -> StoredRow:
    """A list that is stored already is referred to. Of any other, the rows that the pass reaches are stored."""
    items, text, stop, size = source.items, "{}", 0, None
    if items is not None:
        rows, stop, size = (
            (items.rows, items.stop, items.batch_size) if isinstance(items, Elements) else (items, len(items), None)
        )
        stop = min(stop, source.stop * (size or 1))
        if isinstance(rows, Dataset) and rows.reference:
            text = dump_json(rows.reference)
        elif inline := _inline(rows, stop):
            text = inline
        else:
            stored = await in_thread(indexed, rows if stop == len(rows) else Elements(rows, stop, None))
            text = dump_json(await for_run(lease, slots.store_content, workspace_id, stored))
        # A larger size makes the same batches, and might not fit its column.
        size = size and min(size, max(stop, 1))
    whole = min(source.whole, LARGEST_WHOLE)
    first, choice = next(iter(source.indexes), 0), dump_json(_pack_choice(source.choice))
    return source.loop, path_key(source.parent), first, source.total, whole, stop, size, "{}", "{}", "{}", choice, text


def _pack_choice(choice: Choice | None) -> dict[str, Any]:
    return {name: getattr(choice, name) for name in ("indexes", "strata", "sizes", "missing")} if choice else {}


def saved_choice(run_id: uuid.UUID, loop: str) -> Choice | None:
    packed = PassRow.objects.filter(run=run_id, loop=loop, path="").values_list("choice", flat=True).first()
    return Choice(**packed) if packed else None


def _inline(rows: Sequence[Any], stop: int) -> str | None:
    """The slot's JSON, if those rows are few enough to be held in it."""
    if isinstance(rows, Dataset) and rows.blocks:
        return None
    texts, size = [], 0
    for start in range(0, stop, ROWS_MEASURED_AT_ONCE):
        texts.append(dump_json(rows[start : min(start + ROWS_MEASURED_AT_ONCE, stop)])[1:-1])
        size += len(texts[-1])
        if size > LARGEST_IN_ROW:
            return None
    return f'{{"value":[{",".join(texts)}]}}'


def saved_pass(run_id: uuid.UUID, loop: str, parent: ItemPath) -> SavedPass | None:
    names = get_args(PassList)
    row = PassRow.objects.filter(run=run_id, loop=loop, path=path_key(parent)).values("progress", *names).first()
    if row is None:
        return None
    # With every column of the index of statuses given, this reads only the rows that it finds.
    idle = Iteration.objects.filter(under(parent), run=run_id, status__in=("queued", "running"), loop=loop, cause="")
    return SavedPass(
        sorted(path_of(key)[-1] for key in idle.values_list("path", flat=True)),
        _unpack_progress(row["progress"]),
        {name: slots.stored_content(row[name]) for name in names if row[name]},
    )


def pack_progress(progress: PassProgress | None) -> dict[str, Any]:
    return asdict(progress) if progress else {}


def _unpack_progress(packed: dict[str, Any]) -> PassProgress | None:
    if not packed:
        return None
    packed["usage"] = Usage(**packed["usage"])
    return PassProgress(**packed)
