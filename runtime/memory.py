"""A journal that keeps a run in memory only."""

from collections.abc import AsyncIterator, Collection

from runtime.calls.results import Result
from runtime.output_files import OutputFile
from runtime.records import CallRecord, ItemPath, IterationRecord, IterationStatus, LoopSource


class MemoryJournal:
    def __init__(self) -> None:
        self.passes: dict[tuple[str, ItemPath], dict[int, IterationRecord]] = {}
        self.calls: dict[tuple[str, ItemPath], CallRecord] = {}
        self.files: dict[ItemPath, tuple[str, bytes]] = {}
        self.unmet: list[tuple[str, ItemPath]] = []
        """The passes that ran to their end without meeting their loop's `until`."""

    async def add_source(self, source: LoopSource, *, replaying: bool) -> None:
        self.passes.setdefault((source.loop, source.parent), {})

    def add_iteration(self, record: IterationRecord, was: IterationStatus, *, until_unmet: bool = False) -> None:
        self.passes[record.loop, record.path[:-1]][record.path[-1]] = record
        if until_unmet:
            self.unmet.append((record.loop, record.path[:-1]))

    def add_call(self, record: CallRecord, result: Result | None = None) -> None:
        self.calls[record.step.node, record.path] = record

    async def add_file(self, file: OutputFile, data: bytes) -> None:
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

    async def call(self, node: str, path: ItemPath) -> CallRecord | None:
        return self.calls.get((node, path))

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
