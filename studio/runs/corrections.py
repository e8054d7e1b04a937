"""Which of a flow's corrections a run has, and what they make of its stored steps.

A run's records are never rewritten. They hold the corrections that its rows had when they ran, and the reader lays
those of today over them. Where the two differ, the steps after the corrected one are stale.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import groupby
from typing import Any, NamedTuple

from graph.choices import open_fields
from graph.plan import Plan, PlanNode
from graph.rows import field_of
from runtime.corrections.rows import Cells, GoneRows, ItemMark, StepInput, digest_of
from runtime.corrections.values import Misfit, fitted, is_same, laid_over
from runtime.records import Corrected
from runtime.step import Step
from runtime.steps.ask import Ask
from runtime.steps.email import Email
from runtime.steps.function import Function
from studio.flows.models import Flow, FlowVersion
from studio.flows.renaming import DELETED, fields_of, nodes_of, renamed_fields, renamed_steps
from studio.results.models import Correction
from studio.runs.deltas import Packed
from studio.runs.models import Iteration, Run
from studio.runs.outline import outline_of
from studio.runs.packing import CORRECTED

IDENTITIES_AT_ONCE = 500


def can_be_corrected(node: PlanNode) -> bool:
    """A call in a loop. A question's answer is a person's already, and a script's function cannot be run from here."""
    is_call = isinstance(node.settings, Step) and node.settings.recorded
    return (
        is_call
        and node.parent is not None
        and not (node.ports or node.is_a(Ask) or node.is_a(Email) or node.is_a(Function))
    )


def takes_corrections(run: Run) -> bool:
    """A run that reuses nothing starts from the steps' own answers. A child's result is corrected in its parent."""
    return not run.within and (run.reuse or run.since < run.stamp)


def is_offered(run: Run, correction: Correction) -> bool:
    return takes_corrections(run) or correction.corrected_at > run.created_at


def by_step(run: Run, version: FlowVersion, plan: Plan) -> list[tuple[str, Correction]]:
    """Oldest first, each with the id that its step has in that version, and with its `field` as it is named there."""
    flow = run.flow
    stored = sorted(Correction.objects.filter(flow=flow, runner=run.runner), key=lambda each: each.version_id)
    found = []
    for made_in, some in groupby(stored, lambda each: each.version_id):
        other = version if made_in == version.pk else flow.versions.get(pk=made_in)
        ids = {id: id for id in plan.nodes} if other is version else _same_steps(flow, other, version)
        steps = {id: node for id, new in ids.items() if (node := plan.nodes.get(new)) and can_be_corrected(node)}
        fields = {id: _same_fields(flow, other, id, node) for id, node in steps.items()}
        for each in (each for each in some if each.node in steps):
            # One for a field that has been deleted rests until the field comes back.
            if (field := fields[each.node].get(each.field, each.field)) != DELETED:
                each.field = field
                found.append((steps[each.node].id, each))
    return sorted(found, key=lambda pair: pair[1].revision)


def _same_fields(flow: Flow, other: FlowVersion, id: str, node: PlanNode) -> dict[str, str]:
    """What has become, in that node, of the answer fields that it lacks and the other version's step had."""
    config, has = nodes_of(other.document)[id].get("config") or {}, fields_of(node.config)
    gone = [name for name in fields_of(config) if has and name not in has]
    renamed = renamed_fields(config, node.config)
    noted = flow.ids_now(other, [f"{step}.{name}" for step in (id, node.id) for name in renamed]) if renamed else {}
    deleted = {place.partition(".")[2] for place, now in noted.items() if now == DELETED}
    return {name: DELETED if name in deleted else renamed.get(name, DELETED) for name in gone}


def _same_steps(flow: Flow, other: FlowVersion, version: FlowVersion) -> dict[str, str]:
    """The id in that version of each step of the other. A flow that is run from a file has no history of renames."""
    theirs, ours = nodes_of(other.document), nodes_of(version.document)
    now = flow.ids_now(version, ours) if version.pk else {id: id for id in ours}
    by_id_now = {id_now: id for id, id_now in now.items()}
    followed = {id: by_id_now[id_now] for id, id_now in flow.ids_now(other, theirs).items() if id_now in by_id_now}
    renamed = renamed_steps(other.document, version.document)
    ids = {id: new for id, new in renamed.items() if new not in followed.values()} | followed
    return {id: new for id, new in ids.items() if theirs[id]["kind"] == ours[new]["kind"]}


class CellCorrection(NamedTuple):
    """A correction as one row of one run has it."""

    node: str
    correction: Correction
    own: Any
    """The step's own answer in that cell, in this run."""
    applies: bool
    """False in a run that began later and reused nothing, and where the value no longer fits the step."""
    changed: Sequence[str]
    """The row's columns and the flow's inputs that go into the step, and are not as they were."""


def is_flagged(run: Run, cell: CellCorrection) -> bool:
    """Its row's input has changed, or its value no longer fits the step."""
    return bool(cell.changed) if cell.applies else takes_corrections(run)


class CorrectedStep(NamedTuple):
    own: Any
    shown: Any
    given: Any
    """What the steps after it were given."""
    corrections: Sequence[CellCorrection]

    @property
    def is_behind(self) -> bool:
        return not is_same(self.shown, self.given)


class RunCorrections:
    """As of one `corrections_seq`."""

    def __init__(self, run_id: uuid.UUID) -> None:
        self.run = run = Run.objects.select_related("flow", "version").defer("steps", "variables").get(pk=run_id)
        self.plan = outline_of(run)
        self.all = by_step(run, run.version, self.plan)
        self._by_id = {each.pk: each for _, each in self.all}
        self._by_row: dict[tuple[str, str], list[Correction]] = defaultdict(list)
        for node, each in self.all:
            for identity in each.identities:
                self._by_row[node, identity].append(each)
        self.loops = {self.plan.nodes[node].parent or "" for node, _ in self.all}
        self._going_in = cache(partial(StepInput, self.plan))

    def find_gone_rows(self, loop: str, rows: Callable[[], Iterable[tuple[int, str, Any]]]) -> None:
        """In an outermost loop that has ended. The engine did this for the corrections that the run began with."""
        began = self.run.started_at
        own = ((node, each) for node, each in self.all if self.plan.nodes[node].parent == loop)
        later = [(node, each) for node, each in own if each.run != self.run.pk and began and each.corrected_at > began]
        present = {identity for *_, identity in self._rows_with(it for _, each in later for it in each.identities)}
        gone = [(node, each) for node, each in later if len(each.items) == 1 and present.isdisjoint(each.identities)]
        if gone:
            marks = [ItemMark(*each.items[0]) for _, each in gone]
            heirs = GoneRows(self.plan, self.plan.nodes[loop], marks, self.run.number_columns).found_in(rows())
            for (node, each), mark in zip(gone, marks, strict=True):
                if heir := heirs.get(mark.identity):
                    self._by_row[node, heir].insert(0, each)

    def places(self, loop: str, *, changed_after: int = 0) -> list[str]:
        """In order, the items that have or had corrections: all, or at least those of later revisions."""
        own = (
            (identity, row) for (node, identity), row in self._by_row.items() if self.plan.nodes[node].parent == loop
        )
        identities = [identity for identity, row in own if any(each.revision > changed_after for each in row)]
        ran_with_some = Iteration.objects.filter(run=self.run.pk, corrected=True).values_list("loop", "path")
        found = [*self._rows_with(identities), *(ran_with_some if identities else ())]
        return sorted({key for its_loop, key, *_ in found if its_loop == loop})

    def _rows_with(self, identities: Iterable[str]) -> list[tuple[str, str, str]]:
        """Of any loop: asked for one, the database would go by that index, and read every row."""
        rows = Iteration.objects.filter(run=self.run.pk).exclude(identity="").values_list("loop", "path", "identity")
        wanted = sorted(set(identities))
        parts = (wanted[start : start + IDENTITIES_AT_ONCE] for start in range(0, len(wanted), IDENTITIES_AT_ONCE))
        return [row for part in parts for row in rows.filter(identity__in=part)]

    def of_step(self, identity: str, step: Packed) -> list[Correction]:
        """Those of a stored step, the ones that were taken back too. A later one in the list goes first."""
        if "status" in step:
            return []
        ran_with = (self._by_id.get(id) for id, *_ in step[CORRECTED][1]) if CORRECTED in step else ()
        return [*filter(None, ran_with), *self._by_row.get((step["node"], identity), ())]

    def laid_over(
        self, step: Packed, stored: Any, corrections: Sequence[Correction], cells: Callable[[], Sequence[Cells]]
    ) -> CorrectedStep:
        """`stored` is the step's output in its record. `cells` gives those of its item and the items around it."""
        node = self.plan.nodes[step["node"]]
        ran_with = Corrected(*step.get(CORRECTED, (stored, ())))
        own, run = ran_with.own, self.run

        def changed(each: Correction) -> list[str]:
            if each.run == run.pk:
                return []
            marks = [ItemMark(*mark) for mark in each.items]
            return self._going_in(node).changed(marks, cells(), changed_inputs(each, self.inputs))

        def fits(each: Correction) -> bool:
            return each.run == run.pk or (is_offered(run, each) and _fits(node, own, each))

        shown, laid = laid_over(ran_with, corrections, changed, fits)
        found = [
            CellCorrection(node.id, each, field_of(own, each.field), applies, names) for each, applies, names in laid
        ]
        return CorrectedStep(own, shown, stored, found)

    @cached_property
    def inputs(self) -> dict[str, str]:
        return input_digests(self.run, self.plan)


def input_digests(run: Run, plan: Plan) -> dict[str, str]:
    """Of the inputs that are no lists. A list of choices or a lookup table grows without changing what a row means."""
    slots: dict[str, Mapping[str, Any]] = {
        name: run.inputs.get(name, {"value": declared.default}) for name, declared in plan.inputs.items()
    }
    plain = {name: slot for name, slot in slots.items() if "length" not in slot and type(slot.get("value")) is not list}
    return {name: digest_of(slot.get("blob", slot.get("value"))) for name, slot in plain.items()}


def changed_inputs(correction: Correction, inputs: Mapping[str, str]) -> list[str]:
    return [name for name, digest in correction.inputs.items() if inputs.get(name, digest) != digest]


def _fits(node: PlanNode, own: Any, correction: Correction) -> bool:
    """Choices that a run fills in are checked when a correction is saved, and when a row runs with it."""
    schema = node.settings.output_schema() if node.settings else {}
    try:
        fitted({} if any(open_fields(schema)) else schema, own, correction.field, correction.value)
    except Misfit:
        return False
    return True
