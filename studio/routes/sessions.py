"""Logging in and out, and the one-time links that make accounts."""

import uuid
from typing import Any

from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import AllowAny, BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.problems import Refusal
from studio.api.errors import RefusalSerializer
from studio.api.requests import Form, checked
from studio.routes.sharing import forms_in
from studio.workspaces.access import permitted
from studio.workspaces.authentication import MailAddress, Username, password_field
from studio.workspaces.invitations import accept, create_first_account, open_invitation, setup_token
from studio.workspaces.models import Invitation, Role
from studio.workspaces.people import person_named


class UserSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    email = serializers.CharField(allow_blank=True)
    is_administrator = serializers.BooleanField(source="is_superuser")


class WorkspaceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    role = serializers.ChoiceField(Role.values)


class SessionSerializer(serializers.Serializer[Any]):
    user = UserSerializer(allow_null=True)
    workspaces = WorkspaceSerializer(many=True)
    needs_setup = serializers.BooleanField()


class LoginSerializer(Form):
    username = Username()
    password = password_field()


class LinkSerializer(Form):
    token = serializers.CharField()


class InvitationSerializer(serializers.Serializer[Any]):
    workspace = serializers.CharField(source="workspace.name")
    role = serializers.ChoiceField(Role.values)
    form = serializers.SerializerMethodField(help_text="The form to open after joining, if it still exists")

    def get_form(self, invitation: Invitation) -> uuid.UUID | None:
        form = invitation.form
        return form if form and forms_in(invitation.workspace).filter(pk=form).exists() else None


class NewAccountSerializer(LinkSerializer):
    username = Username(User.username_validator)
    password = password_field(validate_password)
    email = MailAddress(required=False)


class OpenView(APIView):
    permission_classes: list[type[BasePermission]] = [AllowAny]

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        # DRF checks for forgery only once someone is logged in, and another site must not log anyone in.
        try:
            SessionAuthentication().enforce_csrf(request)
        except PermissionDenied as error:
            raise PermissionDenied(f"Allow cookies for this site, and reload the page. ({error})") from None

    def session(self, user: Any) -> Response:
        get_token(self.request._request)
        roles = dict(user.memberships.values_list("workspace", "role")) if user.is_active else {}
        workspaces = [
            {"id": each.pk, "name": each.name, "role": Role.EDITOR if user.is_superuser else roles[each.pk]}
            for each in permitted(user, "belong")
        ]
        state = {"user": user if user.is_active else None, "workspaces": workspaces, "needs_setup": bool(setup_token())}
        return Response(SessionSerializer(state).data)

    def log_in(self, user: Any) -> Response:
        auth.login(self.request._request, user, "django.contrib.auth.backends.ModelBackend")
        return self.session(user)


class SessionView(OpenView):
    @extend_schema(responses=SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is logged in. Also sets the CSRF cookie."""
        return self.session(request.user)

    @extend_schema(request=LoginSerializer, responses={200: SessionSerializer, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        form = checked(LoginSerializer, request.data)
        # One spelling, so that guesses under every other count towards the same lockout.
        person = person_named(form["username"])
        name = person.username if person else form["username"].casefold()
        user = auth.authenticate(request._request, username=name, password=form["password"])
        if user is None:
            raise Refusal("The name or the password is wrong.")
        return self.log_in(user)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        auth.logout(request._request)
        return Response(status=204)


class SetupView(OpenView):
    @extend_schema(request=NewAccountSerializer, responses={200: SessionSerializer, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        """Makes the first account, with the token from the link that `serve` prints."""
        return self.log_in(create_first_account(**checked(NewAccountSerializer, request.data)))


class InvitationView(OpenView):
    """The link's token travels in the body, where no log of addresses sees it."""

    @extend_schema(request=LinkSerializer, responses={200: InvitationSerializer, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        """What the invitation offers."""
        return Response(InvitationSerializer(open_invitation(checked(LinkSerializer, request.data)["token"])).data)


class AcceptView(OpenView):
    @extend_schema(request=NewAccountSerializer, responses={200: SessionSerializer, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        """Accepts an invitation with a new account."""
        form = checked(NewAccountSerializer, request.data)
        open_invitation(form["token"])
        user = User(username=form["username"], email=form.get("email", ""))
        user.set_password(form["password"])
        return self.log_in(accept(form["token"], user))


class JoinView(OpenView):
    permission_classes = [IsAuthenticated]

    @extend_schema(request=LinkSerializer, responses={200: SessionSerializer, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        """Accepts an invitation with the account that is logged in."""
        user: Any = request.user
        return self.session(accept(checked(LinkSerializer, request.data)["token"], user))
