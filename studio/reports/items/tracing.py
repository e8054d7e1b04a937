"""Where a list's rows come from: the step that gave the list, and the loops that made its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from graph.cells.columns import bare_name
from graph.files import has_fields
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.rows import RowLayout
from graph.structural import ListSettings
from graph.templates import Template
from studio.runs.models import Run


@dataclass(frozen=True)
class Origin:
    step: PlanNode
    """The one that gave the list. An Output step that only passes a list on is not that."""
    path: tuple[str | int, ...] = ()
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
    """The list is that loop's output, with each entry at its item's position."""
    inherits: tuple[PlanNode, ...] = ()
    """The steps on the rows' way whose choice of columns fits this list, nearest first."""


def loops_before(plan: Plan, loop: PlanNode) -> list[PlanNode]:
    """Those with `collect: row` that an outermost loop's items may have gone through."""
    way = [] if loop.parent else list(_way_back(plan, loop))[1:]
    return [each for each in way if each.body and each.config.get("collect") == "row"]


def origin_of_items(run: Run, plan: Plan, loop: PlanNode, rows: Sequence[Any]) -> Origin:
    """Of the list that a loop with `loops_before` goes through. `rows` are some of that list's."""
    items = loop.templates["items"]
    source = step_read(plan, loop, items)
    assert source
    return traced(run, plan, source, (), rows, is_exact=len(items.path or ()) == 1)


def step_read(plan: Plan, reader: PlanNode, template: Template | None) -> PlanNode | None:
    """The step whose output the template reads, if there is just one."""
    names = {read.name for read in template.references} if template else set()
    before = plan.top.among(reader.upstream)
    read = [node for node in before if node.id in names or node.policies.output_variable in names]
    return read[0] if len(read) == 1 else None


def traced(
    run: Run, plan: Plan, step: PlanNode, path: tuple[str | int, ...], rows: Sequence[Any], *, is_exact: bool
) -> Origin:
    """An expression can make anything of a list, so the first row has to show that it holds a loop's results."""
    sources = [step, *providers(plan, step)]
    cut = frozenset(str(each.config.get("field", "")) for each in sources if _gives(each) == "parts")
    loops = [each for each in sources if each.body and not each.parent and each.config.get("collect") == "row"]
    held = [each for each in loops if len(rows) and _holds_results(rows[0], each, cut)]
    way = [] if path else list(_way_back(plan, step))
    loop = next((each for each in way if each.body), None)
    if loop:
        is_exact &= all(map(_passes_rows_on, way[: way.index(loop)]))
    if not (loop and (is_exact or loop in held)):
        return Origin(step, path, None, (), tuple(held), cut, inherits=tuple(_read_whole(plan, way)))
    others = tuple(each for each in held if each is not loop)
    # A fallback is not in the loop's rows.
    is_whole = is_exact and loop is step and any(s["node"] == step.id and "loop" in s["output"] for s in run.steps)
    inherits = tuple(each for each in way[1 : way.index(loop) + 1] if _gives(each) != "groups")
    return Origin(step, path, loop, (loop, *(each for each in others if each in way)), others, cut, is_whole, inherits)


def _read_whole(plan: Plan, way: list[PlanNode]) -> Iterator[PlanNode]:
    """The step that each one on the way reads, as far back as the rows have the same columns."""
    for reader in way:
        items = reader.templates.get("items")
        source = step_read(plan, reader, items) if items and len(items.path or ()) == 1 else None
        if not source or source.body or _gives(reader) == "groups":
            return
        yield source


def _way_back(plan: Plan, step: PlanNode | None) -> Iterator[PlanNode]:
    """The list steps and the loops that the rows have gone through, from the last one."""
    while step and (step.body or _gives(step)):
        yield step
        step = step_read(plan, step, step.templates.get("items"))


def _passes_rows_on(step: PlanNode) -> bool:
    return _gives(step) == "same rows" and len(step.templates["items"].path or ()) == 1


def _holds_results(row: Any, loop: PlanNode, cut: frozenset[str]) -> bool:
    steps, fields = set(RowLayout.of(loop).steps), set(row if has_fields(row) else ())
    return bool(steps & fields) and {*map(bare_name, steps - fields)} <= {*map(bare_name, cut)}


def _gives(node: PlanNode) -> str | None:
    return node.settings.gives if isinstance(node.settings, ListSettings) else None
