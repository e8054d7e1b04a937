"""Finds an effect that was replaced under another item, because the item itself changes with a corrected value.

Nothing links the entry "bug" of one run to the entry "idea" of the next. But if a run that had the same rows, steps and
inputs lacked the item and sent something new, only a correction can have put another item in its place.
"""

import uuid
from functools import cache

from django.db.models import Q, QuerySet

from graph.made_rows import made_rows
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.wiring import element_name
from runtime.calls.results import CorrectedEffect, Scope
from runtime.calls.reuse import first_id_before
from runtime.loops.identities import Identifier
from runtime.spill import SpillMap
from studio.runs.corrections import input_digests
from studio.runs.models import Call, Iteration, Run
from studio.runs.outline import outline_of
from studio.runs.reading import LoopReader


class ReplacedEffects:
    """For one step of one run. What it reads of an earlier run, it reads once for all items."""

    def __init__(self, run: Run, plan: Plan, node: PlanNode) -> None:
        self._run, self._plan, self._node = run, plan, node
        self._loop = [node, *plan.loops_around(node)][-1]
        self._senders, self._requests = cache(self._senders_between), cache(self._requests_by_row)
        self._is_alike, self._items = cache(self._differs_only_by_corrections), cache(self._identities)

    def replaced_at(self, effect: CorrectedEffect) -> int:
        for run_id, stamp in self._senders(effect.scope, effect.last_had, effect.corrected):
            if effect.row is not None:
                if self._requests(run_id, stamp).get(effect.row) not in (None, effect.key):
                    return stamp
            elif self._is_alike(run_id, effect.last_had) and self._items(run_id).get(effect.outermost) is None:
                return stamp
        return 0

    def _senders_between(self, scope: Scope, after: int, before: int) -> list[tuple[uuid.UUID, int]]:
        """The latest first. As for `later_effects`, other chains count only up to this one's beginning."""
        in_scope = Q(chain=scope.chain) | Q(stamp__lt=self._run.since if scope.whole_flow else 0)
        runs = self._flows_runs().filter(in_scope, stamp__gt=after, stamp__lt=before).order_by("-stamp")
        return [each for each in runs.values_list("pk", "stamp") if self._new_effects(*each).exists()]

    def _flows_runs(self) -> QuerySet[Run]:
        return Run.objects.filter(flow=self._run.flow_id, runner=self._run.runner, parent=None)

    def _new_effects(self, run_id: uuid.UUID, stamp: int) -> QuerySet[Call]:
        """Those that the step did or may have done in that run, and did not take from an earlier one."""
        is_new = Q(result__lt=first_id_before(stamp)) | Q(result=None, idempotency_key__gt="")
        return Call.objects.filter(is_new, run=run_id, node=self._node.id)

    def _requests_by_row(self, run_id: uuid.UUID, stamp: int) -> SpillMap[str]:
        found = SpillMap[str]()
        for row, key in self._new_effects(run_id, stamp).values_list("plain_item", "key").iterator():
            found.put(row, key)
        return found

    def _differs_only_by_corrections(self, run_id: uuid.UUID, last_had: int) -> bool:
        """Whether that run made the loop's list in the same way, and from every row that the item can come from."""
        other = Run.objects.select_related("version").defer("steps", "variables").get(pk=run_id)
        plan, makers = outline_of(other), [self._loop, *providers(self._plan, self._loop)]
        if other.trial or not element_name(self._loop):
            return False
        if any(each.id not in plan.nodes or plan.nodes[each.id].config != each.config for each in makers):
            return False
        read = {reference.name for each in makers for reference in each.references()}
        ours, theirs = input_digests(self._run, self._plan), input_digests(other, plan)
        # A dry run has no stored inputs, and had better warn of a request too many.
        if not self._run._state.adding and any(ours.get(name) != theirs.get(name) for name in read):
            return False
        loops = [each for each in makers[1:] if each.body and not each.parent]
        earlier = self._flows_runs().filter(stamp=last_had).values_list("pk", flat=True).first()
        for loop in loops:
            if not set(loops).isdisjoint(providers(self._plan, loop)):
                # Its own items may change with a correction.
                if other.loops.get(loop.id, {}).get("failed"):
                    return False
            elif _lacks_rows(run_id, loop, shared_by=(earlier or self._run.pk, self._run.pk)):
                return False
        return bool(loops)

    def _identities(self, run_id: uuid.UUID) -> SpillMap[int]:
        """Of the whole list, since the run may have stopped before its end."""
        loop, found = self._loop, SpillMap[int]()
        identifier = Identifier(loop.key, batched=bool(loop.config.get("batch_size")), made=made_rows(self._plan, loop))
        for identity in identifier.each(LoopReader(run_id, loop.id, as_run=True).whole_list()):
            found.put(identity.own, 1)
        return found


def _lacks_rows(run_id: uuid.UUID, loop: PlanNode, shared_by: tuple[uuid.UUID, uuid.UUID]) -> bool:
    """Whether a row that is done in both of those runs is not done in that one."""
    done = Iteration.objects.filter(loop=loop.id, status="succeeded").order_by().values_list("identity")
    one, other = (done.filter(run=each) for each in shared_by)
    return bool(one.intersection(other).difference(done.filter(run=run_id))[:1])
