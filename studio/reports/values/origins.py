"""Where a list's rows come from: the step that gave the list, and the loops that made its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from graph.cells.columns import bare_name
from graph.names import list_sources
from graph.plan import Plan, PlanNode
from graph.rows import RowLayout
from graph.structural import ListSettings
from graph.templates import Template, compile_value
from runtime.steps.output import Output
from studio.reports.items.columns import has_fields
from studio.reports.values.places import Key, Place
from studio.runs.models import Run


@dataclass(frozen=True)
class Origin:
    step: PlanNode
    """The one that gave the list. An Output step that only passes a list on is not that."""
    path: tuple[Key, ...] = ()
    """From that step's output to the list."""
    loop: PlanNode | None = None
    """The last one whose entries the rows are."""
    passed: tuple[PlanNode, ...] = ()
    """That one, and the loops before it whose rows have come here with their cells unchanged."""
    others: tuple[PlanNode, ...] = ()
    """Any further loops with `collect: row` whose results the rows hold, also by way of a script or a lookup."""
    cut: frozenset[str] = frozenset()
    """The fields that were flattened or split on the way."""
    is_whole: bool = False
    """The list is that loop's output, with each entry at its item's index."""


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
        source = _step_read(plan, step, template)
        if not (template and source):
            break
        if template.path and all(isinstance(key, str) for key in template.path):
            step, path = source, (*template.path[1:], *rest)
            continue
        # Such as the first ten of a list.
        before = _traced(run, plan, source, (), rows, is_exact=False)
        if before.loop:
            return before
        break
    return _traced(run, plan, step, path, rows, is_exact=True)


def _written_at(output: PlanNode, path: tuple[Key, ...]) -> tuple[Template | None, tuple[Key, ...]]:
    """The part of an Output step's value that the path leads into, and the rest of the path."""
    written = output.config.get("value")
    while path and isinstance(written, dict) and path[0] in written:
        written, path = written[path[0]], path[1:]
    return compile_value(written) if isinstance(written, str) else None, path


def _step_read(plan: Plan, reader: PlanNode, template: Template | None) -> PlanNode | None:
    """The step whose output the template reads, if there is just one."""
    names = {read.name for read in template.references} if template else set()
    before = plan.top.among(reader.upstream)
    read = [node for node in before if node.id in names or node.policies.output_variable in names]
    return read[0] if len(read) == 1 else None


def _traced(
    run: Run, plan: Plan, step: PlanNode, path: tuple[Key, ...], rows: Sequence[Any], *, is_exact: bool
) -> Origin:
    """An expression can make anything of a list, so the first row has to show that it holds a loop's results."""
    sources = [step, *list_sources(plan, step)]
    cut = frozenset(str(each.config.get("field", "")) for each in sources if _gives(each) == "parts")
    loops = [each for each in sources if each.body and not each.parent and each.config.get("collect") == "row"]
    held = [each for each in loops if len(rows) and _holds_results(rows[0], each, cut)]
    way = [] if path else list(_way_back(plan, step))
    loop = next((each for each in way if each.body), None)
    if loop:
        is_exact &= all(map(_passes_rows_on, way[: way.index(loop)]))
    if not (loop and (is_exact or loop in held)):
        return Origin(step, path, None, (), tuple(held), cut)
    others = tuple(each for each in held if each is not loop)
    # A fallback is not in the loop's rows, and neither is the output of a trial of one item.
    is_whole = is_exact and loop is step and any(s["node"] == step.id and "loop" in s["output"] for s in run.steps)
    return Origin(step, path, loop, (loop, *(each for each in others if each in way)), others, cut, is_whole)


def _way_back(plan: Plan, step: PlanNode | None) -> Iterator[PlanNode]:
    """The list steps and the loops that the rows have gone through, from the last one."""
    while step and (step.body or _gives(step)):
        yield step
        step = _step_read(plan, step, step.templates.get("items"))


def _passes_rows_on(step: PlanNode) -> bool:
    return _gives(step) == "same rows" and len(step.templates["items"].path or ()) == 1


def _holds_results(row: Any, loop: PlanNode, cut: frozenset[str]) -> bool:
    steps, fields = set(RowLayout.of(loop).steps), set(row if has_fields(row) else ())
    return bool(steps & fields) and {*map(bare_name, steps - fields)} <= {*map(bare_name, cut)}


def _gives(node: PlanNode) -> str | None:
    return node.settings.gives if isinstance(node.settings, ListSettings) else None
