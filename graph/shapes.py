"""What is known of values before a run, and from that, what a node can read. The editor's pickers show this."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import Any, Literal

from graph.datasets import LISTS
from graph.embedded_json import find_json
from graph.files import FILE_KEY
from graph.inputs import TYPES, InputType
from graph.kinds import SECRETS, Local
from graph.names import viewpoints
from graph.plan import Level, Plan, PlanNode
from graph.rows import RowLayout
from graph.structural import LOOP_ERRORS, LOOP_INDEX, LOOP_OUTPUTS, LOOP_TOTAL, ListSettings, StartSettings
from graph.values import as_text
from graph.wiring import element_name

Origin = Literal["item", "loop", "step", "variable", "input", "secret"]

DEEPEST_FIELD = 6
MOST_NAMES = 1000
MOST_LATE_LISTS = 20
LONGEST_SAMPLE = 80
SCHEMA_TYPES: Mapping[str, InputType] = {
    "string": "text",
    "number": "number",
    "integer": "number",
    "boolean": "boolean",
    "array": "list",
    "object": "object",
}


@dataclass(frozen=True)
class Shape:
    type: InputType = "any"
    fields: Mapping[str, "Shape"] = field(default_factory=dict)
    element: "Shape | None" = None
    length: int | None = None
    sample: str | None = None
    declared: bool = False
    """By the flow as it is now, which counts for more than a value that an earlier version gave."""
    is_date: bool = False
    """Text that a schema holds to YYYY-MM-DD."""

    @classmethod
    def of_value(cls, value: Any) -> "Shape":
        if isinstance(value, cls):
            return value
        if isinstance(value, dict):
            return cls("object", {key: cls.of_value(entry) for key, entry in value.items()})
        if isinstance(value, LISTS):
            return cls("list", element=cls.of_value(value[0]) if value else None, length=len(value))
        return cls(TYPES.get(type(value), "any"), length=_length_in(value), sample=as_text(value)[:LONGEST_SAMPLE])

    @classmethod
    def of_schema(cls, schema: Any) -> "Shape":
        if not isinstance(schema, dict):
            return cls()
        if isinstance(properties := schema.get("properties"), dict):
            return cls("object", {key: cls.of_schema(entry) for key, entry in properties.items()}, declared=True)
        if "items" in schema:
            return cls("list", element=cls.of_schema(schema["items"]), declared=True)
        written = schema.get("type")
        # A field that may be empty is of its type or null.
        types = [each for each in written if each != "null"] if isinstance(written, list) else [written]
        type_ = SCHEMA_TYPES.get(str(types[0]), "any") if len(types) == 1 else "any"
        return cls(type_, declared=type_ not in ("any", "object"), is_date=schema.get("format") == "date")

    def as_example(self) -> Any:
        """A value of this shape, with shapes for its plain parts. `of_value` takes it back."""
        if self.fields:
            return {key: inner.as_example() for key, inner in self.fields.items()}
        return [self.element.as_example()] if self.element else self

    def seen_as(self, seen: "Shape") -> "Shape":
        """With the samples, lengths and further fields of a value that it has had."""
        if seen.type == "any" or (self.declared and self.type != seen.type):
            return self
        if not self.declared:
            return replace(seen, element=seen.element or self.element)
        fields = {key: inner.seen_as(seen.fields.get(key, Shape())) for key, inner in self.fields.items()}
        return replace(self, fields=fields, length=seen.length, sample=seen.sample)


def _length_in(value: Any) -> int | None:
    """A loop also takes text that holds a JSON list, as models write it."""
    try:
        entries = find_json(value) if isinstance(value, str) and "[" in value else None
    except ValueError:
        return None
    return len(entries) if isinstance(entries, list) else None


@dataclass(frozen=True)
class NameInScope:
    expression: str
    label: str
    type: InputType
    origin: Origin
    length: int | None
    sample: str | None
    columns: tuple[str, ...]
    """Of a list of rows."""
    files: str | None
    """The expression that gives its file or its files, if it is one or a list of files or of documents."""
    row: Shape | None
    """Of a list."""


class Shapes:
    def __init__(
        self, plan: Plan, attached: Mapping[str, Shape], seen: Callable[[str], Shape] = lambda name: Shape()
    ) -> None:
        """`attached` holds the shapes of the inputs whose values are known, and `seen` gives a name's latest."""
        self.plan, self._seen = plan, cache(seen)
        self.inputs = {
            name: attached.get(name) or (Shape.of_value(each.default) if each.default else Shape(each.type))
            for name, each in plan.inputs.items()
        }
        self.elements: dict[PlanNode, Shape] = {}
        self.outputs: dict[PlanNode, Shape] = {}
        self._work_out(plan.top)

    def _work_out(self, level: Level) -> None:
        for node in level.nodes:
            if node.body:
                row = self.row(node, "items")
                self.elements[node] = Shape("list", element=row) if node.config.get("batch_size") else row
                self._work_out(node.body)
                self.outputs[node] = _loop_output(node, node.body, self.outputs.__getitem__, self.elements[node])
            elif node.is_a(ListSettings):
                self.outputs[node] = Shape("list", element=self._row_given_by(node))
            else:
                self.outputs[node] = output_shape(node)

    def names(
        self,
        node: PlanNode,
        *,
        inside: bool = False,
        secrets: Iterable[str] = (),
    ) -> list[NameInScope]:
        """Nearest first, each followed by its fields."""
        roots: dict[str, tuple[Origin, Shape]] = {}
        for name, origin, shape in self._roots(node, inside):
            if name not in roots:
                roots[name] = origin, shape.seen_as(self._seen(name))
        names: list[NameInScope] = []
        for name, (origin, shape) in roots.items():
            # One wide value must not crowd out the names after it, nor the lists at its own end.
            expanded = list(_expand(name, name, origin, shape))
            room = max(1, MOST_NAMES - len(names))
            names += expanded[:room]
            names += islice((each for each in expanded[room:] if each.type == "list"), MOST_LATE_LISTS)
        if node.kind and node.kind.reads_secrets and SECRETS not in roots:
            _, *fields = _expand(SECRETS, SECRETS, "secret", Shape("object", dict.fromkeys(secrets, Shape("text"))))
            names += fields
        return names

    def own_names(self, node: PlanNode, local: Local, seen: Shape) -> list[NameInScope]:
        """The name that only one setting can read, followed by its fields. `seen` is the shape of its latest value."""
        shape = (self.row(node, local.of) if local.of else Shape()).seen_as(seen)
        return list(islice(_expand(local.name, local.name, "item", shape), MOST_NAMES))

    def root_names(self, node: PlanNode) -> set[str]:
        return {name for name, _, _ in self._roots(node, False)}

    def _roots(self, node: PlanNode, inside: bool) -> Iterator[tuple[str, Origin, Shape]]:
        loop_results: list[tuple[str, Origin, Shape]] = []
        for view in viewpoints(self.plan, node, inside=inside):
            if view.loop:
                if element := element_name(view.loop):
                    yield element, "item", self.elements[view.loop]
                yield from ((name, "loop", Shape("number")) for name in (LOOP_INDEX, LOOP_TOTAL))
            for source in reversed(view.level.among(view.upstream)):
                if source.reachable and not source.is_a(StartSettings):
                    output = self.outputs[source]
                    yield source.id, "step", output
                    for name in sorted(source.variables - {LOOP_OUTPUTS, LOOP_ERRORS}):
                        yield name, "variable", output if name == source.policies.output_variable else Shape()
                    if source.body:
                        loop_results += [(name, "variable", Shape("list")) for name in (LOOP_OUTPUTS, LOOP_ERRORS)]
        yield from ((name, "input", shape) for name, shape in self.inputs.items())
        yield from loop_results

    def row(self, node: PlanNode, setting: str) -> Shape:
        """An entry of the list that the setting holds."""
        source = node.templates.get(setting)
        if source and source.constant:
            return Shape.of_value(node.config[setting]).element or Shape()
        if not source or not source.path:
            return Shape()
        root, *keys = source.path
        origin, shape = next((found[1:] for found in self._roots(node, False) if found[0] == root), ("item", Shape()))
        # What was seen under an element's name may be another loop's element.
        if origin != "item":
            shape = shape.seen_as(self._seen(str(root)))
        for key in keys:
            shape = (shape.fields.get(key) if isinstance(key, str) else shape.element) or Shape()
        return shape.element or Shape()

    def _row_given_by(self, node: PlanNode) -> Shape:
        assert node.kind
        step = node.settings
        if not isinstance(step, ListSettings) or step.gives == "same rows" or any(step.faults()):
            return self.row(node, "items")
        lists = (key for key, filling in node.kind.fillings().items() if filling == "passed")
        return Shape.of_value(step.example({key: self.row(node, key).as_example() for key in lists}))


def output_shape(node: PlanNode) -> Shape:
    """As far as the node's own settings tell."""
    if node.body:
        return _loop_output(node, node.body, output_shape, Shape())
    return Shape.of_schema(node.settings.output_schema()) if node.settings else Shape()


def _loop_output(loop: PlanNode, body: Level, output_of: Callable[[PlanNode], Shape], item: Shape) -> Shape:
    members, collect = body.nodes, loop.config.get("collect")
    if collect == "row":
        own = None if item == Shape() else item.as_example()
        entry = output_of(members[0]) if len(members) == 1 else {member.id: output_of(member) for member in members}
        return Shape("list", element=Shape.of_value(RowLayout.of(loop).row(own, entry)))
    if len(members) == 1 or collect == "last":
        endings = [member for member in members if member.back_ports]
        return Shape("list", element=output_of(endings[0]) if len(endings) == 1 else None)
    fields = {member.id if collect == "name" else str(member.position): output_of(member) for member in members}
    return Shape("list", element=Shape("object", fields))


def _files_of(expression: str, shape: Shape) -> str | None:
    fields = (shape.element or shape).fields
    if shape.element and FILE_KEY in fields.get("file", Shape()).fields:
        return f'{expression} | map(attribute="file")'
    return expression if FILE_KEY in fields else None


def _expand(expression: str, label: str, origin: Origin, shape: Shape, depth: int = 0) -> Iterator[NameInScope]:
    columns = tuple(islice(shape.element.fields, MOST_NAMES)) if shape.element else ()
    is_file, files = FILE_KEY in shape.fields, _files_of(expression, shape)
    sample = shape.fields.get("name", shape).sample if is_file else shape.sample
    yield NameInScope(expression, label, shape.type, origin, shape.length, sample, columns, files, shape.element)
    for key, inner in shape.fields.items() if depth < DEEPEST_FIELD and not is_file else ():
        access = f".{key}" if key.isidentifier() else f"[{json.dumps(key, ensure_ascii=False)}]"
        inner_label = key if origin == "item" and not depth else f"{label}.{key}"
        yield from _expand(expression + access, inner_label, origin, inner, depth + 1)
