from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from studio.api.errors import RefusalSerializer
from studio.api.fields import texts, workspace_field
from studio.api.requests import Form, checked
from studio.flows.examples.bundled import EXAMPLES, copy_example
from studio.routes.flows.serializers import FlowSerializer
from studio.workspaces.access import MayLookUp, workspace_for_new


class ExampleSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()
    shows = texts()
    needs_model = serializers.BooleanField()


class ExampleCopySerializer(Form):
    workspace = workspace_field()


class ExampleViewSet(ViewSet):
    lookup_field = "slug"
    permission_classes = [MayLookUp]

    @extend_schema(responses=ExampleSerializer(many=True))
    def list(self, request: Request) -> Response:
        return Response(ExampleSerializer(EXAMPLES, many=True).data)

    @extend_schema(
        parameters=[OpenApiParameter("slug", location=OpenApiParameter.PATH)],
        request=ExampleCopySerializer,
        responses={200: FlowSerializer, 400: RefusalSerializer},
    )
    @action(["post"], detail=True)
    def open(self, request: Request, slug: str) -> Response:
        """Stores the example as a flow, and publishes those that it runs. A copy that nobody edited is given again."""
        example = next((example for example in EXAMPLES if example.slug == slug), None)
        if example is None:
            raise NotFound("There is no such example.")
        workspace = workspace_for_new(request.user, checked(ExampleCopySerializer, request.data).get("workspace"))
        return Response(FlowSerializer(copy_example(example, workspace), context={"request": request}).data)
