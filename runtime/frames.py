"""The values of one pass through a level. A frame holds only its own writes, and reads the rest from outside."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from graph.plan import Level, PlanNode
from graph.values import MISSING
from runtime.errors import Failure
from runtime.records import FailedLoop, ItemPath, StepRecord
from runtime.slots import RowSlot

Lookup = Callable[[str], Any]


class PassItems(Protocol):
    """The items of one pass of a loop."""

    async def holds(self, identity: str) -> bool:
        """Whether this run's list has such an item: within `limit`, but also beyond what a trial goes through."""

    def each(self) -> Iterator[tuple[int, str, Any]]:
        """The index, the identity and the value of each of those items. It may block."""


@dataclass(slots=True, eq=False, weakref_slot=True)
class Frame:
    level: Level
    inherited: Mapping[str, Any]
    """The inputs at the top level; in a sequential loop, what earlier iterations wrote."""
    outer: Lookup | None = None
    loop_variables: Mapping[str, Any] = field(default_factory=dict)
    path: ItemPath = ()
    items: tuple[Any, ...] = ()
    """The enclosing items, outermost first. That of a Count loop is None."""
    identities: tuple[str, ...] = ()
    """Of the enclosing items, outermost first. Each includes those before it."""
    plain_identities: tuple[str, ...] = ()
    """What `identities` would be if no loop had a key."""
    passes: tuple[PassItems, ...] = ()
    """The pass that each of the enclosing items is in."""
    replaying: bool = False
    """This pass began once before in this run, so the journal may hold parts of it."""
    repeated: bool = False
    """A loop around it is making a further attempt, in which the same step may get other settings."""

    records: dict[int, StepRecord] = field(default_factory=dict)
    running: int = 0
    """The nodes at work, as a mask."""
    writes: dict[str, dict[int, Any]] = field(default_factory=dict)
    last: PlanNode | None = None
    """The latest node by position whose back-edge was taken."""
    failures: dict[int, Failure] = field(default_factory=dict)
    partial: bool = False
    """A loop in it went on after an item failed."""
    parent: "Frame | None" = None
    """That of the loop whose item this is."""
    lacks: dict[str, frozenset[FailedLoop]] = field(default_factory=dict)
    """By name, the loops whose failed rows are missing from its value."""
    slot: RowSlot | None = None
    """In a parallel loop whose rows share calls."""

    def scope(self, upstream: int) -> Lookup:
        """The names as seen from behind those nodes."""
        return partial(self._lookup, upstream)

    def _lookup(self, upstream: int, name: str) -> Any:
        if name in self.loop_variables:
            return self.loop_variables[name]
        position = self.level.positions.get(name)
        if position is not None and upstream >> position & 1:
            return self.records[position].output
        if name in self.writes:
            # A copy, since an expression that reads a dataset runs in a thread while other steps write.
            seen = [position for position in tuple(self.writes[name]) if upstream >> position & 1]
            if seen:
                return self.writes[name][max(seen)]
        if name in self.inherited:
            return self.inherited[name]
        return self.outer(name) if self.outer else MISSING

    def write(self, node: PlanNode, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if name not in self.level.loop_names:
                self.writes.setdefault(name, {})[node.position] = value

    def written(self) -> dict[str, Any]:
        """Each variable's value at the end of the pass, in an order that timing does not change."""
        return {name: values[max(values)] for name, values in sorted(self.writes.items())}

    def is_running(self, node: PlanNode) -> bool:
        return bool(self.running >> node.position & 1)

    def steps(self) -> list[StepRecord]:
        return list(map(self.records.__getitem__, sorted(self.records)))

    def result_step(self) -> StepRecord:
        """The step whose output is a whole flow's: the last output node that ran, or else the last node that did."""
        ran = [position for position, step in sorted(self.records.items()) if step.status == "succeeded"]
        outputs = [position for position in ran if (kind := self.level.nodes[position].kind) and kind.is_result]
        return self.records[(outputs or ran)[-1]]

    @property
    def failure(self) -> Failure | None:
        return self.failures[min(self.failures)] if self.failures else None
