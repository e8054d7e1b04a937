"""Gathers the items of a pass as they end, in any order, and makes the loop's output or its error from them."""

from collections.abc import Iterable, Sequence
from typing import Any

from graph.datasets import Dataset
from graph.rows import RowLayout
from graph.structural import LOOP_ERRORS, LOOP_OUTPUTS, Collect
from runtime.context import Attempt
from runtime.datasets.indexed import DatasetWriter
from runtime.errors import StepError
from runtime.filling import loaded, unblocked
from runtime.loops.passes import LoopPass
from runtime.loops.rows import LoopRows
from runtime.records import IterationRecord, PassProgress
from runtime.tally import tally_of
from runtime.usage import NO_USAGE


class Gatherer:
    """For an outermost loop it keeps sums, and the few records that decide what follows. The rest is in the rows."""

    def __init__(self, loop: LoopPass) -> None:
        self._loop, self._journal = loop, loop.engine.journal
        settings = loop.settings
        self._failures_allowed = 0 if settings.on_error == "stop" else settings.max_failures
        # An inner loop's entries go into the outer iteration's record, and so have to fit in memory.
        is_in_rows = loop.is_outermost and loop.engine.views_loop_outputs
        self.kept: dict[int, IterationRecord] | None = None if is_in_rows else {}

        self.ended = self.failed = 0
        self.usage, self.partial = NO_USAGE, False
        self.writes: dict[str, Any] = {}
        self._written_by: dict[str, int] = {}
        self._first_failed: IterationRecord | None = None
        self._last_failed: IterationRecord | None = None
        self._met_until: IterationRecord | None = None

    def add(self, record: IterationRecord) -> None:
        """Takes in an iteration that has ended."""
        self.ended += 1
        self.usage += record.usage
        self.partial |= record.partial
        if record.error:
            self.failed += 1
        if self.kept is not None:
            self.kept[record.path[-1]] = record
        if record.error or record.writes or record.met_until:
            self._note_if_deciding(record)

    def _note_if_deciding(self, record: IterationRecord) -> None:
        index = record.path[-1]
        if record.error:
            if self._first_failed is None or record.path < self._first_failed.path:
                self._first_failed = record
            if self._last_failed is None or record.path > self._last_failed.path:
                self._last_failed = record
        if record.met_until:
            self._met_until = record
        for name, value in record.writes.items():
            if index >= self._written_by.get(name, 0):
                self.writes[name], self._written_by[name] = value, index

    def forget(self, indexes: Iterable[int]) -> None:
        """Those items have been queued again, and the pass is about to pause. A script still reads `kept` then."""
        for index in indexes:
            if self.kept:
                self.kept.pop(index, None)

    def progress(self, begun: int) -> PassProgress:
        records = (self._first_failed, self._last_failed, self._met_until)
        deciding = {*self._written_by.values(), *(record.path[-1] for record in records if record)}
        return PassProgress(begun, self.ended, self.failed, self.usage, self.partial, sorted(deciding))

    async def restore(self, progress: PassProgress | None) -> int:
        """Takes in what ended before the run was resumed, and gives how many items have begun.

        Without saved progress, as after a crash, it reads every row.
        """
        loop, begun = self._loop, 0
        if progress is None:
            async for record in self._journal.iterations(loop.node.id, loop.outer.path, with_steps=self._keeps):
                begun += 1
                if record.has_ended:
                    self.add(record)
            return begun
        self.ended, self.failed = progress.ended, progress.failed
        self.usage, self.partial = progress.usage, progress.partial
        for index in progress.deciding:
            deciding = await self._journal.iteration(loop.node.id, loop.path_of(index))
            assert deciding
            self._note_if_deciding(deciding)
        return progress.begun

    @property
    def _keeps(self) -> bool:
        return self.kept is not None

    def has_failed(self) -> bool:
        return self._failures_allowed is not None and self.failed > self._failures_allowed

    def has_stopped(self) -> bool:
        """No further item may begin."""
        return self._met_until is not None or self.has_failed()

    def failure(self) -> StepError:
        stops = self._loop.settings.on_error == "stop"
        record = self._first_failed if stops else self._last_failed
        assert record and record.error
        index, error = record.path[-1], record.error
        message = f"at index {index} (item {index + 1}), {error[0].lower()}{error[1:]}"
        if not stops:
            message = (
                f'{self.failed} items failed, and "max_failures" (Most failures) allows {self._failures_allowed}. '
                f"The last was {message}"
            )
        return StepError(message, cause=record.cause or "")

    async def finish(self, attempt: Attempt, errors: Sequence[Any] | None) -> Any:
        """Gives the loop's output, and the attempt its writes. `errors` are the stored ones, if there are any."""
        loop, settings = self._loop, self._loop.settings
        if self.kept is not None and len(self.kept) < self.ended:
            async for record in self._journal.iterations(loop.node.id, loop.outer.path):
                self.kept.setdefault(record.path[-1], record)
        if self.kept and not loop.is_outermost:
            steps = (step for record in self.kept.values() for step in record.steps)
            attempt.inner_calls = tally_of(steps, attempt.plan.nodes)
        if self.failed:
            loop.engine.failed_rows.loops.add(loop.node.id)
        if self._met_until and settings.mode == "count":
            attempt.partial = self._met_until.partial
        else:
            attempt.partial = self.partial or bool(self.failed)
        output = await self._entries(settings.collect)
        last = output if settings.collect == "last" or len(loop.body.nodes) == 1 else await self._entries("last")
        if settings.collect == "row":
            rows = LoopRows(RowLayout.of(loop.node), loop.source, output)
            output = rows if isinstance(output, Dataset) else await loaded(rows)
        errors = errors or (await self._errors() if self.failed else [])
        attempt.writes = {**self.writes, LOOP_OUTPUTS: last, LOOP_ERRORS: errors}
        return output

    async def _entries(self, collect: Collect) -> Any:
        if self.kept is None:
            return await self._journal.output_of(self._loop.node.id, collect, self.ended)
        return self._loop.engine.loop_result([self.kept[index].entry(collect) for index in sorted(self.kept)])

    async def _errors(self) -> Sequence[Any]:
        source = self._loop.source
        if self.kept is not None:
            return [await self._error(record) for _, record in sorted(self.kept.items()) if record.error]
        with DatasetWriter() as errors:
            async for record in self._journal.failures(source.loop):
                errors.extend([await self._error(record)])
            return await self._journal.keep_list(source, "errors", errors.finish())

    async def _error(self, record: IterationRecord) -> dict[str, Any]:
        index, items = record.path[-1], self._loop.source.items
        item = None if items is None else await unblocked(items.__getitem__, index)
        return {"index": index, "item": item, "error": record.error}
