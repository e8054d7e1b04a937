"""A journal that keeps a run in memory only."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import Any

from graph.datasets import Dataset
from graph.structural import Collect
from runtime.calls.results import Result
from runtime.filling import loaded
from runtime.output_files import Content, OutputFile
from runtime.records import (
    CallRecord,
    Choice,
    ItemPath,
    IterationRecord,
    IterationStatus,
    LoopSource,
    PassList,
    PassProgress,
    SavedPass,
    StepRecord,
)


class MemoryJournal:
    def __init__(self) -> None:
        self.passes: dict[tuple[str, ItemPath], dict[int, IterationRecord]] = {}
        self.progress: dict[tuple[str, ItemPath], PassProgress | None] = {}
        self.calls: dict[tuple[str, ItemPath], CallRecord] = {}
        self.files: dict[ItemPath, tuple[str, Content]] = {}
        self.unmet: list[tuple[str, ItemPath]] = []
        """The passes that ran to their end without meeting their loop's `until`."""

    async def add_source(self, source: LoopSource, *, replaying: bool) -> SavedPass | None:
        place = source.loop, source.parent
        if not (replaying and place in self.passes):
            self.passes[place] = {}
            self.progress.pop(place, None)
            return None
        interrupted = [index for index, row in self.passes[place].items() if row.status in ("queued", "running")]
        return SavedPass(interrupted, self.progress.get(place))

    async def choice(self, loop: str) -> Choice | None:
        """None is kept: a pass that is resumed chooses the same again."""

    def save_progress(self, source: LoopSource, progress: PassProgress | None) -> None:
        self.progress[source.loop, source.parent] = progress

    async def keep_list(self, source: LoopSource, name: PassList, entries: Dataset) -> Sequence[Any]:
        """It is not kept: a pass that is resumed works it out again."""
        plain: list[Any] = await loaded(entries)
        return plain

    def add_iteration(self, record: IterationRecord, was: IterationStatus, *, until_unmet: bool = False) -> None:
        self.passes[record.loop, record.path[:-1]][record.path[-1]] = record
        if until_unmet:
            self.unmet.append((record.loop, record.path[:-1]))

    def add_call(self, record: CallRecord, result: Result | None = None) -> None:
        self.calls[record.step.node, record.path] = record

    async def add_file(self, file: OutputFile, data: Content) -> None:
        self.files[file.order] = file.wanted, data

    async def forget_files(self, start: ItemPath) -> None:
        self.files = {order: file for order, file in self.files.items() if order[: len(start)] != start}

    async def commit(self) -> None:
        """Nothing is ever unwritten."""

    async def backpressure(self) -> None:
        """Nothing is ever unwritten."""

    async def iterations(
        self, loop: str, parent: ItemPath, *, with_steps: bool = True
    ) -> AsyncIterator[IterationRecord]:
        for _, record in sorted(self.passes[loop, parent].items()):
            yield record

    async def iteration(self, loop: str, path: ItemPath) -> IterationRecord | None:
        return self.passes[loop, path[:-1]].get(path[-1])

    async def failures(self, loop: str) -> AsyncIterator[IterationRecord]:
        async for record in self.iterations(loop, ()):
            if record.status == "failed":
                yield record

    async def output_of(self, loop: str, collect: Collect, length: int) -> Sequence[Any]:
        return [record.entry(collect) async for record in self.iterations(loop, ())]

    async def call(self, node: str, path: ItemPath) -> CallRecord | None:
        return self.calls.get((node, path))

    async def top_step(self, node: str) -> StepRecord | None:
        """None is kept."""

    async def forget(self, nodes: Collection[str], parent: ItemPath) -> None:
        def within(node: str, path: ItemPath) -> bool:
            return node in nodes and path[: len(parent)] == parent

        self.passes = {key: rows for key, rows in self.passes.items() if not within(*key)}
        self.unmet = [key for key in self.unmet if not within(*key)]
        self.calls = {
            key: call for key, call in self.calls.items() if call.step.status == "succeeded" or not within(*key)
        }

    async def stop_waiting(self, loops: Collection[str], parent: ItemPath) -> None:
        for (loop, path), rows in self.passes.items():
            for record in rows.values() if loop in loops and path[: len(parent)] == parent else ():
                if record.status == "waiting":
                    record.status = "queued"
