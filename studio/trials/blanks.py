"""A step's output with nothing in it: a first fallback, on which the steps that read its fields still work."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jinja2 import nodes

from graph.approvals import DECISION, REJECTED, has_exits
from graph.cells import find_column
from graph.datasets import LISTS
from graph.files import FILE_KEY
from graph.plan import Plan, PlanNode
from graph.shapes import DEEPEST_FIELD, Shape, output_shape
from graph.structural import ListSettings
from graph.templates.paths import KeyPath, plain_path
from graph.templates.syntax import trees_in
from runtime.steps.branch import Branch
from runtime.steps.http import Http
from runtime.steps.switch import DEFAULT, Switch
from studio.trials.known import NotKnown
from studio.trials.sample import Sample

MOST_FIELDS = 100


def blank_output(sample: Sample, node: PlanNode) -> Any:
    """It has the fields that the step declares, those of its latest result, and those that other steps read."""
    shape = output_shape(node)
    if shape.type == "list" or node.is_a(ListSettings):
        return []
    # Their output also chooses the way on.
    if node.is_a(Branch) or node.is_a(Switch):
        return False if node.is_a(Branch) else DEFAULT
    if has_exits(node):
        return {DECISION: REJECTED}
    with suppress(NotKnown):
        latest = sample.output(node)
        if node.is_a(Http) and isinstance(latest, dict):
            # A reply has dozens of headers, which hardly any flow reads.
            latest = latest | {"headers": {}}
        shape = shape.seen_as(Shape("list") if isinstance(latest, LISTS) else Shape.of_value(latest))
    blank = _blank(shape, 0)
    if node.is_a(Http):
        # Most are pages, and every filter for text takes an empty one. With a status it counts as a reply.
        blank = {"body": "", "status": 0} | {key: inner for key, inner in (blank or {}).items() if inner is not None}
    for keys in _keys_read(sample.plan, node):
        blank = _with_keys(blank, keys)
    return blank


def _blank(shape: Shape, depth: int) -> Any:
    if shape.type == "object" and FILE_KEY not in shape.fields:
        fields = list(shape.fields.items())[:MOST_FIELDS] if depth < DEEPEST_FIELD else []
        return {key: _blank(inner, depth + 1) for key, inner in fields}
    return {"text": "", "list": []}.get(shape.type)


def _with_keys(blank: Any, keys: KeyPath) -> Any:
    if not keys or isinstance(blank, list):
        return blank
    if isinstance(keys[0], int):
        return blank or []
    fields = blank or {}
    key = find_column(keys[0], fields) or keys[0]
    return {**fields, key: _with_keys(fields.get(key), keys[1:])}


def _keys_read(plan: Plan, node: PlanNode) -> Iterator[KeyPath]:
    names = {node.id, node.policies.output_variable}
    readers = (each for each in plan.nodes.values() if any(read.name in names for read in each.references()))
    for tree in (tree for reader in readers for tree in trees_in(reader.config)):
        paths = map(plain_path, (tree, *tree.find_all((nodes.Getattr, nodes.Getitem))))
        yield from (path[1:] for path in paths if path and path[0] in names)
