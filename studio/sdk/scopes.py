"""The variables as a function sees them: a view of the engine's frames, which copies a value only when it is read."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, cast

from graph.plan import PlanNode
from graph.structural import LOOP_INDEX, LOOP_TOTAL
from graph.values import MISSING
from runtime.frames import Frame
from studio.sdk.context import WorkflowContext
from studio.sdk.copies import Copies

OUTPUT_SUFFIX = "_output"


class Scope:
    """A frame, and the scopes around it. Every level that a script makes is a chain, so all its writes are upstream."""

    __slots__ = ("copies", "frame", "isolated", "loop", "offered", "outer")

    def __init__(
        self, frame: Frame, outer: "Scope | None" = None, loop: PlanNode | None = None, parallel: bool = False
    ) -> None:
        self.frame, self.outer, self.loop = frame, outer, loop
        self.isolated: Scope | None = self if parallel else outer and outer.isolated
        """The innermost parallel iteration."""
        self.copies: Copies = Copies() if parallel or not outer else outer.copies
        self.offered: Mapping[str, Any] | None = None
        """The variables that its latest function returned, for that function's guardrail."""

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def read(self, name: str) -> Any:
        """The value, or MISSING. A copy is left in the frame, where the later steps and their prompts find it."""
        isolated, outside = self.isolated, False
        for scope in self.outwards():
            frame = scope.frame
            if name in frame.loop_variables:
                if not isolated:
                    return frame.loop_variables[name]
                kept = isolated.frame.inherited if outside else frame.loop_variables
                return self._keep(kept, name, frame.loop_variables[name], objects=False)
            if name in frame.writes or name in frame.inherited:
                writes = frame.writes.get(name)
                value = writes[max(writes)] if writes else frame.inherited[name]
                if isolated and outside:
                    return self._keep(isolated.frame.inherited, name, value, objects=True)
                # What the run was given must be the same for the next run.
                return value if writes or scope.outer else self._keep(frame.inherited, name, value, objects=False)
            outside = outside or scope is isolated
        return self._item_key(name) if "." in name else self._output_named(name)

    def names(self) -> Iterator[str]:
        """Some more than once."""
        for scope in reversed(list(self.outwards())):
            frame = scope.frame
            yield from (*frame.inherited, *frame.writes, *frame.loop_variables)
        for name in self.frame.level.loop_names:
            if isinstance(item := self.read(name), Mapping):
                yield from (f"{name}.{key}" for key in item if isinstance(key, str))

    def previous_result(self, node: PlanNode) -> Any:
        if node.position:
            return self.frame.records[node.position - 1].output
        if not (self.outer and self.loop):
            return None
        before = self.outer.previous_result(self.loop)
        return self.copies.of(before, objects=True) if self.isolated is self else before

    def loop_state(self) -> dict[str, Any] | None:
        variables = dict(self.frame.loop_variables)
        if not variables:
            return None
        index, total = variables.pop(LOOP_INDEX), variables.pop(LOOP_TOTAL)
        return {**{name: self.read(name) for name in variables}, "index": index, "total": total}

    def _keep(self, kept: Mapping[str, Any], name: str, value: Any, *, objects: bool) -> Any:
        made = cast(dict[str, Any], kept)[name] = self.copies.of(value, objects=objects)
        return made

    def _item_key(self, name: str) -> Any:
        element, _, key = name.partition(".")
        item = self.read(element) if element in self.frame.level.loop_names else None
        return item[key] if isinstance(item, Mapping) and key in item else MISSING

    def _output_named(self, name: str) -> Any:
        """PraisonAI's name for the output of an earlier step."""
        for scope in self.outwards() if name.endswith(OUTPUT_SUFFIX) else ():
            for position, record in reversed(scope.frame.records.items()):
                if scope.frame.level.nodes[position].title + OUTPUT_SUFFIX == name:
                    return self.copies.of(record.output, objects=True) if self.isolated else record.output
        return MISSING


class Variables(MutableMapping[str, Any]):
    __slots__ = ("_assigned", "_scope")

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._assigned: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        is_own = name in self._assigned or not isinstance(name, str)
        value = self._assigned[name] if is_own else self._scope.read(name)
        if value is MISSING:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        self._assigned[name] = value

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._assigned[name] = MISSING

    def __iter__(self) -> Iterator[str]:
        names = dict.fromkeys(self._scope.names()) | self._assigned
        return (name for name, value in names.items() if value is not MISSING)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(self.copy())

    def copy(self) -> dict[str, Any]:
        return dict(self)

    def __or__(self, other: Mapping[str, Any]) -> dict[str, Any]:
        return {**self, **other}


class Context(WorkflowContext):
    """Its `previous_result` is found only if it is read, since a parallel iteration must copy it."""

    def __init__(self, text: str, scope: Scope, node: PlanNode) -> None:
        self.input, self.current_step, self.variables = text, node.title, Variables(scope)
        self._scope, self._node = scope, node
        self._previous: Any = MISSING

    @property
    def previous_result(self) -> Any:
        return self._scope.previous_result(self._node) if self._previous is MISSING else self._previous

    @previous_result.setter
    def previous_result(self, value: Any) -> None:
        self._previous = value
