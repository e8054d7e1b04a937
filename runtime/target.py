"""Trying one step: the flow's own plan, with everything that does not lead to that step taken out."""

from dataclasses import dataclass
from typing import Any

from graph.plan import Level, Plan, PlanNode
from graph.problems import Refusal
from graph.validator import draft_plan
from graph.values import quote
from graph.wording import listed
from runtime.catalogue import catalogue
from runtime.records import ItemPath
from runtime.step import Step

# These say nothing of the flow's shape, so a step that is left out may have them.
OWN_FAULTS = (
    "bad_config",
    "bad_template",
    "unfinished",
    "empty_body",
    "missing_source",
    "unknown_reference",
    "body_reference",
    "parallel_accumulation",
)


@dataclass(frozen=True)
class Target:
    node: str
    item: ItemPath = ()
    on_sample: bool = False
    """It is tried on the whole sample, in place of one item."""
    before: bool = False
    """Only what leads to it runs, and not the step itself."""
    alone: bool = False
    """It makes the only calls. The steps before it have just been tried, and what they lack is not tried again."""


def leading_to(plan: Plan, node: PlanNode) -> set[str]:
    """The node, the loops around it, and all that is upstream of any of them."""
    line = [node, *plan.loops_around(node)]
    whole = [node, *(earlier for member in line for earlier in plan.level_of(member).among(member.upstream))]
    return {member.id for member in line} | {inner.id for each in whole for inner in each.walk()}


def targeted_plan(document: Any, target: Target) -> Plan:
    """Ids, paths and items stay as they are in a full run, which can therefore reuse what this one pays for."""
    plan, problems = draft_plan(document, catalogue())
    node = plan.nodes.get(target.node)
    if node is None:
        raise Refusal(f"The flow has no step {quote(target.node)} to try.")
    kept, loops = leading_to(plan, node), list(plan.loops_around(node))[::-1]
    # Without its `until`, which may read any step of its body, a loop would go on to its last pass.
    whole = next((loop for loop in loops if loop.until and target.on_sample), None)
    kept |= {inner.id for inner in whole.walk()} if whole else set()
    if target.before:
        kept -= {inner.id for inner in (whole or node).walk()}
    problems = [each for each in problems if each.node in kept or each.code not in OWN_FAULTS]
    if any(problem.severity == "error" for problem in problems):
        raise Refusal.because_of(problems)
    if not (loops[0] if loops else node).reachable:
        raise Refusal(f"{quote(node.id)} is not connected to the start, so it cannot be tried. Wire it first.")
    if not target.on_sample and len(target.item) != len(loops):
        around = f"one index for each of {listed(loop.id for loop in loops)}" if loops else "empty, as it is in no loop"
        raise Refusal(f'To try {quote(node.id)}, "item" must be {around}.')

    for depth, loop in enumerate(loops):
        loop.guardrail = loop.fallback = loop.output_file = None
        if not target.on_sample:
            loop.only_item, loop.until = target.item[depth], None
    for member in (node, *loops):
        _cut(plan.level_of(member), kept)
    for other in plan.nodes.values() if target.alone else ():
        other.only_reused = other is not node and isinstance(other.settings, Step) and not other.settings.local
    return plan


def _cut(level: Level, kept: set[str]) -> None:
    """No edge leads to what is not kept, so the order rule skips it."""
    for node in level.nodes:
        node.exits = [(port, target) for port, target in node.exits if level.nodes[target].id in kept]
        if node.id not in kept:
            level.entries &= ~(1 << node.position)
            for inner in node.walk():
                inner.reachable, inner.settings = False, Step()
    level.count_edges()
