"""Listing, reading and controlling runs. The other groups of routes join these."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from runtime.usage import Caps
from studio.api.errors import ConflictingSerializer, RefusalSerializer
from studio.api.requests import built_from, checked
from studio.execution import lifecycle
from studio.execution.starting import checks, estimates
from studio.execution.starting.duplicates import resuming
from studio.reports.presenting import show_run
from studio.reports.serializers.retries import RemainingSerializer
from studio.reports.serializers.runs import RunSerializer, RunSummarySerializer
from studio.routes.runs import forms
from studio.routes.runs.listing import ListedRunSerializer, RunQuery, select_runs
from studio.routes.runs.views.canvas import CanvasRoutes
from studio.routes.runs.views.columns import ColumnRoutes
from studio.routes.runs.views.corrections import CorrectionRoutes
from studio.routes.runs.views.downloads import DownloadRoutes
from studio.routes.runs.views.items import ItemRoutes
from studio.routes.runs.views.retries import RetryRoutes
from studio.runs.models import Run, Status
from studio.workspaces.access import may, visible

CHANGED = {200: RunSerializer, 400: RefusalSerializer}


class RunViewSet(CanvasRoutes, ItemRoutes, ColumnRoutes, CorrectionRoutes, DownloadRoutes, RetryRoutes):
    @extend_schema(responses=RunSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        run = self.run("view")
        return Response(show_run(run, can_edit=may(request.user, "edit", run.workspace_id)))

    @extend_schema(request=forms.RunNameSerializer, responses={200: RunSummarySerializer, 400: RefusalSerializer})
    def partial_update(self, request: Request, pk: str) -> Response:
        """Names the run. An empty name takes its name away."""
        run = self.run("edit")
        run.name = checked(forms.RunNameSerializer, request.data).get("name", run.name)
        run.save(update_fields=["name"])
        return Response(RunSummarySerializer(run).data)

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

    @extend_schema(request=forms.NewCapsSerializer, responses={**CHANGED, 409: ConflictingSerializer})
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        run, caps = self.run("edit"), built_from(checked(forms.NewCapsSerializer, request.data), Caps)
        checks.check_resumable(run, caps)
        with resuming(run):
            lifecycle.requeue(run.root_id, caps)
        return self.retrieve(request, pk)

    @extend_schema(request=None, responses={**CHANGED, 409: ConflictingSerializer})
    @action(["post"], detail=True, url_path="finish-now")
    def finish_now(self, request: Request, pk: str) -> Response:
        """Cancels the run's provider batches, keeps what they had finished, and calls for the rest at full price."""
        run = self.run("edit")
        checks.check_resumable(run, Caps())
        with resuming(run), lifecycle.holding(run.root_id) as root:
            lifecycle.finish_now(root.pk)
            if root.status == Status.PAUSED:
                lifecycle.requeue(root.pk, Caps())
            else:
                lifecycle.wake(root.pk)
        return self.retrieve(request, pk)

    @extend_schema(responses={200: RemainingSerializer, 400: RefusalSerializer})
    @action(["get"], detail=True)
    def remaining(self, request: Request, pk: str) -> Response:
        """What resuming the run would call and send, with its parents and children, going by its counts."""
        return Response(RemainingSerializer(estimates.of_rest(Run.objects.get(pk=self.run("view").root_id))).data)

    @extend_schema(parameters=[RunQuery], responses=ListedRunSerializer(many=True))
    def list(self, request: Request) -> Response:
        runs = visible(request.user, select_runs(checked(RunQuery, request.query_params)))
        return self.get_paginated_response(ListedRunSerializer(self.paginate_queryset(runs), many=True).data)
