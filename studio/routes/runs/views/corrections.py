"""Correcting a run's results."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from graph.structural import LONGEST_PATH, MAX_ITERATIONS
from graph.values import MISSING
from studio.api.errors import RefusalSerializer
from studio.api.fields import ExactText
from studio.api.requests import Form, checked
from studio.reports.correcting import Cell, take_back
from studio.reports.items.correction_marks import marks_of, show_correction
from studio.reports.presenting import chosen_loop
from studio.reports.scoring.examples import labelled_answer
from studio.reports.serializers.items import CellCorrectionSerializer
from studio.routes.runs.queries import PassQuery
from studio.routes.runs.views.base import RunRoutes
from studio.runs.models import Run
from studio.runs.outline import outline_of

SEEN = "The `revision` of the correction that you saw"


def _index() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_ITERATIONS - 1)


class CellQuery(PassQuery):
    index = _index()
    node = serializers.CharField()
    field = ExactText(required=False, help_text="A key of the step's output. Left out for one without fields")
    expected = serializers.BooleanField(required=False, help_text="Also give `expected`")


class NewCorrectionSerializer(Form):
    loop = serializers.CharField(required=False)
    index = _index()
    node = serializers.CharField()
    field = ExactText(required=False, allow_null=True, help_text="A key of the step's output, if that has fields")
    value = serializers.JSONField(required=False, allow_null=True)
    confirm = serializers.BooleanField(required=False, help_text="In place of `value`: the step's own answer is right")
    seen = serializers.IntegerField(
        required=False, allow_null=True, help_text=f"{SEEN}, or null for none. Without it, you replace only your own"
    )

    def get_fields(self) -> dict[str, Any]:
        outer = serializers.ListField(
            child=_index(), required=False, max_length=LONGEST_PATH, help_text="The index in each loop around `loop`"
        )
        return {**super().get_fields(), "parent": outer}

    def validate(self, attrs: Any) -> Any:
        attrs = super().validate(attrs)
        if ("value" in attrs) == attrs.get("confirm", False):
            raise serializers.ValidationError('Give either "value", or "confirm": true.')
        return attrs


class SeenQuery(serializers.Serializer[Any]):
    seen = serializers.IntegerField(required=False, help_text=SEEN)


class CorrectableCellSerializer(serializers.Serializer[Any]):
    value = serializers.JSONField(allow_null=True)
    own = serializers.JSONField(allow_null=True, help_text="The step's own answer")
    schema = serializers.DictField(help_text="The JSON Schema of this cell, with its choices filled in")
    expected = serializers.JSONField(
        required=False, allow_null=True, help_text="The row's label as this cell would hold it, or null for none"
    )
    correction = CellCorrectionSerializer(allow_null=True)


class OvertakenSerializer(RefusalSerializer):
    correction = CellCorrectionSerializer()


class CorrectionCountsSerializer(serializers.Serializer[Any]):
    seq = serializers.IntegerField(help_text="Grows with each change to the flow's corrections")
    corrected = serializers.IntegerField(help_text="Rows in which a person's value is not the step's own")
    confirmed = serializers.IntegerField(help_text="Rows in which it is")
    flagged = serializers.IntegerField(help_text="Rows whose input has changed since they were corrected")
    stale = serializers.IntegerField(help_text="Rows with steps that ran before a correction")
    stale_loops = serializers.ListField(child=serializers.CharField(), help_text="Those that have such rows")
    stale_steps = serializers.ListField(child=serializers.CharField(), help_text="The top-level steps that are stale")
    stale_ahead = serializers.BooleanField(help_text="A call after the loops has yet to run, and lacks a correction")
    elsewhere = serializers.IntegerField(help_text="Once a full run that reuses is done, those that found no row")


def _cell(run: Run, given: dict[str, Any]) -> Cell:
    path = (*given.get("parent", ()), given["index"])
    return Cell(run, given.get("loop"), path, given["node"], given.get("field"))


class CorrectionRoutes(RunRoutes):
    @extend_schema(parameters=[PassQuery], responses=CorrectionCountsSerializer)
    @action(["get"], detail=True)
    def corrections(self, request: Request, pk: str) -> Response:
        """How many rows are corrected, flagged and stale. Without `loop`, in the whole run."""
        run, query = self.run("view"), checked(PassQuery, request.query_params)
        loop = chosen_loop(outline_of(run), query["loop"], run).id if "loop" in query else None
        return Response(marks_of(run).counts(loop, query.get("parent", ())))

    @extend_schema(
        request=NewCorrectionSerializer,
        responses={201: CellCorrectionSerializer, 400: RefusalSerializer, 409: OvertakenSerializer},
    )
    @corrections.mapping.post
    def correct(self, request: Request, pk: str) -> Response:
        """Puts a value in the place of a step's answer, for this row of the flow."""
        run, form = self.run("edit"), checked(NewCorrectionSerializer, request.data)
        cell = _cell(run, form)
        saved = cell.save(form.get("value", cell.own), request.user.get_username(), form.get("seen", MISSING))
        return Response(show_correction(saved), 201)

    @extend_schema(parameters=[CellQuery], responses={200: CorrectableCellSerializer, 400: RefusalSerializer})
    @action(["get"], detail=True, url_path="corrections/cell")
    def cell(self, request: Request, pk: str) -> Response:
        """A cell's whole value, and what may be put there."""
        run, query = self.run("view"), checked(CellQuery, request.query_params)
        cell = _cell(run, query)
        return Response(cell.shown() | ({"expected": labelled_answer(cell)} if query.get("expected") else {}))

    @extend_schema(
        parameters=[OpenApiParameter("correction", int, "path"), SeenQuery],
        responses={204: None, 409: OvertakenSerializer},
    )
    @action(["delete"], detail=True, url_path=r"corrections/(?P<correction>\d{1,15})")
    def take_back(self, request: Request, pk: str, correction: str) -> Response:
        """The row has the step's own answer again."""
        run, query = self.run("edit"), checked(SeenQuery, request.query_params)
        if not run.flow.corrections.filter(pk=correction, runner=run.runner).exists():
            raise NotFound("This flow has no such correction.")
        take_back(run, int(correction), request.user.get_username(), query.get("seen"))
        return Response(status=204)
