"""Setting triggers up."""

import uuid
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from graph.validator import draft_plan
from runtime.catalogue import catalogue
from studio.api.errors import RefusalSerializer
from studio.api.requests import UUID_PATTERN, checked
from studio.flows.models import Flow
from studio.routes.triggers import serializers as forms
from studio.triggers.editing import change, check, new_address
from studio.triggers.models import Trigger
from studio.triggers.reuse_warnings import reuse_warnings
from studio.workspaces.access import MayLookUp, fetch
from studio.workspaces.models import setup_lock

CHANGED = {200: forms.TriggerSerializer, 400: RefusalSerializer}


def with_new_address(request: Request, trigger: Trigger) -> dict[str, Any]:
    url = new_address(request, trigger)
    return {**forms.TriggerSerializer(trigger).data, "url": url}


class FlowTriggersView(APIView):
    @extend_schema(responses=forms.FlowTriggersSerializer)
    def get(self, request: Request, pk: uuid.UUID) -> Response:
        flow = fetch(request.user, "view", Flow.objects.all(), pk)
        published, files = flow.published, dict(flow.attachments.values_list("input", "name"))
        plan = draft_plan(published.document, catalogue())[0] if published else None
        declared = plan.inputs if plan else {}
        shown: dict[str, Any] = {
            "published_version": published and published.number,
            "draft_is_published": flow.draft_is_published,
            "inputs": [
                {"name": name, "type": each.type, "has_default": each.has_default, "file": files.get(name)}
                for name, each in declared.items()
            ],
            "reuse_warnings": reuse_warnings(plan, flow.workspace)
            if plan
            else {"only_new": [], "every_row": [], "shared": []},
            "triggers": flow.triggers.all(),
        }
        return Response(forms.FlowTriggersSerializer(shown).data)

    @extend_schema(request=forms.NewTriggerSerializer, responses={201: forms.TriggerSerializer, 400: RefusalSerializer})
    def post(self, request: Request, pk: uuid.UUID) -> Response:
        flow = fetch(request.user, "edit", Flow.objects.all(), pk)
        form = checked(forms.NewTriggerSerializer, request.data)
        trigger = Trigger(workspace=flow.workspace, flow=flow, created_by_id=request.user.pk)
        check(trigger, form)
        with setup_lock():
            change(trigger, form)
            if trigger.kind == Trigger.Kind.WEBHOOK:
                return Response(with_new_address(request, trigger), status=201)
            trigger.save()
        return Response(forms.TriggerSerializer(trigger).data, status=201)


class TriggerViewSet(GenericViewSet[Trigger]):
    queryset = Trigger.objects.none()
    serializer_class = forms.TriggerSerializer
    lookup_value_regex = UUID_PATTERN

    def trigger(self) -> Trigger:
        return fetch(self.request.user, "edit", Trigger.live(), self.kwargs["pk"])

    @extend_schema(request=forms.TriggerSettingsSerializer, responses=CHANGED)
    def partial_update(self, request: Request, pk: str) -> Response:
        trigger, form = self.trigger(), checked(forms.TriggerSettingsSerializer, request.data)
        check(trigger, form)
        with setup_lock():
            trigger = self.trigger()
            trigger.save(update_fields=change(trigger, form))
        return Response(forms.TriggerSerializer(trigger).data)

    @setup_lock()
    def destroy(self, request: Request, pk: str) -> Response:
        self.trigger().delete()
        return Response(status=204)

    @extend_schema(request=None, responses=CHANGED)
    @action(["post"], detail=True)
    @setup_lock()
    def address(self, request: Request, pk: str) -> Response:
        """Gives a webhook a new address. The old one stops working."""
        return Response(with_new_address(request, self.trigger()))

    @extend_schema(parameters=[forms.TimesQuery], responses={200: forms.TimesSerializer, 400: RefusalSerializer})
    @action(["get"], detail=False, permission_classes=[MayLookUp])
    def times(self, request: Request) -> Response:
        """What a cron expression means, and when it would fire next."""
        return Response(forms.TimesSerializer.of(**checked(forms.TimesQuery, request.query_params)).data)
