"""A flow's recent runs, as the source of its steps' latest results."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q, QuerySet, Sum

from graph.cells import Notation
from graph.plan import Plan, PlanNode
from runtime.edits import ListEdits
from runtime.records import ItemPath
from runtime.target import leading_to
from runtime.usage import Caps
from studio.asks.models import open_asks
from studio.execution.starting.edits import edits_after, edits_made
from studio.flows.models import Flow
from studio.runs.corrections import CorrectedStep
from studio.runs.counts import SAMPLED
from studio.runs.models import ENDED, MOVING, ItemEdit, Iteration, Run
from studio.runs.paths import path_key
from studio.runs.reading import LoopReader

# Older trials are still reused. They are only no longer shown.
RECENT_RUNS = 50


def own_runs(flow: Flow) -> QuerySet[Run]:
    """Latest first, without batches, variants, and the runs that triggers or other flows started."""
    by_hand = Run.summaries().filter(flow=flow, parent=None, trigger_event="", runner="")
    return by_hand.filter(batch={}, variant="").order_by("-number")


def sample_trials(flow: Flow) -> QuerySet[Run]:
    """Those of the whole flow, latest first."""
    return own_runs(flow).filter(target={}, trial__isnull=False)


def last_full_run(flow: Flow) -> Run | None:
    return own_runs(flow).filter(trial=None).first()


def last_campaign(flow: Flow) -> int:
    """Each Run all hands it on, so it outlives the run that began it."""
    return own_runs(flow).filter(within={}).aggregate(last=Max("campaign"))["last"] or 0


def held_up_runs(flow: Flow, last_full: Run | None) -> list[Run]:
    """The editor's full runs that are paused, or wait for anyone. Oldest first.

    Of those that a program or a command has started only the last counts, since each may be a job of its own.
    """
    editors = Q(from_editor=True) | Q(pk=last_full.pk if last_full else None)
    unfinished = own_runs(flow).filter(editors, trial=None, within={}).exclude(status__in=ENDED).reverse()
    return [run for run in unfinished if run.status not in MOVING or open_asks(run).exists()]


def trial_caps(flow: Flow, last_full: Run | None) -> Caps:
    """Those of the editor's latest trial since that run. Each trial hands them on to the next."""
    since = flow.runs.filter(number__gt=last_full.number if last_full else 0, parent=None, retry_of=None)
    trials = since.filter(from_editor=True).only("flow", "variant", "since", "max_tokens", "max_cost")
    latest = trials.order_by("-number").first()
    if latest is None or not latest.variant:
        return latest.caps if latest else Caps()
    # Variants that are tried together divide their caps between them.
    whole = trials.filter(since=latest.since).aggregate(tokens=Sum("max_tokens"), cost=Sum("max_cost"))
    return Caps(whole["tokens"] and int(whole["tokens"]), whole["cost"] and round(whole["cost"], 10))


def edited_items(flow: Flow, last_full: Run | None) -> list[ListEdits]:
    """What was edited by hand in that run, or in a trial since. Oldest first."""
    trials = own_runs(flow).filter(number__gt=last_full.number if last_full else 0).reverse()
    edited = trials.filter(Exists(ItemEdit.objects.filter(run=OuterRef("pk"))))
    return [*(edits_after(last_full) if last_full else ()), *(each for run in edited for each in edits_made(run))]


@dataclass(frozen=True)
class Trace:
    """What one run has stored of one pass through a level."""

    run: Run
    steps: dict[str, dict[str, Any]]
    error: str | None
    corrected: Mapping[str, CorrectedStep] = field(default_factory=dict)

    def own_step(self, node: str) -> dict[str, Any] | None:
        """With the step's own answer, by which a prompt is judged. Later steps read the corrected one."""
        step = self.steps.get(node)
        return step | {"output": self.corrected[node].own} if step and node in self.corrected else step


class History:
    def __init__(self, flow: Flow, plan: Plan) -> None:
        self.flow, self.plan = flow, plan
        self._tried: dict[str, set[str]] = {}
        self._runs: dict[tuple[str, ItemPath], set[uuid.UUID]] = {}
        self._traces: dict[tuple[uuid.UUID, str, ItemPath], Trace] = {}

    @cached_property
    def notation(self) -> Notation:
        """That of the draft's next run."""
        attached = self.flow.attachments.values_list("input", "notation")
        written = [each for name, each in attached if name in self.plan.inputs]
        # A sheet that the latest run fetched will be fetched again.
        written += [run.fetched_notation for run in self.runs[:1] if run.fetched_notation]
        return Notation.shared_by(map(Notation.from_json, written))

    @cached_property
    def last_full(self) -> Run | None:
        return last_full_run(self.flow)

    @cached_property
    def runs(self) -> list[Run]:
        recent = list(own_runs(self.flow)[:RECENT_RUNS])
        return recent if self.last_full in (None, *recent) else [*recent, *filter(None, [self.last_full])]

    @cached_property
    def last_trial(self) -> Run | None:
        """Of the whole flow, unless a full run has come since."""
        latest = next((run for run in self.runs if not run.target), None)
        return latest if latest and latest.trial else None

    def sampled(self, loop: PlanNode) -> Sequence[int]:
        """The items of an outermost loop that that trial took, if a sample chose them."""
        trial = self.last_trial
        if trial is None or SAMPLED not in trial.loops.get(loop.id, ()):
            return ()
        return LoopReader(trial.pk, loop.id).indexes

    def chosen_items(self, run: Run) -> dict[str, int]:
        """In a trial of one step, the index in each loop around that step."""
        tried = self.plan.nodes.get(run.target.get("node"))
        around = [loop.id for loop in self.plan.loops_around(tried)] if tried else []
        return dict(zip(reversed(around), run.target.get("item", ()), strict=False))

    def covers(self, run: Run, node: PlanNode) -> bool:
        """Whether the run was to do that node. A trial of one step does the loops around it only in part."""
        if not run.target:
            return True
        name = run.target["node"]
        if name not in self._tried:
            tried = self.plan.nodes.get(name)
            around = {loop.id for loop in self.plan.loops_around(tried)} if tried else set()
            self._tried[name] = leading_to(self.plan, tried) - around if tried else set()
        return node.id in self._tried[name]

    def traces(self, node: PlanNode, path: ItemPath) -> Iterator[Trace]:
        """Of the runs that were to do the node there and came as far as its level, latest first."""
        for run in self.runs:
            if not self.covers(run, node):
                continue
            if node.parent is None:
                yield Trace(run, {packed["node"]: packed for packed in run.steps}, run.error or None)
            elif run.pk in self._runs_at(node.parent, path):
                yield self._trace(run, node.parent, path)

    def _runs_at(self, loop: str, path: ItemPath) -> set[uuid.UUID]:
        if (loop, path) not in self._runs:
            rows = Iteration.objects.filter(run__in=[run.pk for run in self.runs], loop=loop, path=path_key(path))
            self._runs[loop, path] = set(rows.values_list("run", flat=True))
        return self._runs[loop, path]

    def _trace(self, run: Run, loop: str, path: ItemPath) -> Trace:
        if (place := (run.pk, loop, path)) not in self._traces:
            # The row may be gone by now, since a loop that makes another attempt drops its rows.
            trace = Trace(run, {}, None)
            for (_, error), steps in LoopReader(run.pk, loop).steps([path_key(path)], "error"):
                whole = {step["node"]: steps.whole(step) for step in steps.packed}
                trace = Trace(run, whole, error or None, steps.corrected)
            self._traces[place] = trace
        return self._traces[place]
