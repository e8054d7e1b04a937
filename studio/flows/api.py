from typing import Any

from django.db.models import OuterRef, Subquery
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from graph.shapes import Shapes
from graph.validator import compile_plan, draft_plan
from runtime.catalogue import catalogue
from studio.api.errors import RefusalSerializer
from studio.api.requests import UUID_PATTERN, checked
from studio.fields import storable
from studio.flows import serializers as forms
from studio.flows.attachments.keeping import attached_shapes
from studio.flows.models import Flow
from studio.runs.models import Run
from studio.secrets.resolve import secret_names
from studio.workspaces.access import Action, fetch, visible, workspace_for_new

SAVED = {200: forms.FlowSerializer, 400: RefusalSerializer}


class FlowViewSet(GenericViewSet[Flow]):
    queryset = Flow.objects.none()
    serializer_class = forms.FlowSerializer
    lookup_value_regex = UUID_PATTERN

    def flow(self, needs: Action) -> Flow:
        return fetch(self.request.user, needs, Flow.objects.all(), self.kwargs["pk"])

    def show(self, flow: Flow, status: int = 200) -> Response:
        return Response(self.get_serializer(flow).data, status=status)

    @extend_schema(parameters=[OpenApiParameter("search")], responses=forms.FlowSummarySerializer(many=True))
    def list(self, request: Request) -> Response:
        latest = Run.objects.filter(flow=OuterRef("pk")).order_by("-number").values("pk")[:1]
        flows = visible(
            request.user, Flow.objects.select_related("published").defer("draft", "published__document")
        ).annotate(last_run_id=Subquery(latest))
        flows = flows.filter(name__icontains=storable(request.query_params.get("search", ""))[:200])
        page: Any = self.paginate_queryset(flows)
        runs = Run.summaries().in_bulk([flow.last_run_id for flow in page])
        for flow in page:
            flow.last_run = runs.get(flow.last_run_id)
        return self.get_paginated_response(forms.FlowSummarySerializer(page, many=True).data)

    @extend_schema(request=forms.NewFlowSerializer, responses={201: forms.FlowSerializer, 400: RefusalSerializer})
    def create(self, request: Request) -> Response:
        """A draft with errors is saved too; `problems` lists them."""
        form = checked(forms.NewFlowSerializer, request.data)
        return self.show(Flow.begin(workspace_for_new(request.user, form.get("workspace")), form["document"]), 201)

    def retrieve(self, request: Request, pk: str) -> Response:
        return self.show(self.flow("view"))

    @extend_schema(request=forms.DraftSerializer, responses={**SAVED, 409: forms.ConflictSerializer})
    def update(self, request: Request, pk: str) -> Response:
        flow = self.flow("edit")
        if flow.save_draft(**checked(forms.DraftSerializer, request.data)):
            return self.show(flow)
        flow.refresh_from_db(fields=["revision"])
        error = "The flow was saved elsewhere since you opened it, so this save was not made."
        return Response({"error": error, "revision": flow.revision}, status=409)

    @extend_schema(request=None, responses=SAVED)
    @action(["post"], detail=True)
    def publish(self, request: Request, pk: str) -> Response:
        """Makes the draft the published version."""
        flow = self.flow("edit")
        compile_plan(flow.draft, catalogue())
        flow.publish()
        return self.show(flow)

    @extend_schema(request=forms.ScopeQuestionSerializer, responses=forms.ScopeSerializer)
    @action(["post"], detail=True)
    def scope(self, request: Request, pk: str) -> Response:
        """What a node of this document can read. The document need not be saved, nor free of errors."""
        flow = self.flow("view")
        form = checked(forms.ScopeQuestionSerializer, request.data)
        plan, _ = draft_plan(form["document"], catalogue())
        node = plan.nodes.get(form["node"])
        shapes, secrets = Shapes(plan, attached_shapes(flow)), secret_names(flow.workspace)
        names = shapes.names(node, inside=form.get("inside", False), secrets=secrets) if node else []
        return Response(forms.ScopeSerializer({"names": names}).data)
