"""The catalogue, as the palette and the settings forms need it."""

from dataclasses import asdict
from functools import cache
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.kinds import Policies, Settings
from runtime.catalogue import GROUPS, catalogue
from studio.api.fields import texts
from studio.workspaces.access import MayLookUp


class KindSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    words = serializers.CharField(allow_blank=True, help_text="Further words by which a search finds it")
    group = serializers.ChoiceField(GROUPS)
    icon = serializers.CharField()
    color = serializers.CharField()
    ports = texts()
    ports_from = serializers.CharField(allow_null=True, help_text="A setting whose entries are ports too")
    summary = serializers.CharField(allow_null=True, help_text="The setting that the card shows")
    top_level_only = serializers.BooleanField()
    reads_secrets = serializers.BooleanField(help_text="Whether `secrets` is a name in its settings")
    initial = serializers.DictField(help_text="The config of a new node")  # type: ignore[assignment, unused-ignore]
    settings = serializers.DictField(help_text="A JSON Schema")


class CatalogueSerializer(serializers.Serializer[Any]):
    kinds = KindSerializer(many=True)
    policies = serializers.DictField(help_text="A JSON Schema")


@cache
def form_schema(model: type[Settings]) -> dict[str, Any]:
    return model.model_json_schema()


class KindsView(APIView):
    permission_classes = [MayLookUp]

    @extend_schema(responses=CatalogueSerializer)
    def get(self, request: Request) -> Response:
        kinds = [
            {**asdict(kind.info), "reads_secrets": kind.reads_secrets, "settings": form_schema(kind)}
            for kind in catalogue().values()
        ]
        return Response({"kinds": kinds, "policies": form_schema(Policies)})
