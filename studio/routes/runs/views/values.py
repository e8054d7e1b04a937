"""Any value of a run: its output, a step's, an item, or a part of one of those."""

from typing import Any, get_args

from django.http import HttpResponseBase
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from graph.problems import Refusal
from studio.api.paging import Paging
from studio.api.requests import built_from, checked
from studio.api.streams import streamed
from studio.reports.presenting import why_output_is_partly_done
from studio.reports.values.export import export_value
from studio.reports.values.keys import show_sheet
from studio.reports.values.pages import show_value
from studio.reports.values.places import Key, Part, Place, read_path, value_at
from studio.routes.runs.queries import CONTENT_TYPES, ColumnsQuery, HeadersQuery, PathField
from studio.routes.runs.selections import choices_from
from studio.routes.runs.views.base import RunRoutes
from studio.routes.runs.views.downloads import download_name

VALUE_TYPES = CONTENT_TYPES | {"md": "text/markdown; charset=utf-8"}


class PlaceQuery(serializers.Serializer[Any]):
    step = serializers.CharField(required=False, help_text="Without one, the value is the run's output")
    part = serializers.ChoiceField(
        get_args(Part), default="output", help_text="set_aside is a list step's, and item a loop's"
    )
    iteration = PathField()
    path = serializers.CharField(
        required=False,
        trim_whitespace=False,
        help_text='The way into it: body.orders, or as JSON where a key has a dot, ["body", "a.b", 0]',
    )

    def validate_path(self, text: str) -> tuple[Key, ...]:
        try:
            return read_path(text)
        except Refusal as refusal:
            raise serializers.ValidationError(str(refusal)) from None


class ValueQuery(PlaceQuery, HeadersQuery):
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=Paging.default_limit, min_value=1, max_value=Paging.max_limit)


class ValueExportQuery(PlaceQuery, ColumnsQuery):
    format = serializers.ChoiceField(list(VALUE_TYPES), default="csv", help_text="md is for a text")
    status = serializers.RegexField(
        "^new$",
        required=False,
        help_text="new gives only the new rows of a loop's list",
        error_messages={"invalid": 'A list takes only "new".'},
    )


class CutSerializer(serializers.Serializer[Any]):
    path = serializers.ListField(child=serializers.JSONField(), help_text="The keys and indexes from `value` to it")
    length = serializers.IntegerField(help_text="The characters, entries or fields of the whole")


class RowEndingSerializer(serializers.Serializer[Any]):
    index = serializers.IntegerField(help_text="In the whole list")
    status = serializers.CharField()
    error = serializers.CharField(allow_null=True)


class SheetSerializer(serializers.Serializer[Any]):
    step = serializers.CharField(help_text="The step that has its choice of columns, for `columns/`")
    prefix = serializers.CharField(help_text="A column's key is this, and then the way to it from the row")
    outputs = serializers.DictField(
        child=serializers.CharField(), help_text="The keys of the fields that hold the outputs of a loop's steps"
    )
    intermediate = serializers.ListField(child=serializers.CharField(), help_text="The keys of those that start hidden")
    has_unchanged = serializers.BooleanField(help_text="Its loop has unchanged rows, which `status=new` leaves out")
    endings = RowEndingSerializer(
        many=True, allow_null=True, help_text="Of this page's rows that are not done. Null if no loop made the rows"
    )


class ValuePageSerializer(serializers.Serializer[Any]):
    value = serializers.JSONField(allow_null=True, help_text="Of a list, the entries from `offset`")
    count = serializers.IntegerField(allow_null=True, help_text="The length of a list")
    cuts = CutSerializer(many=True, help_text="What is shortened inside `value`. Ask for each by its own path")
    sheet = SheetSerializer(required=False, help_text="Of a list whose columns can be chosen")


def _file_name(place: Place) -> str:
    """So that two lists of one run do not have one name."""
    part = [] if place.step and place.part == "output" else [place.part.replace("_", "-")]
    item = [index + 1 for index in place.iteration]
    path = [key + 1 if isinstance(key, int) else key for key in place.path]
    return slugify("-".join(map(str, [place.step or "", *part, *item, *path]))[:100], allow_unicode=True)


class ValueRoutes(RunRoutes):
    @extend_schema(parameters=[ValueQuery], responses=ValuePageSerializer)
    @action(["get"], detail=True)
    def value(self, request: Request, pk: str) -> Response:
        """A page of a list, a whole text, or an object without the long lists and texts in it."""
        run, query = self.run("view"), checked(ValueQuery, request.query_params)
        place, offset, limit = built_from(query, Place), query["offset"], query["limit"]
        value = value_at(run, place, headers=query["headers"])
        sheet = show_sheet(run, place, value, offset, limit)
        return Response(show_value(value, offset, limit) | ({"sheet": sheet} if sheet else {}))

    @extend_schema(
        parameters=[ValueExportQuery], responses={(200, type): OpenApiTypes.BINARY for type in VALUE_TYPES.values()}
    )
    @action(["get"], detail=True, url_path="value/export")
    def value_export(self, request: Request, pk: str) -> HttpResponseBase:
        """A list with a row for each entry and a column for each field, or a text as it is."""
        run, query = self.run("view"), checked(ValueExportQuery, request.query_params)
        place, format = built_from(query, Place), query["format"]
        # A text or a list of groups has no column in which to say so.
        mark = "-partly-done" if why_output_is_partly_done(run, place.step) else ""
        mark += "-new" * ("status" in query)
        name = download_name(run, f"-{_file_name(place)}{mark}.{format.removeprefix('plain-')}")
        choices = choices_from(query["choices"]) if "choices" in query else None
        pieces = export_value(
            run, place, format, which=query.get("columns"), choices=choices, only_new="status" in query
        )
        return streamed(pieces, VALUE_TYPES[format], name)
