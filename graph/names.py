"""Checks the names that expressions read, and that node ids and variables stay apart."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from graph.kinds import SECRETS
from graph.plan import Level, Plan, PlanNode
from graph.problems import Correction, Problem
from graph.structural import DEFAULT_LOOP_VAR, LOOP_INDEX, LOOP_RESULTS, StartSettings
from graph.templates import Reference
from graph.values import quote
from graph.wiring import element_name
from graph.wording import nearest, offer

GUARDRAIL_NAME = "output"
# Finding the nearest name reads every name in scope, which must not happen thousands of times.
MOST_SUGGESTIONS = 50


@dataclass(frozen=True)
class Viewpoint:
    """The part of one level that is upstream of a reader, and the loop whose body that level is."""

    level: Level
    upstream: int
    loop: PlanNode | None


def viewpoints(plan: Plan, node: PlanNode, *, inside: bool = False) -> Iterator[Viewpoint]:
    """From the node outwards. `inside` starts at the end of a loop's body, where `until` is checked."""
    if inside and node.body:
        yield Viewpoint(node.body, node.body.everything, node)
    for member in (node, *plan.loops_around(node)):
        yield Viewpoint(plan.level_of(member), member.upstream, plan.nodes[member.parent] if member.parent else None)


def providers(plan: Plan, node: PlanNode, *, rows_only: bool = False, given_items: bool = False) -> Iterator[PlanNode]:
    """The steps whose outputs the node reads, those that these read or hold, and so on.

    To read an enclosing loop's item is to read what that loop reads, unless `given_items`. With `rows_only`, just the
    steps that the node's rows have gone through: by way of `items`, and not into a loop's body.
    """
    seen, unread = {node}, [node]
    while unread:
        reader, found = unread.pop(), list[PlanNode]()
        items = reader.templates.get("items") if rows_only else None
        names = {read.name for read in (items.references if items else reader.references())}
        for view in viewpoints(plan, reader):
            if view.loop and not given_items and view.loop not in seen and element_name(view.loop) in names:
                seen.add(view.loop)
                unread.append(view.loop)
            found += (each for each in view.level.among(view.upstream) if each.id in names or each.variables & names)
        if reader.body and not rows_only and reader not in (node, *plan.loops_around(node)):
            found += reader.body.nodes
        for provider in found:
            if provider not in seen:
                seen.add(provider)
                unread.append(provider)
                yield provider


class NameCheck:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.inputs = _input_names(plan)
        self.suggestions = 0
        self.writers: dict[tuple[Level, str], int] = defaultdict(int)
        for node in plan.nodes.values():
            for name in node.variables:
                self.writers[plan.level_of(node), name] |= 1 << node.position

    def problems(self) -> Iterator[Problem]:
        variables = {name for _, name in self.writers}
        for node in self.plan.nodes.values():
            if node.id in self.inputs or node.id in variables or node.id in self.plan.level_of(node).loop_names:
                other = "an input" if node.id in self.inputs else "a variable"
                yield Problem("name_clash", node.id, f"{quote(node.id)} names both a node and {other}. Rename one.")
            # A node that is parked beside the flow has nothing upstream, and is not run.
            if all(member.reachable for member in (node, *self.plan.loops_around(node))):
                yield from dict.fromkeys(self._reading(node))

    def _reading(self, node: PlanNode) -> Iterator[Problem]:
        outside = list(viewpoints(self.plan, node))
        given = SECRETS if node.kind and node.kind.reads_secrets else None
        reads = [(each, outside) for each in node.references() if each.name != given]
        for policy in filter(None, (node.output_file, node.fallback)):
            reads += [(each, outside) for each in policy.references]
        if node.guardrail:
            reads += [(each, outside) for each in node.guardrail.references if each.name != GUARDRAIL_NAME]
        if node.until:
            within = list(viewpoints(self.plan, node, inside=True))
            reads += [(each, within) for each in node.until.references]
        return (problem for reference, views in reads if (problem := self._check(node, reference, views)))

    def _check(self, node: PlanNode, reference: Reference, views: list[Viewpoint]) -> Problem | None:
        name, reads = reference.name, f"{quote(node.id)} reads {quote(reference.name)}"
        for view in views:
            position = view.level.positions.get(name)
            writers = self.writers.get((view.level, name), 0)
            if name in view.level.loop_names or writers & view.upstream:
                return None
            if position is not None and view.upstream >> position & 1:
                return None
            if writers and view.loop and _is_parallel(view.loop) and name not in LOOP_RESULTS:
                message = (
                    f"{reads} before the body of {quote(view.loop.id)} writes it, but items that run at once cannot "
                    'see each other\'s writes. Set "concurrency" (Items at once) to 1, or combine the results '
                    "after the loop."
                )
                return Problem("parallel_accumulation", node.id, message)
        if name in self.inputs:
            return None

        other = self.plan.nodes.get(name)
        if other and other.parent and all(view.loop is not self.plan.nodes[other.parent] for view in views):
            message = f"{reads}, which lives inside loop {quote(other.parent)}. Read the loop's output instead."
            return Problem("body_reference", node.id, message)
        # Before `covered`, since `item.e-mail | default("")` covers only "mail".
        if reference.hyphenated:
            message = (
                f"{reads}, which nothing upstream provides. A key with a hyphen is written {reference.hyphenated}."
            )
            return Problem("unknown_reference", node.id, message)
        if reference.covered:
            return None
        advice, meant = self._advice(name, views)
        correction = None if meant is None else Correction(name, meant)
        return Problem("unknown_reference", node.id, f"{reads}, which nothing upstream provides.{advice}", correction)

    def _advice(self, name: str, views: list[Viewpoint]) -> tuple[str, str | None]:
        """Advice for an expression that reads an unknown name, and the name that was most likely meant."""
        if name in self.plan.nodes:
            return f" Wire {quote(name)} so that it comes first.", None
        if name == SECRETS:
            return " Only the settings of an HTTP request can read secrets.", None
        if name == DEFAULT_LOOP_VAR and views[0].loop and views[0].loop.config.get("mode") == "count":
            return ' A Count loop has no item: use "loop_index", or switch the loop to Linked.', LOOP_INDEX
        self.suggestions += 1
        meant = nearest(name, self._in_scope(views)) if self.suggestions <= MOST_SUGGESTIONS else None
        return offer(meant) or f" Add it as an input, or write {{{{ {name} | default('') }}}}.", meant

    def _in_scope(self, views: list[Viewpoint]) -> Iterator[str]:
        yield from self.inputs
        for view in views:
            yield from view.level.loop_names
            for node in view.level.among(view.upstream):
                yield node.id
                yield from node.variables


def _input_names(plan: Plan) -> set[str]:
    """Read from the config as written, so that one faulty input does not hide the others."""
    declared = (node.config.get("inputs") for node in plan.top.nodes if node.is_a(StartSettings))
    return {name for inputs in declared if isinstance(inputs, dict) for name in inputs}


def is_flows_own(plan: Plan, node: PlanNode, name: str) -> bool:
    """Whether an input, a node or a variable has the name."""
    own = _input_names(plan), plan.nodes, plan.level_of(node).loop_names
    return any(name in names for names in (*own, *(each.variables for each in plan.nodes.values())))


def _is_parallel(loop: PlanNode) -> bool:
    concurrency = loop.config.get("concurrency")
    return type(concurrency) is int and concurrency > 1
