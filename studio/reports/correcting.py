"""Saving a correction of one cell, and taking it back."""

from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from graph.cells import using_notation
from graph.files import files_in
from graph.names import Viewpoint
from graph.plan import Plan, PlanNode
from graph.problems import Conflict, Refusal
from graph.row_keys import value_digest
from graph.rows import field_of
from graph.structural import LOOP_INDEX, LOOP_TOTAL
from graph.templates import FillError
from graph.text import shortened
from graph.values import MISSING, as_text, quote
from runtime.corrections.rows import WHOLE, ItemMark, Reads, StepInput, cells_of
from runtime.corrections.values import Misfit, check_field, fitted
from runtime.records import ItemPath
from studio.execution.scripts import script_only
from studio.execution.starting.edits import inputs_of
from studio.fields import dump_json
from studio.flows.models import Flow
from studio.reports.items.correction_marks import show_correction
from studio.reports.presenting import chosen_loop
from studio.reports.values.places import Place, value_at
from studio.results.models import Correction
from studio.runs.corrections import CellCorrection, can_be_corrected, input_digests
from studio.runs.models import Iteration, Run
from studio.runs.outline import outline_of
from studio.runs.paths import WIDTH, path_key
from studio.runs.reading import LoopReader, StoredSteps, items_around
from studio.runs.scopes import RebuiltScopes

LONGEST_VALUE = 100_000
LONGEST_QUOTED = 100
# Choices that come from a sheet's column take a reading of the whole sheet.
_FILLED_SCHEMAS = LocMemCache("filled schemas", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 64}})


class Cell(RebuiltScopes):
    """One result of one row. Raises Refusal if there is none that could be corrected."""

    def __init__(self, run: Run, loop: str | None, path: ItemPath, node: str, field: str | None) -> None:
        self.run, self.path, self.key, self.field = run, path, path_key(path), field
        self.plan = outline_of(run)
        self.node = _step(run, self.plan, loop, node)
        self.loops = list(self.plan.loops_around(self.node))[::-1]
        if len(path) != len(self.loops):
            outer = len(self.loops) - 1
            raise Refusal(f'This loop is inside {outer} others, so "parent" must have as many indexes.')
        self.identities = self._identities()
        self._steps = self._read()
        try:
            check_field(self.node.settings.output_schema() if self.node.settings else {}, self._own_output, field)
        except Misfit as misfit:
            raise Refusal(str(misfit)) from None

    def _identities(self) -> list[str]:
        found = []
        for depth, loop in enumerate(self.loops, 1):
            row = Iteration.objects.filter(run=self.run, loop=loop.id, path=self.key[: depth * WIDTH])
            status, identity = row.values_list("status", "identity").first() or (None, "")
            if status is None:
                raise Refusal(f"The run has no result for item {self.path[depth - 1] + 1:,} of {quote(loop.id)}.")
            # It would go on with what it had, and might send that.
            if status not in ("succeeded", "failed") and not self.run.has_ended:
                raise Refusal(f"This row is {status}. It can be corrected once it has ended.")
            found.append(identity)
        return found

    def _read(self) -> StoredSteps:
        for _, steps in list(LoopReader(self.run.pk, self.loops[-1].id).steps([self.key])):
            if any(step["node"] == self.node.id and "status" not in step for step in steps.packed):
                return steps
        raise Refusal(f"The step {quote(self.node.id)} has no result in this row. Retry the row first.")

    @property
    def _own_output(self) -> Any:
        return self._steps.own_output(self.node.id)

    @property
    def own(self) -> Any:
        return field_of(self._own_output, self.field)

    @property
    def correction(self) -> CellCorrection | None:
        same = (each for each in self._steps.corrections if each.node == self.node.id)
        return next((each for each in same if each.correction.field == self.field), None)

    def shown(self) -> dict[str, Any]:
        schema = self._schema if self.field is None else self._schema.get("properties", {}).get(self.field)
        return {
            "value": field_of(self._steps.output(self.node.id), self.field),
            "own": self.own,
            "schema": schema if isinstance(schema, dict) else {},
            "correction": self.correction and show_correction(self.correction),
        }

    def save(self, value: Any, author: str, seen: Any = MISSING) -> CellCorrection:
        """`seen` is the revision that the person saw, or None. Without it they may replace only their own."""
        if len(dump_json(value)) > LONGEST_VALUE:
            raise Refusal(f"A correction may have at most {LONGEST_VALUE:,} characters.")
        if any(files_in([value, self.own])):
            raise Refusal("A file cannot be corrected.")
        try:
            value = fitted(self._schema, self._own_output, self.field, value)
        except Misfit as misfit:
            raise Refusal(str(misfit)) from None
        items, inputs = self._marks(), input_digests(self.run, self.plan)
        with transaction.atomic():
            self.run.flow.lock()
            self._steps = self._read()
            if current := self.correction:
                # The reader's copy is shared with other requests.
                correction = Correction.objects.get(pk=current.correction.pk)
                if correction.author != author if seen is MISSING else seen != correction.revision:
                    raise _overtaken(current)
            else:
                correction = Correction(flow=self.run.flow, runner=self.run.runner)
            _begin_revision(correction, self.run, author)
            correction.version, correction.node, correction.run = self.run.version, self.node.id, self.run.pk
            correction.field, correction.items, correction.inputs = self.field, items, inputs
            correction.value, correction.original, correction.is_taken_back = value, self.own, False
            correction.save()
        return CellCorrection(self.node.id, correction, self.own, True, [])

    @cached_property
    def _items(self) -> list[Any]:
        return items_around(self.run.pk, [loop.id for loop in self.loops], self.key)

    def _marks(self) -> list[ItemMark]:
        """An outer item stays the same one while the list that its inner loop goes through changes."""
        marks, read = [], StepInput(self.plan, self.node).columns
        for depth, loop in enumerate(self.loops):
            cells, lists = (
                cells_of(self._items[depth], self.path[depth], self.run.number_columns),
                Reads.of(self.plan, loop, self.loops[depth + 1 :]),
            )
            own = {name: cells[name] for name in cells if name == WHOLE or name in read[depth] or name not in lists}
            marks.append(ItemMark(self.identities[depth], self.path[depth], own or cells))
        return marks

    @cached_property
    def _schema(self) -> dict[str, Any]:
        """With the choices that this row was given."""
        assert self.node.settings
        step = next(each for each in self._steps.packed if each["node"] == self.node.id)
        if "schema" not in self.node.templates:
            return dict(self.node.settings.output_schema())
        summary = self._steps.shown(step).get("settings", {}).get("schema")
        key = value_digest([str(self.run.pk), self.node.id, summary])
        return dict(_FILLED_SCHEMAS.get_or_set(key, self._filled_schema) or {})

    def _filled_schema(self) -> dict[str, Any]:
        try:
            with using_notation(self.run.notation):
                return dict(self.node.templates["schema"].fill(self.scope(self.node)))
        except FillError as error:
            raise Refusal(f"The choices of this field cannot be worked out again. {error}") from None

    def _loop_variable(self, loop: PlanNode, name: str) -> Any:
        depth = self.loops.index(loop)
        return {LOOP_INDEX: self.path[depth], LOOP_TOTAL: MISSING}.get(name, self._items[depth])

    def _inherited(self, view: Viewpoint, name: str) -> Callable[[], Any] | None:
        if view.loop is None:
            return lambda: inputs_of(self.run, self.plan).get(name, MISSING)
        given = view.level.inputs_of(self._items[0]) if view.level.inputs_of else {}
        return (lambda: given[name]) if name in given else None

    def _output_of(self, node: PlanNode) -> Any:
        depth = len(list(self.plan.loops_around(node)))
        return value_at(self.run, Place(node.id, iteration=self.path[:depth]))

    def _written(self, node: PlanNode, name: str) -> Any:
        output = self._output_of(node)
        if name == node.policies.output_variable:
            return output
        return output.get(name, MISSING) if isinstance(output, dict) else MISSING


def _step(run: Run, plan: Plan, loop: str | None, id: str) -> PlanNode:
    node = plan.nodes.get(id)
    if node is None or (loop and node.parent != chosen_loop(plan, loop, run).id):
        raise Refusal(f"{f'The loop {quote(loop)}' if loop else 'The flow'} has no step {quote(id)}.")
    if run.within:
        raise Refusal("This is a child run. Correct its result in the row of the run that started it.")
    if script_only(run.version.document):
        raise Refusal("This is the run of a Python script, whose steps cannot be worked out again from here.")
    if not can_be_corrected(node):
        raise Refusal(
            f"The step {quote(id)} cannot be corrected. That is for the calls in a loop, but not for questions."
        )
    return node


def take_back(run: Run, correction_id: int, author: str, seen: int | None) -> None:
    with transaction.atomic():
        run.flow.lock()
        correction = Correction.objects.get(flow=run.flow, pk=correction_id)
        if correction.is_taken_back:
            return
        if seen not in (None, correction.revision):
            raise _overtaken(CellCorrection(correction.node, correction, correction.original, True, []))
        _begin_revision(correction, run, author)
        correction.is_taken_back = True
        correction.save()


def _overtaken(current: CellCorrection) -> Conflict:
    correction = current.correction
    value = quote(shortened(as_text(correction.value), LONGEST_QUOTED))
    error = f'{correction.author} has already corrected this cell, to {value}. To replace that, send "seen": '
    return Conflict(f"{error}{correction.revision}.", correction=show_correction(current))


def _begin_revision(correction: Correction, run: Run, author: str) -> None:
    """Under the flow's lock."""
    if correction.pk:
        correction.earlier = [*correction.earlier, correction.state]
    flow = Flow.objects.filter(pk=run.flow_id)
    flow.update(corrections_seq=F("corrections_seq") + 1)
    correction.revision, correction.author = flow.values_list("corrections_seq", flat=True).get(), author
    # Another machine's clock may be ahead.
    correction.corrected_at = max(timezone.now(), (run.started_at or run.created_at) + timedelta(microseconds=1))
