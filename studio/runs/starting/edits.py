"""Editing a run's items by hand, for its retries."""

import json
from typing import Any

from graph.batches import check_rows
from graph.inputs import bind_inputs
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.values import quote
from runtime.reuse.edits import Keys, ListEdits, identities, list_at, with_edits
from studio.fields import dump_json
from studio.runs import slots
from studio.runs.models import ItemEdit, Run
from studio.runs.paths import path_key
from studio.runs.presenting import outline_of

# Beyond these, mending the file is less work.
MOST_EDITS = 1_000
LARGEST_ITEM = 1_000_000


def inputs_of(run: Run, plan: Plan) -> dict[str, Any]:
    """As its flow sees them."""
    return with_edits(bind_inputs(plan.inputs, slots.stored_inputs(run), run.notation), _applied(run))


def edits_after(run: Run) -> list[ListEdits]:
    """What a retry takes over: the edits that this run began with, and those made to its items since."""
    return [*_applied(run), *edits_made(run)]


def edits_made(run: Run) -> list[ListEdits]:
    made: dict[str, dict[str, Any]] = {}
    for edit in ItemEdit.objects.filter(run=run):
        made.setdefault(edit.loop, {})[edit.identity] = edit.item
    if not made:
        return []
    plan = outline_of(run)
    by_list: dict[Keys, dict[str, Any]] = {}
    for loop, items in made.items():
        by_list.setdefault(source_keys(plan, plan.nodes[loop]), {}).update(items)
    return [ListEdits(keys=list(keys), items=items) for keys, items in by_list.items()]


def source_keys(plan: Plan, loop: PlanNode) -> Keys:
    """Where in the inputs a loop's list is. Raises Refusal, which says what to do instead, if it is not there."""
    source = loop.templates.get("items")
    if loop.parent:
        raise Refusal("This item belongs to an inner loop. Edit the outer item that it comes from.")
    if source is None:
        raise Refusal("A Count loop has no items to edit.")
    if loop.config.get("batch_size") is not None:
        raise Refusal("This loop takes its rows in groups, so they cannot be edited here. Mend the list itself.")
    name = source.path[0] if source.path else None
    rewritten = any(name in node.variables for node in plan.top.among(loop.upstream))
    if source.path is None or name not in plan.inputs or rewritten:
        raise Refusal(
            f"The list of {quote(loop.title)} is worked out as the flow runs and is not an input, so its items cannot "
            "be edited here. Mend the step or the input that it comes from."
        )
    return source.path


def save_edit(run: Run, plan: Plan, loop: PlanNode, index: int, item: Any) -> None:
    """Writing the item as it was takes the edit back."""
    items = list_at(inputs_of(run, plan), source_keys(plan, loop))
    if items is None:
        raise Refusal("The list was given as text, so its items cannot be edited here. Mend the input itself.")
    if index >= len(items):
        raise Refusal(f"There is no item {index + 1:,}, since the list has {len(items):,}.")
    if len(dump_json(item)) > LARGEST_ITEM:
        raise Refusal(f"An edited item may take {LARGEST_ITEM // 10**6} MB at most. Mend the list itself.")
    if loop.is_batch:
        check_rows([item])
    place: dict[str, Any] = {"run": run, "loop": loop.id, "path": path_key((index,))}
    if dump_json(item) == dump_json(items[index]):
        ItemEdit.objects.filter(**place).delete()
        return
    if ItemEdit.objects.filter(run=run).exclude(**place).count() >= MOST_EDITS:
        raise Refusal(f"At most {MOST_EDITS:,} items of a run can be edited. Mend the file and attach it again.")
    ItemEdit.objects.update_or_create(**place, defaults={"identity": next(identities(items, index)), "item": item})


def _applied(run: Run) -> list[ListEdits]:
    return json.loads(b"".join(slots.stream(run, run.edits))) or []
