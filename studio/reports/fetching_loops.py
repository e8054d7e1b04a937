"""The loops that only fetch the list of another loop, and so are not what a run's page should open on."""

from graph.names import providers
from graph.plan import Plan, PlanNode
from runtime.calls.results import Sort
from runtime.step import Step
from runtime.steps.code import Code
from runtime.steps.http import Http


def fetching_loops(plan: Plan) -> set[str]:
    found = set()
    for loop in (node for node in plan.nodes.values() if node.body and not node.is_batch):
        for source in providers(plan, loop):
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
