"""Editing a run's items by hand, for its retries."""

import json
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from graph.batches import check_rows
from graph.inputs import bind_inputs
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.values import parse_json, quote
from runtime.calls.results import Sort
from runtime.edits import (
    Changes,
    Keyed,
    Keys,
    ListEdits,
    cells_of,
    changed_cells,
    find_edits,
    list_at,
    with_cells,
    with_changes,
    with_edits,
)
from runtime.loops.identities import Identifier
from runtime.step import Step
from studio.execution.leases import Lease
from studio.execution.starting.repeats import latest_retry
from studio.fields import dump_json
from studio.runs import slots
from studio.runs.models import ItemEdit, Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_key
from studio.storage.references import keep_named

# Beyond these, fixing the file is less work.
MOST_EDITS = 1_000
LARGEST_ITEM = 1_000_000


def given_inputs(run: Run, plan: Plan) -> dict[str, Any]:
    return bind_inputs(plan.inputs, slots.stored_inputs(run), run.starting_notation)


def inputs_of(run: Run, plan: Plan, given: dict[str, Any] | None = None) -> dict[str, Any]:
    """As its flow sees them."""
    given = given or given_inputs(run, plan)
    if run.edited_inputs:
        return given | {name: slots.stored_content(slot) for name, slot in run.edited_inputs.items()}
    return with_changes(given, edited_in(run, given))


def store_edited_inputs(run: Run, plan: Plan, lease: Lease) -> None:
    """Finding the edited items reads the whole list, which a run must not do again each time that it resumes."""
    if run.edited_inputs or not (rounds := slots.stored_edits(run)):
        return
    given = given_inputs(run, plan)
    edited = with_edits(given, rounds)
    # If the edits found nothing, any input will do to say that they have been looked for.
    names = [name for name in given if edited[name] is not given[name]] or list(given)[:1]
    stored = {name: slots.store_content(run.workspace_id, edited[name]) for name in names}
    with transaction.atomic():
        lease.update(edited_inputs=stored)
        keep_named(run, run.workspace_id, stored)
    run.edited_inputs = stored


def edited_in(run: Run, given: Mapping[str, Any]) -> Changes:
    """The items that the run takes from edits in place of those given."""
    return find_edits(given, slots.stored_edits(run))


def edits_after(run: Run) -> list[ListEdits]:
    """What a retry takes over: the edits that this run began with, and those made to its items since."""
    return [*slots.stored_edits(run), *edits_made(run)]


def edits_made(run: Run) -> list[ListEdits]:
    made = list(ItemEdit.objects.filter(run=run).order_by("loop", "path"))
    if not made:
        return []
    plan = outline_of(run)
    # Edits that were made through two loops over one list, with the same key, apply together.
    rounds: dict[tuple[Keys, str | None], ListEdits] = {}
    for edit in made:
        loop = plan.nodes[edit.loop]
        keys, key = source_keys(plan, loop), loop.key
        edits = rounds.setdefault((keys, key.text if key else None), ListEdits(keys=list(keys), items={}))
        edits["items"][edit.identity] = edit.item
        if key:
            keyed = edits.setdefault("keyed", Keyed(text=key.text, element=key.element, originals={}))
            keyed["originals"][edit.identity] = edit.original
    return list(rounds.values())


class EditedRows:
    """The rows that a run takes from edits, for knowing what each was before."""

    def __init__(self, run: Run) -> None:
        self._rounds = [edits["items"] for edits in slots.stored_edits(run)]

    def identities_before(self, row: Any) -> list[str]:
        """The row may have gained an earlier loop's columns since."""

        def is_that(edited: Any) -> bool:
            are_objects = isinstance(row, dict) and isinstance(edited, dict)
            return bool(edited and edited.items() <= row.items() if are_objects else edited == row)

        return [identity for items in self._rounds for identity, edited in items.items() if is_that(edited)]


def source_keys(plan: Plan, loop: PlanNode) -> Keys:
    """Where in the inputs a loop's list is. Raises Refusal, which says what to do instead, if it is not there."""
    source = loop.templates.get("items")
    if loop.parent:
        raise Refusal("This item belongs to an inner loop. Edit the outer item that it comes from.")
    if source is None:
        raise Refusal("A Count loop has no items to edit.")
    if loop.config.get("batch_size") is not None:
        raise Refusal("This loop takes its rows in groups, so they cannot be edited here. Fix the list itself.")
    name = source.path[0] if source.path else None
    rewritten = any(name in node.variables for node in plan.top.among(loop.upstream))
    if source.path is None or name not in plan.inputs or rewritten:
        if fetching := fetches_for(plan, loop):
            raise Refusal(
                f"The list comes from {quote(fetching[0].title)}, so its items cannot be edited here. Fix it at its "
                "source, and have it fetched again: a plain retry keeps the list as it was."
            )
        raise Refusal(
            f"The list of {quote(loop.title)} is worked out as the flow runs and is not an input, so its items cannot "
            "be edited here. Fix the step or the input that it comes from."
        )
    return source.path


def fetches_for(plan: Plan, loop: PlanNode) -> list[PlanNode]:
    """The steps outside the loops that only read, and from which that loop's list is made."""
    source = loop.templates.get("items")
    names = {read.name for read in source.references} if source else set()
    makers = [node for node in plan.top.among(loop.upstream) if node.id in names or names & node.variables]
    feeding = {*makers, *(each for node in makers for each in providers(plan, node, rows_only=True))}
    return [
        node
        for node in plan.top.nodes
        if node in feeding and isinstance(node.settings, Step) and node.settings.recorded
        if node.settings.sort_at(node) == Sort.READ
    ]


def cell_text(value: Any) -> str:
    """What is not text is edited as JSON, and so keeps its type."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def with_typed(item: Any, typed: Mapping[str | None, str]) -> Any:
    """The item with those cells as they were typed. The others never leave the server, and so cannot change."""
    cells = cells_of(item)
    for name, text in typed.items():
        if name not in cells:
            raise Refusal(f"The item has no cell {quote(name or '')}.")
        try:
            cells[name] = text if isinstance(cells[name], str) else parse_json(text)
        except ValueError as error:
            raise Refusal(f"{'The item' if name is None else quote(name)} must be JSON. {error}") from None
    return cells.get(None, cells)


class EditedItem:
    """One item of a run's list, as it ran and as the run's retries will take it."""

    def __init__(self, run: Run, plan: Plan, loop: PlanNode, index: int) -> None:
        self.run, self.plan, self.loop, self.index = run, plan, loop, index
        self._keys, self._given = source_keys(plan, loop), given_inputs(run, plan)
        items = list_at(inputs_of(run, plan, self._given), self._keys)
        if items is None:
            raise Refusal("The list was given as text, so its items cannot be edited here. Fix the input itself.")
        if index >= len(items):
            raise Refusal(f"There is no item {index + 1:,}, since the list has {len(items):,}.")
        self._identifier = Identifier(loop.key)
        self.original, self._identity = items[index], self._identifier.at(items, index).own
        self._place: dict[str, Any] = {"run": run, "loop": loop.id, "path": path_key((index,))}

    @property
    def current(self) -> Any:
        edit = ItemEdit.objects.filter(**self._place).first()
        return edit.item if edit else self.original

    def save(self, item: Any) -> None:
        """Writing the item as it was takes the edit back.

        If the run has been retried, people go on from the latest retry, so its item gets the changed cells too.
        """
        later = self._in_latest_retry()
        with transaction.atomic():
            if later:
                later._write(with_cells(later.current, item, changed_cells(self.current, item)))
            self._write(item)

    def _write(self, item: Any) -> None:
        if len(dump_json(item)) > LARGEST_ITEM:
            raise Refusal(f"An edited item may take {LARGEST_ITEM // 10**6} MB at most. Fix the list itself.")
        if self.loop.is_batch:
            check_rows([item])
        if dump_json(item) == dump_json(self.original):
            ItemEdit.objects.filter(**self._place).delete()
            return
        if ItemEdit.objects.filter(run=self.run).exclude(**self._place).count() >= MOST_EDITS:
            raise Refusal(f"At most {MOST_EDITS:,} items of a run can be edited. Fix the file and attach it again.")
        edit = {"identity": self._identity, "original": self.original, "item": item}
        ItemEdit.objects.update_or_create(**self._place, defaults=edit)
        keep_named(self.run, self.run.workspace_id, item)

    def _in_latest_retry(self) -> "EditedItem | None":
        later = latest_retry(self.run)
        if later is None:
            return None
        plan = outline_of(later)
        # The edits that the later run began with say what has become of this item on the way.
        became = self._identifier.at(
            list_at(with_edits(self._given, slots.stored_edits(later)), self._keys) or [], self.index
        )
        items = list_at(inputs_of(later, plan), self._keys) or []
        index = next((index for index, each in enumerate(self._identifier.each(items)) if each.own == became.own), None)
        loops = (node for node in plan.top.nodes if node.body and _takes_list(plan, node, self._keys))
        if index is None or (loop := next(loops, None)) is None:
            raise Refusal(
                f"Run {later.number} has retried this run, and no longer has this item. Edit its items instead."
            )
        return EditedItem(later, plan, loop, index)


def _takes_list(plan: Plan, loop: PlanNode, keys: Keys) -> bool:
    try:
        return tuple(source_keys(plan, loop)) == tuple(keys)
    except Refusal:
        return False
