"""The names that a step can read, with what is known of their values for one item."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice, starmap
from typing import Any

from graph.datasets import LISTS
from graph.files import FILE_KEY
from graph.inputs import InputType
from graph.names import providers
from graph.plan import PlanNode
from graph.shapes import DEEPEST_FIELD, NameInScope, Shape, Shapes
from graph.structural import ListSettings
from graph.templates import FillError
from graph.templates.paths import KeyPath
from graph.values import MISSING
from runtime.errors import StepError
from runtime.steps.http import Http
from studio.flows.attachments.attaching import attached_shapes
from studio.secrets.models import secret_names
from studio.trials.blanks import blank_output
from studio.trials.first_page import first_page
from studio.trials.known import KnownRows, NotKnown, PartlyKnown, list_in, rows_of
from studio.trials.sample import Sample

# The first row may be a failed item's, or have found no match, and then lacks fields that the others have.
ROWS_COMPARED = 10
MOST_COLUMNS = 200


@dataclass(frozen=True)
class RowColumn:
    path: str
    within: str | None
    type: InputType
    length: int | None
    sample: str | None


@dataclass(frozen=True)
class Scope:
    names: list[dict[str, Any]] = field(default_factory=list)
    own: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    columns: list[RowColumn] = field(default_factory=list)
    blank: Any = None


def scope_of(sample: Sample, node: PlanNode, *, inside: bool) -> Scope:
    flow, lookup = sample.history.flow, sample.scope(node, inside=inside)

    def seen(name: str) -> Shape:
        try:
            shape = Shape() if (value := lookup(name)) is MISSING else _shape_of(value)
        except PartlyKnown as partly:
            shape = reduce(_merged, starmap(_shape_around, partly.lists.items()), Shape())
        except NotKnown:
            return Shape()
        return replace(shape, length=None) if shape.length is not None and _is_cut_short(sample, name) else shape

    def seen_row(setting: str | None) -> Shape:
        with suppress(NotKnown, FillError, StepError):
            return _row_among(list_in(node, setting or "", lookup).rows) or Shape()
        return Shape()

    shapes = Shapes(sample.plan, attached_shapes(flow), seen)
    page = _shape_of(first_page(sample, node)) if node.is_a(Http) else None
    own = {
        setting: shapes.own_names(node, local, page or seen_row(local.of))
        for setting, local in (node.kind.locals() if node.kind else {}).items()
    }
    return Scope(
        [_described(name) for name in shapes.names(node, inside=inside, secrets=secret_names(flow.workspace))],
        {setting: [_described(name) for name in names] for setting, names in own.items()},
        _columns(shapes.row(node, "items").seen_as(seen_row("items"))) if node.is_a(ListSettings) else [],
        blank_output(sample, node),
    )


def _is_cut_short(sample: Sample, name: str) -> bool:
    """Whether a trial's first items decided how long that list is."""
    makers = [node for node in sample.plan.top.nodes if node.id == name or name in node.variables]
    return any(sample.cut_short([node, *providers(sample.plan, node)]) for node in makers)


def _shape_of(value: Any) -> Shape:
    if isinstance(value, LISTS):
        return Shape("list", element=_row_among(value), length=len(value))
    if isinstance(value, dict):
        return Shape("object", {key: _shape_of(entry) for key, entry in value.items()})
    return Shape.of_value(value)


def _shape_around(keys: KeyPath, known: KnownRows) -> Shape:
    inner = Shape("list", element=_row_among(known.rows), length=known.total)
    return reduce(lambda shape, key: Shape("object", {str(key): shape}), reversed(keys), inner)


def _row_among(rows: Sequence[Any]) -> Shape | None:
    first = rows_of(rows, 0, ROWS_COMPARED)
    return reduce(_merged, map(_shape_of, first)) if first else None


def _merged(first: Shape, later: Shape) -> Shape:
    if first.type == "any":
        return first if later.type == "any" else later
    if first.type != later.type:
        return first
    fields = {key: _merged(inner, later.fields.get(key, Shape())) for key, inner in first.fields.items()}
    return replace(first, fields={**fields, **later.fields, **fields}, element=first.element or later.element)


def _described(name: NameInScope) -> dict[str, Any]:
    return {**vars(name), "paths": _columns(name.row) if name.row else []}


def _columns(row: Shape) -> list[RowColumn]:
    if not row.fields:
        return [RowColumn("", None, row.type, row.length, row.sample)] if row.type != "any" else []
    return list(islice(_fields(row, ()), MOST_COLUMNS))


def _fields(shape: Shape, keys: tuple[str, ...]) -> Iterator[RowColumn]:
    for key, inner in shape.fields.items() if len(keys) < DEEPEST_FIELD and FILE_KEY not in shape.fields else ():
        if inner.fields:
            yield from _fields(inner, (*keys, key))
        else:
            yield RowColumn(".".join((*keys, key)), ".".join(keys) or None, inner.type, inner.length, inner.sample)
