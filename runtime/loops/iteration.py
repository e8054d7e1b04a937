"""Runs one item of a pass. It knows nothing of the other items but what they wrote, in a sequential loop."""

from collections.abc import Mapping
from time import monotonic
from typing import Any

from graph.structural import LOOP_INDEX, LOOP_RESULTS, LOOP_TOTAL
from runtime.errors import Failure, StepError, Waiting
from runtime.filling import fill
from runtime.frames import Frame
from runtime.loops.batches import bind_row, row_frame
from runtime.loops.passes import Item, LoopPass
from runtime.records import IterationRecord
from runtime.slots import RowSlot


async def run_item(loop: LoopPass, item: Item, written: Mapping[str, Any], slot: RowSlot | None) -> IterationRecord:
    """Writes that the item has begun, and gives its next row for the caller to write: ended, or waiting."""
    engine, node, identity = loop.engine, loop.node, item.identity.own
    frame = _frame(loop, item, written)
    frame.slot = slot
    engine.journal.add_iteration(IterationRecord(node.id, frame.path, "running", identity), item.was or "queued")
    engine.activity.items.add(frame)
    began = monotonic()
    try:
        if loop.body.inputs_of:
            await bind_row(frame, item.element)
        await engine.iterate(node, frame)
        met_until = bool(node.until) and not frame.failures and await _meets_until(loop, frame)
    except Waiting:
        return IterationRecord(node.id, frame.path, "waiting", identity, frame.steps())
    except BaseException:
        engine.journal.add_iteration(IterationRecord(node.id, frame.path, "queued", identity, frame.steps()), "running")
        raise
    finally:
        engine.activity.items.remove(frame)

    steps = frame.steps()
    record = IterationRecord(node.id, frame.path, "succeeded", identity, steps, duration=monotonic() - began)
    record.element = item.element
    for step in steps:
        if step.attempts:
            record.usage += step.usage
    if failure := frame.failure:
        record.status, record.error, record.cause = "failed", failure.error, failure.cause
    elif node.is_batch:
        record.last, record.partial = frame.result_step().node, frame.partial
    else:
        record.last = frame.last.id if frame.last else None
        record.partial, record.met_until = frame.partial, met_until
        if frame.writes:
            # An inner loop's own two variables would be replaced by this loop's, and so end with the iteration.
            record.writes = {name: value for name, value in frame.written().items() if name not in LOOP_RESULTS}
    return record


def _frame(loop: LoopPass, item: Item, written: Mapping[str, Any]) -> Frame:
    """What an item sees as it begins."""
    outer = loop.outer
    if loop.body.inputs_of:
        frame = row_frame(loop.body, item.element)
    else:
        variables = {LOOP_INDEX: item.number, LOOP_TOTAL: loop.loop_total}
        if loop.source.items is not None:
            variables[loop.settings.loop_var] = item.element
        frame = Frame(loop.body, written if loop.is_sequential else {}, loop.scope, variables, parent=outer)
    frame.path, frame.passes = (*outer.path, item.number), (*outer.passes, loop.identities)
    frame.items = (*outer.items, item.element)
    frame.identities = (*outer.identities, item.identity.own)
    frame.plain_identities = (*outer.plain_identities, item.identity.plain)
    frame.replaying, frame.repeated = loop.repeated or item.was is not None, loop.repeated
    return frame


async def _meets_until(loop: LoopPass, frame: Frame) -> bool:
    assert loop.node.until
    try:
        return bool(await fill(loop.node.until, frame.scope(loop.body.everything)))
    except StepError as error:
        failure = Failure(f'The "until" condition failed: {error}', f'{loop.node.title}: "until" failed')
        frame.failures[len(loop.body.nodes)] = failure
        return False
