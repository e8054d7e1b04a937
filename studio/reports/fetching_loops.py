"""The loops that only fetch the list of another loop, and so are not what a run's page should open on."""

from collections.abc import Iterator

from graph.names import viewpoints
from graph.plan import Plan, PlanNode
from runtime.calls.results import Sort
from runtime.step import Step
from runtime.steps.code import Code
from runtime.steps.http import Http


def fetching_loops(plan: Plan) -> set[str]:
    found = set()
    for loop in (node for node in plan.nodes.values() if node.body and not node.is_batch):
        for source in _sources(plan, loop):
            if source.body and _only_fetches(source):
                found.add(source.id)
            elif source.parent and source.is_a(Http) and _only_fetches(plan.nodes[source.parent]):
                found.add(source.parent)
    return found


def _only_fetches(loop: PlanNode) -> bool:
    assert loop.body
    steps = [(node, node.settings) for node in loop.body.nodes if not node.is_a(Code)]
    calls = [step.sort_at(node) for node, step in steps if isinstance(step, Step) and step.recorded]
    return not loop.is_batch and all(sort == Sort.READ for sort in calls)


def _sources(plan: Plan, loop: PlanNode) -> Iterator[PlanNode]:
    """The steps from which its list is worked out, directly or not."""
    seen, unread = {loop}, [loop]
    while unread:
        reader = unread.pop()
        names = {read.name for read in reader.references()}
        for view in viewpoints(plan, reader):
            for node in view.level.among(view.upstream):
                if node not in seen and (node.id in names or node.variables & names):
                    seen.add(node)
                    unread.append(node)
                    yield node
