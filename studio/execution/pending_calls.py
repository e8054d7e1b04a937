"""The engine's errands, in the database: questions, and child runs."""

import asyncio
import json
import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, replace
from itertools import count

from django.db import transaction
from django.db.models import F, Q, QuerySet

from graph.inputs import bind_inputs
from graph.problems import Refusal
from graph.values import quote
from runtime.calls.pending import ChildRun, Errand, Gathering, Question, Report
from runtime.errors import Halt, StepError
from runtime.records import Path
from runtime.usage import NO_USAGE
from studio.asks.assignees import assignee_in_run
from studio.asks.models import Ask
from studio.execution import lifecycle
from studio.execution.children import Children, Place
from studio.execution.leases import Lease, is_owned
from studio.execution.starting.edits import edits_after
from studio.execution.starting.run_requests import Order, Origin, plan_of_version, record
from studio.execution.threads import for_run
from studio.fields import dump_json
from studio.flows.models import FlowVersion
from studio.runs import slots
from studio.runs.models import ENDED, ErrandRow, ItemEdit, Run, Status
from studio.runs.paths import path_key, path_of, under

MAX_CHILD_DEPTH = 8
LOOK_SECONDS = 0.25
IS_OPEN = Q(ask__status=Ask.Status.OPEN) | Q(child__status__in=[each for each in Status if each not in ENDED])


class DatabaseErrands:
    def __init__(self, run: Run, lease: Lease, children: Children, earlier_runs: Sequence[uuid.UUID]) -> None:
        self.run, self.lease, self.children, self.earlier_runs = run, lease, children, earlier_runs
        self.is_retry = bool(earlier_runs)

    @property
    def moving(self) -> bool:
        return bool(self.children.going)

    async def find(self, errand: Errand) -> Report | None:
        found = await for_run(self.lease, _reports, self._at(errand))
        return found[0] if found else None

    async def earlier(self, errand: Errand) -> list[Report]:
        """Waits for a child's own retry that is going, whose calls would otherwise be paid for again."""
        while True:
            reports = await for_run(self.lease, earlier_errands, [self.run.pk, *self.earlier_runs], errand)
            unfinished = [each.child for each in reports if each.status == "open" and each.child]
            is_going = await for_run(self.lease, _any_going_by_itself, unfinished) if unfinished else False
            if not is_going:
                return reports
            await self.children.parent.control.wait(LOOK_SECONDS)

    async def adopt(self, errand: Errand, report: Report) -> None:
        @transaction.atomic
        def write() -> ErrandRow:
            source = ErrandRow.objects.get(pk=report.id)
            return self._add(errand, ask_id=source.ask_id, child_id=report.child, reused=True)

        await self._write_once(errand, write)

    async def send(self, errand: Errand, task: Question | ChildRun) -> Report:
        if isinstance(task, Question):
            return _report(await self._write_once(errand, lambda: self._ask(errand, task)))
        # Once it is recorded it must be started too, or the run would wait for it for ever.
        starting = asyncio.create_task(self._start_child(errand, task))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            await asyncio.gather(starting, return_exceptions=True)
            raise

    async def _start_child(self, errand: Errand, task: ChildRun) -> Report:
        row = await self._write_once(errand, lambda: self._record_child(errand, task))
        if row.child_id and not errand.waits:
            self.children.start(row.child_id, Place(errand.node, errand.path, waits=False))
        return _report(row)

    async def wait_for(self, errand: Errand, child: str) -> None:
        self.children.start(uuid.UUID(child), Place(errand.node, errand.path, waits=True))
        await self.join([errand.node], errand.path)

    async def join(self, nodes: Collection[str], parent: Path) -> None:
        await self.children.join(nodes, parent)

    async def gather(self, gathering: Gathering) -> list[Report] | None:
        return await for_run(self.lease, self._gather, gathering)

    async def withdraw(self, nodes: Collection[str], parent: Path) -> None:
        await for_run(self.lease, self._close, self._rows(nodes, parent).filter(waits=True))

    async def set_aside(self, nodes: Collection[str], parent: Path) -> None:
        rows = self._rows(nodes, parent)
        await for_run(self.lease, self._close, rows)
        await self.join(nodes, parent)
        await for_run(self.lease, lambda: rows.update(attempt=-F("pk")))

    async def _write_once(self, errand: Errand, write: Callable[[], ErrandRow]) -> ErrandRow:
        """A write that seemed to fail may have been committed."""
        tries = count()
        return await for_run(self.lease, lambda: (self._at(errand).first() if next(tries) else None) or write())

    def _at(self, errand: Errand) -> QuerySet[ErrandRow]:
        return self._rows([errand.node], ()).filter(path=path_key(errand.path), attempt=errand.attempt)

    def _rows(self, nodes: Collection[str], parent: Path) -> QuerySet[ErrandRow]:
        return ErrandRow.objects.filter(under(parent), run=self.run, node__in=list(nodes), attempt__gte=0)

    def _add(self, errand: Errand, **what: object) -> ErrandRow:
        self.lease.update()
        return ErrandRow.objects.create(run=self.run, **{**asdict(errand), "path": path_key(errand.path)}, **what)

    @transaction.atomic
    def _ask(self, errand: Errand, question: Question) -> ErrandRow:
        name = question.assignee or ""
        ask = Ask.objects.create(
            workspace_id=self.run.workspace_id,
            run=self.run,
            node=errand.node,
            path=path_key(errand.path),
            title=question.title,
            question=question.text,
            options=question.options,
            suggestion=question.suggestion,
            assignee=name,
            assigned_to=assignee_in_run(name, self.run.pk, self.run.workspace_id) if name else None,
            item=question.item,
            drafts=question.drafts,
        )
        return self._add(errand, ask=ask)

    def _record_child(self, errand: Errand, task: ChildRun) -> ErrandRow:
        if len(self.run.ancestors) >= MAX_CHILD_DEPTH:
            message = f"Flows may run each other at most {MAX_CHILD_DEPTH} deep. Does one run itself without end?"
            raise StepError(message, cause="flows nested too deeply", retry=False)
        version = FlowVersion.objects.select_related("flow").defer("flow__draft").get(pk=task.version)
        try:
            bind_inputs(plan_of_version(version.pk).inputs, task.inputs, self.run.notation)
        except Refusal as refusal:
            message = f"Flow {quote(version.flow.name)} was not started. {refusal}"
            raise StepError(message, cause="the flow refused its inputs", retry=False) from None
        retry_of = Run.objects.filter(pk=task.retries, flow=version.flow).first() if task.retries else None
        origin = Origin(self.run, errand.node, path_key(errand.path), version)
        order = Order(version.document, task.inputs, chosen_notation=self.run.notation)
        with transaction.atomic():
            try:
                version.flow.lock()
                child = record(_following(order, retry_of) if retry_of else order, version.flow, origin=origin)
            except Refusal as refusal:
                # The flow has been deleted, which would fail every item.
                raise Halt(str(refusal)) from None
            return self._add(errand, child=child)

    def _gather(self, gathering: Gathering) -> list[Report] | None:
        rows = self._rows(gathering.nodes, gathering.parent).filter(waits=False)
        if rows.filter(IS_OPEN).exists():
            return None
        # A guardrail on a step that does not wait can make it send more than one.
        latest = {(row.node, row.path): row for row in _with_results(rows).order_by("attempt")}
        wanted = [row for row in latest.values() if set(row.gathered_by).isdisjoint(gathering.earlier_checkpoints)]
        if gathering.checkpoint:
            for row in wanted:
                row.gathered_by = sorted({*row.gathered_by, gathering.checkpoint})
            with transaction.atomic():
                self.lease.update()
                ErrandRow.objects.bulk_update(wanted, ["gathered_by"], batch_size=200)
        return [_report(row, with_output=bool(gathering.checkpoint)) for row in wanted]

    def _close(self, rows: QuerySet[ErrandRow]) -> None:
        still_open = list(rows.filter(IS_OPEN).values_list("ask", "child"))
        if not still_open:
            return
        with transaction.atomic():
            self.lease.update()
            Ask.objects.filter(pk__in=rows.values("ask"), status=Ask.Status.OPEN).update(status=Ask.Status.WITHDRAWN)
        for _, child_id in still_open:
            if child_id:
                lifecycle.cancel_if_unfinished(child_id)


def earlier_errands(runs: Sequence[uuid.UUID], errand: Errand) -> list[Report]:
    """Latest first. A child is preceded by the retries that it was given by itself."""
    rows = ErrandRow.objects.filter(item=errand.item, node=errand.node, run__in=runs).order_by("-pk")
    reports, is_edited = [], False
    for row in _with_results(rows):
        if not (first := row.child):
            reports.append(_report(row))
            continue
        for run in [*_own_retries(first), first]:
            row.child = run
            # Without its key it is retried, and not taken as it is.
            is_edited = is_edited or ItemEdit.objects.filter(run=run).exists()
            reports.append(
                _report(row) if _does_the_same(run, first) and not is_edited else replace(_report(row), key="")
            )
    return reports


def _own_retries(child: Run) -> list[Run]:
    """Latest first. Those that a parent's retry made are left out, since it has errands for them."""
    found, newest = list[Run](), [child]
    while newest := [
        run for run in Run.objects.filter(retry_of__in=newest).defer("steps", "variables") if not run.parent_id
    ]:
        found += newest
    return sorted(found, key=lambda run: -run.number)


def _does_the_same(retry: Run, child: Run) -> bool:
    def job(run: Run) -> str:
        # A retry of a version that is not the latest gets a copy of it.
        return dump_json([run.version.document, run.inputs, run.notation.as_json(), run.trial])

    return retry == child or job(retry) == job(child)


def _any_going_by_itself(ids: Collection[str]) -> bool:
    return any(is_owned(run) and not run.parent_id for run in Run.summaries().filter(pk__in=ids))


def _following(order: Order, earlier: Run) -> Order:
    """The order as a retry of that run, with its edits. It takes the place of a retry that has no parent."""
    runs = [*_own_retries(earlier), earlier]
    for run in runs:
        if not (run.parent_id or run.has_ended):
            lifecycle.cancel_if_unfinished(run.pk)
    return replace(order, retry_of=runs[0], edits=edits_after(runs[0]))


def _with_results(rows: QuerySet[ErrandRow]) -> QuerySet[ErrandRow]:
    unread = ("ask__item", "ask__drafts", "child__inputs", "child__steps", "child__variables")
    return rows.select_related("ask", "child").defer(*unread)


def _reports(rows: QuerySet[ErrandRow]) -> list[Report]:
    return [_report(row) for row in _with_results(rows)]


def _report(row: ErrandRow, *, with_output: bool = True) -> Report:
    place = row.pk, row.node, path_of(row.path), row.key
    if ask := row.ask:
        if ask.status == Ask.Status.ANSWERED:
            return Report(*place, "succeeded", ask.answer, reused=row.reused, answered_by=ask.answered_by)
        return (
            Report(*place, "open")
            if ask.status == Ask.Status.OPEN
            else Report(*place, "failed", error="It was withdrawn.")
        )
    child = row.child
    assert child
    if not child.has_ended:
        return Report(*place, "open", child=str(child.pk))
    usage = NO_USAGE if row.reused else child.usage
    if child.status in (Status.FAILED, Status.CANCELLED):
        error = f"Its child run failed: {child.error}" if child.error else "Its child run was cancelled."
        return Report(*place, "failed", error=error, usage=usage, child=str(child.pk))
    output = json.loads(b"".join(slots.stream(child, child.output))) if with_output else None
    status = "partial" if child.status == Status.PARTIAL else "succeeded"
    return Report(*place, status, output, reused=row.reused, usage=usage, child=str(child.pk))  # type: ignore[arg-type]
