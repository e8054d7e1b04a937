"""Which of a flow's corrections a run has, and what they make of its stored steps.

A run's records are never rewritten. They hold the corrections that its rows had when they ran, and the reader lays
those of today over them. Where the two differ, the steps after the corrected one are stale.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from graph.batches import batch_plan
from graph.choices import open_fields
from graph.plan import Plan, PlanNode
from graph.validator import draft_plan
from graph.wiring import element_name
from runtime import corrections as engine
from runtime.catalogue import catalogue
from runtime.corrections import WHOLE, Cells, ItemMark, Misfit, digest_of, fitted, with_value
from runtime.step import Step
from runtime.steps.function import Function
from studio.flows.models import Flow, FlowVersion
from studio.flows.renaming import nodes_of, renamed_fields, renamed_steps
from studio.results.models import Correction
from studio.runs.deltas import Packed
from studio.runs.models import Iteration, Run
from studio.runs.packing import CORRECTED

IDENTITIES_AT_ONCE = 500


def can_be_corrected(node: PlanNode) -> bool:
    """A call in a loop. One with exits has decided its row's way, and a script's function cannot be run again here."""
    is_call = isinstance(node.settings, Step) and node.settings.recorded and not node.is_a(Function)
    return is_call and node.parent is not None and not node.ports


def takes_corrections(run: Run) -> bool:
    """A run that reuses nothing starts from the steps' own answers. A child's result is corrected in its parent."""
    return not run.within and (run.reuse or run.since < run.stamp)


def for_engine(run: Run, plan: Plan, version: FlowVersion) -> dict[str, list[engine.Correction]]:
    """As they were when the run began, so that a resumed row goes the way that it went before.

    `version` need not be saved.
    """
    if not (takes_corrections(run) and run.flow.corrections_seq):
        return {}
    found = defaultdict(list)
    for node, each in _by_step(run.flow, version, plan):
        if then := each.state_at(run.started_at):
            marks = [ItemMark(*mark) for mark in then["items"]]
            found[node].append(
                engine.Correction(each.pk, then["revision"], each.field, then["value"], marks, each.identities)
            )
    return found


def _by_step(flow: Flow, version: FlowVersion, plan: Plan) -> list[tuple[str, Correction]]:
    """Oldest first, each with the id that its step has in that version, and with its `field` as it is named there."""
    stored = sorted(Correction.objects.filter(flow=flow), key=lambda each: each.version_id)
    found = []
    for made_in, some in groupby(stored, lambda each: each.version_id):
        other = version if made_in == version.pk else flow.versions.get(pk=made_in)
        ids = {id: id for id in plan.nodes} if other is version else _same_steps(flow, other, version)
        steps = {id: node for id, new in ids.items() if (node := plan.nodes.get(new)) and can_be_corrected(node)}
        theirs = nodes_of(other.document)
        fields = {id: renamed_fields(theirs[id].get("config", {}), node.config) for id, node in steps.items()}
        for each in (each for each in some if each.node in steps):
            each.field = fields[each.node].get(each.field, each.field)
            found.append((steps[each.node].id, each))
    return sorted(found, key=lambda pair: pair[1].revision)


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


class CorrectedStep(NamedTuple):
    own: Any
    shown: Any
    is_behind: bool
    """The steps after it were given something else."""
    corrections: Sequence[CellCorrection]


class RunCorrections:
    """As of one `corrections_seq`."""

    def __init__(self, run_id: uuid.UUID) -> None:
        self.run = run = Run.objects.select_related("flow", "version").defer("steps", "variables").get(pk=run_id)
        plan, batch = draft_plan(run.version.document, catalogue())[0], run.as_batch
        self.plan = batch_plan(plan, batch, catalogue()) if batch else plan
        self.all = _by_step(run.flow, run.version, self.plan)
        self._by_id = {each.pk: each for _, each in self.all}
        self._by_row: dict[tuple[str, str], list[Correction]] = defaultdict(list)
        for node, each in self.all:
            for identity in each.identities:
                self._by_row[node, identity].append(each)
        self.loops = {self.plan.nodes[node].parent or "" for node, _ in self.all}

    def places(self, loop: str, *, changed_after: int = 0) -> list[str]:
        """In order, the items that have or had corrections: all, or at least those of later revisions."""
        in_loop = (each for node, each in self.all if self.plan.nodes[node].parent == loop)
        identities = sorted({it for each in in_loop if each.revision > changed_after for it in each.identities})
        # The loop is left out of the queries, or the database would go by its index and read every row.
        rows = Iteration.objects.filter(run=self.run.pk).values_list("loop", "path")
        found = set(rows.filter(corrected=True)) if identities else set()
        for start in range(0, len(identities), IDENTITIES_AT_ONCE):
            found.update(rows.exclude(identity="").filter(identity__in=identities[start : start + IDENTITIES_AT_ONCE]))
        return sorted(key for its_loop, key in found if its_loop == loop)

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
        own, ran_with = step.get(CORRECTED, (stored, ()))
        verdicts = {id: (revision, fits) for id, revision, fits in ran_with}
        shown, found = own, []
        for each in {each.field: each for each in corrections if not each.is_taken_back}.values():
            is_from_here = each.run == self.run.pk
            changed = [] if is_from_here else self._changed(node, each, cells())
            # It was made after this row had run, for other cells.
            if changed and each.pk not in verdicts:
                continue
            revision, applies = verdicts.get(each.pk, (None, False))
            if revision != each.revision:
                is_offered = takes_corrections(self.run) or each.corrected_at > self.run.created_at
                applies = is_from_here or (is_offered and _fits(node, own, each))
            shown = with_value(shown, each.field, each.value) if applies else shown
            found.append(CellCorrection(node.id, each, _cell_of(own, each.field), applies, changed))
        return CorrectedStep(own, shown, not is_same(shown, stored), found)

    def _changed(self, node: PlanNode, correction: Correction, cells: Sequence[Cells]) -> list[str]:
        loops = reversed(list(self.plan.loops_around(node)))
        columns = [
            (element_name(loop) or "item") if name == WHOLE else name
            for loop, now, mark in zip(loops, cells, [ItemMark(*each) for each in correction.items], strict=False)
            for name in mark.reads
            if mark.under_old_names(now).get(name) != mark.cells[name]
        ]
        return columns + [name for name, digest in correction.inputs.items() if self.inputs.get(name, digest) != digest]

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


def is_same(one: Any, other: Any) -> bool:
    """Python finds 1 equal to true."""
    return bool(one == other) and digest_of([one]) == digest_of([other])


def _cell_of(output: Any, field: str | None) -> Any:
    return output if field is None else output.get(field) if isinstance(output, dict) else None


def _fits(node: PlanNode, own: Any, correction: Correction) -> bool:
    """Choices that a run fills in are checked when a correction is saved, and when a row runs with it."""
    schema = node.settings.output_schema() if node.settings else {}
    try:
        fitted({} if any(open_fields(schema)) else schema, own, correction.field, correction.value)
    except Misfit:
        return False
    return True


def corrections_in(run_id: uuid.UUID) -> RunCorrections | None:
    """None if the flow has never had any for this run's steps."""
    state = Run.objects.filter(pk=run_id, within={}).values_list("flow__corrections_seq", "flow__revision").first()
    found = _corrections_in(run_id, state) if state and state[0] else None
    return found if found and found.all else None


@lru_cache(maxsize=16)
def _corrections_in(run_id: uuid.UUID, state: tuple[int, int]) -> RunCorrections:
    return RunCorrections(run_id)
