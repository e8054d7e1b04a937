"""Which step gave the list at a place in a run."""

from collections.abc import Sequence
from typing import Any

from graph.plan import Plan, PlanNode
from graph.templates import Template, compile_value
from runtime.steps.output import Output
from studio.reports.items.tracing import Origin, step_read, traced
from studio.reports.values.places import Key, Place
from studio.runs.models import Run


def step_at(run: Run, plan: Plan, place: Place) -> PlanNode | None:
    """Of the run's output it is the last Output step that ran, or else the last step, as in the engine."""
    if place.step:
        return plan.nodes[place.step]
    ran = {each["node"] for each in run.steps if each.get("status", "succeeded") == "succeeded"}
    nodes = (node for node in plan.top.nodes if node.id in ran)
    return max(nodes, key=lambda node: (node.is_a(Output), node.position), default=None)


def origin_of(run: Run, plan: Plan, place: Place, rows: Sequence[Any]) -> Origin | None:
    """None for a list inside a loop or inside a row, and for the rows that a step set aside."""
    step, path = step_at(run, plan, place), place.path
    if step is None or step.parent or place.part != "output" or any(isinstance(key, int) for key in path):
        return None
    while step.is_a(Output):
        template, rest = _written_at(step, path)
        source = step_read(plan, step, template)
        if not (template and source):
            break
        if template.path and all(isinstance(key, str) for key in template.path):
            step, path = source, (*template.path[1:], *rest)
            continue
        # Such as the first ten of a list.
        before = traced(run, plan, source, (), rows, is_exact=False)
        if before.loop:
            return before
        break
    return traced(run, plan, step, path, rows, is_exact=True)


def _written_at(output: PlanNode, path: tuple[Key, ...]) -> tuple[Template | None, tuple[Key, ...]]:
    """The part of an Output step's value that the path leads into, and the rest of the path."""
    written = output.config.get("value")
    while path and isinstance(written, dict) and path[0] in written:
        written, path = written[path[0]], path[1:]
    return compile_value(written) if isinstance(written, str) else None, path
