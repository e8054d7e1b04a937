"""The flow's choice of columns as it applies to one of its runs, whose steps may have been renamed since."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from django.db import transaction
from pydantic import ValidationError

from graph.column_choices import ColumnChoices, Written, with_steps_renamed
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.wording import explain
from studio.flows.renaming import fields_renamed_in
from studio.reports.items.columns import Column, LineColumn
from studio.reports.items.intermediate import intermediate_in, is_among
from studio.runs.models import Run

T = TypeVar("T")


class Layout:
    """Without arguments it shows everything. The table follows the same rules, in `arrangement.ts`."""

    def __init__(self, choices: ColumnChoices | None = None, intermediate: Collection[Column] = ()) -> None:
        self.choices, self.intermediate = choices or ColumnChoices(), intermediate
        self._places = {key: place for place, key in enumerate(self.choices.order)}

    @classmethod
    def of(cls, run: Run, plan: Plan, loop: PlanNode, choices: ColumnChoices | None = None) -> "Layout":
        """By default with the flow's choices."""
        return cls(choices or read_choices(stored_choices(run, plan, loop)), intermediate_in(run, plan, loop))

    def shows(self, column: Column | str) -> bool:
        """A text is the key of a column that only downloads have. Who asks for a list's lines wants to see them."""
        choices = self.choices
        if isinstance(column, str):
            return choices.shown.get(column, not choices.hide_others)
        is_result = not is_among(column, self.intermediate)
        if isinstance(column, LineColumn):
            return column.part is None or choices.shown.get(column.key, is_result)
        return _chosen(choices.shown, column, is_result and not choices.hide_others)

    def ordered(self, columns: Iterable[Column]) -> list[Column]:
        """A list's lines are where the list is, unless they have a place of their own."""
        return sorted(columns, key=lambda column: _chosen(self._places, column, len(self.choices.order)))

    def heading(self, column: Column, loop: PlanNode) -> str:
        return self.choices.names.get(column.key) or column.label(loop)


def _chosen(by_key: Mapping[str, T], column: Column, default: T) -> T:
    return next((by_key[key] for key in (column.key, *column.holders) if key in by_key), default)


def read_choices(written: Any) -> ColumnChoices:
    if not isinstance(written, dict):
        raise Refusal('Write the choice of columns as a JSON object, such as {"shown": {"item.id": false}}.')
    try:
        return ColumnChoices.model_validate(written)
    except ValidationError as error:
        raise Refusal(f"In the choice of columns, {explain(error, ColumnChoices)[0]}") from None


def stored_choices(run: Run, plan: Plan, step: PlanNode, inherits: Sequence[PlanNode] = ()) -> Written:
    """By the run's ids. Until the step has choices of its own, it has those of the first in `inherits` with any."""
    if not run.flow.columns:
        return {}
    now = run.flow.ids_now(run.version, plan.nodes)
    then = {new: old for old, new in now.items()}
    stored = _first_choices(run, now, [step, *inherits])
    fields = fields_renamed_in(run.flow.draft, run.version.document, then)
    return with_steps_renamed(stored, lambda id: then.get(id) or (None if id in now else id), fields)


def _first_choices(run: Run, now: Mapping[str, str], steps: Sequence[PlanNode]) -> Written:
    return next((choices for step in steps if (choices := run.flow.columns.get(now[step.id]))), {})


@transaction.atomic
def change_choices(
    run: Run, plan: Plan, step: PlanNode, inherits: Sequence[PlanNode], change: Mapping[str, Any] | None
) -> None:
    """None resets them. Names and visibility change key by key, so two people's changes are both kept."""
    flow = run.flow
    flow.lock()
    flow.refresh_from_db(fields=["draft", "columns", "renames"])
    now = flow.ids_now(run.version, plan.nodes)
    written = {}
    if change is not None:
        inherited = _first_choices(run, now, inherits)
        choices = dict(flow.columns.get(now[step.id], inherited))
        fields = fields_renamed_in(run.version.document, flow.draft, now)
        for name, part in with_steps_renamed(dict(change), lambda id: now.get(id, id), fields).items():
            if isinstance(part, dict):
                part = {key: value for key, value in (choices.get(name, {}) | part).items() if value is not None}
            choices[name] = part
        # Stored as nothing, a choice that takes back all that it inherits would bring those back.
        written = read_choices(choices).model_dump(exclude_defaults=True) or ({"order": []} if inherited else {})
    flow.choose_columns(now[step.id], written)
