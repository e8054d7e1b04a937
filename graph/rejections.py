"""Keeps a step from sending anything for a row that a person rejected, unless the flow deals with the decision.

A row is plain JSON, and the question's output in it says how it was decided. Where a step has made something of rows
and left their decisions behind, what that step read is looked at in its place.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any

from graph.approvals import DECISION, REJECT, REJECTED, decision_in, filter_advice, has_exits, lack_check
from graph.cells import CellError
from graph.conflicts import port_needs
from graph.datasets import LISTS
from graph.kinds import SECRETS
from graph.names import providers, viewpoints
from graph.plan import Plan, PlanNode
from graph.templates import FillError
from graph.templates.reads import Read, reads_in
from graph.values import as_text, quote
from graph.wiring import element_name

Lookup = Callable[[str], Any]
# Any other call may send: a GET can set something off too, and a child flow or a plugin's step may do anything.
NEVER_SENDING = ("llm", "ask", "code")
NOT_ASKED = "not asked"
"""In place of the decision on a row that failed, or that a branch led past the question."""
# As in `gate.decision`, `["gate"]["decision"]` and `["gate"].get("decision")`, also where JSON escapes the quotes.
_DECISION_READ = re.compile(rf"""\b(\w+)[\\"'\]]*(?:\.get\(|[.\[])[\\"']*{DECISION}\b""", re.IGNORECASE)


def rejection_check(plan: Plan, node: PlanNode) -> Callable[[Lookup], None] | None:
    """Raises FillError if the step must not run, because of a rejection."""
    questions = [each for each in plan.nodes.values() if has_exits(each)]
    if not questions:
        return None
    checks = [lacking] if (lacking := lack_check(plan, node)) else []
    if may_send(node):
        around = (node, *plan.loops_around(node))
        sources = {source for each in around for source in providers(plan, each)}
        sources.update(in_scope(plan, node))
        guards = (SendingGuard(plan, node, question) for question in questions if question in sources)
        checks += (guard.check for guard in guards if not guard.is_handled())

    def check(lookup: Lookup) -> None:
        for each in checks:
            each(lookup)

    return check if checks else None


class SendingGuard:
    """For one step that sends, and one question before it."""

    def __init__(self, plan: Plan, node: PlanNode, question: PlanNode) -> None:
        self.plan, self.node, self.question = plan, node, question
        self.loops = list(plan.loops_around(node))
        self.is_in_scope = question in in_scope(plan, node)
        self.after_reject = wired_from_reject(plan, question)
        loop = plan.nodes.get(question.parent or "")
        collect = loop.config.get("collect", "position") if loop else None
        place = str(question.position) if collect == "position" else question.id
        # A lookup numbers a column whose name is taken.
        self.is_its_column = re.compile(rf"{re.escape(place)}(_\d+)?").fullmatch
        self.names = {place.lower(), question.id.lower(), (question.policies.output_variable or "").lower()}
        self.may_be_entry = collect == "last" or (collect != "row" and len(plan.level_of(question).nodes) == 1)
        """An entry of its loop's output may be its own output, under no key."""
        self.reads, self.makers, self.handles = cache(_reads_of), cache(self._makers), cache(self._handles)
        self.givers, self.follows = cache(self._givers), cache(self._follows)
        rows = (each for loop in self.loops for each in (loop, *providers(plan, loop, rows_only=True)))
        self.rows_are_chosen = any(self.handles(each) for each in rows if each.kind and each.kind.info.name != "sort")
        """A filter, say, has gone by the decision. Only what the step reads beside its rows is then in doubt."""
        self.known: dict[PlanNode, bool] = {}
        """For the steps outside every loop, which are the same for each item and may have read a long list."""

    def is_handled(self) -> bool:
        """The step is wired from Reject, reads the decision, or runs only as a step that reads it chooses."""
        around = (self.node, *self.loops)
        if not self.after_reject.isdisjoint(around) or self.handles(self.node):
            return True
        # A choice that is made once for the whole list does not tell its rows apart.
        for member in (each for each in around if each.parent or each is self.node or self.is_in_scope):
            level = self.plan.level_of(member)
            needs = port_needs(level)[member.position]
            if any(self.handles(level.nodes[at]) for at, ports in needs.items() if ports < {*level.nodes[at].ports}):
                return True
        beside = (each for each in providers(self.plan, self.node, given_items=True) if each.parent == self.node.parent)
        return any(self.handles(each) for each in beside if each.parent)

    def check(self, lookup: Lookup) -> None:
        title = quote(self.question.id)
        if self.is_in_scope and decision_in(lookup(self.question.id)) == REJECTED:
            raise FillError(f'This was rejected at {title}, so nothing is sent. Wire the step from "approve" alone.')
        rows = [lookup(element_name(loop) or "") for loop in self.loops]
        if not self.rows_are_chosen and any(self._decision_of(row) == REJECTED for row in rows):
            raise FillError(f"This row was rejected at {title}, so nothing is sent. {filter_advice(self.question)}")
        if self._takes_rejected(self.node, lookup, set()):
            message = f"This is made from a row that was rejected at {title}, so nothing is sent."
            raise FillError(f"{message} {filter_advice(self.question)}")

    def _handles(self, node: PlanNode) -> bool:
        holders = {name.lower() for name in _DECISION_READ.findall(as_text(node.config))}
        # Code may reach the decision by any names of its own.
        if re.search(rf"\b{DECISION}\b", as_text(node.config.get("source"))):
            return True
        if self.reads_decision(holders):
            return True
        keys = {link.key for read in self.reads(node) for link in read.links}
        return any(each.id in keys for each in self.after_reject)

    def reads_decision(self, holders: Collection[str]) -> bool:
        """Given the names whose `decision` a step reads."""
        return any(name in self.names or (self.may_be_entry and name not in self.plan.nodes) for name in holders)

    def _takes_rejected(self, reader: PlanNode, lookup: Lookup, seen: set[PlanNode]) -> bool:
        if reader in self.known:
            return self.known[reader]
        if reader in seen:
            return False
        seen.add(reader)
        # An enclosing loop's own body is no source of its items.
        readers = [reader] if reader in self.loops else list(reader.walk())
        found = not any(map(self.handles, readers)) and any(
            self._leads_to_rejected(reader, read, lookup, seen) for read in self.reads(reader)
        )
        if not reader.parent:
            self.known[reader] = found
        return found

    def _leads_to_rejected(self, reader: PlanNode, read: Read, lookup: Lookup, seen: set[PlanNode]) -> bool:
        makers = self.makers(reader, read.name)
        if not makers or (self.rows_are_chosen and makers[0] in self.loops):
            return False
        if not (values := values_read(read, lookup)):
            return False
        decisions = {*map(self._decision_of, values), *self._decisions_in(values[-1])} - {None}
        if decisions:
            return REJECTED in decisions
        # The rows have their decisions, and none of them is read: the key of a group, say.
        entries = [value for value, link in zip(values, read.links, strict=True) if link.picks]
        if (entries and self.may_be_entry) or any(self._decisions_in(entries[-1] if entries else values[0])):
            return False
        # An approved entry of `collect: last` has no decision, and a rejected one is known by itself.
        if self.may_be_entry:
            makers = [each for each in makers if each not in self.loops]
        return any(self._takes_rejected(maker, lookup, seen) for maker in makers)

    def _makers(self, reader: PlanNode, name: str) -> list[PlanNode]:
        return list(filter(self.follows, self.givers(reader, name)))

    def _givers(self, reader: PlanNode, name: str) -> list[PlanNode]:
        """The loop whose item the name is, or the steps that give it."""
        loops = [loop for loop in self.plan.loops_around(reader) if element_name(loop) == name]
        steps = [each for each in in_scope(self.plan, reader) if name == each.id or name in each.variables]
        return loops[:1] or steps

    def _follows(self, maker: PlanNode) -> bool:
        """Whether the question has a part in what it gives."""
        inside = () if maker in self.loops else maker.walk()
        return self.question in (*inside, *providers(self.plan, maker))

    def _decision_of(self, row: Any) -> Any:
        if not isinstance(row, dict):
            return None
        if self.may_be_entry and row == {DECISION: REJECTED}:
            return REJECTED
        cells = (cell for column, cell in row.items() if self.is_its_column(column))
        found = [NOT_ASKED if cell is None else decision_in(cell) for cell in cells]
        return REJECTED if REJECTED in found else next((each for each in found if isinstance(each, str)), None)

    def _decisions_in(self, value: Any) -> Iterator[str]:
        if decision := self._decision_of(value):
            yield decision
        elif isinstance(value, (dict, *LISTS)):
            for part in value.values() if isinstance(value, dict) else value:
                yield from self._decisions_in(part)


def may_send(node: PlanNode) -> bool:
    return node.kind is not None and node.kind.recorded and node.kind.info.name not in NEVER_SENDING


def values_read(read: Read, lookup: Lookup) -> list[Any]:
    """The value at each of its links. Empty if it gives no row away, as a count of rows or a failed item's null."""
    try:
        values = [link.value(lookup) for link in read.links]
    except (FillError, CellError):
        # If the expression comes to this read, filling it in will say so.
        return []
    is_count = isinstance(values[0], LISTS) and isinstance(values[-1], int) and len(values) == 2
    return [] if is_count or values[0] is None else values


def _reads_of(node: PlanNode) -> list[Read]:
    reads = reads_in([node.config[key] for key in node.templates if key in node.config])
    return [read for read in reads if read.name != SECRETS]


def in_scope(plan: Plan, node: PlanNode) -> list[PlanNode]:
    return [each for view in viewpoints(plan, node) for each in view.level.among(view.upstream)]


def wired_from_reject(plan: Plan, question: PlanNode) -> set[PlanNode]:
    level = plan.level_of(question)
    first = sum({1 << target for port, target in question.exits if port == REJECT})
    return {each for each in level.nodes if (each.upstream | 1 << each.position) & first}
