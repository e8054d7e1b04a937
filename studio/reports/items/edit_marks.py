"""Which of a loop's items were edited by hand: before this run, or since, for its retries."""

import uuid
from collections.abc import Mapping, Sequence
from functools import lru_cache

from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.wiring import element_name
from runtime.edits import Keys, changed_cells, list_at
from studio.execution.starting.edits import edited_in, given_inputs, source_keys
from studio.runs.models import ItemEdit, Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_key, path_of


def edit_marks(run: Run, plan: Plan, loop: PlanNode, indexes: Sequence[int]) -> dict[int, str]:
    since = ItemEdit.objects.filter(run=run, loop=loop.id, path__in=[path_key((index,)) for index in indexes])
    marks = dict.fromkeys(edited_before(run, plan, loop), "earlier")
    return marks | {path_of(key)[0]: "for_retry" for key in since.values_list("path", flat=True)}


def edited_before(run: Run, plan: Plan, loop: PlanNode) -> Mapping[int, list[str]]:
    """By index, the names of the cells that the run took from an edit and not from its input."""
    try:
        keys = tuple(source_keys(plan, loop))
    except Refusal:
        return {}
    return _edited_before(run.pk, keys, element_name(loop) or "item") if run.edits else {}


# Finding them reads the whole list, and they never change.
@lru_cache(maxsize=32)
def _edited_before(run_id: uuid.UUID, keys: Keys, item_name: str) -> Mapping[int, list[str]]:
    run = Run.objects.select_related("version").get(pk=run_id)
    plan = outline_of(run)
    given = given_inputs(run, plan)
    rows, edited = list_at(given, keys) or [], edited_in(run, given).get(tuple(keys), {})
    changed = ((index, changed_cells(rows[index], now)) for index, now in sorted(edited.items()))
    return {index: [item_name if name is None else name for name in cells] for index, cells in changed if cells}
