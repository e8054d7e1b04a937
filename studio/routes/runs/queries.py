"""The query strings of the routes that read runs."""

from typing import Any, get_args

from rest_framework import serializers

from graph.structural import LONGEST_PATH, MAX_ITERATIONS
from runtime.records import ItemPath
from studio.api.fields import ExactText
from studio.api.paging import Paging
from studio.reports.items.export import WhichColumns
from studio.reports.items.selection import Only
from studio.reports.serializers.items import SELECTED_STATUSES

LONGEST_SEARCH = 200
MOST_ORDERED = 10_000
MOST_NAMED_ITEMS = 100
CONTENT_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "plain-csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl; charset=utf-8",
}
DISAGREES = "disagrees"
ONLY = [*get_args(Only), DISAGREES]
COLUMN_KEYS = "item, item.FIELD, step.ID or step.ID.FIELD"


class PathField(serializers.RegexField):
    def __init__(self, *, required: bool = False) -> None:
        indexes = rf"\d{{1,6}}([,.] ?\d{{1,6}}){{0,{LONGEST_PATH - 1}}}"
        pattern = rf"^{indexes}$|^\[({indexes})?\]$"
        super().__init__(pattern, required=required, error_messages={"invalid": "Write an iteration path as 2,0."})

    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        path: ItemPath = tuple(int(index) for index in text.strip("[]").replace(".", ",").split(",") if index)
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
    status = serializers.ChoiceField(
        SELECTED_STATUSES, required=False, help_text="Those that succeeded are new or unchanged, and may be reused"
    )
    cause = serializers.CharField(required=False, trim_whitespace=False)
    only = serializers.ChoiceField(
        ONLY,
        required=False,
        help_text="corrected has confirmed rows too. A flagged row's input has changed. A row disagrees "
        "if its step's own answer is not the expected one",
    )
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


class RowQuery(SelectionQuery):
    unnest = serializers.CharField(
        required=False,
        trim_whitespace=False,
        help_text="A list column, by its name or its key, such as read.lines. Each of its entries is then a row",
    )


class ColumnsQuery(serializers.Serializer[Any]):
    columns = serializers.ChoiceField(
        get_args(WhichColumns),
        required=False,
        help_text="By default jsonl has all, and the other formats those chosen in the flow's Columns menu",
    )
    choices = serializers.CharField(
        required=False, help_text="JSON, as `columns/` gives. In place of the flow's, for this download"
    )


class ExportQuery(RowQuery, ColumnsQuery):
    format = serializers.ChoiceField(
        list(CONTENT_TYPES),
        default="csv",
        help_text="plain-csv is for programs: no byte order mark, no guard on formulas",
    )


class OrderQuery(RowQuery):
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=MOST_ORDERED, min_value=1, max_value=MOST_ORDERED)


class TableQuery(RowQuery):
    at = PathField()
    items = serializers.ListField(
        child=PathField(required=True),
        default=list,
        max_length=MOST_NAMED_ITEMS,
        help_text="Iteration paths. These items are then given in this order, in place of a page of the selection",
    )
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=Paging.default_limit, min_value=1, max_value=Paging.max_limit)
    columns = serializers.CharField(
        default="", allow_blank=True, max_length=LONGEST_SEARCH, help_text="Only those whose name holds this text"
    )
    also = serializers.ListField(
        child=ExactText(), default=list, help_text="The keys of columns to give even beyond a value's first 200 fields"
    )


class HeadersQuery(serializers.Serializer[Any]):
    headers = serializers.BooleanField(default=False, help_text="Keep the headers of HTTP replies, cookies included")


class StepQuery(serializers.Serializer[Any]):
    node = serializers.CharField(required=False)
    iteration = PathField()


class TrailQuery(serializers.Serializer[Any]):
    iteration = PathField()


class EditQuery(serializers.Serializer[Any]):
    loop = serializers.CharField()
    index = serializers.IntegerField(min_value=0, max_value=MAX_ITERATIONS - 1)
