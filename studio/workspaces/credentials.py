"""What the APIs of a workspace's connections and secrets have in common."""

from typing import Any, ClassVar, TypeVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from graph.problems import Conflict, Refusal
from graph.values import quote
from studio.api.errors import RefusalSerializer
from studio.api.requests import UUID_PATTERN, Form, checked
from studio.workspaces.access import Action, fetch, may, visible, workspace_for_new
from studio.workspaces.models import Credential, setup_lock

B = TypeVar("B", bound=Credential)

# Each run opens them all as it starts.
MOST_OF_A_KIND = 1_000


class CredentialSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    workspace = serializers.IntegerField(source="workspace_id")
    name = serializers.CharField()
    can_edit = serializers.SerializerMethodField()

    def get_can_edit(self, stored: Credential) -> bool:
        return may(self.context["request"].user, "edit", stored.workspace_id)


class ForceQuery(serializers.Serializer[Any]):
    force = serializers.BooleanField(required=False, help_text="Also if an unfinished run or a published flow uses it")


def place(stored: Credential, name: str) -> None:
    """Names it, if its workspace has room for it under that name."""
    others = type(stored)._default_manager.filter(workspace=stored.workspace_id).exclude(pk=stored.pk)
    if stored._state.adding and others.count() >= MOST_OF_A_KIND:
        kind = stored._meta.verbose_name_plural
        raise Refusal(f"A workspace has at most {MOST_OF_A_KIND:,} {kind}. Delete one first.")
    if others.filter(name=name).exists():
        raise ValidationError({"name": f"There is already a {stored._meta.verbose_name} named {quote(name)}."})
    stored.name = name


class CredentialViewSet(GenericViewSet[B]):
    lookup_value_regex = UUID_PATTERN
    new_form: ClassVar[type[Form]]
    settings_form: ClassVar[type[Form]]

    def change(self, stored: B, form: dict[str, Any]) -> None:
        raise NotImplementedError

    def uses(self, stored: B) -> str:
        """What deleting it would stop, in sentences."""
        raise NotImplementedError

    def stored(self, needs: Action) -> B:
        return fetch(self.request.user, needs, self.get_queryset(), self.kwargs["pk"])

    def list(self, request: Request) -> Response:
        page: Any = self.paginate_queryset(visible(request.user, self.get_queryset()))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def create(self, request: Request) -> Response:
        form = checked(self.new_form, request.data)
        with setup_lock():
            stored = self.get_queryset().model(workspace=workspace_for_new(request.user, form.pop("workspace", None)))
            self.change(stored, form)
            stored.save()
        return Response(self.get_serializer(stored).data, status=201)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.get_serializer(self.stored("view")).data)

    def partial_update(self, request: Request, pk: str) -> Response:
        form = checked(self.settings_form, request.data, partial=True)
        with setup_lock():
            stored = self.stored("edit")
            self.change(stored, form)
            stored.save()
        return Response(self.get_serializer(stored).data)

    @extend_schema(parameters=[ForceQuery], responses={204: None, 409: RefusalSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        stored, query = self.stored("edit"), checked(ForceQuery, request.query_params)
        if not query.get("force") and (uses := self.uses(stored)):
            raise Conflict(uses)
        with setup_lock():
            self.stored("edit").delete()
        return Response(status=204)
