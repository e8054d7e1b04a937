"""Counts what a retry would reuse and call, by running it without calling anything."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from graph.packing import rows_per_call
from graph.plan import Level, Plan, PlanNode
from graph.rejected_rows import Rejected
from runtime.calls.pending import ChildRun, Gathering, ParentItem, PendingCall, PendingResult, Question, reused
from runtime.calls.results import Result, ResultStore
from runtime.calls.reuse import Reuse, Wanted
from runtime.corrections.finder import Correction
from runtime.engine.dry_journal import UNKNOWN, DryJournal, NotYetKnown, Unknown
from runtime.engine.run import Engine
from runtime.frames import Frame
from runtime.records import ItemPath, StepRecord
from runtime.samples import Sampling
from runtime.services import Services
from runtime.spill import SpillMap

USUAL_ROWS_PER_CALL = 20


@dataclass(frozen=True)
class Forecast:
    """By node."""

    reused: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    """Those that are sure to be made. Rows that go in one call by `rows_per_call` each count."""
    possible: Counter[str] = field(default_factory=Counter)
    """Those whose settings or path depend on a call not yet made."""
    uncounted: set[str] = field(default_factory=set)
    """The nodes of a loop whose items or ending do, and those that a failure kept the dry run from."""
    lengths: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each outermost loop whose list is known, the items that it went through, and those of the whole list."""
    shared: Counter[str] = field(default_factory=Counter)
    """The items that will share another's call, and are counted as neither calls nor reused."""
    shareable: Counter[str] = field(default_factory=Counter)
    """Of a step without `share_identical`, the `calls` that it would spare."""
    rows_in_call: dict[str, float] = field(default_factory=dict)
    """Of a step in an inner loop, the mean rows in a call, at its `rows_per_call` or else at the usual one."""


async def dry_run(
    plan: Plan,
    inputs: Mapping[str, Any],
    services: Services,
    results: ResultStore,
    reuse: Reuse,
    *,
    trial: Sampling | None = None,
    corrections: Mapping[str, Sequence[Correction]] | None = None,
) -> Forecast:
    journal = DryJournal(plan)
    engine = _DryEngine(
        plan,
        journal,
        services,
        pending_calls=_DryPendingCalls(),
        trial=trial,
        results=results,
        reuse=reuse,
        corrections=corrections,
    )
    engine.forecast, engine.answered, engine.in_pass, engine.groups = Forecast(), SpillMap(), SpillMap(), Counter()
    # No call is made, so no row waits for one.
    engine.loops_with_slots.clear()
    if (await engine.run(inputs)).status in ("failed", "paused"):
        # The real run may get further, so a step that was not reached must not pass for one that calls nothing.
        reached = {*engine.forecast.reused, *engine.forecast.calls, *engine.forecast.possible}
        engine.forecast.uncounted.update(
            node.id for node in plan.nodes.values() if node.reachable and node.id not in reached
        )
    forecast = replace(engine.forecast, possible=+engine.forecast.possible, lengths=journal.lengths)
    for name, groups in (+engine.groups).items():
        forecast.rows_in_call[name] = (forecast.calls[name] + forecast.possible[name]) / groups
    return forecast


class _DryPendingCalls:
    """Knows the pending calls that can be reused, and sends none."""

    moving = False

    def __init__(self) -> None:
        self.wanted: dict[PendingCall, PendingResult | None] = {}
        self.gathered: dict[PendingCall, set[str | None]] = {}

    async def find(self, pending: PendingCall) -> PendingResult | None:
        return self.wanted.get(pending)

    async def adopt(self, pending: PendingCall, result: Result) -> PendingResult:
        state = reused(pending.node, pending.path, result)
        if not pending.waits:
            self.wanted[pending] = state
        return state

    async def gather(self, gathering: Gathering) -> list[PendingResult] | None:
        results = []
        for pending, result in self.wanted.items() if gathering.checkpoint else ():
            within = pending.node in gathering.nodes and pending.path[: len(gathering.parent)] == gathering.parent
            gatherers = self.gathered.setdefault(pending, set())
            if within and gatherers.isdisjoint(gathering.earlier_checkpoints):
                gatherers.add(gathering.checkpoint)
                results.append(result)
        if None in results:
            raise NotYetKnown
        return [result for result in results if result]

    async def send(self, pending: PendingCall, task: Question | ChildRun, parent: ParentItem) -> PendingResult:
        if not pending.waits:
            self.wanted[pending] = None
        raise NotYetKnown

    async def wait_for(self, pending: PendingCall, child: str, parent: ParentItem) -> None:
        raise NotYetKnown

    async def rejections(self, node: str, parent: ItemPath) -> list[Rejected]:
        """A call that the real run will keep back counts as one that it makes."""
        return []

    async def join(self, nodes: Collection[str], parent: ItemPath) -> None:
        """Nothing was sent, so there is nothing to wait for, to withdraw or to set aside."""

    withdraw = set_aside = join


class _DryEngine(Engine):
    forecast: Forecast
    answered: SpillMap[int]
    """The groups of equal requests for which a call has been counted."""
    in_pass: SpillMap[int]
    """The rows that a step has to answer in each pass of an inner loop."""
    groups: Counter[str]
    """The calls that those rows would fill."""

    def before_call(self, node: PlanNode, wanted: Wanted) -> None:
        forecast, is_repeat = self.forecast, False
        if wanted.claim.peers:
            is_repeat = bool(self.answered.get(group := self.finder.group_of(wanted)))
            self.answered.put(group, 1)
        (forecast.shared if is_repeat and self.rules[node].shares else forecast.calls)[node.id] += 1
        if is_repeat and not self.rules[node].shares:
            forecast.shareable[node.id] += 1
        elif is_repeat:
            self._count_in_pass(node, wanted.frame, -1)
        # It is about to end as unknown, which would count it again.
        self.forecast.possible[node.id] -= 1
        # A pending call goes on to be sent, so that a checkpoint knows of it.
        if node not in self.senders:
            raise NotYetKnown

    async def perform(self, node: PlanNode, frame: Frame) -> tuple[bool, str | None]:
        try:
            taken, port = await super().perform(node, frame)
        except NotYetKnown:
            self._unknown(node, frame)
            return (True, node.ports[-1]) if node.body else (not node.ports, None)
        record = frame.records[node.position]
        if (record.reused or record.shared) and not node.body:
            (self.forecast.reused if record.reused else self.forecast.shared)[node.id] += 1
        return taken, port

    def loop_result(self, entries: list[Any]) -> Any:
        """A list with an unknown entry is unknown, but for its length."""
        return Unknown(len(entries)) if _holds_unknown(entries) else entries

    async def save_file(self, node: PlanNode, frame: Frame, name: str, output: Any) -> None:
        """Nothing is saved."""

    def skip(self, node: PlanNode, frame: Frame) -> bool:
        deciders = [other for other in frame.level.among(node.upstream) if other.ports and not other.body]
        undecided = [other for other in deciders if frame.records[other.position].output is UNKNOWN]
        if not undecided:
            return super().skip(node, frame)
        ran = (other for other in undecided if frame.records[other.position].status == "succeeded")
        if any(_always_leads_to(frame.level, other, node) for other in ran):
            return False
        self._unknown(node, frame)
        frame.records[node.position].status = "skipped"
        return True

    def _unknown(self, node: PlanNode, frame: Frame) -> None:
        if node.body:
            self.forecast.uncounted.update(inner.id for inner in node.body.walk())
        else:
            self.forecast.possible[node.id] += 1
            self._count_in_pass(node, frame, 1)
        frame.records[node.position] = StepRecord(node.id, "succeeded", UNKNOWN)
        frame.write(node, dict.fromkeys(node.variables, UNKNOWN))

    def _count_in_pass(self, node: PlanNode, frame: Frame, rows: int) -> None:
        if len(frame.path) > 1 and node.kind and node.kind.recorded:
            size = rows_per_call(node) if rows_per_call(node) > 1 else USUAL_ROWS_PER_CALL
            before = self.in_pass.get(place := f"{node.id} {frame.path[:-1]}") or 0
            self.in_pass.put(place, before + rows)
            self.groups[node.id] += math.ceil((before + rows) / size) - math.ceil(before / size)


def _always_leads_to(level: Level, source: PlanNode, target: PlanNode) -> bool:
    """Whichever exits are taken on the way."""
    sure = {target.position}
    for node in reversed(level.nodes[source.position : target.position]):
        leading = {port for port, position in node.exits if position in sure}
        if leading and (node.body or leading.issuperset(node.ports)):
            sure.add(node.position)
    return source.position in sure


def _holds_unknown(entries: list[Any]) -> bool:
    parts = (part for entry in entries for part in (entry.values() if isinstance(entry, dict) else [entry]))
    return any(isinstance(part, Unknown) for part in parts)
