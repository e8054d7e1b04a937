"""A flow compiled for running: one level for the top and one for each loop's body.

Sets of a level's nodes are bit masks over their positions, so that scope is decided without a search.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graph.document import Node
from graph.inputs import Input
from graph.kinds import Kind, Policies
from graph.row_keys import RowKey
from graph.structural import LoopSettings, StartSettings
from graph.templates import Reference, Template


@dataclass(eq=False)
class PlanNode:
    """`kind` and `settings` are missing only in a draft with errors, which is never run."""

    id: str
    title: str
    kind: type[Kind] | None
    config: dict[str, Any]
    written: Node
    """As the document has it, errors and all."""
    parent: str | None = None
    settings: Kind | None = None
    policies: Policies = field(default_factory=Policies)
    templates: dict[str, Template] = field(default_factory=dict)
    """The settings that are filled in before the step runs."""
    local_templates: dict[str, Template] = field(default_factory=dict)
    """The settings that the step fills in itself, each with a name of its own: see `Local`."""
    until: Template | None = None
    key: RowKey | None = None
    guardrail: Template | None = None
    fallback: Template | None = None
    output_file: Template | None = None

    position: int = 0
    upstream: int = 0
    exits: list[tuple[str | None, int]] = field(default_factory=list)
    """Each edge to another node of the level, as its port and that node's position."""
    back_ports: set[str | None] = field(default_factory=set)
    reachable: bool = True
    variables: frozenset[str] = frozenset()
    """What it may write, a loop's body included."""
    body: "Level | None" = None
    only_item: int | None = None
    """In a trial of one step, the one item that this loop around it goes through."""
    only_reused: bool = False
    """In the trial of a later step's variant: it takes a stored result, or fails."""

    def is_a(self, kind: type[Kind]) -> bool:
        return self.kind is not None and issubclass(self.kind, kind)

    def walk(self) -> Iterator["PlanNode"]:
        """Itself, and all that is inside it."""
        yield self
        if self.body:
            yield from self.body.walk()

    def references(self) -> Iterator[Reference]:
        """What its settings and its fallback read from the flow."""
        yield from self.fallback.references if self.fallback else ()
        for template in self.templates.values():
            yield from template.references
        for key, template in self.local_templates.items():
            assert self.kind
            own = self.kind.locals()[key].name
            yield from (each for each in template.references if each.name != own)

    @property
    def is_loop(self) -> bool:
        return self.is_a(LoopSettings)

    @property
    def is_batch(self) -> bool:
        return self.body is not None and self.body.inputs_of is not None

    @property
    def ports(self) -> tuple[str, ...]:
        if self.kind is None:
            return ()
        info = self.kind.info
        named = self.config.get(info.ports_from) if info.ports_from else None
        return (*(port for port in named if isinstance(port, str)), *info.ports) if type(named) is list else info.ports


@dataclass(eq=False)
class Level:
    nodes: list[PlanNode]
    """By position."""
    entries: int
    """The nodes that the start of the level leads to."""
    loop_names: frozenset[str] = frozenset()
    """The variables of this loop and those around it. A write to one of them is dropped."""
    inputs_of: Callable[[Any], Mapping[str, Any]] | None = None
    """Set if this is a whole flow, the body of a batch. It sees a row's inputs and nothing from outside."""
    input_columns: Mapping[str, str] = field(default_factory=dict)
    """With `inputs_of`, the column of each input."""

    def __post_init__(self) -> None:
        self.positions = {node.id: node.position for node in self.nodes}
        self.everything = (1 << len(self.nodes)) - 1
        self.count_edges()

    def count_edges(self) -> None:
        self.incoming = [0] * len(self.nodes)
        for node in self.nodes:
            for _, target in node.exits:
                self.incoming[target] += 1
        self.roots = [node for node in self.nodes if not self.incoming[node.position]]

    def among(self, mask: int) -> list[PlanNode]:
        return [node for node in self.nodes if mask >> node.position & 1]

    def walk(self) -> Iterator[PlanNode]:
        """Every node at this level and below, each loop before its body."""
        for node in self.nodes:
            yield from node.walk()


class Wire(NamedTuple):
    source: str
    port: str | None
    target: str


@dataclass(eq=False)
class Plan:
    name: str
    top: Level
    wires: Sequence[Wire] = ()
    """As the document has them, errors and all. A run follows the levels instead."""

    def __post_init__(self) -> None:
        self.nodes = {node.id: node for node in self.top.walk()}

    @property
    def inputs(self) -> Mapping[str, Input]:
        starts = (node.settings for node in self.top.nodes if isinstance(node.settings, StartSettings))
        return next((start.inputs for start in starts), {})

    @property
    def batch(self) -> PlanNode | None:
        """The loop over the rows, if this is a batch."""
        return next((node for node in self.top.nodes if node.is_batch), None)

    def level_of(self, node: PlanNode) -> Level:
        return (node.parent and self.nodes[node.parent].body) or self.top

    def running(self) -> Iterator[PlanNode]:
        """Without the nodes that are parked beside the flow."""
        return (node for node in self.nodes.values() if all(n.reachable for n in (node, *self.loops_around(node))))

    def loops_around(self, node: PlanNode) -> Iterator[PlanNode]:
        """Innermost first."""
        while node.parent:
            node = self.nodes[node.parent]
            yield node


def gets_replies(plan: Plan) -> bool:
    """In a flow that gets none, a value in the shape of a reply is the user's own data, and stays whole."""
    return any(node.kind and node.kind.info.name in ("http", "subflow") for node in plan.nodes.values())
