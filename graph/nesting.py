"""Checks which loop holds which node."""

from collections import defaultdict

from graph.plan import PlanNode
from graph.problems import Problem
from graph.structural import MAX_LOOP_DEPTH, StartSettings
from graph.values import quote

Members = dict[str | None, list[PlanNode]]


def sort_into_levels(nodes: list[PlanNode], problems: list[Problem]) -> Members:
    """The members of each loop, and of the top level under None. A node with no sound place is left out."""

    def report(node: PlanNode | None, message: str) -> None:
        problems.append(Problem("bad_document", node.id if node else None, message))

    by_id: dict[str, PlanNode] = {}
    for node in nodes:
        if by_id.setdefault(node.id, node) is not node:
            report(node, f"Two nodes have the id {quote(node.id)}. Rename one.")

    members: Members = defaultdict(list)
    for node in by_id.values():
        if fault := _misplaced(node, by_id):
            report(node, fault)
        else:
            members[node.parent].append(node)

    starts = [node for node in by_id.values() if node.is_a(StartSettings)]
    if not starts:
        report(None, "The flow has no start node. Add one.")
    for extra in starts[1:]:
        report(extra, f"A flow has exactly one start node. Remove {quote(extra.id)}.")
    return members


def _misplaced(node: PlanNode, by_id: dict[str, PlanNode]) -> str | None:
    if node.parent is None:
        return None
    name = quote(node.id)
    if node.parent not in by_id or not by_id[node.parent].is_loop:
        return f"The parent of {name} is {quote(node.parent)}, which is no loop. Name a loop, or remove the parent."
    if node.kind and node.kind.info.top_level_only:
        return f"{name} cannot be inside a loop: {node.kind.info.name} nodes belong at the top level. Move it out."
    if not node.is_loop:
        return None
    outer: PlanNode | None = node
    for _ in range(MAX_LOOP_DEPTH):
        outer = by_id.get(outer.parent) if outer and outer.parent is not None else None
        if outer is node:
            return f"Loop {name} is inside itself. Fix its parent."
    return f"Loop {name} is nested more than {MAX_LOOP_DEPTH} deep. Move it further out." if outer else None
