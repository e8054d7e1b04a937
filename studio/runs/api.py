from dataclasses import asdict
from typing import Any

from django.db.models import Count
from django.http import HttpResponseBase
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from graph.plan import Plan
from graph.problems import Refusal
from graph.values import quote
from runtime.usage import Caps
from studio.api.errors import RefusalSerializer
from studio.api.paging import Paging
from studio.api.requests import UUID_PATTERN, checked
from studio.api.streams import streamed
from studio.fields import storable
from studio.flows.attachments.keeping import attached_inputs
from studio.flows.models import Flow
from studio.runs import lifecycle, slots, starting
from studio.runs import serializers as forms
from studio.runs.export import export_csv
from studio.runs.models import Run, RunFile
from studio.runs.orders import Order, plan_of, record
from studio.runs.presenting import chosen_loop, outline_of, show_iteration, show_run
from studio.runs.rows import LoopRows
from studio.runs.step_list import select_steps
from studio.storage import blob_pieces
from studio.workspaces.access import Action, fetch, may, visible

CHANGED = {200: forms.RunSerializer, 400: RefusalSerializer}
STARTED = {202: forms.RunSerializer, 400: RefusalSerializer}


def caps_in(form: dict[str, Any]) -> Caps:
    return Caps(form.get("max_tokens"), form.get("max_cost"))


def order_from(form: dict[str, Any], document: Any, attached_to: Flow | None) -> tuple[Order, Plan]:
    plan, given = plan_of(document), form.get("inputs", {})
    attached, sources = attached_inputs(attached_to, plan.inputs.keys() - given.keys()) if attached_to else ({}, {})
    inputs = {**attached, **given}
    return Order(document, inputs, sources, form.get("trial"), caps_in(form), fresh=form.get("fresh", ())), plan


def start(request: Request, order: Order, plan: Plan, flow: Flow) -> Response:
    starting.check(order, plan, flow.workspace)
    return Response(show_run(record(order, flow, user=request.user), can_edit=True), 202)


class StartRunView(APIView):
    @extend_schema(request=forms.NewRunSerializer, responses=STARTED)
    def post(self, request: Request, pk: Any) -> Response:
        """Runs the saved draft. Its attachments fill the inputs that are not given."""
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        return start(request, *order_from(checked(forms.NewRunSerializer, request.data), flow.draft, flow), flow)


class RunViewSet(GenericViewSet[Run]):
    queryset = Run.objects.none()
    serializer_class = forms.RunSerializer
    lookup_value_regex = UUID_PATTERN

    def run(self, needs: Action) -> Run:
        return fetch(self.request.user, needs, Run.objects.select_related("flow", "version"), self.kwargs["pk"])

    def loop_rows(self, run: Run) -> LoopRows:
        query = checked(forms.PassQuery, self.request.query_params)
        return LoopRows(run, chosen_loop(outline_of(run), query.get("loop"), run).id, query.get("parent", ()))

    @extend_schema(responses=forms.RunSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        run = self.run("view")
        return Response(show_run(run, can_edit=may(request.user, "edit", run.workspace_id)))

    @extend_schema(parameters=[forms.IterationQuery], responses=forms.IterationSerializer(many=True))
    @action(["get"], detail=True)
    def iterations(self, request: Request, pk: str) -> Response:
        """A loop's items in order, also those that have not begun."""
        run, query = self.run("view"), checked(forms.IterationQuery, request.query_params)
        loop = chosen_loop(outline_of(run), query.get("loop"), run)

        def select(offset: int, limit: int) -> tuple[int, list[dict[str, Any]]]:
            rows = LoopRows(run, loop.id, query.get("parent", ()))
            count, found = rows.select(query.get("status"), query.get("cause"), offset, limit)
            return count, [show_iteration(run, loop, item, record) for item, record in found]

        return Paging().window(request, select)

    @extend_schema(parameters=[forms.StepQuery], responses=forms.StepRecordSerializer(many=True))
    @action(["get"], detail=True)
    def steps(self, request: Request, pk: str) -> Response:
        run, query = self.run("view"), checked(forms.StepQuery, request.query_params)
        plan, node = outline_of(run), query.get("node")
        if node and node not in plan.nodes:
            raise Refusal(f"This run's flow has no node {quote(node)}.")
        return Paging().window(
            request, lambda offset, limit: select_steps(run, plan, node, query.get("iteration"), offset, limit)
        )

    @extend_schema(parameters=[forms.PassQuery], responses=forms.ItemMapSerializer)
    @action(["get"], detail=True)
    def map(self, request: Request, pk: str) -> Response:
        return Response({"cells": self.loop_rows(self.run("view")).letters()})

    @extend_schema(parameters=[forms.PassQuery], responses=forms.FailureSerializer(many=True))
    @action(["get"], detail=True, pagination_class=None)
    def failures(self, request: Request, pk: str) -> Response:
        """The hundred commonest causes."""
        failed = self.loop_rows(self.run("view")).begun.filter(status="failed")
        return Response(failed.values("cause").annotate(count=Count("pk")).order_by("-count", "cause")[:100])

    @extend_schema(parameters=[forms.LoopQuery], responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        loop = chosen_loop(outline_of(run), checked(forms.LoopQuery, request.query_params).get("loop"), run)
        name = f"{slugify(run.flow.name, allow_unicode=True) or 'flow'}-run-{run.number}.csv"
        return streamed(export_csv(run, loop), "text/csv; charset=utf-8", name)

    @extend_schema(responses=OpenApiTypes.ANY)
    @action(["get"], detail=True)
    def output(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        return streamed(slots.stream(run, run.output), "application/json")

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def variables(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.run("view")
        return streamed(slots.stream_object(run, run.variables), "application/json")

    @extend_schema(request=None, responses=CHANGED)
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        """Calls in flight finish and are kept. The run is paused once they have, with its parents and children."""
        lifecycle.pause(self.run("edit").root_id)
        return self.retrieve(request, pk)

    @extend_schema(request=None, responses=CHANGED)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        lifecycle.cancel(self.run("edit").pk)
        return self.retrieve(request, pk)

    @extend_schema(request=forms.CapsSerializer, responses=CHANGED)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        run, caps = self.run("edit"), caps_in(checked(forms.CapsSerializer, request.data))
        starting.check_resumable(run, caps)
        lifecycle.requeue(run.root_id, caps)
        return self.retrieve(request, pk)

    @extend_schema(request=forms.RetrySerializer, responses={200: forms.DryRunSerializer, **STARTED})
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """A new run that reuses what it can."""
        run, form = self.run("edit"), checked(forms.RetrySerializer, request.data)
        source = (run.flow.draft, run.flow) if form.get("draft") else (run.version.document, None)
        order, plan = order_from(form, *source)
        order = starting.as_retry(order, run, plan)
        if form.get("dry_run"):
            return Response(asdict(starting.forecast(order, plan, run)))
        return start(request, order, plan, run.flow)

    @extend_schema(parameters=[forms.RunQuery], responses=forms.RunSummarySerializer(many=True))
    def list(self, request: Request) -> Response:
        query = checked(forms.RunQuery, request.query_params)
        runs = visible(request.user, Run.summaries()).filter(**query if "flow" in query else {"parent": None, **query})
        return self.get_paginated_response(forms.RunSummarySerializer(self.paginate_queryset(runs), many=True).data)


class RunFileView(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: Any, name: str) -> HttpResponseBase:
        """A file that `output_file` saved. Always a download, so that a page in it never runs here."""
        file = RunFile.objects.filter(run=fetch(request.user, "view", Run.summaries(), pk), name=storable(name)).first()
        if file is None:
            raise NotFound(f"The run has no file {quote(name)}.")
        return streamed(blob_pieces(file.stored_as), "application/octet-stream", name.rpartition("/")[2])
