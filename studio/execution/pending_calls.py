"""The engine's pending calls, in the database: questions, and child runs."""

import asyncio
import uuid
from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from functools import cached_property
from itertools import count

from django.db import transaction
from django.db.models import F, Q, QuerySet

from graph.datasets import Dataset
from graph.inputs import bind_inputs
from graph.plan import Plan
from graph.problems import Refusal
from graph.rejected_rows import Rejected
from graph.values import quote
from runtime.calls.pending import ChildRun, Gathering, ParentItem, PendingCall, PendingResult, Question, reused
from runtime.calls.results import Result
from runtime.errors import Halt, StepError
from runtime.records import ItemPath
from studio.asks.assignees import assignee_in_run
from studio.asks.copies import begin_with_earlier_answer
from studio.asks.models import Ask
from studio.execution import lifecycle
from studio.execution.children import Children, Place
from studio.execution.leases import Lease, is_owned
from studio.execution.pending_results import result_of, results_of, with_results
from studio.execution.rejections import rejections_under
from studio.execution.starting.edits import EditedRows, edits_after
from studio.execution.starting.run_requests import Origin, RunRequest, plan_of_version, record
from studio.execution.starting.sending import BEFORE_MAIL
from studio.execution.threads import for_run
from studio.flows.models import FlowVersion
from studio.results.models import Result as StoredResult
from studio.runs import slots
from studio.runs.models import ENDED, PendingCallRow, Run, Status
from studio.runs.paths import path_key, under

MAX_CHILD_DEPTH = 8
LOOK_SECONDS = 0.25
LATEST_CHILDREN = 64
IS_OPEN = Q(ask__status=Ask.Status.OPEN) | Q(child__status__in=[each for each in Status if each not in ENDED])


class DatabasePendingCalls:
    def __init__(self, run: Run, lease: Lease, children: Children, plan: Plan, before_mail: Collection[str]) -> None:
        self._steps, self._before_mail = set(plan.nodes), before_mail
        self.run, self.lease, self.children = run, lease, children

    @property
    def moving(self) -> bool:
        return bool(self.children.going)

    async def find(self, pending: PendingCall) -> PendingResult | None:
        found = await for_run(self.lease, results_of, self._at(pending))
        return found[0] if found else None

    async def adopt(self, pending: PendingCall, result: Result) -> PendingResult:
        await self._write_once(pending, transaction.atomic(lambda: self._add(pending, reused=True)))
        return reused(pending.node, pending.path, result)

    async def send(self, pending: PendingCall, task: Question | ChildRun, parent: ParentItem) -> PendingResult:
        if isinstance(task, Question):
            return result_of(await self._write_once(pending, lambda: self._ask(pending, task, parent)))
        # The calls of a retry that the last child was given by itself would otherwise be paid for again.
        while await for_run(self.lease, self._is_retried_by_hand, pending, task, parent):
            await self.children.parent.control.wait(LOOK_SECONDS)
        # Once it is recorded it must be started too, or the run would wait for it for ever.
        starting = asyncio.create_task(self._start_child(pending, task, parent))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            await asyncio.gather(starting, return_exceptions=True)
            raise

    async def _start_child(self, pending: PendingCall, task: ChildRun, parent: ParentItem) -> PendingResult:
        row = await self._write_once(pending, lambda: self._record_child(pending, task, parent))
        if row.child_id and not pending.waits:
            self.children.start(row.child_id, Place(pending.node, pending.path, waits=False, passes=parent.passes))
        return result_of(row)

    async def wait_for(self, pending: PendingCall, child: str, parent: ParentItem) -> None:
        self.children.start(uuid.UUID(child), Place(pending.node, pending.path, waits=True, passes=parent.passes))
        await self.join([pending.node], pending.path)

    async def join(self, nodes: Collection[str], parent: ItemPath) -> None:
        await self.children.join(nodes, parent)

    async def gather(self, gathering: Gathering) -> list[PendingResult] | None:
        return await for_run(self.lease, self._gather, gathering)

    async def rejections(self, node: str, parent: ItemPath) -> list[Rejected]:
        return await for_run(self.lease, rejections_under, self._rows([node], parent), self.run, len(parent))

    async def withdraw(self, nodes: Collection[str], parent: ItemPath) -> None:
        await for_run(self.lease, self._close, self._rows(nodes, parent).filter(waits=True))

    async def set_aside(self, nodes: Collection[str], parent: ItemPath) -> None:
        rows = self._rows(nodes, parent)
        await for_run(self.lease, self._close, rows)
        await self.join(nodes, parent)
        await for_run(self.lease, lambda: rows.update(attempt=-F("pk")))

    async def _write_once(self, pending: PendingCall, write: Callable[[], PendingCallRow]) -> PendingCallRow:
        """A write that seemed to fail may have been committed."""
        tries = count()
        return await for_run(self.lease, lambda: (self._at(pending).first() if next(tries) else None) or write())

    def _at(self, pending: PendingCall) -> QuerySet[PendingCallRow]:
        return self._rows([pending.node], ()).filter(path=path_key(pending.path), attempt=pending.attempt)

    def _rows(self, nodes: Collection[str], parent: ItemPath) -> QuerySet[PendingCallRow]:
        return PendingCallRow.objects.filter(under(parent), run=self.run, node__in=list(nodes), attempt__gte=0)

    def _add(self, pending: PendingCall, **what: object) -> PendingCallRow:
        self.lease.update()
        place = {"node": pending.node, "path": path_key(pending.path), "attempt": pending.attempt}
        return PendingCallRow.objects.create(
            run=self.run, waits=pending.waits, result_id=pending.result, **place, **what
        )

    @transaction.atomic
    def _ask(self, pending: PendingCall, question: Question, parent: ParentItem) -> PendingCallRow:
        name, row = question.assignee or "", parent.item if parent.in_list else ""
        ask = Ask(
            workspace_id=self.run.workspace_id,
            run=self.run,
            node=pending.node,
            path=path_key(pending.path),
            title=question.title,
            question=question.text,
            options=question.options,
            schema=question.schema,
            suggestion=question.suggestion,
            has_exits=question.has_exits,
            is_before_mail=pending.node in self._before_mail,
            assignee=name,
            assigned_to=assignee_in_run(name, self.run.pk, self.run.workspace_id) if name else None,
            item=question.item,
            drafts=question.drafts,
        )
        rows = [row, *self._edited_rows.identities_before(question.item)] if row else []
        begin_with_earlier_answer(ask, rows, pending.result)
        ask.save(force_insert=True)
        return self._add(pending, ask=ask, item=row)

    @cached_property
    def _edited_rows(self) -> EditedRows:
        return EditedRows(self.run)

    def _record_child(self, pending: PendingCall, task: ChildRun, parent: ParentItem) -> PendingCallRow:
        if len(self.run.ancestors) >= MAX_CHILD_DEPTH:
            message = f"Flows may run each other at most {MAX_CHILD_DEPTH} deep. Does one run itself without end?"
            raise StepError(message, cause="flows nested too deeply", retry=False)
        version = FlowVersion.objects.select_related("flow").defer("flow__draft").get(pk=task.version)
        try:
            bind_inputs(plan_of_version(version.pk).inputs, task.inputs, task.notation)
        except Refusal as refusal:
            message = f"Flow {quote(version.flow.name)} was not started. {refusal}"
            raise StepError(message, cause="the flow refused its inputs", retry=False) from None
        request = RunRequest(version.document, task.inputs, chosen_notation=task.notation)
        # A dataset remembers its slot. Storing one, such as a loop's output, must not happen under the write lock.
        for dataset in (value for value in task.inputs.values() if isinstance(value, Dataset)):
            slots.store_content(self.run.workspace_id, dataset)
        with transaction.atomic():
            try:
                # Under the lock, so that two steps cannot both go on from one child.
                version.flow.lock()
                last = self._last_child(pending, task, parent)
                # The step may have been renamed since, or its loop given a key, and its child's calls must be found.
                items = last.within["items"] if last else list(parent.items)
                within = {"flow": self.run.owner, "items": items, "in_list": parent.in_list, "row": parent.row}
                within["path"] = [*self.run.within.get("path", ()), *pending.path]
                within["peers"] = parent.peers
                if self.run.as_trial:
                    within["trial"] = True
                if pending.node in self._before_mail:
                    within[BEFORE_MAIL] = True
                if parent.corrected:
                    within["corrected"] = parent.corrected
                if parent.replaced:
                    within["replaced"] = parent.replaced
                if parent.kept_keys:
                    within["kept_keys"] = asdict(parent.kept_keys)
                origin = Origin(self.run, pending.node, path_key(pending.path), version, within, parent.afresh)
                retry_of = last if last and last.chain == self.run.chain and not parent.afresh else None
                child = record(_following(request, retry_of) if retry_of else request, version.flow, origin=origin)
            except Refusal as refusal:
                # The flow has been deleted, which would fail every item.
                raise Halt(str(refusal)) from None
            return self._add(pending, child=child, item=parent.item)

    def _last_child(self, pending: PendingCall, task: ChildRun, parent: ParentItem) -> Run | None:
        """The one that this step last had for this item, in a run whose results this one may take.

        Failing that, one of a step that is gone or renamed: with the same request, or else the first.
        """
        run = self.run
        flow = FlowVersion.objects.filter(pk=task.version).values("flow")
        rows = PendingCallRow.objects.filter(
            item__in={parent.item, parent.plain_item or parent.item}, run__flow=run.flow_id
        )
        rows = rows.filter(child__flow__in=flow, run__runner=run.runner)
        if not run.reuse:
            rows = rows.filter(run__chain=run.chain)
        columns = ("pk", "node", "child", "child__within", "result__key", "run__stamp")
        recent = rows.order_by("-pk").values_list(*columns, named=True)[:LATEST_CHILDREN]
        # Children that went on from each other have the same items, and belong to the step that had the latest.
        latest = {tuple(row.child__within["items"]): row for row in reversed(list(recent))}
        free = [row for row in latest.values() if row.node == pending.node or row.node not in self._steps]
        if not free:
            return None
        key = StoredResult.objects.filter(pk=pending.result).values_list("key", flat=True).first()
        best = max(free, key=lambda row: (row.node == pending.node, row.result__key == key, row.run__stamp, -row.pk))
        return Run.objects.filter(pk=best.child).first()

    def _is_retried_by_hand(self, pending: PendingCall, task: ChildRun, parent: ParentItem) -> bool:
        last = self._last_child(pending, task, parent)
        return bool(last and any(map(is_owned, last.retries_by_hand())))

    def _gather(self, gathering: Gathering) -> list[PendingResult] | None:
        rows = self._rows(gathering.nodes, gathering.parent).filter(waits=False)
        if rows.filter(IS_OPEN).exists():
            return None
        # A guardrail on a step that does not wait can make it send more than one.
        latest = {(row.node, row.path): row for row in with_results(rows).order_by("attempt")}
        wanted = [row for row in latest.values() if set(row.gathered_by).isdisjoint(gathering.earlier_checkpoints)]
        if gathering.checkpoint:
            for row in wanted:
                row.gathered_by = sorted({*row.gathered_by, gathering.checkpoint})
            with transaction.atomic():
                self.lease.update()
                PendingCallRow.objects.bulk_update(wanted, ["gathered_by"], batch_size=200)
        return [result_of(row, with_output=bool(gathering.checkpoint)) for row in wanted]

    def _close(self, rows: QuerySet[PendingCallRow]) -> None:
        still_open = list(rows.filter(IS_OPEN).values_list("ask", "child"))
        if not still_open:
            return
        with transaction.atomic():
            self.lease.update()
            Ask.objects.filter(pk__in=rows.values("ask"), status=Ask.Status.OPEN).update(status=Ask.Status.WITHDRAWN)
        for _, child_id in still_open:
            if child_id:
                lifecycle.cancel_if_unfinished(child_id)


def _following(request: RunRequest, earlier: Run) -> RunRequest:
    """The run request as a retry of that run, with its edits. It takes the place of a retry that has no parent."""
    runs = [earlier, *earlier.retries_by_hand()]
    for run in runs:
        if not (run.parent_id or run.has_ended):
            lifecycle.cancel_if_unfinished(run.pk)
    return replace(request, retry_of=runs[-1], edits=edits_after(runs[0]))
