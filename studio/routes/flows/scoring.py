"""Which result a flow is scored by and against which column, and turning rows into a step's examples."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.plan import PlanNode
from graph.problems import Conflict, Refusal
from graph.structural import LONGEST_PATH, MAX_ITERATIONS
from graph.validator import draft_plan
from graph.values import quote
from runtime.catalogue import catalogue
from runtime.models.examples import MOST_EXAMPLES
from studio.api.errors import ConflictingSerializer, RefusalSerializer
from studio.api.fields import revision_field
from studio.api.requests import Form, checked
from studio.flows.models import Flow, name_of
from studio.reports.presenting import chosen_loop
from studio.reports.scoring.choice import choose, chosen_for, read_scoring, scoring_of, write_scoring
from studio.reports.scoring.examples import RowExamples
from studio.reports.scoring.first_look import FirstLook
from studio.reports.scoring.verdicts import Scoring
from studio.reports.serializers.items import TableColumnSerializer
from studio.routes.runs.selections import column_of, expected_column
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.workspaces.access import fetch

LONGEST_KEY = 1_000


class ScoringQuery(serializers.Serializer[Any]):
    run = serializers.UUIDField(required=False, help_text="Go by this run's ids and columns, and not by the draft's")
    loop = serializers.CharField(required=False, help_text="By default the first loop")


class NewScoringSerializer(ScoringQuery, Form):
    result = serializers.CharField(trim_whitespace=False, max_length=LONGEST_KEY, help_text="step.ID or step.ID.FIELD")
    expected = serializers.CharField(
        allow_null=True,
        trim_whitespace=False,
        max_length=LONGEST_KEY,
        help_text="item or item.FIELD. Null scores only the rows that are corrected or confirmed",
    )


class ScoringSerializer(serializers.Serializer[Any]):
    loop = serializers.CharField()
    result = serializers.CharField(allow_null=True, help_text="Null if nobody has chosen, and no `run` is given")
    expected = serializers.CharField(allow_null=True)
    chosen = serializers.BooleanField(help_text="False while this is only the likeliest pair")
    columns = TableColumnSerializer(many=True, help_text="Those of the `run`")


def _indexes(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(min_value=0, max_value=MAX_ITERATIONS - 1), **options)


class NewExamplesSerializer(Form):
    run = serializers.UUIDField()
    loop = serializers.CharField(required=False, help_text="By default the first loop")
    node = serializers.CharField(required=False, help_text="By default the Model step behind the scored result")
    indexes = _indexes(
        allow_empty=False,
        max_length=MOST_EXAMPLES,
        error_messages={"max_length": f"A step may have {MOST_EXAMPLES} examples. Choose fewer rows."},
    )
    document = serializers.JSONField(required=False, help_text="In place of the draft. Nothing is then saved")
    revision = revision_field()

    def get_fields(self) -> dict[str, Any]:
        # A serializer has an attribute of its own by this name.
        outer = _indexes(required=False, max_length=LONGEST_PATH, help_text="The outer items of an inner loop's rows")
        return {**super().get_fields(), "parent": outer}


class AddedExamplesSerializer(serializers.Serializer[Any]):
    node = serializers.CharField(help_text="The step's id in the draft, or in `document`")
    examples = serializers.ListField(child=serializers.DictField(), help_text="All that the step now has")
    added = serializers.IntegerField(help_text="How many of them are new, or have a new answer")
    revision = serializers.IntegerField()


SCORING = {200: ScoringSerializer, 400: RefusalSerializer}


def run_of(flow: Flow, id: Any) -> Run:
    if run := flow.runs.select_related("version").filter(pk=id).first():
        return run
    raise Refusal(f"The flow has no run {quote(str(id))}.")


def _place(flow: Flow, query: dict[str, Any]) -> tuple[Run | None, PlanNode]:
    wanted = query.get("loop")
    if "run" in query:
        run = run_of(flow, query["run"])
        return run, chosen_loop(outline_of(run), wanted, run)
    loops = (node for node in draft_plan(flow.draft, catalogue())[0].nodes.values() if node.body)
    if loop := next((node for node in loops if wanted in (None, node.id)), None):
        return None, loop
    raise Refusal(
        f"The flow has no loop {quote(wanted)}." if wanted else 'The flow has no loop. For a batch, give "run".'
    )


def _shown(flow: Flow, run: Run | None, loop: PlanNode) -> Response:
    if run is None:
        chosen = read_scoring(flow.scoring.get(loop.id, {}))
        written = write_scoring(chosen) if chosen else {"result": None, "expected": None}
        return Response({"loop": loop.id, **written, "chosen": bool(chosen), "columns": []})
    look = FirstLook(run, loop)
    scoring = scoring_of(look)
    columns, is_chosen = look.shown(scoring.result, scoring.expected), scoring == chosen_for(run, loop)
    return Response({"loop": loop.id, **write_scoring(scoring), "chosen": is_chosen, "columns": columns})


class ScoringView(APIView):
    @extend_schema(parameters=[ScoringQuery], responses=SCORING)
    def get(self, request: Request, pk: Any) -> Response:
        """What was chosen for a loop. For a `run`, the likeliest pair stands in until then."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        return _shown(flow, *_place(flow, checked(ScoringQuery, request.query_params)))

    @extend_schema(request=NewScoringSerializer, responses=SCORING)
    def put(self, request: Request, pk: Any) -> Response:
        """For all the flow's runs. It makes no revision and no version."""
        flow, form = fetch(request.user, "edit", Flow.objects.all(), pk), checked(NewScoringSerializer, request.data)
        run, loop = _place(flow, form)
        result = column_of(loop, form["result"])
        if result.node is None:
            raise Refusal('"result" must be a step\'s column: step.ID, or step.ID.FIELD.')
        choose(flow, loop.id, Scoring(result, expected_column(loop, form["expected"])), run)
        return _shown(flow, run, loop)


class ExamplesView(APIView):
    @extend_schema(
        request=NewExamplesSerializer,
        responses={200: AddedExamplesSerializer, 400: RefusalSerializer, 409: ConflictingSerializer},
    )
    def post(self, request: Request, pk: Any) -> Response:
        """Adds rows of a run to the examples of the draft's step: all of them, or with a refusal none."""
        flow, form = fetch(request.user, "edit", Flow.objects.all(), pk), checked(NewExamplesSerializer, request.data)
        flow.check_revision(form.get("revision"))
        run = run_of(flow, form["run"])
        rows = RowExamples(run, chosen_loop(outline_of(run), form.get("loop"), run), form.get("node"))
        document = form.get("document", flow.draft)
        name_of(document)
        addition = rows.added_to(document, [(*form.get("parent", ()), index) for index in form["indexes"]])
        if addition.added and "document" not in form and not flow.save_draft(addition.document, flow.revision):
            raise Conflict("The flow was saved elsewhere just now, so no example was added. Try again.")
        shown = {"node": addition.node, "examples": addition.examples, "added": addition.added}
        return Response(shown | {"revision": flow.revision})
