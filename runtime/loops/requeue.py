"""Queues items again that failed just before their model turned out to be failing for everyone."""

from collections.abc import Callable

from graph.structural import LOOP_RESULTS
from runtime.loops.passes import LoopPass
from runtime.records import CallRecord, IterationRecord, StepRecord


async def requeue(loop: LoopPass, before_changing: Callable[[], None]) -> list[int]:
    """Gives the items that it has queued again."""
    engine, node = loop.engine, loop.node
    indexes = _take_blameless(loop)
    carries = loop.is_sequential and not node.variables <= set(LOOP_RESULTS)
    # Resuming takes up every queued item at once, whether or not an earlier one ends the loop or waits for a person.
    if not indexes or node.until or (carries and not engine.senders.isdisjoint(node.walk())):
        return []
    first = min(indexes)
    rows = engine.journal.iterations(node.id, loop.outer.path, with_steps=False)
    chosen: list[IterationRecord] = []
    async for row in rows:
        if (index := row.path[-1]) < first or row.status == "waiting":
            continue
        if carries and (row.writes or (index not in indexes and row.status != "queued")):
            # It has gone on from the variables as the failures before it left them, so those stand.
            chosen.clear()
        elif carries or index in indexes:
            chosen.append(row)
    for row in chosen:
        before_changing()
        await _queue(loop, row)
    return [row.path[-1] for row in chosen]


def _take_blameless(loop: LoopPass) -> set[int]:
    """The items of this pass that hold such a failure. A loop further out will leave those failures alone."""
    engine, parent = loop.engine, loop.outer.path
    inside = {node.id for node in loop.body.walk()}
    indexes, others = set(), []
    for failure in engine.control.blameless:
        place = next((place for place in failure.places if place.run_id == engine.run_id), None)
        if place and place.node in inside and place.path[: len(parent)] == parent:
            indexes.add(place.path[len(parent)])
        else:
            others.append(failure)
    engine.control.blameless = others
    return indexes


async def _queue(loop: LoopPass, row: IterationRecord) -> None:
    engine = loop.engine
    # `Engine.iterate` finds this record of the loop at the item's own path.
    engine.journal.add_call(CallRecord(row.path, "", StepRecord(row.loop, "unfinished")))
    engine.journal.add_iteration(IterationRecord(row.loop, row.path, "queued", row.identity), row.status)
    await engine.forget_steps([node.id for node in loop.body.walk()], row.path)
