"""Counts what a retry would reuse and call, by running it without calling anything."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from graph.plan import Plan, PlanNode
from graph.values import LazyList
from runtime.engine import Engine
from runtime.errors import Interruption
from runtime.memory import EarlierOutputs, MemoryJournal
from runtime.records import IterationRecord, StepRecord
from runtime.reuse import Fresh
from runtime.scope import Frame
from runtime.services import Services


@dataclass(frozen=True)
class Forecast:
    reused: int
    calls: dict[str, int]
    """A lower bound: calls whose settings or path depend on a call not yet made are not counted."""


async def dry_run(
    plan: Plan,
    inputs: Mapping[str, Any],
    services: Services,
    earlier: EarlierOutputs,
    *,
    trial: int | None = None,
    fresh: Fresh | None = None,
) -> Forecast:
    engine = _DryEngine(plan, _Forgetful(earlier), services, trial=trial, fresh=fresh)
    engine.calls = Counter()
    await engine.run(inputs)
    return Forecast(engine.reused, dict(engine.calls))


class _NotYetKnown(Interruption):
    pass


class _Unknown(LazyList):
    """Stands for what a call would give. An expression that reads it gives up."""

    def read(self) -> NoReturn:
        raise _NotYetKnown

    def __len__(self) -> NoReturn:
        raise _NotYetKnown


UNKNOWN = _Unknown(0)


class _Forgetful(MemoryJournal):
    def add_iteration(self, record: IterationRecord) -> None:
        """Nothing reads a dry run's rows."""


class _DryEngine(Engine):
    views_loop_outputs = False
    calls: Counter[str]

    def before_call(self, node: PlanNode) -> None:
        self.calls[node.id] += 1
        raise _NotYetKnown

    async def perform(self, node: PlanNode, frame: Frame) -> tuple[bool, str | None]:
        try:
            taken, port = await super().perform(node, frame)
        except _NotYetKnown:
            self._unknown(node, frame)
            return (True, node.ports[-1]) if node.body else (not node.ports, None)
        if node.body and taken:
            self._spread_through_loop(node, frame)
        return taken, port

    def skip(self, node: PlanNode, frame: Frame) -> None:
        deciders = (other for other in frame.level.among(node.upstream) if other.ports and not other.body)
        if any(frame.records[decider.position].output is UNKNOWN for decider in deciders):
            self._unknown(node, frame)
        else:
            super().skip(node, frame)

    def _unknown(self, node: PlanNode, frame: Frame) -> None:
        frame.records[node.position] = StepRecord(node.id, "succeeded", UNKNOWN)
        frame.write(node, dict.fromkeys(node.variables, UNKNOWN))

    def _spread_through_loop(self, node: PlanNode, frame: Frame) -> None:
        """A list with an unknown entry is unknown."""
        record = frame.records[node.position]
        if _holds_unknown(record.output):
            record.output = UNKNOWN
        for by_position in frame.writes.values():
            if _holds_unknown(by_position.get(node.position)):
                by_position[node.position] = UNKNOWN


def _holds_unknown(entries: Any) -> bool:
    return type(entries) is list and any(
        entry is UNKNOWN or (type(entry) is dict and any(value is UNKNOWN for value in entry.values()))
        for entry in entries
    )
