from dataclasses import asdict, replace
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.cells import using_notation
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from runtime.target import Target
from runtime.usage import Caps
from studio.api.errors import RefusalSerializer
from studio.api.requests import built_from, checked
from studio.execution.starting import checks
from studio.execution.starting.retrying import has_the_attached_files
from studio.execution.starting.savings import PossibleSavingSerializer
from studio.execution.starting.sending import changes
from studio.flows.models import Flow
from studio.routes.runs.views.starting import STARTED_OR_DRY, flow_as_seen, start
from studio.routes.trials import serializers as forms
from studio.runs.models import Run
from studio.trials.history import History, sample_trials
from studio.trials.launching import detour, full_request, trial_request
from studio.trials.preview import NOTHING, preview
from studio.trials.projection import project, projected_savings
from studio.trials.sample import Sample
from studio.trials.scope import Scope, scope_of
from studio.trials.staleness import Edits, stale_nodes
from studio.trials.variants import with_settings
from studio.workspaces.access import fetch


def history_of(flow: Flow, document: Any) -> History:
    return History(flow, draft_plan(document, catalogue())[0])


def sample_for(flow: Flow, form: dict[str, Any]) -> tuple[Sample, PlanNode | None]:
    history = history_of(flow, form["document"])
    return Sample(history, tuple(form.get("item", ())), form.get("inputs", {})), history.plan.nodes.get(form["node"])


def _own_address(request: Request) -> str:
    if not (address := str(getattr(request.user, "email", ""))):
        raise Refusal("Your account has no mail address. Add one under Account, in the menu at the top right.")
    return address


def _grouped_as_in(trial: Run, flow: Flow) -> Plan:
    """The draft with the `rows_per_call` that the trial had."""
    document = flow.draft
    for step in (each for each in trial.version.document["nodes"] if each["kind"] == "llm"):
        document = with_settings(
            document, step["id"], {"rows_per_call": (step.get("config") or {}).get("rows_per_call")}
        )
    return draft_plan(document, catalogue())[0]


class TrialsView(APIView):
    @extend_schema(responses=forms.TrialsSerializer)
    def get(self, request: Request, pk: Any) -> Response:
        """How the saved draft stands to its runs."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        history = history_of(flow, flow.draft)
        edits, trial = Edits(history.plan), history.last_trial
        with using_notation(history.notation):
            projection = project(trial, Sample(history, (), {})) if trial and trial.has_ended else None
        # The figures follow `rows_per_call`, though the trial's results do not hold once it is switched off.
        is_edited = trial is not None and edits.any_since(trial)
        is_stale = trial is not None and is_edited and Edits(_grouped_as_in(trial, flow)).any_since(trial)
        is_outdated = trial is not None and any(edits.outdate(trial, node) for node in history.plan.nodes.values())
        other_files = trial is not None and not has_the_attached_files(trial, history.plan)
        standing = {"is_stale": is_stale, "is_regrouped": is_outdated and not is_stale, "other_files": other_files}
        state = {
            "latest": next(iter(history.runs), None),
            "last_full": history.last_full,
            "has_table": sample_trials(flow).exists(),
            "stale": stale_nodes(history, edits),
            "projection": projection and {**asdict(projection), **standing},
        }
        return Response(forms.TrialsSerializer(state).data)

    @extend_schema(request=forms.NewTrialSerializer, responses={**STARTED_OR_DRY, 409: forms.TrialWarningSerializer})
    def post(self, request: Request, pk: Any) -> Response:
        """Tries the saved draft on its sample, or one step on one item."""
        flow, form = flow_as_seen(request, pk, forms.NewTrialSerializer, request.data)
        on_sample = form.get("on_sample", False)
        item = () if on_sample else tuple(form.get("item", ()))
        target = Target(form["node"], item, on_sample) if "node" in form else None
        run_request, plan = trial_request(flow, form.get("inputs", {}), built_from(form, Caps), target)
        if form.get("mail_to_me"):
            run_request = replace(run_request, mail_to=_own_address(request))
        services = checks.services_of(run_request, flow.workspace)
        warning = {"changes": changes(plan, services), "detour": detour(run_request, plan)}
        if any(warning.values()) and not form.get("confirmed") and not form.get("dry_run"):
            checks.check(run_request, plan, flow.workspace)
            error = 'This trial does more than read and try. Send "confirmed": true to go ahead.'
            return Response(forms.TrialWarningSerializer({**warning, "error": error}).data, 409)
        return start(request, form, run_request, plan, flow)


class SavingsView(APIView):
    @extend_schema(responses=PossibleSavingSerializer(many=True))
    def get(self, request: Request, pk: Any) -> Response:
        """The savings of the saved draft, beside the latest trial's projection. None without such a trial."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        history = history_of(flow, flow.draft)
        trial = history.last_trial
        with using_notation(history.notation):
            savings = projected_savings(trial, Sample(history, (), {})) if trial and trial.has_ended else []
        return Response(PossibleSavingSerializer(savings, many=True).data)


class RunAllView(APIView):
    @extend_schema(request=forms.FullRunSerializer, responses=STARTED_OR_DRY)
    def post(self, request: Request, pk: Any) -> Response:
        """Runs the saved draft, reusing the last full run and every trial since."""
        flow, form = flow_as_seen(request, pk, forms.FullRunSerializer, request.data)
        caps = built_from(form, Caps)
        run_request, plan = full_request(
            flow,
            form.get("inputs", {}),
            caps,
            afresh=form.get("afresh", False),
            cancel_earlier=form.get("cancel_earlier"),
        )
        return start(request, form, run_request, plan, flow)


class ScopeView(APIView):
    @extend_schema(
        request=forms.ScopeQuestionSerializer, responses={200: forms.ScopeSerializer, 400: RefusalSerializer}
    )
    def post(self, request: Request, pk: Any) -> Response:
        """What a node of this document can read. The document need not be saved, nor free of errors."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        form = checked(forms.ScopeQuestionSerializer, request.data)
        sample, node = sample_for(flow, form)
        with using_notation(sample.history.notation):
            scope = scope_of(sample, node, inside=form.get("inside", False)) if node else Scope()
        return Response(forms.ScopeSerializer(scope).data)


class StepPreviewView(APIView):
    @extend_schema(
        request=forms.PreviewQuestionSerializer, responses={200: forms.StepPreviewSerializer, 400: RefusalSerializer}
    )
    def post(self, request: Request, pk: Any) -> Response:
        """A node's settings as filled in for one item, and its latest result for that item. Nothing is run."""
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        form = checked(forms.PreviewQuestionSerializer, request.data)
        sample, node = sample_for(flow, form)
        with using_notation(sample.history.notation):
            return Response(preview(sample, node) if node else NOTHING)
