"""What is known of the values around one item, from the inputs and the latest results. Nothing is run."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NoReturn

from graph.lengths import LoopLength
from graph.names import Viewpoint, providers
from graph.plan import PlanNode
from graph.structural import LOOP_INDEX, LOOP_TOTAL, ListSettings, StartSettings
from graph.templates import FillError
from graph.values import MISSING
from graph.wiring import element_name
from runtime.errors import StepError
from runtime.records import ItemPath
from studio.execution.starting.retrying import has_the_attached_files
from studio.runs.models import PassRow, Run
from studio.runs.paths import path_key
from studio.runs.reading import LoopReader
from studio.runs.scopes import RebuiltScopes
from studio.trials.effects import Effect, effect_of
from studio.trials.history import History, Trace, edited_items
from studio.trials.known import UNTRIED, AttachedList, NotKnown, list_in, rows_of, stored_value
from studio.trials.staleness import Edits


@dataclass(frozen=True)
class Turn:
    """Where one loop stands. `total` is None, and `element` MISSING, where the list is not known."""

    path: ItemPath
    total: int | None
    element: Any = MISSING


class Sample(RebuiltScopes):
    """Its scopes raise NotKnown for a value that is not known."""

    def __init__(self, history: History, item: ItemPath, given: Mapping[str, Any]) -> None:
        """`item` is cut or filled up to suit each node, and held within the lists that are known.

        It is filled up with each loop's first item, or the first of the sample that was last tried.
        """
        self.history, self.plan, self.item, self.given = history, history.plan, item, given
        self.turn, self.trace = cache(self._turn), cache(self._trace)
        self._input, self.output = cache(self._read_input), cache(self._read_output)
        self.edits = Edits(self.plan)
        self._effects: dict[tuple[PlanNode, ItemPath], Effect] = {}

    def at(self, item: ItemPath) -> "Sample":
        """For another item. What a list step gives is worked out only once for both."""
        other = Sample(self.history, item, self.given)
        other.edits, other._effects = self.edits, self._effects
        return other

    def effect(self, node: PlanNode) -> Effect:
        """Of a list step."""
        if (place := (node, self.path_of(node))) not in self._effects:
            self._effects[place] = effect_of(node, self.scope(node))
        return self._effects[place]

    def cut_short(self, nodes: Iterable[PlanNode]) -> tuple[PlanNode, int] | None:
        """One of these that is a loop whose latest results are only a trial's items, and how many those are."""
        for loop in (node for node in nodes if node.body and not node.parent):
            run = trace.run if (trace := self.trace(loop)) else None
            counts = run.loops.get(loop.id) if run else None
            if (
                run
                and counts
                and (run.sample or run.trial == counts["total"])
                and counts["total"] < counts["source_total"]
            ):
                return loop, counts["total"]
        return None

    def path_of(self, node: PlanNode) -> ItemPath:
        return self.turn(self.plan.nodes[node.parent]).path if node.parent else ()

    def _inherited(self, view: Viewpoint, name: str) -> Callable[[], Any] | None:
        if view.loop is None:
            return partial(self._input, name) if name in self.plan.inputs else None
        is_carried = name not in view.level.loop_names and self._is_carried(view.loop, name)
        return _depends_on_earlier_items if is_carried else None

    def _output_of(self, node: PlanNode) -> Any:
        return self.output(node)

    def _loop_variable(self, loop: PlanNode, name: str) -> Any:
        turn = self.turn(loop)
        total = MISSING if turn.total is None else turn.total
        value = {LOOP_INDEX: turn.path[-1], LOOP_TOTAL: total}.get(name, turn.element)
        if value is MISSING:
            raise NotKnown(UNTRIED)
        return value

    def _is_carried(self, loop: PlanNode, name: str) -> bool:
        is_written = any(name in member.variables for member in loop.body.nodes) if loop.body else False
        return is_written and loop.config.get("concurrency", 1) == 1 and self.turn(loop).path[-1] > 0

    def _read_input(self, name: str) -> Any:
        declared = self.plan.inputs[name]
        if attachment := self.history.flow.attachments.filter(input=name).first():
            return AttachedList(attachment, edited_items(self.history.flow, self.history.last_full))
        with suppress(ValueError):
            if name in self.given:
                return declared.convert(self.given[name])
            if declared.has_default:
                return declared.convert(declared.default)
            if run := next((run for run in self.history.runs[:1] if name in run.inputs), None):
                return declared.convert(stored_value(run, run.inputs[name]))
        raise NotKnown("not known until it is given")

    def _read_output(self, node: PlanNode) -> Any:
        if node.is_a(StartSettings):
            return None
        if not node.is_a(ListSettings) or self._was_skipped(node):
            return self._recorded_output(node)
        try:
            return self.effect(node).output()
        except NotKnown as unknown:
            if self._still_holds(node):
                with suppress(NotKnown):
                    return self._recorded_output(node)
            raise unknown

    def _still_holds(self, node: PlanNode) -> bool:
        """Whether the node's latest result came from the files and the steps as they are now."""
        trace = self.trace(node)
        if not trace or not has_the_attached_files(trace.run, self.plan):
            return False
        return not any(self.edits.since(trace.run, each) for each in (node, *providers(self.plan, node)))

    def _recorded_output(self, node: PlanNode) -> Any:
        trace = self.trace(node)
        step = trace.steps.get(node.id) if trace else None
        if not trace or not step or step.get("status", "succeeded") not in ("succeeded", "skipped"):
            raise NotKnown(UNTRIED)
        if self.edits.changed_columns(trace.run, node):
            raise NotKnown(UNTRIED)
        return step["output"] if node.parent else stored_value(trace.run, step["output"])

    def _was_skipped(self, node: PlanNode) -> bool:
        trace = self.trace(node)
        return trace is not None and trace.steps.get(node.id, {}).get("status") == "skipped"

    def _written(self, node: PlanNode, name: str) -> Any:
        trace = self.trace(node)
        if name == node.policies.output_variable:
            return self.output(node)
        if not node.body:
            written = self.output(node)
            if isinstance(written, dict) and name in written:
                return written[name]
        elif trace and not node.parent and name in trace.run.variables:
            return stored_value(trace.run, trace.run.variables[name])
        raise NotKnown(UNTRIED)

    def _trace(self, node: PlanNode) -> Trace | None:
        """The latest pass for this very item in which the node ended, or which failed before it."""
        traces = self.history.traces(node, self.path_of(node))
        ended = (trace for trace in traces if node.id in trace.steps or trace.error)
        return next((trace for trace in ended if self._had_these_items(trace.run, node)), None)

    def _had_these_items(self, run: Run, node: PlanNode) -> bool:
        """Another file puts other rows in the same places."""
        turns = ((loop, self.turn(loop)) for loop in self.plan.loops_around(node))
        return all(turn.element in (MISSING, _item_in(run, loop, turn.path)) for loop, turn in turns)

    def _turn(self, loop: PlanNode) -> Turn:
        outer = self.path_of(loop)
        wanted = self.item[len(outer)] if len(outer) < len(self.item) else next(iter(self.history.sampled(loop)), 0)
        try:
            return self._turn_in_list(loop, outer, wanted)
        except (NotKnown, FillError, StepError):
            return self._turn_as_run(loop, outer, wanted)

    def _turn_in_list(self, loop: PlanNode, outer: ItemPath, wanted: int) -> Turn:
        limit = self.number(loop, "limit")
        if not element_name(loop):
            count = self.number(loop, "count")
            return _turn_among(None if count is None else LoopLength(count, limit).iterations, outer, wanted)
        items = list_in(loop, "items", self.scope(loop))
        # Only the start of a long reply is read. A run that went through it has its length and all its items.
        is_cut_off = items.total is None and len(loop.templates["items"].path or ()) > 1
        if is_cut_off and (as_run := self._turn_as_run(loop, outer, wanted)).total is not None:
            return as_run
        length = LoopLength(items.total or len(items.rows), limit, self.number(loop, "batch_size"))
        turn = _turn_among(None if items.total is None else length.iterations, outer, wanted)
        span = length.span(turn.path[-1])
        # Rows that were not looked at may belong before these, or in the last batch.
        if not items.is_whole and not (items.is_start and span.stop < len(items.rows)):
            return turn
        elements = rows_of(items.rows, span.start, span.stop)
        return Turn(turn.path, turn.total, elements if length.batch_size else elements[0]) if elements else turn

    def _turn_as_run(self, loop: PlanNode, outer: ItemPath, wanted: int) -> Turn:
        """For a list that is too large to read, from what a run has stored of it."""
        makers = list(providers(self.plan, loop))
        for run in self.history.runs:
            passes = PassRow.objects.filter(run=run, loop=loop.id, path=path_key(outer))
            whole = passes.values_list("whole", flat=True).first()
            if whole is not None and self._had_these_items(run, loop):
                if any(self._has_another_list(run, maker) for maker in makers):
                    break
                turn = _turn_among(whole, outer, wanted)
                if (element := _item_in(run, loop, turn.path)) is not None:
                    return Turn(turn.path, turn.total, element)
                if run is self.history.last_full or not self.history.last_full:
                    return turn
        return _turn_among(None, outer, wanted)

    def _has_another_list(self, run: Run, node: PlanNode) -> bool:
        if node.is_a(ListSettings):
            return self.trace(node) is None or self.edits.since(run, node)
        return self.edits.changed_columns(run, node)

    def number(self, loop: PlanNode, setting: str) -> int | None:
        template = loop.templates.get(setting)
        value = template.fill(self.scope(loop)) if template else loop.config.get(setting)
        return value if type(value) is int and value >= 0 else None


def _depends_on_earlier_items() -> NoReturn:
    raise NotKnown("it depends on the items before this one")


def _turn_among(total: int | None, outer: ItemPath, wanted: int) -> Turn:
    return Turn((*outer, wanted if total is None else max(0, min(wanted, total - 1))), total)


def _item_in(run: Run, loop: PlanNode, path: ItemPath) -> Any:
    return next((item for _, item in LoopReader(run.pk, loop.id).items([path_key(path)])), None)
