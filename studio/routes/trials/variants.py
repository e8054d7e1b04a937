"""A Model step's variants, and starting their trials."""

from dataclasses import asdict
from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.packing import MOST_ROWS_PER_CALL
from runtime.models.request import Effort
from runtime.usage import Caps
from studio.api.errors import RefusalSerializer
from studio.api.fields import revision_field
from studio.api.requests import Form, built_from, checked
from studio.flows.models import Flow
from studio.reports.serializers.retries import DryRunSerializer
from studio.routes.runs.forms import NewCapsSerializer, dry_run_field
from studio.routes.runs.views.starting import flow_as_seen
from studio.routes.trials.serializers import TrialWarningSerializer, WithInputs
from studio.trials.variants import SETTINGS, VariantTrials, remove_variant, save_variant, variants_of
from studio.workspaces.access import fetch

LONGEST_SETTING = 100_000


def setting() -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_null=True, allow_blank=True, trim_whitespace=False, max_length=LONGEST_SETTING
    )


class StepQuery(serializers.Serializer[Any]):
    node = serializers.CharField(help_text="A Model step inside a loop")


class VariantQuery(StepQuery):
    letter = serializers.CharField(max_length=1, help_text="B, C or D")


class NewVariantSerializer(Form, StepQuery):
    """A setting that is left out stays the step's, and null takes the step's away."""

    connection = setting()
    model = setting()
    prompt = setting()
    instructions = setting()
    temperature = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=2)
    reasoning_effort = serializers.ChoiceField(get_args(Effort), required=False, allow_null=True)
    rows_per_call = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=MOST_ROWS_PER_CALL)


class EditedVariantSerializer(NewVariantSerializer, VariantQuery):
    pass


class VariantSerializer(serializers.Serializer[Any]):
    letter = serializers.CharField(help_text="A is the step as it stands")
    changes = serializers.DictField(help_text="The settings that differ from the step's")
    run = serializers.UUIDField(allow_null=True, help_text="Its latest trial")
    refusal = serializers.CharField(allow_null=True, help_text="Why it was left out when the others were last tried")


class VariantTrialsSerializer(WithInputs, NewCapsSerializer, StepQuery):
    confirmed = serializers.BooleanField(required=False, help_text="Go ahead in spite of the warning")
    revision = revision_field()
    dry_run = dry_run_field()


class VariantsView(APIView):
    @extend_schema(parameters=[StepQuery], responses={200: VariantSerializer(many=True), 400: RefusalSerializer})
    def get(self, request: Request, pk: Any) -> Response:
        """The step as it stands, and its variants."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        variants = variants_of(flow, checked(StepQuery, request.query_params)["node"])
        return Response(VariantSerializer(variants, many=True).data)

    @extend_schema(request=NewVariantSerializer, responses={201: VariantSerializer, 400: RefusalSerializer})
    def post(self, request: Request, pk: Any) -> Response:
        return Response(self._saved(request, pk, NewVariantSerializer), 201)

    @extend_schema(request=EditedVariantSerializer, responses={200: VariantSerializer, 400: RefusalSerializer})
    def put(self, request: Request, pk: Any) -> Response:
        return Response(self._saved(request, pk, EditedVariantSerializer))

    @extend_schema(parameters=[VariantQuery], responses={204: None, 400: RefusalSerializer})
    def delete(self, request: Request, pk: Any) -> Response:
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        remove_variant(flow, **checked(VariantQuery, request.query_params))
        return Response(status=204)

    def _saved(self, request: Request, pk: Any, kind: type[Form]) -> Any:
        flow, form = fetch(request.user, "edit", Flow.objects.all(), pk), checked(kind, request.data)
        given = {name: form[name] for name in SETTINGS if name in form}
        return VariantSerializer(save_variant(flow, form["node"], form.get("letter"), given)).data


class VariantTrialsView(APIView):
    @extend_schema(
        request=VariantTrialsSerializer,
        responses={
            200: DryRunSerializer,
            202: VariantSerializer(many=True),
            400: RefusalSerializer,
            409: TrialWarningSerializer,
        },
    )
    def post(self, request: Request, pk: Any) -> Response:
        """Tries the step and each of its variants on the sample. The caps hold for them all together."""
        flow, form = flow_as_seen(request, pk, VariantTrialsSerializer, request.data)
        trials = VariantTrials(flow, form["node"], form.get("inputs", {}), built_from(form, Caps))
        if form.get("dry_run"):
            return Response(DryRunSerializer(trials.dry_run()).data)
        if (changes := trials.changes()) and not form.get("confirmed"):
            error = 'The steps before this one do more than read. Send "confirmed": true to go ahead.'
            return Response(TrialWarningSerializer({"error": error, "changes": changes, "detour": None}).data, 409)
        return Response([asdict(each) for each in trials.start(request.user, form.get("revision"))], 202)
