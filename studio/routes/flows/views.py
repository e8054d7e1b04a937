from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from graph.document import MAX_NAME
from studio.api.errors import ConflictingSerializer, RefusalSerializer
from studio.api.requests import UUID_PATTERN, checked
from studio.fields import storable
from studio.flows import publishing
from studio.flows.attachments.attaching import attached_columns, set_attachments
from studio.flows.callers import before_renaming
from studio.flows.copying import duplicate
from studio.flows.models import Flow, FlowVersion
from studio.operations import deletion
from studio.routes.flows import serializers as forms
from studio.routes.flows.versions import (
    BaseDocumentSerializer,
    VersionDifferencesSerializer,
    VersionQuery,
    VersionSerializer,
    VersionSummarySerializer,
    list_versions,
    version_differences,
)
from studio.routes.runs.listing import listed_runs
from studio.runs.models import Run
from studio.workspaces.access import Action, fetch, visible, workspace_for_new

SAVED = {200: forms.FlowSerializer, 400: RefusalSerializer}
CREATED = {201: forms.FlowSerializer, 400: RefusalSerializer}


class FlowViewSet(GenericViewSet[Flow]):
    queryset = Flow.objects.none()
    serializer_class = forms.FlowSerializer
    lookup_value_regex = UUID_PATTERN

    def flow(self, needs: Action) -> Flow:
        return fetch(self.request.user, needs, Flow.objects.all(), self.kwargs["pk"])

    def numbered(self, number: str) -> FlowVersion:
        version = self.flow("view").versions.filter(number=int(number)).first()
        if version is None:
            raise NotFound(f"The flow has no version {number}.")
        return version

    def show(self, flow: Flow, status: int = 200) -> Response:
        return Response(self.get_serializer(flow).data, status=status)

    @extend_schema(parameters=[forms.FlowQuery], responses=forms.FlowSummarySerializer(many=True))
    def list(self, request: Request) -> Response:
        query = checked(forms.FlowQuery, request.query_params)
        flows = Flow.objects.all()
        if query.get("deleted"):
            flows = Flow.with_deleted().exclude(deleted_at=None).order_by("-deleted_at")
        if "workspace" in query:
            flows = flows.filter(workspace=query["workspace"])
        for word in storable(query.get("search", ""))[:MAX_NAME].split():
            flows = flows.filter(name__icontains=word)
        latest = listed_runs().filter(flow=OuterRef("pk")).order_by("-number").values("pk")
        flows = flows.annotate(last_run_id=Coalesce(Subquery(latest.filter(trial=None)[:1]), Subquery(latest[:1])))
        page: Any = self.paginate_queryset(
            visible(request.user, flows.select_related("published").defer("draft", "published__document"))
        )
        runs = visible(request.user, Run.summaries()).in_bulk([flow.last_run_id for flow in page])
        for flow in page:
            flow.last_run = runs.get(flow.last_run_id)
        return self.get_paginated_response(forms.FlowSummarySerializer(page, many=True).data)

    @extend_schema(request=forms.NewFlowSerializer, responses=CREATED)
    def create(self, request: Request) -> Response:
        """A draft with errors is saved too; `problems` lists them."""
        form = checked(forms.NewFlowSerializer, request.data)
        return self.show(Flow.begin(workspace_for_new(request.user, form.get("workspace")), form["document"]), 201)

    def retrieve(self, request: Request, pk: str) -> Response:
        return self.show(self.flow("view"))

    @extend_schema(request=forms.DraftSerializer, responses={**SAVED, 409: forms.ConflictSerializer})
    def update(self, request: Request, pk: str) -> Response:
        flow, form = self.flow("edit"), checked(forms.DraftSerializer, request.data)
        before_renaming(flow, form["document"])
        with transaction.atomic():
            is_saved = flow.save_draft(form["document"], form["revision"])
            if is_saved and "files" in form:
                set_attachments(flow, form["files"])
        if is_saved:
            return self.show(flow)
        flow.refresh_from_db(fields=["revision"])
        error = "The flow was saved elsewhere since you opened it, so this save was not made."
        return Response({"error": error, "revision": flow.revision}, status=409)

    @extend_schema(request=forms.PublishSerializer, responses={**SAVED, 409: ConflictingSerializer})
    @action(["post"], detail=True)
    def publish(self, request: Request, pk: str) -> Response:
        """Makes the draft the published version."""
        flow, form = self.flow("edit"), checked(forms.PublishSerializer, request.data)
        publishing.publish(flow, attached_columns(flow), **form)
        return self.show(flow)

    @extend_schema(request=forms.DuplicateSerializer, responses=CREATED)
    @action(["post"], detail=True)
    def duplicate(self, request: Request, pk: str) -> Response:
        """A new flow with the draft and its attachments, but no versions or runs."""
        return self.show(duplicate(self.flow("edit"), **checked(forms.DuplicateSerializer, request.data)), 201)

    @extend_schema(parameters=[forms.DeletionQuery], responses={204: None, 409: forms.InUseSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """Puts the flow, its runs and their questions out of reach, until it is restored."""
        try:
            deletion.delete(self.flow("edit"), **checked(forms.DeletionQuery, request.query_params))
        except deletion.InUse as error:
            return Response({"error": str(error)}, status=409)
        return Response(status=204)

    @extend_schema(request=None, responses=SAVED)
    @action(["post"], detail=True)
    def restore(self, request: Request, pk: str) -> Response:
        """Undoes a deletion."""
        return self.show(deletion.restore(fetch(request.user, "edit", Flow.with_deleted(), pk)))

    @extend_schema(parameters=[VersionQuery], responses=VersionSummarySerializer(many=True))
    @action(["get"], detail=True)
    def versions(self, request: Request, pk: str) -> Response:
        """Newest first."""
        page = self.paginate_queryset(list_versions(self.flow("view"), **checked(VersionQuery, request.query_params)))
        return self.get_paginated_response(VersionSummarySerializer(page, many=True).data)

    @extend_schema(request=None, responses=VersionSerializer)
    @versions.mapping.post
    def keep_version(self, request: Request, pk: str) -> Response:
        """Keeps the draft as a version, unless it is the latest already."""
        flow = self.flow("edit")
        return Response(VersionSerializer(flow.version_of(flow.draft)).data)

    @extend_schema(parameters=[OpenApiParameter("number", int, OpenApiParameter.PATH)], responses=VersionSerializer)
    @action(["get"], detail=True, url_path="versions/(?P<number>[0-9]{1,9})")
    def version(self, request: Request, pk: str, number: str) -> Response:
        return Response(VersionSerializer(self.numbered(number)).data)

    @extend_schema(
        parameters=[OpenApiParameter("number", int, OpenApiParameter.PATH)],
        request=BaseDocumentSerializer,
        responses={200: VersionDifferencesSerializer, 400: RefusalSerializer},
    )
    @action(["post"], detail=True, url_path="versions/(?P<number>[0-9]{1,9})/differences")
    def differences(self, request: Request, pk: str, number: str) -> Response:
        """What this version changes in a document, other than layout and notes. Nothing is stored."""
        version, form = self.numbered(number), checked(BaseDocumentSerializer, request.data)
        return Response(version_differences(form.get("document"), version.document))
