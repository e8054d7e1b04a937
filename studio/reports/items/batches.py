"""A recorded batch's result, which is streamed from its rows."""

from collections.abc import Iterable, Iterator
from typing import Any

from graph.batches import ROWS
from runtime.loops.batches import batch_item, batch_totals
from runtime.records import IterationRecord
from studio.execution.starting.edits import inputs_of
from studio.fields import dump_json
from studio.runs.counts import no_counts, warnings_of
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_key
from studio.runs.reading import LoopReader
from studio.runs.slots import Change

ROWS_AT_ONCE = 200


def stream_batch(run: Run, head: Iterable[bytes] | None = None, change: Change | None = None) -> Iterator[bytes]:
    """`head` is a JSON object whose keys come first. By default it says only how the run stands."""
    plan = outline_of(run)
    assert plan.batch
    loop, rows = plan.batch.id, inputs_of(run, plan)[ROWS]
    counts, stored = run.loops.get(loop, no_counts()), LoopReader(run.pk, loop)
    # A sample has no rows until it has been chosen.
    total = counts["total"] if run.sample else min(len(rows), run.trial or len(rows))
    totals = batch_totals(
        str(run.pk), succeeded=counts["succeeded"], failed=counts["failed"], total=total, usage=run.usage
    )
    progress: dict[str, Any] = {"id": str(run.pk), "status": run.status, "error": run.error or None, "cost": run.cost}
    progress["warnings"] = warnings_of(run.loops)
    progress["tokens_estimated"] = run.tokens_estimated
    yield from _left_open(head or [dump_json(progress).encode()])
    yield b"," + dump_json(totals).encode()[1:-1] + b',"items":'
    yield from _listed((batch_item(rows[record.path[0]], record) for record in _records(stored, total)), change)
    yield b',"outputs":'
    yield from _listed((record.entry("last") for record in _records(stored, total)), change)
    yield b"}"


def _records(stored: LoopReader, total: int) -> Iterator[IterationRecord]:
    """One for each row, begun or not."""
    for start in range(0, total, ROWS_AT_ONCE):
        keys = [path_key((index,)) for index in stored.indexes[start : min(total, start + ROWS_AT_ONCE)]]
        yield from list(stored.records(keys, with_settings=False))


def _left_open(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Without its closing brace."""
    held = b""
    for piece in pieces:
        yield held
        held = piece
    yield held[:-1]


def _listed(values: Iterable[Any], change: Change | None) -> Iterator[bytes]:
    yield b"["
    for position, value in enumerate(map(change, values) if change else values):
        yield (b"," if position else b"") + dump_json(value).encode()
    yield b"]"
