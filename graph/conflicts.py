"""Finds variables that two branches of one level both write."""

from collections import defaultdict
from collections.abc import Iterator

from graph.plan import Level, PlanNode
from graph.problems import Problem
from graph.structural import LOOP_RESULTS
from graph.values import quote

Needs = dict[int, frozenset[str | None]]
"""For each deciding node, by position, the ports of which one must be taken for some node to run."""


def write_conflicts(level: Level) -> Iterator[Problem]:
    writers: dict[str, list[PlanNode]] = defaultdict(list)
    written_by: dict[str, int] = defaultdict(int)
    needs: list[Needs] = []
    for node in level.nodes:
        for name in sorted(node.variables.difference(LOOP_RESULTS)) if node.reachable else ():
            if written_by[name] & ~node.upstream:
                needs = needs or port_needs(level)
                beside = (other for other in writers[name] if not node.upstream >> other.position & 1)
                rival = next((o for o in beside if not _exclusive(needs[o.position], needs[node.position])), None)
                if rival:
                    message = (
                        f"{quote(rival.id)} and {quote(node.id)} can both run, and both write {quote(name)}; "
                        f"{quote(node.id)} wins. Use two variables, or wire one step after the other."
                    )
                    yield Problem("write_conflict", node.id, message)
            writers[name].append(node)
            written_by[name] |= 1 << node.position
        if node.body and node.reachable:
            yield from write_conflicts(node.body)


def port_needs(level: Level) -> list[Needs]:
    """For each node, by position."""
    needs: dict[int, Needs] = {node.position: {} for node in level.among(level.entries)}
    for node in level.nodes:
        own = needs.setdefault(node.position, {})
        decides = bool(node.ports) and not node.is_loop
        for port, target in node.exits if node.reachable else ():
            by_edge = {**own, node.position: frozenset({port})} if decides else own
            so_far = needs.get(target, by_edge)
            needs[target] = {
                decider: ports | so_far[decider] for decider, ports in by_edge.items() if decider in so_far
            }
    return [needs[node.position] for node in level.nodes]


def _exclusive(one: Needs, other: Needs) -> bool:
    return any(decider in other and ports.isdisjoint(other[decider]) for decider, ports in one.items())
