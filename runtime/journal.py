"""Where the engine writes a run down, and reads it back."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import Any, Protocol

from graph.datasets import Dataset
from graph.structural import Collect
from runtime.calls.results import Result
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


class Journal(Protocol):
    """One run's records. They reach the disk in the order given, so a later one is never there without an earlier."""

    async def add_source(self, source: LoopSource, *, replaying: bool) -> SavedPass | None:
        """A pass of a loop begins. When replaying it may be there already: then it is given, and nothing changes."""

    async def choice(self, loop: str) -> Choice | None:
        """What a sample chose when that outermost loop began, so that resuming does not read the whole list again."""

    def save_progress(self, source: LoopSource, progress: PassProgress | None) -> None:
        """None takes it back."""

    async def keep_list(self, source: LoopSource, name: PassList, entries: Dataset) -> Sequence[Any]:
        """Stores a list that was worked out for that pass, and gives it as it is stored."""

    def add_iteration(self, record: IterationRecord, was: IterationStatus, *, until_unmet: bool = False) -> None:
        """An iteration begins, and then ends, waits or goes back to being queued.

        With `until_unmet` it was the last of its pass, and none had met the loop's `until`.
        """

    def add_call(self, record: CallRecord, result: Result | None = None) -> None:
        """`result` is stored with it, if it is new or has just been taken."""

    async def add_file(self, file: OutputFile, data: Content) -> None:
        """It replaces only what that step of that item saved before. Raises StepError if the name cannot be used."""

    async def forget_files(self, start: ItemPath) -> None:
        """Drops the files whose order starts like this, since their steps will be run again."""

    async def commit(self) -> None:
        """Returns when everything added so far is on disk."""

    async def backpressure(self) -> None:
        """Waits if too much is unwritten."""

    def iterations(self, loop: str, parent: ItemPath, *, with_steps: bool = True) -> AsyncIterator[IterationRecord]:
        """Every iteration of that pass that has begun, in item order. Their steps are most of the work.

        A write that a later iteration replaces may be left out.
        """

    async def iteration(self, loop: str, path: ItemPath) -> IterationRecord | None:
        """One that has begun. Its steps may be left out."""

    def failures(self, loop: str) -> AsyncIterator[IterationRecord]:
        """The failed iterations of an outermost loop, in item order. Their steps may be left out."""

    async def output_of(self, loop: str, collect: Collect, length: int) -> Sequence[Any]:
        """The entries of an outermost loop that has ended, with that many iterations."""

    async def call(self, node: str, path: ItemPath) -> CallRecord | None:
        """This run's record of that call."""

    async def top_step(self, node: str) -> StepRecord | None:
        """The record of a list step at the top level, if that has succeeded and is kept."""

    async def forget(self, nodes: Collection[str], parent: ItemPath) -> None:
        """Drops the iterations and failed attempts of those nodes under that path, for a loop's next attempt.

        A call that has a result or an idempotency key keeps those.
        """

    async def stop_waiting(self, loops: Collection[str], parent: ItemPath) -> None:
        """The waiting iterations of those loops under that path go back to being queued."""
