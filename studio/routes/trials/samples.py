"""The sample that a flow's trials go through."""

from dataclasses import asdict
from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.cells import using_notation
from graph.problems import Refusal
from graph.structural import MAX_ITERATIONS
from graph.values import quote
from runtime.samples import MOST_PICKED, MOST_SAMPLED, TRIAL_ITEMS, SampleKind, Sampling
from studio.api.errors import RefusalSerializer
from studio.api.fields import ExactText
from studio.api.requests import Form, checked
from studio.flows.models import Flow
from studio.reports.presenting import chosen_loop
from studio.routes.trials.views import history_of
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.trials.flow_sample import outlook, picked_rows, wrong_rows
from studio.trials.sample import Sample
from studio.workspaces.access import fetch

NEEDED = {"per_value": ["column"], "wrong": ["run"], "picked": ["run", "indexes"]}


class NewSampleSerializer(Form):
    kind = serializers.ChoiceField(get_args(SampleKind))
    size = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MOST_SAMPLED,
        help_text="In all, for each value, or of wrong rows at most",
    )
    column = ExactText(required=False)
    run = serializers.UUIDField(required=False, help_text="In which the rows were wrong, or were picked")
    loop = serializers.CharField(required=False, help_text="Of that run")
    indexes = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=MAX_ITERATIONS - 1),
        required=False,
        allow_empty=False,
        max_length=MOST_PICKED,
    )
    dry_run = serializers.BooleanField(required=False, help_text="Keep nothing, and say what the sample would be")


class FlowSampleSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(get_args(SampleKind))
    size = serializers.IntegerField(help_text="How many items, in all or for each value")
    column = serializers.CharField(allow_null=True)
    items = serializers.IntegerField(allow_null=True, help_text="How many a trial takes; null if only it can tell")
    total = serializers.IntegerField(allow_null=True, help_text="Of the draft's list")
    values = serializers.IntegerField(allow_null=True, help_text="How many the column has")
    missing = serializers.IntegerField(help_text="How many of its wrong or picked rows are no longer in the list")
    problem = serializers.CharField(allow_null=True, help_text="Why a trial would fail")
    columns = serializers.ListField(child=serializers.CharField(), help_text="Those of the list to sample by")


class SampleView(APIView):
    @extend_schema(responses=FlowSampleSerializer)
    def get(self, request: Request, pk: Any) -> Response:
        """Which items the flow's trials go through."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        return Response(_shown(flow, Sampling.from_json(flow.sample)))

    @extend_schema(request=NewSampleSerializer, responses={200: FlowSampleSerializer, 400: RefusalSerializer})
    def put(self, request: Request, pk: Any) -> Response:
        """Chooses them. That makes no revision and no version."""
        flow, form = fetch(request.user, "edit", Flow.objects.all(), pk), checked(NewSampleSerializer, request.data)
        sampling = _sampling_in(flow, form)
        shown = _shown(flow, sampling)
        if shown["problem"]:
            raise Refusal(shown["problem"])
        if not form.get("dry_run"):
            flow.keep_sample(sampling.as_json(), {})
        return Response(shown)


def _sampling_in(flow: Flow, form: dict[str, Any]) -> Sampling:
    kind = form["kind"]
    for name in NEEDED.get(kind, ()):
        if name not in form:
            raise Refusal(f"A sample of the kind {quote(kind)} needs {quote(name)}.")
    if kind not in ("wrong", "picked"):
        return Sampling(kind, form.get("size", TRIAL_ITEMS), form["column"] if kind == "per_value" else None)
    run = Run.summaries().filter(flow=flow, pk=form["run"]).first()
    if run is None:
        raise Refusal("The flow has no such run.")
    loop = chosen_loop(outline_of(run), form.get("loop"), run)
    if kind == "picked":
        return picked_rows(run, loop, form["indexes"])
    return wrong_rows(run, loop, min(form.get("size", MOST_PICKED), MOST_PICKED))


def _shown(flow: Flow, sampling: Sampling) -> dict[str, Any]:
    history = history_of(flow, flow.draft)
    with using_notation(history.notation):
        found = outlook(Sample(history, (), {}), sampling)
    return {"kind": sampling.kind, "size": sampling.size, "column": sampling.column, **asdict(found)}
