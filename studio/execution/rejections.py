"""Reads what people have rejected under one step of a run: at its questions, and in its child runs at any depth."""

import uuid
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet

from graph.approvals import DECISION, REJECTED, has_exits
from graph.made_rows import made_rows
from graph.plan import Plan
from graph.rejected_rows import Rejected
from graph.rejections import wired_from_reject
from graph.wiring import element_name
from studio.asks.models import Ask
from studio.runs.models import Iteration, PendingCallRow, Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_key, path_of
from studio.runs.reading import items_around

_REJECTION = {DECISION: REJECTED}
_IS_REJECTION = Q(ask__status=Ask.Status.ANSWERED, ask__answer=_REJECTION) | Q(
    reused=True, result__output=_REJECTION, result__child=""
)


def has_rejections(run: Run) -> bool:
    return any(_rejected(PendingCallRow.objects.filter(run=run)))


def rejections_under(rows: QuerySet[PendingCallRow], run: Run, depth: int) -> list[Rejected]:
    """`rows` are of one step of that run. The first `depth` loops around it hold the step that is about to send too."""

    @cache
    def run_and_plan(run_id: uuid.UUID) -> tuple[Run, Plan]:
        found = Run.objects.select_related("version").defer("inputs", "steps", "variables").get(pk=run_id)
        return found, outline_of(found)

    def places(run_id: uuid.UUID, node: str, key: str) -> Iterator[tuple[uuid.UUID, Plan, list[str], str]]:
        """Each loop around the question with those around it, from the innermost outwards through the parent runs."""
        own, plan = run_and_plan(run_id)
        loops, path = [loop.id for loop in plan.loops_around(plan.nodes[node])][::-1], path_of(key)
        for length in range(len(loops), depth if run_id == run.pk else 0, -1):
            yield run_id, plan, loops[:length], path_key(path[:length])
        if run_id != run.pk and own.parent_id:
            yield from places(own.parent_id, own.parent_node, own.parent_path)

    found = []
    for run_id, node, key in _rejected(rows):
        plan = run_and_plan(run_id)[1]
        if not has_exits(plan.nodes[node]) or _is_asked_again(run_id, plan, node, key):
            continue
        items: list[Any] | None = None
        for its_run, its_plan, loops, place in places(run_id, node, key):
            loop = its_plan.nodes[loops[-1]]
            if element_name(loop):
                item, made = items_around(its_run, loops, place)[-1], made_rows(its_plan, loop)
                items = [made.original(item) if made else item] if items is None else items
            elif not loop.until:
                items = items or []
            elif _has_next_pass(its_run, loop.id, place):
                break
        else:
            found.append(Rejected(node, items))
    return found


def _rejected(rows: QuerySet[PendingCallRow]) -> Iterator[tuple[uuid.UUID, str, str]]:
    """The run, the step and the path of each. One query serves all the children at one depth."""
    while True:
        rows = rows.filter(attempt__gte=0)
        yield from rows.filter(_IS_REJECTION).values_list("run", "node", "path")
        rows = PendingCallRow.objects.filter(run__in=rows.values("child"))
        if not rows.exists():
            return


def _is_asked_again(run_id: uuid.UUID, plan: Plan, node: str, key: str) -> bool:
    """The flow has dealt with the rejection by another question, whose decision counts in its place."""
    later = [each.id for each in wired_from_reject(plan, plan.nodes[node]) if has_exits(each)]
    answered = PendingCallRow.objects.filter(Q(ask__status=Ask.Status.ANSWERED) | Q(reused=True), attempt__gte=0)
    return answered.filter(run=run_id, node__in=later, path=key).exists()


def _has_next_pass(run_id: uuid.UUID, loop: str, key: str) -> bool:
    """In a Count loop with `until`, each pass is another try at the same thing."""
    *outer, index = path_of(key)
    return Iteration.objects.filter(run=run_id, loop=loop, path=path_key((*outer, index + 1))).exists()
