"""Where a Model step can wait for a provider's batch."""

from collections.abc import Iterator

from graph.plan import Plan, PlanNode
from graph.problems import Problem
from graph.values import quote

SETTING = '"tier" (Price tier)'


def is_batched(node: PlanNode) -> bool:
    return bool(node.kind and node.kind.info.name == "llm") and node.config.get("tier") == "batch"


def batch_problems(plan: Plan) -> Iterator[Problem]:
    for node in filter(is_batched, plan.running()):
        if fault := batch_fault(plan, node):
            yield Problem("bad_config", node.id, f'In {quote(node.id)}, {SETTING} cannot be "batch" {fault}')


def batch_fault(plan: Plan, node: PlanNode) -> str | None:
    """Why not, as a clause."""
    if node.config.get("attachments"):
        return "with attachments. Put a document's text in the prompt, or clear one of the two."
    return sequential_fault(plan, node)


def sequential_fault(plan: Plan, node: PlanNode) -> str | None:
    """Also for a step that runs a flow with such a Model step."""
    slow = "each item would wait up to a day before the next begins."
    for loop in plan.loops_around(node):
        if loop.config.get("until") is not None:
            return f'in {quote(loop.id)}, which has "until": {slow} Remove one of the two.'
        if loop.config.get("concurrency", 1) != 1:
            continue
        if loop.is_batch:
            return f"while the flow runs for one row at a time: {slow} Set the concurrency (Rows at once) to 2 or more."
        return (
            f"in {quote(loop.id)}, which is sequential: {slow} "
            'Set its "concurrency" (Items at once) to 2 or more, or clear the tier.'
        )
    return None
