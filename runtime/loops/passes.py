"""One pass of one loop: what handing out its items, running them and gathering their results all go by."""

from collections.abc import Awaitable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from graph.made_rows import MadeRows, made_rows
from graph.plan import Plan, PlanNode
from graph.row_keys import text_digest
from graph.structural import LoopSettings
from graph.wiring import element_name
from runtime.activity import Activity
from runtime.calls.signals import Signals
from runtime.control import Control
from runtime.filling import in_thread
from runtime.frames import Frame
from runtime.journal import Journal
from runtime.loops.identities import Identifier, PassIdentities
from runtime.loops.sources import loop_source
from runtime.records import Identity, ItemPath, IterationStatus, LoopSource
from runtime.samples import Sampler


class FailedLoops(Protocol):
    loops: set[str]


class LoopEngine(Protocol):
    """What a loop needs of the engine."""

    run_id: str
    plan: Plan
    journal: Journal
    control: Control
    activity: Activity
    signals: Signals
    sampler: Sampler
    views_loop_outputs: bool
    senders: set[PlanNode]
    loops_with_slots: set[str]

    @property
    def failed_rows(self) -> FailedLoops: ...

    def iterate(self, loop: PlanNode, frame: Frame) -> Awaitable[None]: ...

    def to_identify(self, source: LoopSource) -> LoopSource | None: ...

    def loop_result(self, entries: list[Any]) -> Any: ...

    async def forget_steps(self, nodes: list[str], path: ItemPath) -> None: ...

    async def backpressure(self) -> None: ...


class Item(NamedTuple):
    """All that running one item takes, beside its pass."""

    number: int
    """Its index in the list."""
    element: Any
    identity: Identity
    was: IterationStatus | None = None
    """What its row says, if it has begun before."""


class LoopPass:
    def __init__(self, engine: LoopEngine, node: PlanNode, settings: LoopSettings, outer: Frame, attempt: int) -> None:
        assert node.body
        self.engine, self.node, self.body, self.settings, self.outer = engine, node, node.body, settings, outer
        self.is_outermost, self.is_sequential = not outer.path, settings.concurrency == 1
        self.scope = outer.scope(node.upstream)
        # A crash may have come between clearing an attempt's rows and recording that attempt.
        may_be_later = outer.replaying and bool(node.policies.max_retries)
        self.repeated = attempt > 0 or may_be_later or outer.repeated
        self._sampling = engine.sampler.for_loop(node) if self.is_outermost and node.only_item is None else None
        first = self._sampling.size if self._sampling and self._sampling.kind == "first" else None
        self.source, self.loop_total = loop_source(node.id, outer.path, settings, first, node.only_item)

        enclosing, made = _enclosing(engine.plan, node, outer), made_rows(engine.plan, node)
        self._identifier = Identifier(node.key, enclosing, bool(settings.batch_size), made, _unjoined(made, outer))
        self.identities = PassIdentities(self._identifier, engine.to_identify(self.source), self.loop_total)

    async def take_sample(self) -> None:
        """Narrows the pass to the items that the run's sample chooses, before any of them begins."""
        engine, sampling, items = self.engine, self._sampling, self.source.items
        if sampling is None or sampling.kind == "first" or items is None:
            return
        if sampling.kind != "random" or sampling.size < self.loop_total:
            choice = await engine.journal.choice(self.node.id) if self.outer.replaying else None
            identified = self._identifier.paired(items)
            choice = choice or await in_thread(engine.sampler.choose, self.node, sampling, identified, self.loop_total)
            self.source = replace(self.source, indexes=choice.indexes, choice=choice)
            self.identities = PassIdentities(self._identifier, engine.to_identify(self.source), self.loop_total)
        engine.sampler.note(self.node, self.source.total)

    def path_of(self, index: int) -> ItemPath:
        return (*self.outer.path, index)


def _unjoined(made: MadeRows | None, frame: Frame | None) -> MadeRows | None:
    """Only a lookup's record tells which columns are its table's."""
    joined: list[str] = []
    while made and frame:
        records = (frame.records.get(each.position) for each in made.lookups if each.id in frame.level.positions)
        joined += (name for record in records if record and record.rows for name in record.rows.joined)
        frame = frame.parent
    return made.before_lookups(joined) if made and joined else None


def _enclosing(plan: Plan, loop: PlanNode, outer: Frame) -> Identity:
    """That of the item around the loop. A group stands there for its key."""
    around = plan.nodes[loop.parent] if loop.parent else None
    made = made_rows(plan, around) if around and not around.key else None
    if around and made and (key := made.group_key(outer.loop_variables.get(element_name(around) or ""))):
        own, plain = ("".join(each[-2:-1]) for each in (outer.identities, outer.plain_identities))
        # Without the key, so that a row that moves to another group keeps its effects.
        return Identity(text_digest(f"{own}/group/{key}"), text_digest(f"{plain}/group"))
    return Identity("".join(outer.identities[-1:]), "".join(outer.plain_identities[-1:]))
