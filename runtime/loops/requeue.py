"""Queues items again that failed just before their model turned out to be failing for everyone."""

from typing import TYPE_CHECKING, Any

from graph.structural import LOOP_RESULTS
from runtime.errors import Halt, StepError
from runtime.records import CallRecord, IterationRecord, StepRecord

if TYPE_CHECKING:
    from runtime.loops.driver import Driver


async def run_loop(driver: "Driver") -> Any:
    """Runs the pass. If that leaves items to be queued again, it ends as paused, whatever else it came to."""
    try:
        output = await driver.run()
    except (StepError, Halt):
        await _requeue(driver)
        raise
    await _requeue(driver)
    return output


async def _requeue(driver: "Driver") -> None:
    engine, loop = driver.engine, driver.node
    if not engine.control.outage:
        return
    indexes = _take_blameless(driver)
    carries = driver.settings.concurrency == 1 and not loop.variables <= set(LOOP_RESULTS)
    # Resuming takes up every queued item at once, whether or not an earlier one ends the loop or waits for a person.
    if not indexes or loop.until or (carries and not engine.senders.isdisjoint(loop.walk())):
        return
    first = min(indexes)
    rows = engine.journal.iterations(loop.id, driver.outer.path, with_steps=False)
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
        await _queue(driver, row)
    if chosen:
        raise Halt(engine.control.outage)


def _take_blameless(driver: "Driver") -> set[int]:
    """The items of this pass that hold such a failure. A loop further out will leave those failures alone."""
    engine, parent = driver.engine, driver.outer.path
    inside = {node.id for node in driver.body.walk()}
    indexes, others = set(), []
    for failure in engine.control.blameless:
        place = next((place for place in failure.places if place.run_id == engine.run_id), None)
        if place and place.node in inside and place.path[: len(parent)] == parent:
            indexes.add(place.path[len(parent)])
        else:
            others.append(failure)
    engine.control.blameless = others
    return indexes


async def _queue(driver: "Driver", row: IterationRecord) -> None:
    engine = driver.engine
    # `Engine.iterate` finds this record of the loop at the item's own path.
    engine.journal.add_call(CallRecord(row.path, "", StepRecord(row.loop, "unfinished")))
    engine.journal.add_iteration(IterationRecord(row.loop, row.path, "queued", row.identity), row.status)
    await engine.forget_steps([node.id for node in driver.body.walk()], row.path)
    if driver.kept:
        driver.kept.pop(row.path[-1], None)
