"""A step's scope outside a run, rebuilt from whatever is known of the values around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from graph.names import Viewpoint, viewpoints
from graph.plan import Plan, PlanNode
from graph.structural import LOOP_INDEX, LOOP_TOTAL
from graph.values import MISSING
from graph.wiring import element_name
from runtime.frames import Frame, Lookup
from runtime.records import StepRecord


class RebuiltScopes(ABC):
    """The engine's own frames decide which value a name stands for.

    They hold a function in place of each value, so that only the chosen one is read from the database.
    """

    plan: Plan

    def scope(self, node: PlanNode, *, inside: bool = False) -> Lookup:
        return partial(self._lookup, node, inside)

    def _lookup(self, node: PlanNode, inside: bool, name: str) -> Any:
        lookup: Lookup | None = None
        for view in reversed(list(viewpoints(self.plan, node, inside=inside))):
            lookup = self._frame(view, name, lookup).scope(view.upstream)
        read = lookup(name) if lookup else MISSING
        return MISSING if read is MISSING else read()

    def _frame(self, view: Viewpoint, name: str, outer: Lookup | None) -> Frame:
        """A level's frame as a run would have filled it, but only with what is called `name`."""
        if view.loop and name in (LOOP_INDEX, LOOP_TOTAL, element_name(view.loop)):
            frame = Frame(view.level, {}, outer, {name: partial(self._loop_variable, view.loop, name)})
        else:
            inherited = self._inherited(view, name)
            frame = Frame(view.level, {name: inherited} if inherited else {}, outer)
        for source in view.level.among(view.upstream):
            if source.id == name:
                frame.records[source.position] = StepRecord(name, "succeeded", partial(self._output_of, source))
            if name in source.variables and not self._was_skipped(source):
                frame.write(source, {name: partial(self._written, source, name)})
        return frame

    @abstractmethod
    def _loop_variable(self, loop: PlanNode, name: str) -> Any: ...

    @abstractmethod
    def _inherited(self, view: Viewpoint, name: str) -> Callable[[], Any] | None:
        """What gives the value that the level begins with under that name, if it has one."""

    @abstractmethod
    def _output_of(self, node: PlanNode) -> Any: ...

    @abstractmethod
    def _written(self, node: PlanNode, name: str) -> Any: ...

    def _was_skipped(self, node: PlanNode) -> bool:
        return False
