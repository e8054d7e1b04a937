"""The values that a step saw, read back from its run's records, and only when something asks for one."""

import logging
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any, TypeVar, cast

from django.db import DatabaseError

from graph.inputs import bind_inputs
from graph.plan import Level, Plan, PlanNode
from graph.structural import BATCH_ROW, LOOP_ERRORS, LOOP_INDEX, LOOP_OUTPUTS, LOOP_TOTAL
from graph.values import MISSING
from runtime.activity import Activity
from runtime.context import Attempt, RunContext
from runtime.control import Control
from runtime.edits import with_edits
from runtime.frames import Lookup
from runtime.services import Services
from runtime.step import Step
from studio.runs.upgrade.old_keys import item_identities
from studio.runs.upgrade.tables import INDEX_DIGITS, Packed, Row, StoredRun, indexes_of

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Running one of these again changes nothing, and gives what it gave before.
PURE_KINDS = ("template", "set", "branch", "switch", "output")


@contextmanager
def unless_it_fails() -> Iterator[None]:
    """A file may be gone, and an installed kind may raise anything. Neither may stop the upgrade."""
    try:
        yield
    except DatabaseError:
        raise
    except Exception:
        # The traceback can hold what the run was given, so it is logged only on request.
        logger.debug("A stored call is left as it is", exc_info=True)


def finished(work: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that waits for nothing. On an event loop it could not read the database."""
    try:
        work.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    work.close()
    raise RuntimeError("It waits for something.")


def kind_of(node: PlanNode) -> str:
    return node.kind.info.name if node.kind else ""


class RunValues:
    def __init__(self, stored: StoredRun, plan: Plan, services: Services) -> None:
        self.stored, self.plan, self.services = stored, plan, services
        self._caches: defaultdict[str, dict[Any, Any]] = defaultdict(dict)
        self._context = partial(RunContext, str(stored.id), plan, control=Control(), activity=Activity())

    @cached_property
    def inputs(self) -> dict[str, Any]:
        row, content = self.stored.row, self.stored.content
        given = {name: content(slot) for name, slot in row["inputs"].items()}
        return with_edits(bind_inputs(self.plan.inputs, given), content(row["edits"]) or [])

    def top(self) -> "Scope":
        return Scope(self, self.plan.top, "", (), self.stored.row["steps"], lambda name: self.inputs.get(name, MISSING))

    def attempt(self, node: PlanNode, scope: "Scope", services: Services) -> Attempt:
        """It can make no call."""
        inputs = self.inputs if kind_of(node) == "ask" else {}
        context = self._context(services=services, inputs=inputs, caches=self._caches)
        return Attempt(context, cast(Any, None), node, indexes_of(scope.path), scope.lookup(node), None, 0)


class Scope:
    """The top level, or one item. An item that was running when its process died has no steps on record."""

    def __init__(
        self, run: RunValues, level: Level, path: str, identities: tuple[str, ...], steps: list[Packed], outer: Lookup
    ) -> None:
        self.run, self.level, self.path, self.identities, self._outer = run, level, path, identities, outer
        self.steps = {step["node"]: step for step in steps}
        self._outputs: dict[str, Callable[[], Any]] = {}
        """Of the nodes that have succeeded."""
        self._values: dict[tuple[str, str], Any] = {}
        self._taken = level.entries

    def is_reached(self, node: PlanNode) -> bool:
        return bool(self._taken >> node.position & 1)

    def pass_node(self, node: PlanNode, unrecorded_output: Callable[[], Any] | None) -> None:
        """Call it for each node in turn. `unrecorded_output` is given if other tables say that the node succeeded."""
        if step := self.steps.get(node.id):
            if "status" in step:
                return
            self._outputs[node.id] = partial(self._field, step, "output")
        elif unrecorded_output and self.is_reached(node):
            self._outputs[node.id] = unrecorded_output
        else:
            return
        if len(self.steps) < len(self.level.nodes):
            with unless_it_fails():
                port = "after" if node.body else None
                if node.ports and not node.body:
                    port = cast(Step, node.settings).port(self._value(node, node.id))
                self._taken |= sum({1 << target for edge, target in node.exits if edge == port})

    def run_again(self, node: PlanNode) -> Any:
        """The output of a step that is no call. It is null for an installed kind, which may do anything."""
        if node.body:
            return self.run.stored.entries(node.id, self.path, node.config.get("collect", "position"))
        if kind_of(node) not in PURE_KINDS:
            return None
        return finished(self.settled(node).run(self.run.attempt(node, self, self.run.services)))

    def settled(self, node: PlanNode) -> Step:
        """The step, with its settings filled in as they were."""
        kind = cast(type[Step], node.kind)
        filled = self._field(self.steps[node.id], "settings") if node.id in self.steps else None
        if filled is None:
            lookup = kind.scope(self.lookup(node), self.run.services)
            filled = {name: template.fill(lookup) for name, template in node.templates.items()}
        return kind.model_validate(node.config | filled)

    def inputs(self) -> Mapping[str, Any]:
        """The run's, or in a batch the row's."""
        batch = self.run.plan.batch
        if batch and batch.body and batch.body.inputs_of:
            return batch.body.inputs_of(self._outer(BATCH_ROW))
        return self.run.inputs

    def lookup(self, node: PlanNode) -> Lookup:
        return partial(self._lookup, node.upstream)

    def _lookup(self, upstream: int, name: str) -> Any:
        if name in self.level.loop_names:
            return self._outer(name)
        position = self.level.positions.get(name)
        if position is not None and upstream >> position & 1:
            return self._value(self.level.nodes[position], name) if name in self._outputs else None
        for node in reversed(self.level.among(upstream)):
            writes = name in node.variables and node.id in self._outputs
            if writes and (value := self._value(node, name)) is not MISSING:
                return value
        return self._outer(name)

    def _value(self, node: PlanNode, name: str) -> Any:
        """A node's output, or a variable as it left it."""
        if (node.id, name) not in self._values:
            if name == node.id:
                value = self._outputs[name]()
            elif name == node.policies.output_variable:
                value = self._value(node, node.id)
            elif node.body:
                value = self._left_by(node, name)
            else:
                value = self._value(node, node.id).get(name, MISSING)
            self._values[node.id, name] = value
        return self._values[node.id, name]

    def _left_by(self, loop: PlanNode, name: str) -> Any:
        stored = self.run.stored
        if name == LOOP_OUTPUTS:
            return stored.entries(loop.id, self.path, "last")
        items, errors = Items(self, loop), []
        for row in stored.read_pass(loop.id, self.path):
            items.note_writes(row)
            if name == LOOP_ERRORS and row["status"] == "failed":
                item = stored.item(loop.id, row["path"]) if items.element else None
                errors.append({"index": indexes_of(row["path"])[-1], "item": item, "error": row["error"]})
        return errors if name == LOOP_ERRORS else items.written(name)

    def _field(self, step: Packed, name: str) -> Any:
        stored = self.run.stored
        return stored.field(step, name) if self.path else stored.content(step.get(name, {}))


class Items:
    """The items of one pass of a loop, in order."""

    def __init__(self, outer: Scope, loop: PlanNode) -> None:
        self._outer, self._loop, self._stored = outer, loop, outer.run.stored
        self.element = loop.config.get("loop_var", "item") if loop.config.get("mode") == "linked" else None
        self._writers: dict[str, Packed] = {}
        """By variable, the effects of the last item that wrote it."""

    def scope(self, row: Row) -> Scope:
        """It holds until the item's writes are noted."""
        assert self._loop.body
        outer, path = self._outer, row["path"]
        identities, around = (*outer.identities, row["identity"]), cache(partial(self._around, path))
        return Scope(outer.run, self._loop.body, path, identities, row["record"]["steps"], around)

    def next_rows(self, begun: int) -> Iterator[Row]:
        """The rows that the items after that many would have had as they began, one for each slot of the loop."""
        outer, width = self._outer, self._loop.config.get("concurrency", 1)
        items = self._stored.items(self._loop.id, outer.path)
        identities = item_identities(items, outer.identities, is_linked=bool(self.element))
        for index, identity in islice(enumerate(identities), begun, begun + width):
            yield {"path": f"{outer.path}{index:0{INDEX_DIGITS}d}", "identity": identity, "record": {"steps": []}}

    def note_writes(self, row: Row) -> None:
        self._writers.update(dict.fromkeys(row["effects"].get("writes", ()), row["effects"]))

    def written(self, name: str) -> Any:
        return self._stored.field(self._writers[name], "writes")[name] if name in self._writers else MISSING

    def _around(self, path: str, name: str) -> Any:
        loop = self._loop
        if loop.body and loop.body.inputs_of:
            row = self._stored.item(loop.id, path)
            return row if name == BATCH_ROW else loop.body.inputs_of(row).get(name, MISSING)
        if name == self.element:
            return self._stored.item(loop.id, path)
        if name == LOOP_INDEX:
            return indexes_of(path)[-1]
        if name == LOOP_TOTAL:
            return self._total
        if name in self._writers and loop.config.get("concurrency", 1) == 1:
            return self.written(name)
        return self._outer.lookup(loop)(name)

    @cached_property
    def _total(self) -> int:
        def setting(name: str) -> Any:
            template = self._loop.templates.get(name)
            return template.fill(self._outer.lookup(self._loop)) if template else self._loop.config.get(name)

        whole, limit = self._stored.whole_length(self._loop.id, self._outer.path), setting("limit")
        return whole if limit is None else min(whole, -(-int(limit) // int(setting("batch_size") or 1)))
