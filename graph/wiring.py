"""Checks the edges and orders each level. Back-edges stay out of the graphs, so any cycle in one is an error."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import networkx as nx

from graph.document import Document, Edge
from graph.nesting import Members
from graph.plan import Level, PlanNode
from graph.problems import Code, Problem
from graph.structural import BATCH_ROW, BODY, DEFAULT_LOOP_VAR, LOOP_INDEX, LOOP_RESULTS, LOOP_TOTAL, StartSettings
from graph.values import quote
from graph.wording import listed

if TYPE_CHECKING:
    Graph = nx.DiGraph[str]


@dataclass
class Wires:
    """The sound edges of one level."""

    entries: set[str] = field(default_factory=set)
    inner: list[Edge] = field(default_factory=list)


class Wiring:
    def __init__(self, document: Document, members: Members, problems: list[Problem]) -> None:
        self.members, self.problems = members, problems
        self.ids = {node.id for node in document.nodes}
        self.parents = {node.parent for node in document.nodes}
        self.nodes = {node.id: node for level in members.values() for node in level}
        self.wires: dict[str | None, Wires] = defaultdict(Wires)
        self.wires[None].entries = {node.id for node in members[None] if node.is_a(StartSettings)}
        for edge in document.edges:
            self._place(edge)

    def level(self, loop: PlanNode | None = None, outer_names: frozenset[str] = frozenset()) -> Level:
        """The top level or a loop's body, with all that is inside it."""
        key = loop.id if loop else None
        members, wires = self.members[key], self.wires[key]
        graph: Graph = nx.DiGraph()
        graph.add_nodes_from(node.id for node in members)
        graph.add_edges_from((edge.source, edge.target) for edge in wires.inner)
        self._check_reach(loop, graph, wires.entries)
        nodes = self._ordered(graph, wires)

        names = outer_names | (loop_names(loop) if loop else frozenset())
        for node in nodes:
            if node.is_loop:
                node.body = self.level(node, names)
                node.variables = node.variables.union(LOOP_RESULTS, *(inner.variables for inner in node.body.nodes))
            for name in sorted(node.variables & names):
                advice = "belongs to the loop and keeps its value. Write to a variable of another name."
                self._report("likely_mistake", node.id, f"{quote(node.id)} writes {quote(name)}, which {advice}")
            node.variables -= names
        return Level(nodes, sum(1 << self.nodes[name].position for name in wires.entries), names)

    def _report(self, code: Code, node: str | None, message: str) -> None:
        self.problems.append(Problem(code, node, message))

    def _place(self, edge: Edge) -> None:
        label = f"The edge from {quote(edge.source)} to {quote(edge.target)}"
        source, target = self.nodes.get(edge.source), self.nodes.get(edge.target)
        if source is None or target is None:
            if absent := sorted({edge.source, edge.target} - self.ids):
                known = source or target
                message = f"{label} names {listed(absent)}, which is no node. Remove the edge, or add the node."
                self._report("bad_document", known.id if known else None, message)
            return
        # Nobody knows the ports of an unknown kind, and that kind is reported already.
        if source.kind and edge.port not in (source.ports or (None,)):
            leaves = "names no port" if edge.port is None else f"leaves by {quote(edge.port)}, which is no port"
            advice = f"Use one of {listed(source.ports)}." if source.ports else "Remove the port."
            self._report("bad_document", source.id, f"{label} {leaves}. {advice}")
            if source.is_loop and target.parent == source.id:
                self.wires[source.id].entries.add(target.id)
                return

        enters_body = source.is_loop and edge.port == BODY
        if enters_body and target.parent == source.id:
            self.wires[source.id].entries.add(target.id)
        elif not enters_body and target.id == source.parent:
            source.back_ports.add(edge.port)
        elif not enters_body and target.parent == source.parent:
            self.wires[source.parent].inner.append(edge)
            if target.is_a(StartSettings):
                self._report("bad_document", target.id, f"{label} leads into the start node. Remove it.")
        else:
            advice = 'A body is entered by its loop\'s "body" port, and left by an edge back to that loop.'
            self._report("crosses_loop", source.id, f"{label} crosses a loop's border. {advice}")

    def _check_reach(self, loop: PlanNode | None, graph: "Graph", entries: set[str]) -> None:
        reached = _reached(graph, entries)
        if loop is None:
            for name in graph if entries else ():
                if name not in reached:
                    self.nodes[name].reachable = False
                    message = f"{quote(name)} is not connected to the start, so it will not run. Wire it or remove it."
                    self._report("unreachable", name, message)
            return
        owner = f"loop {quote(loop.id)}"
        if loop.id not in self.parents:
            self._report("empty_body", loop.id, f"The body of {owner} is empty. Put a step inside it.")
        returning = _reached(graph.reverse(copy=False), {name for name in graph if self.nodes[name].back_ports})
        for name in graph:
            if name not in reached:
                advice = 'Wire it from the "body" port or from another step of the body.'
                self._report("body_not_connected", name, f"Nothing in {owner} leads to {quote(name)}. {advice}")
            if name not in returning:
                advice = "Add an edge to the loop from it, or from a step after it."
                self._report("no_back_edge", name, f"{quote(name)} has no way back to {owner}. {advice}")

    def _ordered(self, graph: "Graph", wires: Wires) -> list[PlanNode]:
        """Gives each node its position, exits and upstream."""
        entry = {name: index for index, name in enumerate(graph)}
        for knot in list(nx.strongly_connected_components(graph)):
            names = sorted(knot, key=entry.__getitem__)
            # Without these the level can still be ordered, and its other problems found.
            closing = [(a, b) for a in names for b in graph[a] if b in knot and entry[b] <= entry[a]]
            if closing:
                advice = "Remove one of the edges between them; to repeat steps, put them in a loop."
                self._report("cycle", names[0], f"There is a cycle through {listed(names)}. {advice}")
                graph.remove_edges_from(closing)

        nodes = [self.nodes[name] for name in nx.lexicographical_topological_sort(graph, key=entry.__getitem__)]
        for position, node in enumerate(nodes):
            node.position = position
            for name in graph.predecessors(node.id):
                node.upstream |= self.nodes[name].upstream | 1 << self.nodes[name].position
        for edge in wires.inner:
            if graph.has_edge(edge.source, edge.target):
                self.nodes[edge.source].exits.append((edge.port, self.nodes[edge.target].position))
        return nodes


def loop_names(loop: PlanNode) -> frozenset[str]:
    """The variables that a loop gives its body."""
    element = element_name(loop)
    return frozenset({LOOP_INDEX, LOOP_TOTAL} | ({element} if element else set()))


def element_name(loop: PlanNode) -> str | None:
    if loop.is_batch:
        return BATCH_ROW
    return None if loop.config.get("mode") == "count" else str(loop.config.get("loop_var", DEFAULT_LOOP_VAR))


def _reached(graph: "Graph", sources: set[str]) -> set[str]:
    return {name for layer in nx.bfs_layers(graph, list(sources)) for name in layer}
