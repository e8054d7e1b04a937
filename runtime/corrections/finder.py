"""Hands a flow's corrections to the steps of one run."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from graph.files import has_fields
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.values import quote
from graph.wording import listed
from runtime.corrections.rows import GoneRows, ItemMark, StepInput, cells_of
from runtime.corrections.values import is_same, laid_over, standing
from runtime.filling import in_thread
from runtime.frames import Frame, PassItems
from runtime.records import Corrected, StepRecord


@dataclass(frozen=True)
class Correction:
    id: int
    revision: int
    field: str | None
    """None for an output that has no fields."""
    value: Any
    is_taken_back: bool
    stamp: int
    """When it became so, as a run's stamp counts."""
    items: Sequence[ItemMark]
    """Outermost first."""
    identities: Collection[str]
    """All that its row is known to have had."""
    changed_inputs: Collection[str]
    """Those of the flow that have other values in this run."""


@dataclass(eq=False)
class _Row:
    """One that has corrections, or that holds inner rows which have. A step's root stands for the top level."""

    mark: ItemMark
    corrections: list[Correction] = field(default_factory=list)
    inner: dict[str, "_Row"] = field(default_factory=dict)
    search: GoneRows | None = None

    def add(self, correction: Correction) -> None:
        row = self
        for mark in correction.items:
            row = row.inner.setdefault(mark.identity, _Row(mark))
        row.corrections.append(correction)


class CorrectionFinder:
    def __init__(
        self, plan: Plan, by_node: Mapping[str, Sequence[Correction]], number_columns: Collection[str]
    ) -> None:
        """Each step's come oldest first."""
        self._plan, self._input = plan, cache(partial(StepInput, plan))
        self._number_columns, self._cells_of = number_columns, partial(cells_of, number_columns=number_columns)
        self._by_identity: dict[tuple[str, str], list[Correction]] = defaultdict(list)
        self.roots = {node: _Row(ItemMark("", 0, {})) for node in by_node}
        for node, corrections in by_node.items():
            for correction in corrections:
                self.roots[node].add(correction)
                for identity in correction.identities:
                    self._by_identity[node, identity].append(correction)
        self._stamps = {node: max(each.stamp for each in corrections) for node, corrections in by_node.items()}
        self._corrected_before = cache(self._corrected_providers)
        self._heirs: WeakKeyDictionary[PassItems, dict[_Row, dict[str, str]]] = WeakKeyDictionary()
        self._searching = asyncio.Lock()

    async def find(self, node: PlanNode, frame: Frame) -> list[Correction]:
        """One for each field at most: that of the row's own identity, or else the latest."""
        return standing(await self._of_row(node, frame))

    async def last_change(self, sender: PlanNode, frame: Frame) -> int:
        """The stamp of the latest correction or take-back that may have changed what this step sends here, or 0."""
        in_row = {node: its_frame for node, its_frame, _ in self._results_before(sender, frame)}
        stamps = [0]
        for node in self._corrected_before(sender):
            # Rows cannot be followed through another loop.
            own = [each.stamp for each in await self._of_row(node, in_row[node])] if node in in_row else None
            stamps += [self._stamps[node.id]] if own is None else own
        return max(stamps)

    def _corrected_providers(self, node: PlanNode) -> list[PlanNode]:
        return [each for each in providers(self._plan, node) if each.id in self.roots]

    async def _of_row(self, node: PlanNode, frame: Frame) -> list[Correction]:
        rows = [self.roots[node.id]]
        for depth, loop in enumerate(self._input(node).loops):
            rows = [inner for outer in rows for inner in await self._inner(outer, loop, frame, depth)]
        found = sorted((each for row in rows for each in row.corrections), key=lambda each: each.revision)
        return [*found, *self._by_identity.get((node.id, "".join(frame.identities[-1:])), ())]

    async def _inner(self, outer: _Row, loop: PlanNode, frame: Frame, depth: int) -> list[_Row]:
        """Those that the frame's item at that depth stands for."""
        identity, item, items = frame.identities[depth], frame.items[depth], frame.passes[depth]
        marks = (each.mark for each in outer.inner.values())
        search = outer.search = outer.search or GoneRows(self._plan, loop, marks, self._number_columns)
        found = [outer.inner[identity]] if identity in outer.inner else []
        if others := {old for old, _ in search.candidates(item, self._cells_of(item, frame.path[depth]))} - {identity}:
            async with self._searching:
                known = self._heirs.setdefault(items, {})
                if outer not in known:
                    known[outer] = await in_thread(search.found_in, items.each())
            found += [outer.inner[old] for old in others if known[outer].get(old) == identity]
        return found

    async def doubt(self, sender: PlanNode, frame: Frame) -> str | None:
        """Why that step should send nothing for this row."""
        for node, its_frame, record in self._results_before(sender, frame):
            ran_with = record.corrected or Corrected(record.output, ())
            changed, fits = partial(self._changed, node, its_frame), partial(_has_its_place, ran_with.own)
            output, laid = laid_over(ran_with, await self._of_row(node, its_frame), changed, fits)
            for _, applies, names in laid:
                if not applies:
                    return (
                        f"Nothing was sent, since this row's correction of {quote(node.id)} no longer fits its answer "
                        "fields. Correct it again or take that back, and then retry."
                    )
                if names:
                    return (
                        f"Nothing was sent, since {listed(names)} changed after {quote(node.id)} was corrected for "
                        "this row. Save that correction again or take it back, and then retry."
                    )
            if not is_same(output, record.output):
                return f"Nothing was sent, since {quote(node.id)} was corrected after this run began. Retry the run."
        return None

    def _results_before(self, node: PlanNode, frame: Frame) -> Iterator[tuple[PlanNode, Frame, StepRecord]]:
        """Of the steps with corrections that lead to the node, in its item and those around it."""
        for source in frame.level.among(node.upstream):
            if source.id in self.roots and (record := frame.records[source.position]).status == "succeeded":
                yield source, frame, record
        if frame.parent and node.parent:
            yield from self._results_before(self._plan.nodes[node.parent], frame.parent)

    def _changed(self, node: PlanNode, frame: Frame, correction: Correction) -> list[str]:
        cells = list(map(self._cells_of, frame.items, frame.path))
        return self._input(node).changed(correction.items, cells, correction.changed_inputs)


def _has_its_place(answer: Any, correction: Correction) -> bool:
    return has_fields(answer) != (correction.field is None)


class LiveCorrections(Protocol):
    """The flow's corrections as they are now. They are asked before anything is sent, which cannot be taken back."""

    async def latest(self) -> CorrectionFinder: ...

    async def doubt_in(self, loop: PlanNode) -> str | None:
        """Why nothing should be sent from the results of that loop, which has ended."""
