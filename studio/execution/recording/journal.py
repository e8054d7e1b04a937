"""The engine's journal, in the database."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Count, Model, Q, Sum

from graph.datasets import Dataset
from graph.plan import Plan
from graph.structural import Collect
from runtime.calls.results import Result
from runtime.loops.unmet import UNTIL_UNMET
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
from runtime.step import Step
from runtime.steps.subflow import Subflow
from runtime.usage import Usage
from studio.execution.leases import Lease
from studio.execution.recording.files import forget_run_files, save_run_file
from studio.execution.recording.fingerprints import Fingerprints
from studio.execution.recording.passes import LARGEST_WHOLE, pack_progress, pass_row, saved_choice, saved_pass
from studio.execution.recording.progress import Progress
from studio.execution.recording.replay import StoredPass
from studio.execution.recording.writer import Planned, Writer
from studio.execution.threads import for_run, read_for_run
from studio.results.models import Result as StoredResult
from studio.results.packing import pack_output, pack_result, unpack_output
from studio.runs import slots
from studio.runs.counts import NOT_FOUND, SAMPLED, STARTED, Counts, Losses, no_counts
from studio.runs.deltas import DeltaReader, DeltaWriter, changes_values
from studio.runs.failed_children import CHILD_FAILED, FailedChildren
from studio.runs.loop_output import LoopOutput
from studio.runs.models import Call, Iteration, PassRow, Run, StatusChunk, ValueDelta
from studio.runs.packing import (
    ITERATION_COLUMNS,
    pack_call,
    pack_iteration,
    pack_step,
    unpack_iteration,
    unpack_step,
)
from studio.runs.paths import path_key, under
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import new_chunks
from studio.storage.repeats import RepeatWriter

T = TypeVar("T")


class DatabaseJournal:
    def __init__(
        self,
        run: Run,
        plan: Plan,
        lease: Lease,
        progress: Progress,
        take_spent: Callable[[], Usage],
    ) -> None:
        self.run_id, self.lease = run.pk, lease
        self.counts: dict[str, Counts] = defaultdict(no_counts, run.loops)
        self.progress = progress
        self.fingerprints: Fingerprints | None = None
        """Set if this run's rows may be compared with another's."""
        self.writer = Writer(run, lease, self.counts, progress, take_spent)
        self.delta_writer, self.deltas = DeltaWriter(plan, partial(self.writer.add, ValueDelta)), DeltaReader(run.pk)
        self.repeats = None if changes_values(plan) else RepeatWriter(run.workspace_id, self.writer.add_blob)
        self._unwaited = [n.id for n in plan.nodes.values() if isinstance(n.settings, Subflow) and not n.settings.wait]
        self._around_unwaited = {loop.id for node in self._unwaited for loop in plan.loops_around(plan.nodes[node])}
        self._local = {n.id for n in plan.nodes.values() if isinstance(n.settings, Step) and n.settings.local}
        if lease.resuming:
            self.delta_writer.resume(run.pk)

    async def add_source(self, source: LoopSource, *, replaying: bool) -> SavedPass | None:
        if self.fingerprints:
            await self.fingerprints.begin_pass(source)
        if replaying and (saved := await self._read(partial(saved_pass, self.run_id, source.loop, source.parent))):
            return saved
        self.writer.add(PassRow, await pass_row(self.lease, self.writer.workspace_id, source))
        for row in new_chunks(source):
            self.writer.add(StatusChunk, row)
        self.counts[source.loop]["total"] += source.total
        self.counts[source.loop]["source_total"] += min(source.whole, LARGEST_WHOLE)
        if source.choice:
            self.counts[source.loop] |= {SAMPLED: 1, NOT_FOUND: source.choice.missing}
        return None

    async def choice(self, loop: str) -> Choice | None:
        return await self._read(partial(saved_choice, self.run_id, loop))

    def save_progress(self, source: LoopSource, progress: PassProgress | None) -> None:
        self.writer.change_pass(source.loop, path_key(source.parent), progress=pack_progress(progress))

    async def keep_list(self, source: LoopSource, name: PassList, entries: Dataset) -> Sequence[Any]:
        slot = await for_run(self.lease, slots.store_content, self.writer.workspace_id, entries)
        self.writer.change_pass(source.loop, path_key(source.parent), **{name: slot})
        stored: Sequence[Any] = slots.stored_content(slot)
        return stored

    def add_iteration(self, record: IterationRecord, was: IterationStatus, *, until_unmet: bool = False) -> None:
        fingerprint = self.fingerprints.of(record) if self.fingerprints else None
        self.writer.add(Iteration, pack_iteration(record, self.delta_writer, self.repeats, until_unmet, fingerprint))
        if record.status != "running":
            self.delta_writer.leave(record.path)
        self.progress.rows.note(record, was, None if self._awaits_a_child(record) else fingerprint)
        counts = self.counts[record.loop]
        if was != "queued":
            counts[was] -= 1
        if record.status != "queued":
            counts[record.status] += 1
        if until_unmet:
            counts[UNTIL_UNMET] = counts.get(UNTIL_UNMET, 0) + 1
        if record.status == "succeeded" and record.loop in self._around_unwaited:
            self._check_children(record.path)

    def pending_call_changed(self, node: str, path: ItemPath) -> None:
        if path and node in self._unwaited:
            self._check_children(path)

    def add_call(self, record: CallRecord, result: Result | None = None) -> None:
        packed = pack_step(record.step)
        if result and record.step.node in self._local and self.delta_writer.is_growing(record.path, record.step.node):
            # Stored whole for each item, it would take the square of the room. The call costs nothing to repeat.
            self.delta_writer.extract(record.path, [packed], {})
            record = replace(record, result=None)
        elif result:
            packed["output"] = None
            extract = partial(self.repeats.extract, f"{record.step.node} result", record.path) if self.repeats else None
            self.writer.add(StoredResult, pack_result(result, pack_output(result.output, extract)))
        self.writer.add(Call, pack_call(record, packed))

    async def add_file(self, file: OutputFile, data: Content) -> None:
        await save_run_file(self.lease, file, data)

    async def forget_files(self, start: ItemPath) -> None:
        await forget_run_files(self.lease, start)

    async def commit(self) -> None:
        await self.writer.commit()

    async def backpressure(self) -> None:
        await self.writer.backpressure()

    def iterations(self, loop: str, parent: ItemPath, *, with_steps: bool = True) -> AsyncIterator[IterationRecord]:
        return self._records(StoredPass(self.run_id, loop, parent, with_steps=with_steps))

    async def iteration(self, loop: str, path: ItemPath) -> IterationRecord | None:
        def find() -> IterationRecord | None:
            rows = Iteration.objects.filter(run=self.run_id, loop=loop, path=path_key(path))
            row = rows.values_list(*ITERATION_COLUMNS[:-1]).first()
            return _as_it_ended(unpack_iteration(row, self.deltas)) if row else None

        return await self._read_one(Iteration, (loop, path_key(path)), find)

    async def failures(self, loop: str) -> AsyncIterator[IterationRecord]:
        async for record in self._records(StoredPass(self.run_id, loop, with_steps=False, with_succeeded=False)):
            if record.status == "failed":
                yield record

    async def output_of(self, loop: str, collect: Collect, length: int) -> Sequence[Any]:
        ask = partial(read_for_run, self.lease)
        return await self._read(lambda: LoopOutput(LoopReader(self.run_id, loop, as_run=True), collect, length, ask))

    async def _records(self, stored: StoredPass) -> AsyncIterator[IterationRecord]:
        await self.commit()
        while records := await for_run(self.lease, stored.next_records):
            for record in records:
                yield _as_it_ended(record)

    async def call(self, node: str, path: ItemPath) -> CallRecord | None:
        def find() -> CallRecord | None:
            call = Call.objects.filter(run=self.run_id, node=node, path=path_key(path)).select_related("result").first()
            if call is None:
                return None
            step = unpack_step(self.deltas.fill(call.record))
            if call.result and step.status == "succeeded":
                step.output = unpack_output(call.result.output)
            return CallRecord(path, call.key, step, result=call.result_id, idempotency_key=call.idempotency_key)

        return await self._read_one(Call, (node, path_key(path)), find)

    async def top_step(self, node: str) -> StepRecord | None:
        return self.progress.top.stored(node)

    async def forget(self, nodes: Collection[str], parent: ItemPath) -> None:
        self.writer.amend(lambda: self._plan_deletion(nodes, parent))
        await self.commit()

    async def stop_waiting(self, loops: Collection[str], parent: ItemPath) -> None:
        rows = Iteration.objects.filter(under(parent), run=self.run_id, status="waiting", loop__in=loops, cause="")
        waiting = rows.values_list(*ITERATION_COLUMNS)
        for record in await self._read(lambda: [unpack_iteration(row, self.deltas) for row in waiting.all()]):
            self.add_iteration(replace(record, status="queued"), "waiting")
            await self.backpressure()

    def _awaits_a_child(self, record: IterationRecord) -> bool:
        """Such a row is never unchanged: the child's results are not in it, and the child may yet fail it."""
        return record.loop in self._around_unwaited and any(
            step.node in self._unwaited and step.status == "succeeded" and not step.reused for step in record.steps
        )

    def _check_children(self, path: ItemPath) -> None:
        self.writer.amend(partial(self._plan_failures, path))

    def _plan_failures(self, path: ItemPath) -> Planned | None:
        failed = FailedChildren(self.run_id, self._around_unwaited, under(path) & Q(node__in=self._unwaited))
        if not failed:
            return None
        stored, seq = self._stored_counts_less(failed.losses), self.writer.next_seq()

        @transaction.atomic
        def save() -> None:
            self.lease.update(loops=stored, seq=seq)
            failed.save(seq)

        return failed.losses, save

    def _stored_counts_less(self, losses: Losses) -> dict[str, Counts]:
        stored: dict[str, Counts] = Run.objects.values_list("loops", flat=True).get(pk=self.run_id)
        for loop, name, number in losses:
            stored[loop][name] -= number
        return stored

    def _plan_deletion(self, nodes: Collection[str], parent: ItemPath) -> Planned:
        rows = Iteration.objects.filter(under(parent), run=self.run_id, loop__in=nodes)
        passes = PassRow.objects.filter(under(parent), run=self.run_id, loop__in=nodes)
        lost = list(rows.filter(status__in=STARTED).values_list("loop", "status").annotate(Count("id")))
        for loop, total, whole in passes.values_list("loop").annotate(Sum("count"), Sum("whole")):
            lost += [(loop, "total", total), (loop, "source_total", whole)]
        marked = rows.filter(search__contains=UNTIL_UNMET).values_list("loop", "effects")
        lost += [(loop, UNTIL_UNMET, 1) for loop, effects in marked.iterator() if UNTIL_UNMET in effects]
        stored, columns = self._stored_counts_less(lost), self.progress.without(rows)

        @transaction.atomic
        def delete() -> None:
            self.lease.update(loops=stored, **columns)
            rows.delete()
            passes.delete()
            StatusChunk.objects.filter(under(parent), run=self.run_id, loop__in=nodes).delete()
            calls = Call.objects.filter(under(parent), run=self.run_id, node__in=nodes).exclude(status="succeeded")
            calls.filter(result=None, idempotency_key="").delete()
            for node in nodes:
                calls.filter(node=node).update(status="unfinished", record=pack_step(StepRecord(node, "unfinished")))

        return lost, delete

    async def _read_one(self, model: type[Model], place: tuple[str, str], query: Callable[[], T]) -> T:
        """Rows that are replayed side by side would otherwise each force a commit of the others' records."""
        return await (self._read(query) if self.writer.may_change(model, place) else for_run(self.lease, query))

    async def _read(self, query: Callable[[], T]) -> T:
        await self.commit()
        return await for_run(self.lease, query)


def _as_it_ended(record: IterationRecord) -> IterationRecord:
    """The flow went on from an item whose child failed only later."""
    return replace(record, status="succeeded", error=None) if record.cause == CHILD_FAILED else record
