"""Keeps a rejected row back where no decision travels with it: in the list that it came from, and outside a child run.

There the run's questions say what was rejected, and a row is known again by its cells. A value that was made from the
list in any other way than by choosing and ordering its rows cannot be told apart, and counts as holding them all.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from graph.approvals import APPROVED, DECISION, REJECTED, decision_in, has_exits
from graph.datasets import LISTS
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.rejections import Lookup, SendingGuard, in_scope, may_send, values_read
from graph.row_keys import value_digest
from graph.rows import is_group
from graph.structural import DEFAULT_LOOP_VAR, LOOP_INDEX, LOOP_TOTAL, ListSettings
from graph.templates import FillError
from graph.templates.reads import Read
from graph.values import quote
from graph.wiring import element_name


class Rejected(NamedTuple):
    question: str
    """Its id in the flow that asked."""
    items: Sequence[Any] | None
    """The item of the loop that it was asked in, if that has one. None if it was about the asking step as a whole."""


class RejectedRows:
    """All that one step had rejected, itself or in its child runs."""

    def __init__(self, rejections: Sequence[Rejected]) -> None:
        self.question = rejections[0].question
        self.is_whole = any(each.items is None for each in rejections)
        rows = list(_rows_in(item for each in rejections for item in each.items or ()))
        self._plain = {row for row in rows if isinstance(row, str | int | float)}
        self._rows = [row for row in rows if isinstance(row, dict)]
        self._shapes = {frozenset(row) for row in self._rows}
        self._digests = cache(self._digests_of)

    def is_like(self, value: Any) -> bool:
        """Whether it has the columns by which a rejected row would be known."""
        return isinstance(value, dict) and any(self._shared(value))

    def is_one(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return isinstance(value, str | int | float) and value in self._plain
        # The number 1 in any column would say nothing.
        cells = (cell for name, cell in value.items() if isinstance(cell, str) or name == DEFAULT_LOOP_VAR)
        return any(map(self.is_one, cells)) or any(
            _digest(value, columns) in self._digests(columns) for columns in self._shared(value)
        )

    def are_in(self, value: Any) -> bool:
        if isinstance(value, dict):
            return self.is_one(value) or any(map(self.are_in, value.values()))
        return isinstance(value, LISTS) and any(self.is_one(entry) or self.are_in(entry) for entry in value)

    def _shared(self, row: Mapping[str, Any]) -> Iterator[frozenset[str]]:
        """Either row may have gained columns on its way."""
        for shape in self._shapes:
            if (shared := shape.intersection(row)) and (len(shared) == len(row) or 2 * len(shared) > len(shape)):
                yield shared

    def _digests_of(self, columns: frozenset[str]) -> set[str]:
        return {_digest(row, columns) for row in self._rows if columns <= row.keys()}


class RowGuard(SendingGuard):
    """For a step that sends, and one before it that asks or runs a flow. `holder` is that one, or a loop around it."""

    def __init__(self, plan: Plan, node: PlanNode, holder: PlanNode, asker: PlanNode) -> None:
        self.holder, self.is_child = holder, not has_exits(asker)
        super().__init__(plan, node, asker)
        asking = [asker, *(loop for loop in plan.loops_around(asker) if loop not in self.loops)]
        self.origins = {source for each in asking for source in providers(plan, each)}.difference(holder.walk())
        """The steps that made the rows as they were asked about."""
        own_loops = self.own_loops = [loop for loop in self.loops if loop not in plan.loops_around(holder)]
        readers = {each for reader in (node, *own_loops) for each in (reader, *providers(plan, reader))}
        readers -= {*self.origins, *holder.walk()}
        local = {LOOP_INDEX, LOOP_TOTAL} | ({element_name(loop) for loop in own_loops} if not holder.parent else set())
        sources = _names_read([*asking, *self.origins]) | ({holder.id, *holder.variables} if self.is_child else set())
        self.is_related = bool((_names_read(readers) & sources) - local)
        """The two read the same list, or lists that may have a source in common."""

    def is_needed(self) -> bool:
        return (self.is_child or self.is_related) and not self.is_handled()

    def check_rows(self, lookup: Lookup, rejected: RejectedRows) -> None:
        """Raises FillError."""
        place, asker, loop = quote(rejected.question), self.question, quote(self.holder.id)
        if self.is_child:
            place += f" in the flow that {quote(asker.id)} runs"
            advice = f'Have that flow give its {DECISION}, and go on only where {asker.id}.{DECISION} is "{APPROVED}".'
        else:
            advice = f'Go on from the rows of {loop}, and keep those whose {asker.id}.{DECISION} is "{APPROVED}".'
        if rejected.is_whole:
            raise FillError(f"This was rejected at {place}, so nothing is sent. {advice}")
        if not self.is_related:
            return
        search = _Search(self, lookup, rejected)
        if not self.rows_are_chosen and any(map(search.is_at_rejected_row, self.own_loops)):
            raise FillError(f"This row was rejected at {place}, so nothing is sent. {advice}")
        if search.takes_rejected(self.node):
            raise FillError(f"This is made from a row that was rejected at {place}, so nothing is sent. {advice}")

    def reads_decision(self, holders: Collection[str]) -> bool:
        """A child's output may hold the decision under any name."""
        is_childs = self.is_child and any(name not in self.plan.nodes for name in holders)
        return is_childs or super().reads_decision(holders)


class _Search:
    """Follows what a step reads, for one item, back to the list that was asked about."""

    def __init__(self, guard: RowGuard, lookup: Lookup, rejected: RejectedRows) -> None:
        self.guard, self.lookup, self.rejected = guard, lookup, rejected
        self.seen: set[PlanNode] = set()

    def is_at_rejected_row(self, loop: PlanNode) -> bool:
        guard, row = self.guard, self.lookup(element_name(loop) or "")
        if guard.follows(loop):
            if not guard.is_child:
                return False
            if decisions := _decisions_of([row, *(row.values() if isinstance(row, dict) else ())]):
                return REJECTED in decisions
        return self.rejected.is_one(row)

    def takes_rejected(self, reader: PlanNode) -> bool:
        guard = self.guard
        if reader in guard.known:
            return guard.known[reader]
        if reader in self.seen:
            return False
        self.seen.add(reader)
        readers = [reader] if reader in guard.loops else list(reader.walk())
        found = not any(map(guard.handles, readers)) and any(self._leads(reader, read) for read in guard.reads(reader))
        # A loop inside another may go through other rows each time.
        if not reader.parent and not guard.holder.parent:
            guard.known[reader] = found
        return found

    def _leads(self, reader: PlanNode, read: Read) -> bool:
        guard, rejected = self.guard, self.rejected
        makers, has_decisions = guard.givers(reader, read.name), bool(guard.makers(reader, read.name))
        is_item = bool(makers) and makers[0] in guard.loops
        if read.name in (LOOP_INDEX, LOOP_TOTAL) or (is_item and guard.rows_are_chosen):
            return False
        if (has_decisions and not guard.is_child) or not (values := values_read(read, self.lookup)):
            return False
        if has_decisions and (decisions := _decisions_of([*values, *_parts(values[-1])])):
            return REJECTED in decisions
        is_entry = [is_item, *(link.picks for link in read.links[1:])]
        rows = (value for value, picked in zip(values, is_entry, strict=True) if picked or isinstance(value, dict))
        if any(map(rejected.is_one, rows)) or rejected.are_in(values[-1]):
            return True
        is_row = any(map(rejected.is_like, [*values, *_rows_in([values[0]] if is_item else ())]))
        return any(self._alters_rejected(maker, is_row=is_row) for maker in makers)

    def _alters_rejected(self, maker: PlanNode, *, is_row: bool) -> bool:
        """Whether that step may have made something of a rejected row, in which it cannot be known again."""
        guard, items = self.guard, maker.templates.get("items")
        if maker in guard.origins or maker is guard.question or (maker in guard.loops and maker not in guard.own_loops):
            return False
        if maker is guard.holder:
            return maker.config.get("collect") != "row"
        if isinstance(maker.settings, ListSettings):
            keeps_rows = maker.settings.gives != "parts"
        else:
            keeps_rows = maker in guard.loops or maker.config.get("collect") == "row"
        if not (keeps_rows and items and (items.path or is_row)):
            return self.takes_rejected(maker)
        sources = (each for read in items.references for each in guard.givers(maker, read.name))
        return any(self._alters_rejected(each, is_row=is_row) for each in sources)


def row_guards(plan: Plan, node: PlanNode) -> list[RowGuard]:
    holders = in_scope(plan, node) if may_send(node) else ()
    askers = ((holder, each) for holder in holders for each in holder.walk() if _may_ask(each, holder))
    guards = (RowGuard(plan, node, holder, asker) for holder, asker in askers)
    return [guard for guard in guards if guard.is_needed()]


def _may_ask(node: PlanNode, holder: PlanNode) -> bool:
    """A question that is itself in scope gives its decision."""
    return (has_exits(node) and node is not holder) or (node.kind is not None and node.kind.info.name == "subflow")


def _names_read(nodes: Iterable[PlanNode]) -> set[str | None]:
    return {read.name for node in nodes for read in node.references()}


def _rows_in(items: Iterable[Any]) -> Iterator[Any]:
    """A batch or a group stands for its rows."""
    for item in items:
        if isinstance(item, list) or is_group(item):
            yield from _rows_in(item if isinstance(item, list) else item["items"])
        else:
            yield item


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, (dict, *LISTS)):
        for part in value.values() if isinstance(value, dict) else value:
            yield part
            yield from _parts(part)


def _decisions_of(values: Iterable[Any]) -> set[str]:
    return {each for each in map(decision_in, values) if each in (APPROVED, REJECTED)}


def _digest(row: Mapping[str, Any], columns: Iterable[str]) -> str:
    return value_digest({name: row[name] for name in columns})
