"""The query strings of the routes that read runs."""

from typing import Any

from rest_framework import serializers

from graph.plan import PlanNode
from graph.problems import Refusal
from graph.structural import LONGEST_PATH
from graph.values import parse_json, quote
from runtime.records import Path
from studio.api.paging import Paging
from studio.runs.api.item_serializers import ITERATION_STATUSES
from studio.runs.items.columns import Column
from studio.runs.items.selection import Alike, Between, Condition, Equals, Selection, Sort
from studio.runs.models import Run
from studio.runs.presenting import chosen_loop, outline_of

LONGEST_SEARCH = 200
COLUMN_KEYS = "item, item.FIELD, step.ID or step.ID.FIELD"
OWN_SORTS: dict[str, Sort] = {"index": "index", "status": "status", "duration": "duration"}


class PathField(serializers.RegexField):
    def __init__(self, *, required: bool = False) -> None:
        pattern = rf"^\[?(\d{{1,6}}([,.] ?\d{{1,6}}){{0,{LONGEST_PATH - 1}}})?\]?$"
        super().__init__(pattern, required=required, error_messages={"invalid": "Write an iteration path as 2,0."})

    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        path: Path = tuple(int(index) for index in text.strip("[]").replace(".", ",").split(",") if index)
        return path


class LoopQuery(serializers.Serializer[Any]):
    loop = serializers.CharField(required=False, help_text="By default the first loop")


class PassQuery(LoopQuery):
    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "parent": PathField()}


class MapQuery(PassQuery):
    squares = serializers.IntegerField(required=False, min_value=1, help_text="At most. By default one for each item")


class ItemQuery(LoopQuery):
    iteration = PathField(required=True)


class SelectionQuery(PassQuery):
    status = serializers.ChoiceField(ITERATION_STATUSES, required=False)
    cause = serializers.CharField(required=False, trim_whitespace=False)
    search = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_SEARCH)
    where = serializers.CharField(
        required=False,
        help_text='JSON. For each column: its text, {"like": text} to ignore case, or [from, below] for numbers',
    )
    sort = serializers.CharField(
        required=False,
        trim_whitespace=False,
        help_text=f"index, status, duration or a column: {COLUMN_KEYS}. A leading - reverses it",
    )


class TableQuery(SelectionQuery):
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=Paging.default_limit, min_value=1, max_value=Paging.max_limit)


def selection_from(run: Run, query: dict[str, Any]) -> tuple[PlanNode, Selection]:
    """The loop and the selection that a checked `SelectionQuery` names."""
    loop = chosen_loop(outline_of(run), query.get("loop"), run)
    order = query.get("sort", "index")
    sort = order.removeprefix("-")
    return loop, Selection(
        loop.id,
        query.get("parent", ()),
        query.get("status"),
        query.get("cause"),
        query.get("search", ""),
        _conditions(loop, query.get("where", "{}")),
        OWN_SORTS.get(sort) or column_of(loop, sort),
        descending=sort != order,
    )


def column_of(loop: PlanNode, key: str) -> Column:
    column = Column.from_key(key)
    if column is None:
        raise Refusal(f"{quote(key)} names no column. Write {COLUMN_KEYS}.")
    assert loop.body
    if column.node is not None and column.node not in loop.body.positions:
        raise Refusal(f"The loop {quote(loop.id)} has no step {quote(column.node)}.")
    return column


def _conditions(loop: PlanNode, text: str) -> tuple[Condition, ...]:
    try:
        where = parse_json(text)
    except ValueError as error:
        raise Refusal(f'"where" cannot be read. {error}') from None
    if not isinstance(where, dict):
        raise Refusal('Write "where" as a JSON object, such as {"item.country": "Peru"}.')
    return tuple(_condition(column_of(loop, key), wanted) for key, wanted in where.items())


def _condition(column: Column, wanted: Any) -> Condition:
    match wanted:
        case str():
            return Equals(column, wanted)
        case {"like": str(text)}:
            return Alike(column, text)
        case [int() | float() | None as low, int() | float() | None as high]:
            return Between(column, low, high)
    raise Refusal(f'In "where", give {quote(column.key)} a text, {{"like": text}}, or two numbers such as [0, 10].')


class StepQuery(serializers.Serializer[Any]):
    node = serializers.CharField(required=False)
    iteration = PathField()
