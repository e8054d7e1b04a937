"""A script's values on their way into the database, which takes only JSON."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from graph.plan import Plan
from runtime.engine.run import Outcome
from runtime.journal import Journal
from runtime.output_files import Content, OutputFile
from runtime.records import ItemPath, IterationRecord, IterationStatus, LoopSource, SavedPass, StepRecord
from runtime.services import Services
from studio.execution.recording.progress import TopSteps
from studio.runs import slots
from studio.sdk.blueprint import Blueprint
from studio.sdk.calling import Calls
from studio.sdk.engine import ScriptEngine
from studio.sdk.folder import Folder
from studio.sdk.values import bounded_repr, recordable

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class ScriptJournal:
    """All that it does not define is the wrapped journal's."""

    def __init__(self, journal: Journal, folder: Folder, resumable: bool) -> None:
        self._journal, self._folder, self._resumable = journal, folder, resumable

    def __getattr__(self, name: str) -> Any:
        return getattr(self._journal, name)

    async def add_source(self, source: LoopSource, *, replaying: bool) -> SavedPass | None:
        return await self._journal.add_source(_with_items(source, bounded_repr), replaying=replaying)

    def add_iteration(self, record: IterationRecord, was: IterationStatus, *, until_unmet: bool = False) -> None:
        if record.steps and not self._resumable:
            # Only resuming reads the writes, and a list that grows with each item would be stored whole each time.
            steps = [_recordable_step(step) for step in record.steps]
            record = replace(record, steps=steps, writes={}, element=None)
        self._journal.add_iteration(record, was, until_unmet=until_unmet)

    async def add_file(self, file: OutputFile, data: Content) -> None:
        await self._folder.save(file, data)
        await self._journal.add_file(file, data)

    async def forget_files(self, start: ItemPath) -> None:
        await self._folder.forget(start)
        await self._journal.forget_files(start)


class RecordedEngine(ScriptEngine):
    """It runs on the script's own values, and not on the stored inputs that its executor would give it."""

    def __init__(
        self,
        blueprint: Blueprint,
        calls: Calls,
        inputs: dict[str, Any],
        plan: Plan,
        journal: Any,
        services: Services,
        **options: Any,
    ) -> None:
        super().__init__(blueprint, calls, plan, journal, services, **options)
        self._given = inputs
        self._ended: Outcome | None = None

    @property
    def outcome(self) -> Outcome:
        return self._ended or self.so_far()

    async def run(self, inputs: Mapping[str, Any], *, resuming: bool = False) -> Outcome:
        self._ended = await super().run(self._given)
        return self._ended

    def to_identify(self, source: LoopSource) -> LoopSource | None:
        """An object's address is left out, or no item would be the same in the script's next run."""
        if not self.needs_identities:
            return None
        return _with_items(source, lambda value: _ADDRESS.sub("", bounded_repr(value)))


class ScriptTopSteps(TopSteps):
    def slot(self, value: Any) -> slots.Slot:
        """Anew each time, since a function may have changed the value in place."""
        return slots.store(self._workspace_id, recordable(value))


def _recordable_step(step: StepRecord) -> StepRecord:
    output = recordable(step.output)
    return step if output is step.output else replace(step, output=output)


def _with_items(source: LoopSource, show: Any) -> LoopSource:
    return replace(source, items=recordable(source.items[: source.total], show)) if source.items else source
