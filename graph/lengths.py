"""How many iterations a loop has. Runs, previews and the editor all take the figure from here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from graph.names import viewpoints
from graph.plan import Plan, PlanNode
from graph.shapes import Shape


@dataclass(frozen=True)
class LoopLength:
    items: int
    """The length of the list, or the count of a Count loop."""
    limit: int | None = None
    batch_size: int | None = None
    """None for a Count loop, which keeps the setting but does not use it."""

    @property
    def taken(self) -> int:
        return self.items if self.limit is None else min(self.items, self.limit)

    @property
    def iterations(self) -> int:
        return -(-self.taken // (self.batch_size or 1))

    @property
    def iterations_without_limit(self) -> int:
        return LoopLength(self.items, None, self.batch_size).iterations

    def span(self, iteration: int) -> slice:
        """The part of the list that one iteration gets."""
        size = self.batch_size or 1
        return slice(iteration * size, min((iteration + 1) * size, self.taken))


@dataclass(frozen=True)
class KnownLength:
    items: int
    iterations: int | None
    """None if an expression gives the limit or the batch size."""


StepLength = Callable[[PlanNode], int | None]
"""The length of the list that a step other than a loop gives, if that is known."""


def known_lengths(
    plan: Plan, attached: Mapping[str, Shape], given_by: StepLength = lambda node: None
) -> dict[str, KnownLength]:
    """The loops whose length is known before a run, by id. `attached` holds the shapes of the attached files."""
    lists = {name: len(each.default) for name, each in plan.inputs.items() if isinstance(each.default, list)}
    lists |= {
        name: shape.length for name, shape in attached.items() if name in plan.inputs and shape.length is not None
    }
    known: dict[str, KnownLength] = {}
    # In this order, a loop comes after those whose results it can read.
    for loop in plan.nodes.values():
        if loop.is_loop and (items := _known_items(plan, loop, lists, known, given_by)) is not None:
            is_count = loop.config.get("mode") == "count"
            limit, size = loop.config.get("limit"), None if is_count else loop.config.get("batch_size")
            is_plain = all(number is None or _is_count(number) for number in (limit, size))
            known[loop.id] = KnownLength(items, LoopLength(items, limit, size).iterations if is_plain else None)
    return known


def _known_items(
    plan: Plan, loop: PlanNode, lists: Mapping[str, int], known: Mapping[str, KnownLength], given_by: StepLength
) -> int | None:
    if loop.config.get("mode") == "count":
        return loop.config["count"] if _is_count(loop.config.get("count")) else None
    if isinstance(loop.config.get("items"), list):
        return len(loop.config["items"])
    source = loop.templates.get("items")
    if not source or not source.path or len(source.path) > 1:
        return None
    name = str(source.path[0])
    for view in viewpoints(plan, loop):
        if name in view.level.loop_names:
            return None
        for earlier in view.level.among(view.upstream):
            if earlier.id == name and not earlier.body:
                return given_by(earlier)
            if earlier.id == name:
                return known[name].iterations if name in known and not earlier.until else None
            if name in earlier.variables:
                return None
    return lists.get(name)


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0
