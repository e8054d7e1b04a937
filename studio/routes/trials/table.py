"""The trial table."""

from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from studio.api.errors import RefusalSerializer
from studio.api.fields import texts
from studio.api.requests import checked
from studio.flows.models import Flow
from studio.reports.scoring.verdicts import Verdict
from studio.reports.serializers.items import CorrectedRowSerializer
from studio.reports.serializers.retries import FiguresSerializer
from studio.reports.serializers.runs import RunSummarySerializer
from studio.reports.serializers.scores import PairedDifferenceSerializer, ScoreSerializer
from studio.routes.trials.variants import VariantSerializer
from studio.runs.paths import path_key
from studio.trials.answers import MOST_ROWS, Change
from studio.trials.table import FILTERS, trial_table, variants_table
from studio.workspaces.access import fetch

PAGE_SIZE, LARGEST_PAGE, MOST_KEPT = 50, 200, 200


class TrialTableQuery(serializers.Serializer[Any]):
    variants = serializers.BooleanField(required=False, help_text="A step's variants, in place of the latest trial")
    loop = serializers.CharField(required=False, help_text="Of the trial. By default the first that asks a model")
    node = serializers.CharField(required=False, help_text="Whose variants. By default the step that is scored")
    only = serializers.ChoiceField(list(FILTERS), required=False)
    keep = serializers.ListField(
        child=serializers.RegexField(r"^[0-9]{1,6}(,[0-9]{1,6}){0,9}$"),
        max_length=MOST_KEPT,
        required=False,
        help_text="The paths of rows to list whether or not they pass the filter",
    )
    offset = serializers.IntegerField(min_value=0, max_value=MOST_ROWS, default=0)
    limit = serializers.IntegerField(min_value=0, max_value=LARGEST_PAGE, default=PAGE_SIZE)


class TitledSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(help_text="In the draft")
    title = serializers.CharField()


class TrialColumnSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    name = serializers.CharField()
    node = serializers.CharField(allow_null=True, help_text="By the run's ids; null for a column of the item")


class TrialOutputSerializer(TrialColumnSerializer):
    field = serializers.CharField(allow_null=True)
    correctable = serializers.BooleanField()


class VariantProjectionSerializer(FiguresSerializer):
    items = serializers.IntegerField()


class TriedVariantSerializer(VariantSerializer):
    tried = serializers.DictField(allow_null=True, help_text="The settings that its answers came from")
    to_use = serializers.DictField(allow_null=True, help_text="The settings to give the step in order to use it")
    in_use = serializers.BooleanField(help_text="The step has those of `to_use` now")
    projection = VariantProjectionSerializer(allow_null=True, help_text="For the whole list")


class TrialDifferenceSerializer(PairedDifferenceSerializer):
    compared = serializers.IntegerField(help_text="The rows that succeeded in both")
    changed = serializers.IntegerField(help_text="Of those, the rows with another answer")


class TrialSideSerializer(serializers.Serializer[Any]):
    variant = TriedVariantSerializer(allow_null=True)
    run = RunSummarySerializer(allow_null=True)
    score = ScoreSerializer(allow_null=True)
    base = RunSummarySerializer(allow_null=True, help_text="The run before the last edit, or that of variant A")
    difference = TrialDifferenceSerializer(allow_null=True, help_text="From `base`")


class TrialAnswerSerializer(CorrectedRowSerializer):
    status = serializers.ChoiceField(["queued", "running", "waiting", "succeeded", "failed", "not_run"])
    verdict = serializers.ChoiceField(get_args(Verdict))
    is_reviewed = serializers.BooleanField(help_text="Its expected value is a correction or a confirmation")
    own = serializers.CharField(help_text="The step's own answer, in the scored column")
    cells = serializers.ListField(child=serializers.CharField(), allow_null=True, help_text="For `outputs`, corrected")
    error = serializers.CharField(allow_null=True)
    change = serializers.ChoiceField(get_args(Change), allow_null=True, help_text="From the side's `base`")
    before = serializers.CharField(allow_null=True, help_text="The answer there, if it was another")


class TrialRowSerializer(serializers.Serializer[Any]):
    path = serializers.ListField(child=serializers.IntegerField(), help_text="Its index in each list")
    inputs = texts()
    expected = serializers.CharField()
    answers = serializers.ListField(child=TrialAnswerSerializer(allow_null=True), help_text="One for each side")


class TrialTableSerializer(serializers.Serializer[Any]):
    run = RunSummarySerializer(help_text="The run whose rows are listed")
    loop = serializers.CharField(help_text="By that run's ids, as the columns are")
    loop_now = serializers.CharField(help_text="Its id in the draft")
    loops = TitledSerializer(many=True)
    steps = TitledSerializer(many=True, help_text="Those that can have variants")
    step = serializers.CharField(allow_null=True, help_text="The one whose variants these are")
    before = RunSummarySerializer(allow_null=True, help_text="The trial that made the calls before that step")
    is_stale = serializers.BooleanField(help_text="The flow, its file or its sample has been changed since")
    columns = TrialColumnSerializer(many=True)
    result = serializers.CharField()
    expected = serializers.CharField(allow_null=True)
    inputs = TrialColumnSerializer(many=True)
    outputs = TrialOutputSerializer(many=True, help_text="The scored one first")
    sides = TrialSideSerializer(many=True, help_text="The trial, or each variant")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Of `all` rows, and for each filter")
    count = serializers.IntegerField()
    rows = TrialRowSerializer(many=True)


class TrialTablePageSerializer(serializers.Serializer[Any]):
    table = TrialTableSerializer(allow_null=True, help_text="Null until there has been a trial of the sample")


class TrialTableView(APIView):
    @extend_schema(parameters=[TrialTableQuery], responses={200: TrialTablePageSerializer, 400: RefusalSerializer})
    def get(self, request: Request, pk: Any) -> Response:
        """A page of the sample's rows, scored."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        query = checked(TrialTableQuery, request.query_params)
        table = variants_table(flow, query.get("node")) if query["variants"] else trial_table(flow, query.get("loop"))
        kept = {path_key(tuple(map(int, path.split(",")))) for path in query.get("keep", ())}
        page = table and table.page(query.get("only"), kept, query["offset"], query["limit"])
        return Response(TrialTablePageSerializer({"table": page}).data)
