"""A flow's corrections, as the engine gets them."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime

from graph.plan import Plan, PlanNode
from graph.values import quote
from runtime.corrections.finder import Correction, CorrectionFinder
from runtime.corrections.rows import ItemMark
from studio.execution.leases import Lease
from studio.execution.threads import for_run
from studio.flows.models import Flow, FlowVersion
from studio.results.models import Correction as StoredCorrection
from studio.runs.corrections import by_step, changed_inputs, input_digests, is_flagged, is_offered, takes_corrections
from studio.runs.models import Run
from studio.runs.reading import LoopReader


def for_engine(run: Run, plan: Plan, version: FlowVersion) -> dict[str, list[Correction]]:
    """As they were when the run began, so that a resumed row goes the way that it went before.

    `version` need not be saved.
    """
    stored = by_step(run, version, plan) if takes_corrections(run) and run.flow.corrections_seq else []
    return _as_of(run.started_at, stored, input_digests(run, plan))


def _as_of(
    time: datetime | None, stored: Iterable[tuple[str, StoredCorrection]], inputs: dict[str, str]
) -> dict[str, list[Correction]]:
    found = defaultdict(list)
    for node, each in stored:
        if then := each.state_at(time):
            state = then["revision"], each.field, then["value"], then["is_taken_back"], round(then["time"] * 10**6)
            marks = [ItemMark(*mark) for mark in then["items"]]
            found[node].append(Correction(each.pk, *state, marks, each.identities, changed_inputs(each, inputs)))
    return found


class StoredCorrections:
    """The engine's `LiveCorrections`. `commit` writes what the run has done so far."""

    def __init__(self, run: Run, plan: Plan, lease: Lease, commit: Callable[[], Awaitable[None]]) -> None:
        self._run, self._plan, self._lease, self._commit = run, plan, lease, commit
        self._seq, self._finder = 0, CorrectionFinder(plan, {}, ())

    async def latest(self) -> CorrectionFinder:
        return await for_run(self._lease, self._read_latest)

    def _read_latest(self) -> CorrectionFinder:
        run, plan = self._run, self._plan
        seq = Flow.with_deleted().values_list("corrections_seq", flat=True).get(pk=run.flow_id)
        if seq != self._seq:
            offered = [(node, each) for node, each in by_step(run, run.version, plan) if is_offered(run, each)]
            by_node = _as_of(None, offered, input_digests(run, plan))
            self._finder, self._seq = CorrectionFinder(plan, by_node, run.number_columns), seq
        return self._finder

    async def doubt_in(self, loop: PlanNode) -> str | None:
        if not (await self.latest()).roots:
            return None
        await self._commit()
        return await for_run(self._lease, self._read_doubt, loop)

    def _read_doubt(self, loop: PlanNode) -> str | None:
        steps = [step for _, row in LoopReader(self._run.pk, loop.id).corrected() for step in row.corrected.values()]
        name = quote(loop.title)
        if any(is_flagged(self._run, each) for step in steps for each in step.corrections):
            return f"{name} has flagged corrections. Save each again, or take it back."
        if any(step.is_behind for step in steps):
            return f"{name} has been corrected since this run began. Retry the run to go on with the corrections."
        return None
