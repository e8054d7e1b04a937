"""A workspace's members and invitations, as its editors manage them."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from graph.problems import Refusal
from studio.api.errors import RefusalSerializer
from studio.api.requests import Form, checked
from studio.triggers.models import Trigger
from studio.workspaces.access import ROLES, workspace_to
from studio.workspaces.authentication import TokenAuthentication
from studio.workspaces.invitations import issue_link, open_invitations
from studio.workspaces.members import changeable, members, why_fixed
from studio.workspaces.models import LONGEST_NOTE, Invitation, Role, Workspace, setup_lock

MOST_OPEN_INVITATIONS = 1_000


def forms_in(workspace: Workspace) -> QuerySet[Trigger]:
    return Trigger.live().filter(workspace=workspace, kind=Trigger.Kind.FORM)


class MemberSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    is_administrator = serializers.BooleanField(source="is_superuser")
    can_change = serializers.SerializerMethodField(help_text="Whether the caller may change or remove them")

    def get_can_change(self, member: User) -> bool:
        return why_fixed(member, self.context["request"].user) is None


class MemberRoleSerializer(Form):
    role = serializers.ChoiceField(Role.values)


class OpenInvitationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    note = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    made_by = serializers.CharField(source="made_by.username")
    expires_at = serializers.DateTimeField()
    url = serializers.CharField(required=False, help_text="Given only when the invitation is made")


class NewInvitationSerializer(MemberRoleSerializer):
    note = serializers.CharField(max_length=LONGEST_NOTE, help_text="Whom it is for. The workspace's editors see it")
    form = serializers.UUIDField(required=False, help_text="The form that opens for an invited runner or editor")


class SharingView(GenericAPIView[Any]):
    def workspace(self) -> Workspace:
        return workspace_to(self.request.user, "edit", self.kwargs["pk"])

    def paged(self, things: Any) -> Response:
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(things), many=True).data)

    def check_role_given(self, role: str) -> None:
        """An editor can take back any other role that a stolen token gave."""
        if role == Role.EDITOR and isinstance(self.request.successful_authenticator, TokenAuthentication):
            raise PermissionDenied("A token cannot make someone an editor. Log in to the studio, and open Share.")


class MembersView(SharingView):
    serializer_class = MemberSerializer

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(members(self.workspace()))


class MemberView(SharingView):
    serializer_class = MemberSerializer

    @extend_schema(request=MemberRoleSerializer, responses={200: MemberSerializer, 400: RefusalSerializer})
    def put(self, request: Request, pk: int, member: int) -> Response:
        editor: Any = request.user
        workspace, role = self.workspace(), checked(MemberRoleSerializer, request.data)["role"]
        self.check_role_given(role)
        with setup_lock():
            membership = changeable(workspace, member, editor)
            membership.role = role
            membership.save()
        return Response(self.get_serializer(members(workspace).get(pk=member)).data)

    @extend_schema(responses={204: None})
    @setup_lock()
    def delete(self, request: Request, pk: int, member: int) -> Response:
        """Their account and their runs stay."""
        editor: Any = request.user
        changeable(self.workspace(), member, editor).delete()
        return Response(status=204)


class InvitationsView(SharingView):
    serializer_class = OpenInvitationSerializer

    @extend_schema(responses=OpenInvitationSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Those that can still be used, newest first."""
        return self.paged(open_invitations(self.workspace()).select_related("made_by"))

    @extend_schema(request=NewInvitationSerializer, responses={201: OpenInvitationSerializer, 400: RefusalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Gives a link for one person. It works once, for a week, while its maker is an editor of the workspace."""
        workspace, form = self.workspace(), checked(NewInvitationSerializer, request.data)
        self.check_role_given(form["role"])
        invitation = Invitation(workspace=workspace, made_by_id=request.user.pk, **form)
        if invitation.form and not forms_in(workspace).filter(pk=invitation.form).exists():
            raise ValidationError({"form": "This workspace has no such form."})
        if invitation.form and invitation.role not in ROLES["run"]:
            raise ValidationError({"form": f"A {invitation.role} cannot use forms. Invite a runner or an editor."})
        with setup_lock():
            if open_invitations(workspace).count() >= MOST_OPEN_INVITATIONS:
                raise Refusal(
                    f"A workspace has at most {MOST_OPEN_INVITATIONS:,} open invitations. Withdraw one first."
                )
            url = issue_link(request, invitation)
        return Response({**OpenInvitationSerializer(invitation).data, "url": url}, status=201)


class WithdrawView(SharingView):
    @extend_schema(responses={204: None})
    @setup_lock()
    def delete(self, request: Request, pk: int, invitation: int) -> Response:
        if not open_invitations(self.workspace()).filter(pk=invitation).delete()[0]:
            raise NotFound("This invitation is no longer open. If it has been used, remove the member instead.")
        return Response(status=204)
