"""A call for several rows: each row waits in a group, and gets its own answer or fault, and its share of the usage."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from graph.packing import rows_per_call
from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.errors import Halt, HangUp, ServerError, StepError, TimedOut
from runtime.models.asking import ask
from runtime.models.loading import load_schema
from runtime.models.packing import Packable, answers_in, needs_splitting, packed_request, shares_of, spared_by
from runtime.models.prices import cost_of
from runtime.models.request import Request
from runtime.saved import Saving
from runtime.slots import RowSlot
from runtime.usage import NO_USAGE, Usage

TOO_LARGE = ("answer cut off", "prompt too long")
# Calls in a row: too large before groups are halved, and whole before they are doubled again.
FAILURES_TO_SHRINK, SUCCESSES_TO_GROW = 3, 100


async def ask_together(attempt: Attempt, connection: Connection, request: Request, packable: Packable) -> str:
    """As `ask`, where `request` is the one for this row alone."""
    assert attempt.slot, "validation keeps the step to parallel loops"
    size: _Size = attempt.cache.setdefault("group size", _Size(rows_per_call(attempt.node)))
    row = _Row(attempt, attempt.slot, connection, request, packable)
    # What has gone wrong before may have been its neighbours' doing.
    if attempt.number and attempt.number >= attempt.retries:
        row.slot.join(attempt.node, row, 1, row, _ask_alone)
    else:
        row.slot.join(attempt.node, (connection.name, packable.key), size.now, row, partial(_ask_all, size))
    if isinstance(outcome := await row.outcome, Exception):
        raise outcome
    return outcome


@dataclass(eq=False)
class _Row:
    attempt: Attempt
    slot: RowSlot
    connection: Connection
    request: Request
    packable: Packable
    outcome: "asyncio.Future[str | Exception]" = field(default_factory=asyncio.Future)

    def give(self, outcome: str | Exception) -> None:
        if isinstance(outcome, Halt):
            # Before the call's slot goes to another.
            self.attempt.control.halt(str(outcome))
        self.slot.answered(self.attempt.node)
        if not self.outcome.done():
            self.outcome.set_result(outcome)


class _Size:
    """Where groups keep being too large for the model, later ones are made smaller, or each would be paid for twice."""

    def __init__(self, most: int) -> None:
        self.now = self._most = most
        self._failures = self._successes = 0

    def note(self, rows: int, *, fitted: bool) -> None:
        if rows != self.now:
            return
        self._failures, self._successes = (0, self._successes + 1) if fitted else (self._failures + 1, 0)
        if self._failures == FAILURES_TO_SHRINK:
            self.now, self._failures = (rows + 1) // 2, 0
        elif self._successes == SUCCESSES_TO_GROW:
            self.now, self._successes = min(2 * rows, self._most), 0


async def _ask_all(size: _Size, rows: list[_Row]) -> None:
    outcomes: Sequence[str | Exception]
    try:
        outcomes = await _call(rows)
    except StepError as error:
        if _may_be_too_large(error, rows[0].request):
            size.note(len(rows), fitted=False)
        return _after_failure(size, rows, error)
    except Exception as error:
        outcomes = [error] * len(rows)
    else:
        size.note(len(rows), fitted=True)
    for row, outcome in zip(rows, outcomes, strict=True):
        row.give(outcome)


async def _call(rows: list[_Row]) -> list[str | StepError]:
    first, shared = rows[0], rows[0].packable.shared
    schema = None if shared["schema"] is None else await load_schema(shared["schema"])
    request = packed_request(shared, [row.packable.own for row in rows])
    call = replace(first.attempt, usage=NO_USAGE, saved={}, call_time=None)
    reply, answers = "", list[str | StepError]()
    try:
        reply = await ask(call, first.connection, request, is_shared=True)
        answers = answers_in(reply, len(rows), schema)
    finally:
        _share_out(call, rows)
        if call.usage.total_tokens:
            answered = [(row.request, each) for row, each in zip(rows, answers, strict=False) if isinstance(each, str)]
            price = partial(cost_of, first.connection, request.model)
            spared = shares_of(spared_by(request, call.usage, reply, answered, price), len(rows))
            for position, (row, share) in enumerate(zip(rows, spared, strict=True)):
                row.attempt.note_saving("rows_per_call", share, int(position < len(answered)) - (position == 0))
    return answers


def _may_be_too_large(error: StepError, request: Request) -> bool:
    """A server refuses `max_tokens` above what its model can write, and that of a shared call is a multiple."""
    is_refused = isinstance(error, ServerError) and not error.retry
    return error.cause in TOO_LARGE or isinstance(error, TimedOut) or bool(is_refused and request.max_tokens)


def _share_out(call: Attempt, rows: list[_Row]) -> None:
    """The run has counted the usage already."""
    if call.call_time is None:
        return
    for row, usage in zip(rows, shares_of(call.usage, len(rows)), strict=True):
        attempt = row.attempt
        attempt.usage += usage
        attempt.call_time = (attempt.call_time or 0) + call.call_time / len(rows)
        attempt.rows_in_call = len(rows)
    for way, numbers in call.saved.items():
        whole = Saving(*numbers)
        for row, share in zip(rows, shares_of(Usage(0, 0, whole.cost, bool(whole.estimated)), len(rows)), strict=True):
            row.attempt.note_saving(way, share)


def _after_failure(size: _Size, rows: list[_Row], error: StepError) -> None:
    """A row uses up a retry as it would alone, but it never fails for good by a call that it shared."""
    doomed = []
    for row in rows:
        if needs_splitting(error) or row.attempt.number >= row.attempt.retries:
            doomed.append(row)
        else:
            row.give(error)
    call_next, half = rows[0].slot.slots.call_next, (len(doomed) + 1) // 2
    if len(rows) > 1:
        for part in filter(None, (doomed[half:], doomed[:half])):
            call_next(partial(_ask_all, size, part))
    elif doomed and (isinstance(error, ServerError | TimedOut | HangUp) or error.cause == "prompt too long"):
        # The server may mind the form of a shared call, and only a row's own call tells an outage from a bad row.
        call_next(partial(_ask_alone, doomed))
    elif doomed:
        doomed[0].give(error)


async def _ask_alone(rows: list[_Row]) -> None:
    [row] = rows
    row.attempt.rows_in_call = 0
    try:
        row.give(await ask(row.attempt, row.connection, row.request))
    except Exception as error:
        row.give(error)
